"""The rules of a timeline, and what follows from one."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import pairwise

from workcrib_core.errors import UserError, listed

WORKING = ("investigating", "mitigating", "monitoring")
OVER = ("resolved", "postmortem")
_NEXT = {
    **dict.fromkeys(("open", *WORKING), (*WORKING, "resolved")),
    "resolved": ("postmortem", "open", *WORKING),
    "postmortem": ("open", *WORKING),
}


@dataclass(frozen=True)
class Entry:
    at: datetime
    user_id: str
    status: str | None = None
    severity: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Standing:
    status: str
    severity: str
    started_at: datetime
    acknowledged_at: datetime | None
    resolved_at: datetime | None
    minutes_to_acknowledge: float | None
    minutes_to_resolve: float | None


def in_order(entries: Sequence[Entry]) -> list[Entry]:
    """By time. Entries of one instant stay in the order in which they were made."""
    return sorted(entries, key=lambda entry: entry.at)


def check(entries: Sequence[Entry], zone: tzinfo) -> None:
    """Refuse a timeline, given with its opening first, that cannot have happened."""

    def when(entry: Entry) -> str:
        return entry.at.astimezone(zone).isoformat(timespec="seconds")

    opening = entries[0]
    for entry in entries:
        # A note may tell of what led up to the incident.
        if entry.at < opening.at and (entry.status or entry.severity):
            raise UserError(
                f"A change at {when(entry)} would lie before the incident's start at "
                f"{when(opening)}. Give a later time, or an earlier startedAt."
            )
    for before, after in pairwise(entry for entry in in_order(entries) if entry.status):
        allowed = [each for each in _NEXT[str(before.status)] if each != before.status]
        repeated = after.status == before.status != "resolved"
        if after.status not in allowed and not repeated:
            raise UserError(
                f"An incident cannot go from {before.status} (at {when(before)}) to "
                f"{after.status} (at {when(after)}). It can go to {listed(allowed, 'or')}."
            )


def standing(entries: Sequence[Entry]) -> Standing:
    ordered = in_order(entries)
    changes = [entry for entry in ordered if entry.status]
    start, status = changes[0].at, str(changes[-1].status)
    resolutions = [entry.at for entry in changes if entry.status == "resolved"]
    # Taking an incident up again after it was resolved is no first response.
    first_response = next((entry for entry in changes if entry.status != "open"), None)
    acknowledged = (
        first_response.at if first_response and first_response.status in WORKING else None
    )
    resolved = resolutions[-1] if status in OVER else None

    def minutes(until: datetime | None) -> float | None:
        return (until - start).total_seconds() / 60 if until else None

    severity = [entry.severity for entry in ordered if entry.severity][-1]
    return Standing(
        status, severity, start, acknowledged, resolved, minutes(acknowledged), minutes(resolved)
    )
