"""A program that forks callers of tools, so that hundreds of processes cost one import.

Each line of input is a list of jobs to run at once. When all have ended, a line of output gives
each one's exit status and the replies that it got. A job with `killAt` is killed `delay` seconds
after that step of its work on the store, where each statement and each commit is a step.
`caps` are limits of the system on a job's process.
"""

import json
import os
import resource
import signal
import sys
import threading
import traceback
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryFile

import sqlalchemy as sa

from workcrib_core import dispatch, registry, workers
from workcrib_core.context import Context
from workcrib_core.store import migrations


def work(job, output):
    steps = 0

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    def step(*_):
        nonlocal steps
        if (steps := steps + 1) == job.get("killAt"):
            threading.Timer(job["delay"], die).start() if job["delay"] else die()

    for kind, most in job.get("caps", {}).items():
        resource.setrlimit(getattr(resource, kind), (most, most))
    sa.event.listen(sa.Engine, "before_cursor_execute", step)
    sa.event.listen(sa.Engine, "commit", step)
    for tool, arguments in job["calls"]:
        server = registry.load(registry.tool(tool).server)
        reply = dispatch.call_tool(Context(job["env"], Path.cwd()), server, tool, arguments)
        answer = {"error": reply.is_error, "text": reply.text, "steps": steps}
        os.write(output.fileno(), json.dumps(answer).encode() + b"\n")
    if "killAt" in job:
        die()


def start(job):
    output = TemporaryFile()  # noqa: SIM115
    if pid := os.fork():
        return pid, output
    try:
        work(job, output)
        os._exit(0)
    finally:
        traceback.print_exc()
        os._exit(1)


def finish(pid, output):
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with output:
        output.seek(0)
        return {"status": status, "replies": [json.loads(line) for line in output]}


if __name__ == "__main__":
    # The process that is killed must be the one that holds the transaction.
    workers.run = lambda job, **_: job()
    migrations.owners(registry.servers())
    for name in ("psycopg", "alembic.operations", "sqlalchemy.dialects.postgresql"):
        import_module(name)
    for name in ("sprint.importing", "sprint.trackers.exports", "budget.importing"):
        import_module(f"workcrib_{name}")
    for each in registry.servers():
        _ = each.tools, each.reactions
    for line in sys.stdin:
        started = [start(job) for job in json.loads(line)]
        print(json.dumps([finish(*each) for each in started]), flush=True)
