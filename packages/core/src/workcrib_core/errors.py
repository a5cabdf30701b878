"""The one error that users see, and the words that most such errors share."""

from collections.abc import Iterable
from difflib import get_close_matches

_LONGEST_SECRET = 4096


class UserError(Exception):
    """A mistake that the caller can mend. The message names the cause, the value and the cure.

    Whatever shows the message gets it with its secrets masked.
    """

    def __str__(self) -> str:
        return masked(str(self.args[0])) if self.args else ""


class NotFoundError(UserError):
    """No record has the id or name that was asked for."""


class RefusedError(UserError):
    """The caller is not allowed this. `rule` goes to the audit trail, so it quotes no input."""

    def __init__(self, message: str, rule: str) -> None:
        super().__init__(message, rule)
        self.rule = rule


class StoreError(UserError):
    """The store is busy, damaged or out of reach. The same call may work later."""


class TimeLimitError(UserError):
    """The work was stopped at its time limit."""


class CancelledError(BaseException):
    """The caller no longer wants the answer."""


def did_you_mean(given: str, known: Iterable[str]) -> str:
    """A sentence to append that offers the names nearest to `given`, or "" if none is near."""
    names = {name.casefold(): name for name in known}
    near = get_close_matches(given.casefold(), names, n=3, cutoff=0.6)
    return f" Did you mean {listed([names[name] for name in near], 'or')}?" if near else ""


def listed(values: Iterable[object], conjunction: str = "and", most: int = 20) -> str:
    """`a, b and c`, with a count in place of whatever follows the first `most`."""
    words = [str(value) for value in values]
    if len(words) > most:
        words[most:] = [f"{len(words) - most} more"]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if words[1:] else "".join(words)


def shortened(text: str, most: int = 80) -> str:
    """At most `most` characters. A text is masked before it is cut, since the first half of a
    secret no longer looks like one."""
    if len(text) <= most:
        return text
    head = masked(text[: most + _LONGEST_SECRET])
    whole = len(head) <= most and len(text) <= most + _LONGEST_SECRET
    return head if whole else head[: most - 1] + "…"


def masked(text: str) -> str:
    from workcrib_core.secrets import redact  # listing tools has no need of RE2

    return redact(text)


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """`1 story`, `2 stories`."""
    return f"{count:,.10g} {noun if count == 1 else plural or noun + 's'}"
