"""Members, and the names that they go by."""

from datetime import date
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import sqlalchemy as sa

from workcrib_contracts.events.team import AliasesChanged, MemberUpdated
from workcrib_core import Call, UserError
from workcrib_core.errors import RefusedError, did_you_mean, shortened
from workcrib_core.store.columns import insert, insert_many, update
from workcrib_team import blockers
from workcrib_team.models import Member
from workcrib_team.tables import members, names


def user_ids(call: Call) -> list[str]:
    present = sa.select(members.c.user_id).where(~members.c.archived)
    return sorted(call.db.scalars(present), key=str.casefold)


def find(call: Call, name: str) -> Member | None:
    """The member who goes by this name."""
    query = sa.select(members).join(names, names.c.user_id == members.c.user_id)
    row = call.db.execute(query.where(names.c.key == name.casefold())).first()
    return _member(row._asdict()) if row else None


def today_of(call: Call, name: str) -> date:
    member = find(call, name)
    if member and member.timezone:
        return call.now.astimezone(ZoneInfo(member.timezone)).date()
    return call.today


def put(call: Call, user_id: str, changes: dict[str, Any]) -> Member:
    if "timezone" in changes:
        changes["timezone"] = _zone(changes["timezone"])
    key = user_id.casefold()
    row = call.db.execute(sa.select(members).where(members.c.key == key)).first()
    blank = {"key": key, "user_id": user_id, "aliases": [], "archived": False}
    before = row._asdict() if row else blank
    changes = {field: value for field, value in changes.items() if before.get(field) != value}
    after = before | changes
    if row and not changes:
        return _member(after)

    old, new = _names(before), _names(after)
    caller = call.context.caller
    if caller and caller.role != "admin" and old.keys() != new.keys():
        rule = "only an admin may change a member's names"
        raise RefusedError(f"Names decide whose hours are whose, so {rule}.", rule)
    _check_free(call, row.user_id if row else None, new)
    if row:
        update(call.db, members, row.id, **changes)
    else:
        insert(call.db, members, **after)
    call.emit(MemberUpdated(user_id=after["user_id"], fields=list(changes)))
    if not row or old.keys() != new.keys():
        call.db.execute(names.delete().where(names.c.user_id == after["user_id"]))
        insert_many(call.db, names, [{"key": each, "user_id": after["user_id"]} for each in new])
        blockers.regroup(call, [*old, *new])
        call.emit(AliasesChanged(user_id=after["user_id"]))
    return _member(after)


def _member(values: dict[str, Any]) -> Member:
    return Member.model_validate(values | {"archived": values["archived"] or None})


def _names(member: dict[str, Any]) -> dict[str, str]:
    every = (
        [] if member["archived"] else [*member["aliases"], member.get("name"), member["user_id"]]
    )
    return {name.casefold(): name for name in every if name}


def _check_free(call: Call, owner: str | None, wanted: dict[str, str]) -> None:
    taken = sa.select(names).where(names.c.key.in_(wanted), names.c.user_id != owner)
    if other := call.db.execute(taken).first():
        raise UserError(
            f"{wanted[other.key]} is already a name of the member {other.user_id}, and a name "
            f"belongs to one person. Use the userId {other.user_id}, take the name from that "
            "member, or archive them."
        )


@cache
def _zones() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones() - {"localtime", "Factory"}}


def _zone(name: str) -> str:
    if known := _zones().get(name.casefold().replace(" ", "_")):
        return known
    cure = did_you_mean(name, _zones().values()) or " Give one such as Europe/Berlin."
    raise UserError(f"timezone ({shortened(name)}) is not an IANA time zone.{cure}")
