"""The audit trail: every write and every refusal."""

from collections.abc import Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any

from workcrib_core.errors import shortened
from workcrib_core.schemas import Schema
from workcrib_core.store.tables import audit

if TYPE_CHECKING:
    from workcrib_core.call import Call

_INSERT = audit.insert()


def record(
    call: "Call", action: str, arguments: Mapping[str, Any], refusal: str | None = None
) -> None:
    values = {"at": call.now, "user_id": call.user, "tool": shortened(action, 200)}
    outcome = {"allowed": refusal is None, "rule": refusal, "arguments": dict(arguments)}
    call.db.execute(_INSERT, values | outcome)


def outline(arguments: Mapping[str, Any], schema: Schema) -> dict[str, Any]:
    """Ids, flags and choices, but no free text: that could hold a secret of any form."""

    def kept(value: Any, shape: Schema) -> Any:
        if isinstance(value, list):
            return [kept(item, shape.get("items", {})) for item in islice(value, 50)]
        small = isinstance(value, int | float) and abs(value) < 2**31
        typed = shape.get("type") in ("integer", "number", "boolean")
        return value if (small and typed) or value in shape.get("enum", ()) else "…"

    known = schema["properties"]
    return {name: kept(value, known[name]) for name, value in arguments.items() if name in known}
