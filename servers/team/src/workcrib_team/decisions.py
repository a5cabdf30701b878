"""Decisions, their links, and which took the place of which."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import sqlalchemy as sa

from workcrib_contracts.events.team import DecisionRecorded, DecisionSuperseded, DecisionUpdated
from workcrib_contracts.views.incidents import incidents
from workcrib_contracts.views.sprint import sprints, stories
from workcrib_contracts.views.team import SEARCH_INDEX
from workcrib_core import Call, NotFoundError, Page, Paging, UserError
from workcrib_core.store.columns import Row, count, insert, insert_many, update
from workcrib_core.store.search import Index
from workcrib_team import records
from workcrib_team.models import Decision, DecisionState, DecisionSummary
from workcrib_team.tables import decisions, links, retros

INDEX = Index(SEARCH_INDEX)
BLANK: dict[str, Any] = {
    "alternatives": [],
    "consequences": "",
    "other_sections": [],
    "edited": [],
    "archived": False,
    "version": 1,
}

_LINKABLE: dict[str, tuple[str, sa.TableClause]] = {
    "decision": ("team", decisions),
    "retro": ("team", retros),
    "story": ("sprint", stories),
    "sprint": ("sprint", sprints),
    "incident": ("incidents", incidents),
}
_RECORD = re.compile(rf"(?:({'|'.join(_LINKABLE)})://)?([0-9]{{1,9}})")


def ids(call: Call) -> list[int]:
    return records.ids(call, decisions)


def find(call: Call, decision_id: int) -> Row:
    return records.find(call, decisions, "decision", decision_id)


def uri(decision_id: int) -> str:
    return f"decision://{decision_id}"


def searched(values: Mapping[str, Any]) -> list[str]:
    """The texts to index, the most telling first."""
    others = [each["text"] for each in values["other_sections"]]
    rest = "\n".join([values["consequences"], *values["alternatives"], *others])
    return [values["title"], values["decision"], values["context"], rest]


def record(
    call: Call, fields: dict[str, Any], targets: list[str], supersedes: int | None
) -> DecisionState:
    replaced = find(call, supersedes) if supersedes else None
    values = BLANK | {"day": call.today, "status": "accepted" if replaced else "proposed"} | fields
    decision_id = insert(call.db, decisions, project_id=call.project.id, **values)
    set_links(call, decision_id, _checked(call, decision_id, targets))
    INDEX.put(call.db, {decision_id: searched(values)})
    call.emit(DecisionRecorded(id=decision_id, title=values["title"], status=values["status"]))
    if replaced:
        change(call, replaced.id, {"superseded_by": decision_id}, None)
    return DecisionState.model_validate(detail(call, decision_id))


def change(
    call: Call, decision_id: int, fields: dict[str, Any], targets: list[str] | None
) -> DecisionState:
    row = find(call, decision_id)
    fields = fields | _succession(call, row, fields)
    changes = {name: value for name, value in fields.items() if getattr(row, name) != value}
    changed = list(changes)
    if targets is not None:
        targets = _checked(call, decision_id, targets)
        if targets != _links(call, decision_id):
            set_links(call, decision_id, targets)
            changed.append("links")
    if not changed:
        return DecisionState.model_validate(detail(call, decision_id))

    if changes.keys() & {"status", "superseded_by"}:
        changes["status_text"] = None
    update(call.db, decisions, decision_id, **changes)
    mark_edited(call, decision_id, [name for name in changed if name != "archived"])
    after = row._asdict() | changes
    INDEX.put(call.db, {decision_id: searched(after)})
    call.emit(DecisionUpdated.model_validate(after | {"fields": changed}))
    if "superseded_by" in changes:
        for successor in filter(None, (row.superseded_by, after["superseded_by"])):
            mark_edited(call, successor, ["supersedes"])
        if after["superseded_by"]:
            call.emit(DecisionSuperseded.model_validate(after))
    return DecisionState.model_validate(detail(call, decision_id))


def mark_edited(call: Call, decision_id: int, fields: list[str]) -> None:
    """Note that these fields are now ahead of the decision's file."""
    if fields:
        row = find(call, decision_id)
        edited = sorted({*row.edited, *fields})
        update(call.db, decisions, decision_id, edited=edited, version=row.version + 1)


def _succession(call: Call, row: Row, fields: dict[str, Any]) -> dict[str, Any]:
    """The status and the successor, which must agree, as they follow from what was given."""
    status, successor_id = fields.get("status"), fields.get("superseded_by")
    if not successor_id:
        if status == "superseded" and row.status != status:
            raise UserError("Give supersededBy, the id of the decision that takes its place.")
        return {"superseded_by": None} if status not in (None, "superseded") else {}
    if status not in (None, "superseded"):
        raise UserError(f"A decision with supersededBy cannot be {status}. Leave status out.")
    successor = find(call, successor_id)
    if successor.archived or successor.status == "rejected":
        state = "archived" if successor.archived else "rejected"
        raise UserError(f"Decision {successor_id} is {state}, so it cannot supersede another.")
    if cycle := cycle_through(row.id, successor_id, lambda each: find(call, each).superseded_by):
        raise UserError(
            f"Decision {row.id} cannot be superseded by {successor_id}: that would make the cycle "
            f"{' → '.join(map(str, cycle))}, in which it supersedes itself. "
            "To bring an old decision back, set its status to accepted first."
        )
    return {"status": "superseded"}


def cycle_through(
    start: int, successor: int | None, successor_of: Callable[[int], int | None]
) -> list[int]:
    """The cycle that giving `start` this successor would close, if any."""
    chain = [start]
    while successor and successor != start:
        chain.append(successor)
        successor = successor_of(successor)
    return [*chain, start] if successor else []


def _checked(call: Call, decision_id: int, targets: list[str]) -> list[str]:
    """The links, with a bare number as that decision. One to a record here must lead somewhere."""
    checked = []
    for target in targets:
        if found := _RECORD.fullmatch(target):
            kind, number = found[1] or "decision", int(found[2])
            server, table = _LINKABLE[kind]
            there = sa.select(table.c.id).where(table.c.id == number)
            if call.has(server) and not call.db.execute(there).first():
                raise NotFoundError(f"links has {target}, and there is no {kind} {number}.")
            if (target := f"{kind}://{number}") == uri(decision_id):
                raise UserError(f"Decision {decision_id} cannot link to itself.")
        checked.append(target)
    return list(dict.fromkeys(checked))


def set_links(call: Call, decision_id: int, targets: list[str]) -> None:
    call.db.execute(links.delete().filter_by(decision_id=decision_id))
    insert_many(call.db, links, [{"decision_id": decision_id, "target": each} for each in targets])


def _links(call: Call, decision_id: int) -> list[str]:
    query = sa.select(links.c.target).filter_by(decision_id=decision_id)
    return list(call.db.scalars(query.order_by(links.c.id)))


def detail(call: Call, decision_id: int) -> Decision:
    row = find(call, decision_id)
    others = sa.select(decisions.c.id).where(~decisions.c.archived).order_by(decisions.c.id)
    linking = sa.select(links.c.decision_id).filter_by(target=uri(decision_id))
    return Decision.model_validate(
        row._asdict()
        | {
            "date": row.day,
            "archived": row.archived or None,
            "links": _links(call, decision_id),
            "supersedes": call.db.scalars(others.filter_by(superseded_by=decision_id)).all(),
            "linked_from": call.db.scalars(others.where(decisions.c.id.in_(linking))).all(),
        }
    )


def page(
    call: Call, paging: Paging, status: str | None, search: str | None, *, archived: bool
) -> Page[DecisionSummary]:
    column = decisions.c
    shown = column["id", "number", "title", "status", "status_text", "superseded_by", "file_name"]
    summaries = sa.select(*shown, column.day.label("date"))
    wanted = sa.select(column.id).filter_by(project_id=call.project.id, archived=archived)
    if status:
        wanted = wanted.filter_by(status=status)
    if search:
        found, total = INDEX.best(call.db, search, paging, wanted)
    else:
        latest = paging.query(wanted.order_by(column.id.desc()))
        found, total = list(call.db.scalars(latest)), count(call.db, wanted)
    rows = {row.id: row for row in call.db.execute(summaries.where(column.id.in_(found)))}
    return Page(items=[DecisionSummary.model_validate(rows[each]) for each in found], total=total)
