"""A postmortem in Markdown. It says what the record says, and marks what the record lacks."""

from datetime import datetime
from typing import get_args

from workcrib_core import markdown
from workcrib_core.errors import counted, listed
from workcrib_incidents.models import (
    FollowUp,
    IncidentDetail,
    Postmortem,
    Severity,
    TimelineEntry,
)
from workcrib_incidents.surroundings import LeadUp

_UNKNOWN = "**Unknown:** not recorded."


def write(incident: IncidentDetail, lead_up: LeadUp) -> Postmortem:
    facts = {
        "Affected systems": markdown.text(listed(incident.affected_systems, most=100)),
        "Started": _time(incident.started_at),
        "Acknowledged": _after(incident.acknowledged_at, incident.minutes_to_acknowledge),
        "Resolved": _after(incident.resolved_at, incident.minutes_to_resolve),
    }
    sections = {
        "Summary": markdown.text(incident.description),
        "Root cause": markdown.text(incident.root_cause or ""),
        "Resolution": markdown.text(incident.resolution or ""),
        "Timeline": "\n".join(map(_entry, incident.timeline)),
        "Just before": _lead_up(lead_up),
        "Follow-ups": "\n".join(map(_follow_up, incident.follow_ups)),
    }
    unknown = [name.lower() for name, text in (facts | sections).items() if not text]
    rows = {"Severity": _severity(incident), "Status": incident.status} | facts
    parts = [f"# Postmortem of incident {incident.id}: {markdown.text(incident.title)}"]
    if not incident.resolved_at:
        parts.append("**Draft:** this incident is not resolved yet.")
    parts.append("\n".join(f"- **{name}:** {text or _UNKNOWN}" for name, text in rows.items()))
    parts += [f"## {name}\n\n{text or _UNKNOWN}" for name, text in sections.items()]
    return Postmortem(markdown="\n\n".join(parts) + "\n", unknown=unknown)


def _severity(incident: IncidentDetail) -> str:
    held = [entry.severity for entry in incident.timeline if entry.severity]
    worst = max(held, key=get_args(Severity).index)
    return worst if worst == incident.severity else f"{worst} at its worst, then {held[-1]}"


def _entry(entry: TimelineEntry) -> str:
    said = [
        f"Status: {entry.status}." if entry.status else "",
        f"Severity: {entry.severity}." if entry.severity else "",
        markdown.text(entry.note or "").replace("\n", "\n  "),
    ]
    return f"- {_time(entry.at)} ({markdown.text(entry.user_id)}): {' '.join(filter(None, said))}"


def _lead_up(lead_up: LeadUp) -> str:
    span = f"in the {counted(lead_up.hours, 'hour')} before the start"
    if not lead_up.total:
        return f"Nothing was recorded {span}."
    shown = (
        f" The last {len(lead_up.latest)} follow." if lead_up.total > len(lead_up.latest) else ""
    )
    lines = [
        f"- {_time(at)}: {markdown.text(' '.join(what.split()))}" for at, what in lead_up.latest
    ]
    intro = f"Recorded {span}: {counted(lead_up.total, 'event')}.{shown}"
    return "\n".join([f"{intro} Being close in time does not make one a cause.\n", *lines])


def _follow_up(action: FollowUp) -> str:
    story = f"story {action.story_id}, {action.status}" if action.story_id else "no story yet"
    return f"- [{'x' if action.status == 'done' else ' '}] {markdown.text(action.title)} ({story})"


def _time(at: datetime) -> str:
    return f"{at:%Y-%m-%d %H:%M:%S %Z}"


def _after(at: datetime | None, minutes: float | None) -> str:
    if at is None or minutes is None:
        return ""
    hours, rest = divmod(round(minutes), 60)
    return f"{_time(at)}, {f'{hours} h ' if hours else ''}{rest} min after the start"
