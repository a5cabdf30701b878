"""Tests from reading alone.

`python` and `javascript` turn source into one small `program`. `inputs` looks for arguments at its
boundaries, `paths` follows each through the code until it meets something unknown, and `findings`
keeps what the source shows. No module is imported and no function of the user's is called.
"""
