"""Opening, changing and resolving incidents."""

from dataclasses import replace
from datetime import datetime
from typing import Any, get_args

import sqlalchemy as sa

from workcrib_contracts.events.incidents import (
    IncidentEscalated,
    IncidentOpened,
    IncidentResolved,
    IncidentUpdated,
)
from workcrib_core import Call, Event, UserError
from workcrib_core.store.columns import Row, insert, update
from workcrib_incidents import follow_ups, records, timeline
from workcrib_incidents.models import IncidentState, Severity
from workcrib_incidents.tables import entries, incidents
from workcrib_incidents.timeline import Entry

_SEVERITIES = get_args(Severity)


def begin(
    call: Call, fields: dict[str, Any], severity: str, started_at: datetime | None, user_id: str
) -> IncidentState:
    project = call.project
    opening = Entry(started_at or call.now, user_id, "open", severity)
    incident_id = insert(
        call.db,
        incidents,
        project_id=project.id,
        opened_by=user_id,
        opened_at=call.now,
        archived=False,
        **fields,
        **vars(timeline.standing([opening])),
    )
    insert(call.db, entries, incident_id=incident_id, **vars(opening))
    row = records.find(call, incident_id)
    _index(call, row)
    call.emit(IncidentOpened.model_validate(row))
    return _state(call, incident_id)


def change(
    call: Call,
    incident_id: int,
    fields: dict[str, Any],
    actions: list[str],
    said: dict[str, str],
    at: datetime | None,
    user_id: str,
) -> IncidentState:
    """Set `fields`, add follow-ups, and put the status, severity or note `said` on the timeline."""
    before = records.find(call, incident_id)
    if before.archived and fields.get("archived") is not False and fields != {"archived": True}:
        raise UserError(
            f"Incident {incident_id} is archived. update-incident with archived: false restores it."
        )
    if before.resolved_at and said.get("status") == "resolved":
        when = call.local(before.resolved_at).isoformat()
        raise UserError(
            f"Incident {incident_id} was already resolved at {when}. "
            "update-incident can add a root cause or follow-ups, or reopen it."
        )
    history = records.entries_of(call, incident_id)
    if started_at := fields.get("started_at"):
        history[0] = replace(history[0], at=started_at)
        first = sa.select(sa.func.min(entries.c.id)).where(entries.c.incident_id == incident_id)
        update(call.db, entries, call.db.execute(first).scalar_one(), at=started_at)
    if news := _news(Entry(at or call.now, user_id, **said), history):
        history.append(news)
        insert(call.db, entries, incident_id=incident_id, **vars(news))
    timeline.check(history, call.zone)

    values = fields | vars(timeline.standing(history))
    if not values["resolved_at"]:
        if "resolution" in fields:
            raise UserError(
                f"Incident {incident_id} would still be {values['status']}, so it can have no "
                "resolution. Use resolve-incident, at a time after its last change of status."
            )
        values["resolution"] = None  # that of a reopened incident stays on its timeline
    changed = {name: value for name, value in values.items() if getattr(before, name) != value}
    update(call.db, incidents, incident_id, **changed)
    after = records.find(call, incident_id)
    names = [*changed, *["timeline"] * bool(news)]
    if follow_ups.add(call, after, actions):
        names.append("follow_ups")
    if names:
        _index(call, after)
        call.emit(*_events(before, after, names))
    return _state(call, incident_id)


def _news(entry: Entry, history: list[Entry]) -> Entry | None:
    """The entry less what already held at its time, or None if that leaves nothing."""
    if entry.at >= history[0].at:
        then = timeline.standing([each for each in history if each.at <= entry.at])
        if entry.status == then.status != "resolved":
            entry = replace(entry, status=None)
        if entry.severity == then.severity:
            entry = replace(entry, severity=None)
    return entry if entry.status or entry.severity or entry.note else None


def _events(before: Row, after: Row, names: list[str]) -> list[Event]:
    values = after._asdict()
    events: list[Event] = []
    if _SEVERITIES.index(after.severity) > _SEVERITIES.index(before.severity):
        events.append(IncidentEscalated(**values, previous_severity=before.severity))
    if after.resolved_at and not before.resolved_at:
        return [*events, IncidentResolved(**values)]
    return [*events, IncidentUpdated(**values, fields=names)]


def _index(call: Call, row: Row) -> None:
    findings = f"{row.root_cause or ''} {row.resolution or ''}"
    texts = [row.title, " ".join(row.affected_systems), row.description, findings]
    records.INDEX.put(call.db, {row.id: texts})


def _state(call: Call, incident_id: int) -> IncidentState:
    return IncidentState.model_validate(vars(records.detail(call, incident_id)))
