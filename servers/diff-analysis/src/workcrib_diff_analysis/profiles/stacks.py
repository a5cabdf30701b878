"""Reads the profiles that are made of stacks: folded text, speedscope and V8's .cpuprofile."""

import re
from collections import Counter
from functools import lru_cache
from typing import Any

from workcrib_diff_analysis.profiles.records import Frame, Profile

_SECONDS = {"nanoseconds": 1e-9, "microseconds": 1e-6, "milliseconds": 1e-3, "seconds": 1}
_PLACED = re.compile(r"(.+) \(([^()]+?)(?::(\d{1,9}))?\)")  # as py-spy writes a frame
_COUNT = re.compile(r"\d{1,18}(?:\.\d+)?", re.ASCII)


def folded(text: str) -> Profile:
    profile, stacks = Profile("folded", "samples"), 0
    for line in map(str.strip, text.splitlines()):
        if not line or line.startswith("#"):
            continue
        *stack, count = line.rsplit(None, 1)
        if stack and _COUNT.fullmatch(count):
            profile.add([_folded_frame(name) for name in stack[0].split(";")], float(count))
            stacks += 1
        else:
            profile.unread_lines += 1
    if profile.unread_lines > stacks:
        raise ValueError("most lines are no stacks")
    return profile


@lru_cache(maxsize=1 << 16)
def _folded_frame(name: str) -> Frame:
    # The line is where the sample fell, so one function would appear once for each of its lines.
    placed = _PLACED.fullmatch(name[:1000])
    return Frame(placed[1], placed[2]) if placed and "." in placed[2] else Frame(name)


def speedscope(document: dict[str, Any]) -> Profile:
    """The file's profiles, which are usually its threads, added up."""
    frames = [
        Frame(str(each["name"]), str(each.get("file") or "") or None)
        for each in document["shared"]["frames"]
    ]
    units = {"seconds" if p["unit"] in _SECONDS else str(p["unit"]) for p in document["profiles"]}
    [unit] = units or {"none"}
    profile = Profile("speedscope", "samples" if unit == "none" else unit)
    for part in document["profiles"]:
        scale = _SECONDS.get(part["unit"], 1)
        if part["type"] == "sampled":
            for sample, weight in zip(part["samples"], part["weights"], strict=True):
                profile.add([frames[index] for index in sample], weight * scale)
            continue
        stack: list[Frame] = []
        last = 0
        for event in part["events"]:
            if stack:
                profile.add(stack, (event["at"] - last) * scale)
            last = event["at"]
            if event["type"] == "O":
                stack.append(frames[event["frame"]])
            else:
                stack.pop()
    return profile


def cpuprofile(document: dict[str, Any]) -> Profile:
    """Today's flat list of nodes, or the tree under `head` that older versions wrote."""
    profile = Profile("cpuprofile", "samples")
    is_tree = "head" in document
    nodes = {} if is_tree else {node["id"]: node for node in document["nodes"]}
    samples = Counter(document.get("samples") or ())
    pending: list[tuple[Any, list[Frame]]] = [(document.get("head") or document["nodes"][0], [])]
    while pending:
        node, above = pending.pop()
        place = node.get("callFrame", node)
        line = int(place.get("lineNumber", -1)) + (not is_tree)  # today's count from 0
        file = str(place.get("url") or "").removeprefix("file://") or None
        frame = Frame(str(place["functionName"] or "(anonymous)"), file, line if line > 0 else None)
        stack = above if frame.name == "(root)" else [*above, frame]
        if count := samples[node["id"]] if samples else node.get("hitCount"):
            profile.add(stack, count)
        # Taking each node out as it is met makes a cycle an error.
        pending += [(c if is_tree else nodes.pop(c), stack) for c in node.get("children", ())]
    return profile
