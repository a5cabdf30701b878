"""Reads a log as its CI service shows it: no colours, times or markers, and divided into steps.

Only LF ends a line, and no line is added or dropped, so the numbers are those of the file.
"""

import re
from dataclasses import dataclass

from workcrib_core.secrets import redact

_COLOURS = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][A-Z0-9]|[=>78M])"
)
_JENKINS_NOTES = re.compile(r"\x1b\[8mha:[^\x1b\n]*")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff]")
_TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z"
# These begin with the line break, which the search can skip to.
_TIMES = re.compile(
    rf"\n\ufeff?(?:{_TIME}(?: [0-9a-f]{{2}}[OE] | |(?=\r?\n))|\[{_TIME}\] |\d\d:\d\d:\d\d  ?)"
)
_GH_COLUMNS = re.compile(rf"\n[^\t\n]{{1,300}}\t[^\t\n]{{1,300}}\t(?=\ufeff?{_TIME})")
_CONTINUED = re.compile(rf"\n{_TIME} [0-9a-f]{{2}}[OE]\+")
_MARKERS = re.compile(r"(?:travis_(?:fold|time):|section_(?:start|end):\d+:)[^\r\n]*\r?")
_SCRIPT_END = re.compile(r"section_end:\d+:(?:step|build)_script")

# The first line of a step on Actions, on Travis or GitLab, and on Jenkins.
_BEGINS = re.compile(
    r"##\[group\](Run .*)|(Post job cleanup)\.|\$ (.+)|\[[^\]]+\] \$ (.+)"
    r"|\[Pipeline\] (sh|bat|powershell|pwsh|checkout|git)\b.*"
)
_AFTER_FAILURE = re.compile(
    r"Running after[_ ]script|Uploading artifacts for failed job|Stage .* skipped due to earlier"
    r"|\[Pipeline\] (?:\{ \(Declarative: Post Actions|End of Pipeline)"
)
_FAILS = re.compile(
    r"##\[error\]|(?:.*\" |The command .*)(?:failed and )?exited with [1-9]\d*(?:\.$| during )"
    r"|ERROR: Job failed|Build step .* (?:marked build as failure|changed build result)"
    r"|ERROR: script returned exit code|No output has been received in the last"
    r"|The job exceeded the maximum"
)
_SUCCEEDS = re.compile(r"The command .* exited with 0\.$")
_WORTH_A_LOOK = (
    *("##[", "Post job", "$ ", "[", "The ", "ERROR: ", "Build step", "No output"),
    *("Running after", "Uploading artifacts", "Stage "),
)
_PASSED = ("Finished: SUCCESS", "Job succeeded", "Done. Your build exited with 0.")
_ACTIONS_END = "Cleaning up orphan processes"
_CUT_OFF = re.compile(r"Job's log exceeded limit|exceeded the (maximum log length|limit of \d+ MB)")


@dataclass
class Step:
    name: str | None
    start: int
    end: int = 0  # the index after its last line
    failed: bool = False


@dataclass
class Log:
    lines: list[str]  # without secrets
    steps: list[Step]  # in order, and covering every line
    echoed: set[int]  # lines that only repeat a step's script and settings
    passed: bool
    cut_off: bool


def without_colours(text: str) -> str:
    return _COLOURS.sub("", _JENKINS_NOTES.sub("", text)) if "\x1b" in text else text


def read(text: str) -> Log:
    text = without_colours("\n" + (text if "\n" in text else text.replace("\r", "\n")))
    if _GH_COLUMNS.match(text):
        text = _GH_COLUMNS.sub("\n", text)
    text = _TIMES.sub("\n", _rejoined(text))[1:]
    script_ends = _SCRIPT_END.search(text)
    script_end = text.count("\n", 0, script_ends.start()) if script_ends else None
    if "travis_" in text or "section_" in text:
        text = _MARKERS.sub("\r", text)
    if "\r" in text:
        text = "\n".join(map(_last_written, text.split("\n")))
    text = redact(_CONTROLS.sub("", text)).removesuffix("\n")
    lines = [line.rstrip() for line in text.split("\n")]

    ending = [line for line in lines[-20:] if line][-5:]
    last = "".join(ending[-1:])
    steps = _steps(lines, script_end)
    return Log(
        lines,
        steps,
        _echoed(lines, steps),
        passed=last in _PASSED or (last == _ACTIONS_END and not any(s.failed for s in steps)),
        cut_off=any(map(_CUT_OFF.search, ending)),
    )


def _rejoined(text: str) -> str:
    """GitLab writes a line in pieces. They join the first, and empty lines keep their places."""
    first, *pieces = _CONTINUED.split(text)
    parts, owed = [first], 0
    for piece in pieces:
        rest, newline, later = piece.partition("\n")
        owed += 1
        parts += [rest, "\n" * owed + newline + later] if newline else [rest]
        owed *= not newline
    return "".join(parts) + "\n" * owed


def _last_written(line: str) -> str:
    """After a lone CR, a terminal writes over the line."""
    return line.rstrip("\r ").rpartition("\r")[2]


def _steps(lines: list[str], script_end: int | None) -> list[Step]:
    steps = [Step(None, 0)]
    # Under Actions, a line that starts with "$ " is a program's own output.
    on_actions = any(line.startswith("##[group]") for line in lines[:200])
    script_over = False
    for index, line in enumerate(lines):
        if not (line.startswith(_WORTH_A_LOOK) or '" exited with' in line or index == script_end):
            continue
        if not script_over and (index == script_end or _AFTER_FAILURE.match(line)):
            # GitLab and Jenkins stop at the command that fails, tidy up, and only then say so.
            script_over = True
            commands = [step for step in steps if step.name]
            (commands or steps)[-1].failed = True
            steps.append(Step(None, index))
        if begins := _BEGINS.fullmatch(line):
            nested = on_actions and (begins.lastindex or 0) > 2
            if not nested and not lines[index - 1].startswith("yarn run v"):
                steps.append(Step(begins[begins.lastindex or 0], index))
        elif _FAILS.match(line):
            if script_over and not on_actions:
                steps.append(Step(None, index))
            _drop_inner_steps(steps, line)
            steps[-1].failed = True
            if not line.startswith("##[error]"):
                steps.append(Step(None, index + 1))
        elif _SUCCEEDS.match(line):
            steps.append(Step(None, index + 1))
    for step, end in zip(steps, [*(each.start for each in steps[1:]), len(lines)], strict=True):
        step.end = end
    return [step for step in steps if step.end > step.start]


def _drop_inner_steps(steps: list[Step], verdict: str) -> None:
    """Travis names the command that failed, so any "$ " since then was that command's output."""
    for back, step in enumerate(reversed(steps[-200:])):
        if not step.name:
            return
        if verdict.startswith(f'The command "{step.name}" '):
            del steps[len(steps) - back :]
            return


def _echoed(lines: list[str], steps: list[Step]) -> set[int]:
    echoed: set[int] = set()
    for step in steps:
        if lines[step.start].startswith("##[group]Run "):
            own = range(step.start, step.end)
            end = next((index for index in own if lines[index] == "##[endgroup]"), step.start)
            echoed.update(range(step.start, end + 1))
    return echoed
