"""The results of the regex tools."""

from typing import Literal

from workcrib_core import Model

Flavor = Literal["javascript", "python", "go", "re2"]
Risk = Literal["none", "unknown", "quadratic", "polynomial", "exponential"]


class Outcome(Model):
    input: str
    matched: bool | None
    groups: list[str | None]
    match: str | None = None
    index: int | None = None
    named_groups: dict[str, str | None] | None = None
    all_matches: list[str] | None = None
    match_count: int | None = None
    should_not_match: bool | None = None
    timed_out: bool | None = None


class Tested(Model):
    flavor: Flavor
    passed: bool
    failures: int
    notes: list[str] | None = None
    results: list[Outcome]


class Part(Model):
    text: str
    meaning: str
    depth: int


class Attack(Model):
    """The prefix, then the pump `repeat` times, then the suffix. `input` is all that, if short."""

    prefix: str
    pump: str
    repeat: int
    suffix: str
    input: str | None = None


class Explained(Model):
    flavor: Flavor
    backtracking_risk: Risk
    reason: str
    attack: Attack | None = None
    safer_pattern: str | None = None
    notes: list[str] | None = None
    parts: list[Part]


class Converted(Model):
    pattern: str | None
    flags: str
    exact: bool
    not_carried_over: list[str]
    usage: str | None = None
    simpler_pattern: str | None = None
    simpler_flags: str | None = None
    notes: list[str] | None = None
