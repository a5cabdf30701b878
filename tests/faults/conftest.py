"""A filled store and a project full of secrets, with every outside service replaced."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from workcrib_core import Call, registry
from workcrib_core.store import copying, engines
from workcrib_testkit.loopback import serving

FIXTURES = Path(__file__).parent.parent / "fixtures"
TOKEN = "gh" + "p_" + "q7Zr4Lm9" + "Xc2Vb8Nk" + "5Hj3Gf6D" + "s1Aw0PeT" + "u4Yi"
PASSWORD = "Vy6Tq2" + "Jd9Wm4" + "Kx7Bz3"
HANG_SECONDS = 180  # beyond every tool's own time limit on such small inputs


@pytest.fixture
def effort():
    """How many times longer than in CI a seeded search runs."""
    return int(os.environ.get("WORKCRIB_TEST_EFFORT", "1"))


@pytest.fixture
def planted():
    return {"<token>": TOKEN, "<password>": PASSWORD}


@pytest.fixture
def files(planted):
    text = (FIXTURES / "workspace.toml").read_text("utf-8")
    for mark, secret in planted.items():
        text = text.replace(mark, secret)
    return tomllib.loads(text)


@pytest.fixture
def stand_in(crib):
    """The address of the only server that a tool can reach. Its answers hold secrets."""

    def answer(request):
        body = {"message": f"Not for {TOKEN}", "password": PASSWORD}
        if request.path.endswith("/querybatch"):
            return 200, {"results": [{} for _ in json.loads(request.body)["queries"]]}, {}
        return 200 if request.path == "/pay" else 404, body, {"Set-Cookie": f"id={PASSWORD}"}

    url = crib.enter_context(serving(answer))
    for name, setting in registry.settings().items():
        if str(setting.default).startswith("http"):
            crib.env[setting.variable] = url
        elif name.endswith("_token"):
            crib.env[setting.variable] = TOKEN
    return url


@pytest.fixture
def calls(stand_in):
    """The valid calls of calls.toml, for the servers that are installed."""
    text = (FIXTURES / "calls.toml").read_text("utf-8").replace("<url>", stand_in)
    tools = {name for server in registry.servers() for name in server.tools}
    return {
        kind: [call for call in each if call[0] in tools]
        for kind, each in tomllib.loads(text).items()
    }


@pytest.fixture
def shop(crib, files, stand_in, tmp_path):
    """The crib, with the first format's store and a git repository of `files`."""
    (saved := tmp_path / "saved.db").write_bytes((FIXTURES / "store-1.db").read_bytes())
    with (
        Call(crib.context, writes=True) as call,
        closing(engines.Store(saved, engines.store_of(call).owners)) as source,
        source.transaction(writes=False) as db,
    ):
        copying.replace(db, call.db)
    crib.at("2025-03-06T12:00")

    def git(*words):
        author = ["-c", "user.name=tester", "-c", "user.email=tester@shop.example"]
        subprocess.run(["git", *author, *words], cwd=crib.folder, env=crib.env, check=True)

    git("init", "-q", "-b", "main")
    git("commit", "-q", "--allow-empty", "-m", "Start")
    for name, text in files.items():
        crib.write(name, text)
    git("add", ".")
    git("commit", "-q", "-m", f"Use {TOKEN}")
    with closing(sqlite3.connect(crib.folder / "shop.db")) as db:
        db.executescript(files["shop.sql"])
    return crib


@pytest.fixture
def watchdog():
    """A context that fails the test if its body hangs."""

    @contextmanager
    def watching():
        signal.alarm(HANG_SECONDS)
        try:
            yield
        finally:
            signal.alarm(0)

    before = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("The call hangs."))
    yield watching
    signal.signal(signal.SIGALRM, before)


@pytest.fixture
def attempt(shop, watchdog):
    """Calls a tool. Fails on a hang, an internal error, or a reply that breaks its schema or the
    size limit."""

    def call(tool, arguments):
        try:
            with watchdog():
                return shop.result(tool, **arguments)
        except BaseException as error:
            error.add_note(f"{tool} {arguments!a:.2000}")
            raise

    return call


@pytest.fixture
def run(crib):
    """Runs jobs at once, each in a process of its own."""
    command = [sys.executable, Path(__file__).with_name("callers.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=crib.env, cwd=crib.folder, text=True, **pipes) as parent:

        def run(*jobs):
            print(
                json.dumps([{"env": crib.env} | job for job in jobs]), file=parent.stdin, flush=True
            )
            return json.loads(parent.stdout.readline())

        yield run
