"""What shows a test to be flaky: it passed on a rerun, or failed and passed on the same code."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from workcrib_formats.junit import Case


class Subject(NamedTuple):
    kind: Literal["test", "job"]
    classname: str
    name: str


@dataclass
class Flakes:
    evidence: list[str] = field(default_factory=list)
    message: str = ""


class Evidence:
    def __init__(self) -> None:
        self._flakes: defaultdict[Subject, Flakes] = defaultdict(Flakes)
        # By subject, commit and setting: where it first failed and why, and where it first passed.
        self._failed: dict[tuple[Subject, str, Hashable], tuple[str, str]] = {}
        self._passed: dict[tuple[Subject, str, Hashable], str] = {}

    def saw(
        self, subject: Subject, commit: str, setting: Hashable, source: str, failure: str | None
    ) -> None:
        """One outcome. Only those of one commit and `setting` are compared, and none without a
        commit: a test that fails on Windows alone is broken there, not flaky."""
        if failure is None:
            self._passed.setdefault((subject, commit, setting), source)
        else:
            self._failed.setdefault((subject, commit, setting), (source, failure))

    def saw_cases(self, cases: Iterable[Case], commit: str, setting: Hashable, source: str) -> None:
        """The cases of one run of the tests."""
        tries: defaultdict[tuple[str, str, Subject], list[Case]] = defaultdict(list)
        for case in cases:
            if case.outcome != "skipped":
                subject = Subject("test", case.classname or case.suite, case.name)
                tries[case.report, case.suite, subject].append(case)
        # Gradle and gotestsum write a retry as another case. Where cases that never failed share
        # a name too, a repeated name may just be two tests.
        namesakes = {key[:2] for key, same in tries.items() if same[1:] and not same[0].failed}
        failures: dict[Subject, str | None] = {}
        for (report, suite, subject), same in tries.items():
            *earlier, last = same
            retried = bool(earlier) and all(case.failed for case in earlier) and not last.failed
            flaky = next((case for case in same if case.flaky), None)
            if flaky or (retried and (report, suite) not in namesakes):
                attempts = flaky.attempts if flaky else len(same)
                self._add(
                    subject, f"passed on try {attempts} in {source}", (flaky or same[0]).message
                )
            elif failed := next((case for case in same if case.failed), None):
                failures[subject] = failed.message
            else:
                failures.setdefault(subject, None)
        for subject, failure in failures.items():
            self.saw(subject, commit, setting, source, failure)

    def flaky(self) -> list[tuple[Subject, Flakes]]:
        """Tests before jobs, and the most often seen first."""
        for key, (source, failure) in self._failed.items():
            subject, commit, _ = key
            if commit and key in self._passed:
                story = f"failed in {source} and passed in {self._passed[key]}, on {commit}"
                self._add(subject, story, failure)
        return sorted(
            self._flakes.items(),
            key=lambda each: (each[0].kind == "job", -len(each[1].evidence), each[0]),
        )

    def unproven(self) -> set[Subject]:
        """What both failed and passed where the commit is not known."""
        both = {key[0] for key in self._failed if not key[1] and key in self._passed}
        return both - self._flakes.keys()

    def _add(self, subject: Subject, story: str, message: str) -> None:
        flakes = self._flakes[subject]
        if story not in flakes.evidence[-1:]:
            flakes.evidence.append(story)
        flakes.message = flakes.message or message
