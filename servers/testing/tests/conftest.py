import os
import subprocess
import sys

import pytest


@pytest.fixture
def run_python_tests(crib):
    """Run a test file of the workspace under the real framework."""

    def run(framework, name):
        command = (
            ["pytest", "-q", "-p", "no:cacheprovider"] if framework == "pytest" else ["unittest"]
        )
        env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return subprocess.run(
            [sys.executable, "-B", "-m", *command, name],
            cwd=crib.folder,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )

    return run
