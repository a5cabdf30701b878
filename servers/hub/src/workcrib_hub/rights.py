"""What a person may do, and the audit trail. Only the command line changes rights."""

from dataclasses import replace

import sqlalchemy as sa

from workcrib_core import Call, Page, Paging, access, dispatch, registry
from workcrib_core.errors import RefusedError
from workcrib_core.store import accounts
from workcrib_core.store.columns import count
from workcrib_core.store.tables import audit
from workcrib_hub.models import Access, AuditEntry


def check(call: Call, user_id: str, tool_name: str) -> Access:
    tool, user_id = registry.tool(tool_name, call.context), call.acting_for(user_id)
    caller = accounts.caller_named(call.db, user_id)
    if caller or (not call.context.caller and user_id.casefold() == call.user.casefold()):
        theirs = replace(call.context, caller=caller)
        decision = access.decide(theirs, tool, {})
        try:
            dispatch.admit(theirs, tool, {})  # a setting may refuse what the rules allow
        except RefusedError as error:
            decision = access.Decision(False, error.rule)
    else:
        decision = access.Decision(False, f"{user_id} has no token")
    role = caller.role if caller else None
    return Access(user_id=user_id, tool=tool.name, role=role, **decision._asdict())


def trail(call: Call, user_id: str | None, tool: str | None, paging: Paging) -> Page[AuditEntry]:
    query = sa.select(audit).order_by(audit.c.id.desc())
    if user_id:
        query = query.where(sa.func.lower(audit.c.user_id) == sa.func.lower(user_id))
    if tool:
        query = query.where(audit.c.tool == tool)
    rows = call.db.execute(paging.query(query))
    items = [AuditEntry.model_validate(row._asdict() | {"at": call.local(row.at)}) for row in rows]
    total = count(call.db, query)
    if tool and not total:
        registry.tool(tool, call.context)  # a misspelt name must not look like a clean record
    return Page[AuditEntry](items=items, total=total)
