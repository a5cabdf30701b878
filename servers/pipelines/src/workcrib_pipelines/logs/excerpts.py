"""Chooses the parts of a log that show why it failed, within a number of bytes.

Each telling line has a worth, which fades over the lines around it. Lines are taken in the order
of their worth until the room is used up, and neighbours form excerpts. The cause may be in words
that no pattern knows, so spare room goes to the steps that failed, however little a line is worth.
"""

import heapq
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from workcrib_core.errors import UserError, shortened
from workcrib_core.replies import size
from workcrib_pipelines.logs import signals
from workcrib_pipelines.logs.markup import Log, Step
from workcrib_pipelines.logs.signals import Signal
from workcrib_pipelines.models import Failure, Job

_WIDTH = 400  # characters of a line that are read and shown; an error shows twice as many
_ELSEWHERE = 0.3  # what a line keeps of its weight outside the steps that failed
_CLEAR = 7  # beside a line of this worth, vague words and warnings are mostly noise
_OPENING = 5  # the lines after an error that are nearly always its message or its first frames
_VAGUE = 0.3  # what they then keep of their worth
_LEAST = 0.03  # of the best line's worth, for a line outside the steps that failed
_PARTICULARS = re.compile(r"(?<!\S)[^\s\d/]*+[\d/]\S*")  # what differs between repeats
_ENDING = Signal("ending", 6, 0.95, 0.5)  # the last words of a step that failed


class _Lead(NamedTuple):
    worth: float
    at: int
    signal: Signal


class Search:
    def __init__(self, log: Log) -> None:
        self.log = log
        self._starts = [step.start for step in log.steps]
        known = {line: signals.meaning(line[:_WIDTH]) for line in set(log.lines)}
        self._meanings = [known[line] for line in log.lines]
        telling = list(self._telling())
        self.clear = any(lead.worth > _CLEAR for lead in telling)
        if self.clear:
            telling = [
                lead._replace(worth=lead.worth * _VAGUE)
                if lead.signal.name in ("hint", "warning")
                else lead
                for lead in telling
            ]
        self.recognised = bool(telling) or any(step.failed for step in log.steps)
        self._suspects = {s.start for s in log.steps if s.failed} or set(self._starts[-1:])
        self._leads = heapq.nlargest(500, [*telling, *self._endings()], key=lambda lead: lead.worth)

    @property
    def gist(self) -> str:
        """The lines that tell most, less the numbers that differ from run to run."""
        return re.sub(r"\d+", "", "".join(each.excerpt for each in self.failures(1500)))

    def failures(self, room: int, job: Job | None = None) -> list[Failure]:
        """The excerpts, likeliest cause first. As JSON they take at most `room` bytes."""
        # That a step failed is worth showing, but tells less than any error does.
        ranks: defaultdict[int, float] = defaultdict(float)
        for worth, at, signal in reversed(self._leads):
            ranks[at] = worth / 2 if signal.name in ("ending", "verdict") else worth
        found = []
        taken = enumerate(sorted(self._taken(room, job)))
        for _, run in groupby(taken, key=lambda pair: (pair[1] - pair[0], self._step(pair[1]))):
            if filled := [at for _, at in run if self.log.lines[at]]:
                best = max(filled, key=ranks.__getitem__)
                found.append((ranks[best], self._failure(filled[0], filled[-1] + 1, best, job)))
        return [failure for _, failure in sorted(found, key=lambda each: -each[0])]

    def _telling(self) -> Iterator[_Lead]:
        steps = self.log.steps
        any_failed = any(step.failed for step in steps)
        shapes: Counter[str] = Counter()
        # The steps that failed come first, so that their lines are never the repeats.
        for step in sorted(steps, key=lambda each: not each.failed):
            end = step.end if any_failed else len(self.log.lines)
            kinds: Counter[str] = Counter()
            for at in range(step.start, step.end):
                signal = self._meanings[at]
                if not signal.weight or at in self.log.echoed:
                    continue
                shape = _PARTICULARS.sub("", self.log.lines[at][:_WIDTH])
                worth = signal.weight * (1 if step.failed or not any_failed else _ELSEWHERE)
                worth *= 0.6 + 0.4 * 300 / (300 + end - at)  # a build stops soon after its cause
                worth *= 0.3 + 0.7 * 0.9 ** kinds[signal.name]  # and the first error begets others
                worth /= 1 + shapes[shape]
                kinds[signal.name] += not shapes[shape]
                shapes[shape] += 1
                yield _Lead(worth, at, signal)

    def _endings(self) -> Iterator[_Lead]:
        failed = [step for step in self.log.steps if step.failed]
        for number, step in enumerate(failed or [Step(None, 0, len(self.log.lines))]):
            last = next(
                (i for i in reversed(range(step.start, step.end)) if self.log.lines[i]), None
            )
            if last is not None:
                yield _Lead(_ENDING.weight * max(0.9**number, 0.6), last, _ENDING)

    def _taken(self, room: int, job: Job | None) -> dict[int, float]:
        """The worth of each line to show."""
        taken: dict[int, float] = {}
        least = self._leads[0].worth * _LEAST if self._leads else 0
        queue = [(-lead.worth, lead.at, 0, n) for n, lead in enumerate(self._leads)]
        # One error that is shown whole helps more than the first lines of many.
        queue[:1] = [(-1.5 * lead.worth, lead.at, 0, 0) for lead in self._leads[:1]]
        heapq.heapify(queue)
        while queue:
            negated, at, way, number = heapq.heappop(queue)
            step = self._step(at)
            if -negated < least and step.start not in self._suspects:
                continue
            if at not in taken:
                # An excerpt has fields of its own, which a line that joins two of them saves.
                apart = 1 - sum(n in taken and step.start <= n < step.end for n in (at - 1, at + 1))
                cost = size(self._shown(at))
                cost += apart and apart * (size(self._failure(at, at, at, job)) + 4)
                if cost > room:
                    continue
                room -= cost
                taken[at] = -negated
            elif way and taken[at] > -negated * 2:
                continue
            for onward in (-1, 1):
                near = at + onward
                if way != -onward and step.start <= near < step.end and near not in self.log.echoed:
                    worth = negated * self._share(self._leads[number], near)
                    heapq.heappush(queue, (worth, near, onward, number))
        return taken

    def _share(self, lead: _Lead, at: int) -> float:
        """What a line keeps of the worth of its neighbour on the side of the lead."""
        signal, meaning = lead.signal, self._meanings[at]
        opening = 0 < at - lead.at <= _OPENING and signal.weight > _ENDING.weight
        if not self.log.lines[at] or (opening and meaning.name != "routine"):
            return 0.98
        return (signal.before if at < lead.at else signal.after) * meaning.passes

    def _shown(self, at: int) -> str:
        return shortened(self.log.lines[at], 2 * _WIDTH if self._meanings[at].weight else _WIDTH)

    def _step(self, at: int) -> Step:
        return self.log.steps[bisect_right(self._starts, at) - 1]

    def _failure(self, start: int, end: int, best: int, job: Job | None) -> Failure:
        name = self._step(best).name
        return Failure(
            job=job and shortened(job.name, 60),
            job_id=job and job.id,
            step=name and shortened(name, 60),
            line=best + 1,
            start_line=start + 1,
            excerpt="\n".join(map(self._shown, range(start, end))),
        )


def passage(log: Log, line: int, room: int) -> Failure:
    """The log from a line on, as far as `room` bytes go."""
    if line > len(log.lines):
        raise UserError(f"fromLine is {line:,}, and the log has {len(log.lines):,} lines.")
    shown = []
    for text in log.lines[line - 1 : line + room]:
        if (room := room - size(text := shortened(text, 1200))) < 0:
            break
        shown.append(text)
    return Failure(line=line, start_line=line, excerpt="\n".join(shown))
