"""Trouble with the store gives a clear error, and the same server resumes when it is gone."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from benchmarks.wire import Wire

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and tools")
IS_ROOT = sys.platform == "linux" and os.geteuid() == 0


@pytest.fixture
def start(crib):
    """Starts the sprint server. Under root it gives up root's right to ignore a file's mode."""

    def start():
        rights = "-dac_override,-dac_read_search"
        plain = ["setpriv", f"--bounding-set={rights}", f"--inh-caps={rights}"] * IS_ROOT
        command = [*plain, Path(sys.executable).with_name("workcrib-sprint")]
        server = Wire(command, crib.env | {"WORKCRIB_SHARED_PROCESS": "off"}, crib.folder)
        crib.callback(server.close)
        server.open()
        return server

    return start


def refusal(server, **arguments):
    call = {"name": "create-story", "arguments": {"title": "Refused", **arguments}}
    result = server.request("tools/call", **call)
    assert result["isError"]
    return result["content"][0]["text"]


def titles(server):
    return [each["title"] for each in server.call("get-backlog")["structuredContent"]["items"]]


def test_a_disk_that_takes_no_more(crib, start):
    """A cap on the size of files stands in for a full disk, which only root could mount."""
    import resource

    server = start()
    server.call("create-story", title="Before")
    usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    room = (crib.context.home / "workcrib.db-wal").stat().st_size + 10_000
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (room, usual[1]))
    for _ in range(2):
        assert "space" in refusal(server, description="word " * 9_000)
    assert titles(server) == ["Before"]
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
    server.call("create-story", title="After")
    assert titles(server) == ["Before", "After"]


@pytest.mark.parametrize("has_store", [True, False])
def test_a_read_only_folder(crib, start, has_store):
    home, store = crib.context.home, crib.context.home / "workcrib.db"
    store.chmod(0o400) if has_store else store.unlink()
    home.chmod(0o500)
    crib.callback(home.chmod, 0o700)
    server = start()
    message = refusal(server)
    assert str(store) in message
    assert ("writable" if has_store else "Permission denied") in message
    home.chmod(0o700)
    if has_store:
        store.chmod(0o600)
    server.call("create-story", title="After")
    assert titles(server) == ["After"]


@pytest.mark.parametrize("sound_bytes", [0, 8192])
def test_a_damaged_store_is_restored_under_running_servers(crib, start, workcrib, sound_bytes):
    idle, busy = start(), start()
    idle.call("create-story", title="Before")
    workcrib("backup", "saved.db")
    store = crib.context.home / "workcrib.db"
    checkpoint = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute(sys.argv[2])"
    subprocess.run([sys.executable, "-c", checkpoint, store, "PRAGMA wal_checkpoint(TRUNCATE)"])
    with store.open("r+b") as file:
        file.seek(sound_bytes)
        file.write(b"\xa5" * (store.stat().st_size - sound_bytes))
    assert "workcrib restore" in refusal(busy)

    workcrib("restore", "saved.db")
    # This one never met the damage, and still has the old file open.
    idle.call("create-story", title="After")
    assert titles(busy) == titles(idle) == ["Before", "After"]


@pytest.fixture
def own_postgresql(crib):
    """A cluster that no other test uses. Gives a function that runs `pg_ctl` on it."""
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=""
    )
    if not found:
        pytest.skip("PostgreSQL is not installed.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        user = {"user": "postgres"} if IS_ROOT else {}  # PostgreSQL refuses to run as root
        if user:
            shutil.chown(folder, **user)

        def pg_ctl(*words, check=True):
            command = [found, *words, "--silent", "-D", f"{folder}/data", "-l", f"{folder}/log"]
            subprocess.run(command, cwd=folder, check=check, **user)

        pg_ctl("init", "-o", "--auth=trust --username=postgres --encoding=UTF8 --no-locale -N")
        with Path(folder, "data/postgresql.conf").open("a") as settings:
            settings.write(f"port={port}\nlisten_addresses='127.0.0.1'\nfsync=off\n")
            settings.write("unix_socket_directories=''\n")
        crib.env["WORKCRIB_DATABASE_URL"] = f"postgresql://postgres@127.0.0.1:{port}/postgres"
        pg_ctl("start")
        yield pg_ctl
        pg_ctl("stop", "-m", "immediate", check=False)


def test_a_restart_of_postgresql(own_postgresql, start):
    server = start()
    server.call("create-story", title="Before")
    own_postgresql("stop", "-m", "immediate")
    assert "Cannot use the store (PostgreSQL database postgres on 127.0.0.1)" in refusal(server)
    own_postgresql("start")
    server.call("create-story", title="Between")
    own_postgresql("restart", "-m", "fast")
    server.call("create-story", title="After")
    assert titles(server) == ["Before", "Between", "After"]
