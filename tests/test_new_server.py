"""`scripts/new-server`, on a copy of the workspace with its own environment."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.skipif(not shutil.which("uv"), reason="uv is not installed")
def test_a_new_server_passes_every_check_and_is_found_with_no_other_edit(tmp_path):
    copy = tmp_path / "copy"
    # mypy's cache comes along, or it would check every library anew.
    left = shutil.ignore_patterns(".git", ".venv", ".pytest_cache", ".ruff_cache", "node_modules")
    shutil.copytree(ROOT, copy, ignore=left)
    outer = ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "WORKCRIB_", "PYTEST_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(outer)}
    env["WORKCRIB_HOME"] = str(tmp_path / "home")

    def run(command, *arguments, code=0):
        program = copy / (command if "/" in command else f".venv/bin/{command}")
        done = subprocess.run(
            [program, *arguments], cwd=copy, env=env, capture_output=True, text=True
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    run("scripts/new-server", "field-notes")
    assert "exists" in run("scripts/new-server", "field-notes", code=2)
    assert "is taken" in run("scripts/new-server", "core", code=2)
    folder = "servers/field-notes"
    assert "4 passed" in run("pytest", folder)
    assert " passed" in run("pytest", "tests/test_conventions.py", "-k", "field-notes or no_two")
    run("ruff", "check", folder)
    run("ruff", "format", "--check", folder)
    run("mypy", f"{folder}/src")
    assert "field-notes" in run("workcrib", "list")
    assert "Hello, world!" in run("workcrib", "call", "get-field-notes-greeting", "--name", "world")
    assert "workcrib-field-notes" in run("workcrib", "install", "cursor", "field-notes", "--print")

    serve = [copy / ".venv/bin/workcrib", "serve", "field-notes", "--port", "0", "--no-token"]
    with subprocess.Popen(serve, env=env, stdout=subprocess.PIPE, text=True) as serving:
        try:
            assert "/field-notes/mcp" in serving.stdout.readline() + serving.stdout.readline()
        finally:
            serving.terminate()
