"""The part of record-unit-tests that runs in the user's own interpreter.

It uses only the standard library of Python 3.11, and coverage.py, which `start` lends it.
"""
