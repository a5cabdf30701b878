"""Damaged copies of good files: each is read or refused, and none meets a bug."""

import random
import re
from contextlib import suppress

import pytest

from workcrib_core import UserError, dispatch, registry, workers
from workcrib_formats.lockfiles import read_lockfile, read_manifest

ROUNDS = 60
PIECES = [
    *(b"", b"\n", b"\r", b"\0", b"\xff", b"\xef\xbb\xbf", b"\\", b'"', b"'", b"\\ud800", b"\\777"),
    *(b"{", b"}", b"[", b"]", b",", b";", b":", b"#", b"${", b"/*", b"---", b"@@", b"<", b"&"),
    *(b"0", b"-1", b"99", b"9999", b"1e999", b"NaN", b"9" * 20, b"9" * 5000, b"null", b"[]", b"{}"),
    *(b"true", b'""', b"0001-01-01T00:00+23:59", "²".encode(), "٣".encode(), "İ\u2028".encode()),
]
READERS = {
    "backlog.csv": "import-backlog",
    "hours.csv": "import-timesheet",
    "team.code-snippets": "import-snippets",
    "docs/adr/0001-use-queues.md": "sync-decisions",
    "docs/adr/0002-use-streams.md": "sync-decisions",
    "app.log": "analyze-log-file",
    "build.log": "get-build-logs",
    "junit.xml": "get-test-report",
    "change.diff": "analyze-diff",
    "before.json": "benchmark-compare",
    "meta.json": "analyze-bundle",
    "openapi.yaml": "compare-openapi",
    ".env": "get-env-vars",
    "compose.yaml": "parse-compose",
    "Dockerfile": "analyze-dockerfile",
    "run.cpuprofile": "find-bottlenecks",
    **dict.fromkeys(
        ["lcov.info", "cover.out", "coverage.xml", "coverage-final.json"], "analyze-coverage"
    ),
}
LOCKS = ["yarn.lock", "pnpm-lock.yaml", "Cargo.lock", "uv.lock", "go.mod"]


def mutants(text, count):
    pick = random.Random(len(text))
    for _ in range(count):
        pattern = pick.choice([rb"\w+|\W", rb'"[^"\n]*"|[\w.:-]+|.|\n', rb".*\n"])
        parts = re.findall(pattern, text.encode())
        for _ in range(pick.choice([1, 1, 2, 4])):
            at = pick.randrange(len(parts))
            new = pick.choice([pick.choice(PIECES), pick.choice(PIECES), pick.choice(parts)])
            parts[at] = pick.choice([new, new, new + parts[at], b""])
        data = b"".join(parts)
        yield data[: pick.randrange(len(data) + 1)] if pick.random() < 0.05 else data


@pytest.mark.parametrize(("name", "tool"), READERS.items())
def test_a_tool_reads_or_refuses_a_damaged_file(
    shop, files, calls, effort, monkeypatch, watchdog, name, tool
):
    monkeypatch.setattr(workers, "run", lambda job, **_: job())  # several times quicker
    server = registry.load(registry.tool(tool).server)
    valid = [given for each, given in calls["files"] if each == tool]
    arguments = next((given for given in valid if name in given.values()), valid[0])
    replies = set()
    for data in mutants(files[name], ROUNDS * effort):
        shop.write(name, data)
        with watchdog():
            reply = dispatch.call_tool(shop.context, server, tool, arguments)
        assert reply.text != dispatch.INTERNAL_ERROR, data
        replies.add(reply.text)
    assert len(replies) > 1


@pytest.mark.parametrize(
    "name",
    ["package.json", "package-lock.json", "requirements.txt", *(f"locks/{n}" for n in LOCKS)],
)
def test_a_damaged_lockfile_is_read_or_refused(crib, files, effort, watchdog, name):
    read = read_manifest if name == "package.json" else read_lockfile
    count, accepted = 2 * ROUNDS * effort, 0
    for data in mutants(files[name], count):
        with watchdog(), suppress(UserError):
            read(crib.folder / crib.write(name, data))
            accepted += 1
    assert 0 < accepted < count
