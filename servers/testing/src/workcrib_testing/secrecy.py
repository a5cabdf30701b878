"""Keeps a source's secrets out of what is made from it.

A test carries a value away from the name that marks it, as in `assert key() == "..."`, so secrets
are known here by their values. What is made up, such as `login(password="abc")`, is no secret.
"""

import re

from workcrib_core import secrets
from workcrib_testing.cases import Case

# The code under test, or the search for inputs, may cut a secret up or change its case.
_PIECE = 8


def _pieces(text: str) -> set[str]:
    return {text[at : at + _PIECE] for at in range(len(text) - _PIECE + 1)}


class Secrets:
    def __init__(self, source: str) -> None:
        found = secrets.literals(source)
        self.values = sorted(found, key=len, reverse=True)
        self.pieces = {piece for each in found if found[each] for piece in _pieces(each.lower())}

    def are_in(self, text: str) -> bool:
        lowered = text.lower()
        return (
            any(each.lower() in lowered for each in self.values)
            or bool(self.pieces and not self.pieces.isdisjoint(_pieces(lowered)))
            or bool(secrets.find(text))
        )

    def are_quoted_by(self, case: Case) -> bool:
        """A mask would make such a test fail, so it is left out whole."""
        calls = "\n".join(step.code for step in case.steps)
        results = "\n".join(part for step in case.steps for part in (step.expected, step.message))
        # A result may hold one from another module.
        foreign = any(each not in calls for each in secrets.literals(results))
        return foreign or self.are_in(f"{case.about}\n{calls}\n{results}")

    def masked(self, text: str) -> str:
        for each in self.values:
            text = re.sub(re.escape(each), secrets.MASK, text, flags=re.IGNORECASE)
        return secrets.redact(text) if self.are_in(text) else text
