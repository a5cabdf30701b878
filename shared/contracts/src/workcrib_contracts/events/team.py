"""Events of the team server."""

from workcrib_core import Event


class AliasesChanged(Event):
    """The names that a member goes by changed. Records kept by person are regrouped on it."""

    type = "aliases.changed"
    summary = "The names of {user_id} were changed"
    user_id: str
