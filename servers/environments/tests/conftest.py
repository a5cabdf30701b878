import json
import shutil
import subprocess

import pytest


@pytest.fixture
def compose_config(crib):
    """What `docker-compose config` makes of files in the workspace, or None if it refuses them."""
    if not (program := shutil.which("docker-compose")):
        pytest.skip("docker-compose is not on the PATH")

    def config(*files, variables=()):
        options = [word for file in files for word in ("-f", file)]
        done = subprocess.run(
            [program, *options, "--profile", "*", "config", "--format", "json"],
            cwd=crib.folder,
            env={"HOME": crib.env["HOME"], **dict.fromkeys(variables, "value")},
            capture_output=True,
            check=False,
        )
        return json.loads(done.stdout) if done.returncode == 0 else None

    return config


@pytest.fixture
def token():
    return "gh" + "p_" + "Zk3Qw8Lm2Xv7Rt5Yb9Nc4Hd6Jf1Gs0PaUeIo"
