"""Input far past the limits is refused within a cap on memory and on processor time."""

import os
import sys

import pytest

from workcrib_core.dispatch import INTERNAL_ERROR

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the caps")
CAPS = {"RLIMIT_DATA": 1 << 30, "RLIMIT_CPU": 60}
DEEP = 100_000
NESTED = {
    (".json", ".code-snippets", ".cpuprofile"): '{"a":' * DEEP + "1" + "}" * DEEP,
    (".py",): "x = " + "[" * (DEEP // 5) + "]" * (DEEP // 5),
    (".xml",): "<testsuite>" * DEEP + "</testsuite>" * DEEP,
    (".yaml",): "a0: &a0 [x]\n"
    + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
    (".env",): "A=" + "${A:-" * DEEP + "}" * DEEP,
}
STREAMED = {"app.log", "build.log"}  # have no limit of size


def readings(calls, files):
    """Each tool's call, with each file that it names in turn taken from the folder `big`."""
    return [
        (tool, given | {argument: f"big/{name}"})
        for tool, given in calls["files"]
        for argument, name in given.items()
        if str(name) in files.keys() - STREAMED
    ]


def test_a_file_of_four_gigabytes_is_refused_unread(shop, calls, files, run):
    for name in files:
        os.truncate(shop.folder / shop.write(f"big/{name}", files[name]), 4 << 30)  # sparse
    tried = readings(calls, files)
    [ended] = run({"calls": tried, "caps": CAPS})
    assert ended["status"] == 0
    for call, reply in zip(tried, ended["replies"], strict=True):
        assert any(word in reply["text"] for word in ("limit", "larger", " MB")), (call, reply)


def test_endless_nesting_meets_no_bug(shop, calls, files, run):
    nested = {n: text for ends, text in NESTED.items() for n in files if n.endswith(ends)}
    for name, text in nested.items():
        shop.write(f"big/{name}", text)
    tried = readings(calls, nested)
    [ended] = run({"calls": tried, "caps": CAPS})
    assert ended["status"] == 0, tried[len(ended["replies"])]
    replies = zip(tried, ended["replies"], strict=True)
    assert [call for call, reply in replies if reply["text"] == INTERNAL_ERROR] == []
