"""A read, a write and a call in a worker, through each interface that users call."""

import subprocess
from contextlib import closing
from functools import partial

from benchmarks.bench import Bench
from benchmarks.web import Client, Launcher

CALLS = {
    "get-backlog": ("sprint", {}),
    "create-story": ("sprint", {"title": "One more"}),
    "check-complexity": (
        "diff-analysis",
        {"code": "def f(x):\n    return x", "language": "python"},
    ),
}


def run(bench: Bench) -> None:
    env = bench.env | {"WORKCRIB_HTTP_TOKEN": "benchmark"}
    launcher = Launcher(bench, bench.commands, env, bench.folder, "--stateless")
    client = bench.enter_context(closing(Client(launcher.url, "benchmark")))
    for tool, (server, arguments) in CALLS.items():
        options = [f"--{name}={value}" for name, value in arguments.items()]
        command = [str(bench.commands / "workcrib"), "call", tool, "--json", *options]
        shell = partial(subprocess.check_output, command, env=env, cwd=bench.folder)
        bench.compare(f"`{tool}` over stdio", partial(bench.ours(server).call, tool, **arguments))
        bench.compare(f"`{tool}` over HTTP", partial(client.call, server, tool, **arguments))
        bench.compare(f"`{tool}` through `workcrib call`", shell, rounds=3)
