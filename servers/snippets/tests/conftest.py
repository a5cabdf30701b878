import json
import shutil
import subprocess

import pytest


@pytest.fixture
def save(crib):
    def save(title, code, language="python", **more):
        return crib.call("save-snippet", title=title, code=code, language=language, **more)["id"]

    return save


@pytest.fixture(scope="session")
def node():
    """Runs JavaScript in Node on a JSON value named `given`, and gives its JSON result."""
    if not shutil.which("node"):
        pytest.skip("Node is not installed")

    def run(expression, given, seconds=60):
        program = f"""const given = JSON.parse(require("fs").readFileSync(0, "utf8"));
            console.log(JSON.stringify({expression}))"""
        command, data = ["node", "-e", program], json.dumps(given).encode()
        return json.loads(subprocess.check_output(command, input=data, timeout=seconds))

    return run
