"""Events of the team server."""

from workcrib_core import Event


class AliasesChanged(Event):
    """The names that a member goes by changed. Records kept by person are regrouped on it."""

    type = "aliases.changed"
    summary = "The names of {user_id} were changed"
    user_id: str


class MemberUpdated(Event):
    """A member was added or changed."""

    type = "member.updated"
    summary = "Member {user_id} was set"
    user_id: str
    fields: list[str]


class StandupLogged(Event):
    """A standup was logged, or replaced."""

    type = "standup.logged"
    summary = "{user_id} logged the standup of {date}"
    id: int
    user_id: str
    date: str
    blockers: list[str]


class BlockerLasting(Event):
    """A blocker was named in a second standup in a row."""

    type = "blocker.lasting"
    summary = "{user_id} has been blocked since {since}: {blocker}"
    user_id: str
    blocker: str
    since: str


class RetroCreated(Event):
    """A retro was started."""

    type = "retro.created"
    summary = "Retro {id} was started ({format})"
    id: int
    format: str
    sprint_id: int | None


class RetroItemAdded(Event):
    """An item was added to a retro."""

    type = "item.added"
    summary = "Retro {retro_id} got an item under {category}: {content}"
    id: int
    retro_id: int
    category: str
    content: str


class RetroItemUpdated(Event):
    """A retro's item was corrected, removed or restored."""

    type = "item.updated"
    summary = "Item {id} of retro {retro_id} was changed"
    id: int
    retro_id: int
    archived: bool


class RetroItemVoted(Event):
    """A vote for a retro's item was cast or withdrawn."""

    type = "item.voted"
    summary = "The votes for item {id} of retro {retro_id} are now {votes}"
    id: int
    retro_id: int
    votes: int


class ActionAgreed(Event):
    """A retro got an action."""

    type = "action.agreed"
    summary = "Retro {retro_id} agreed on an action: {title}"
    id: int
    retro_id: int
    title: str


class _OfDecision(Event):
    id: int
    title: str
    status: str


class DecisionRecorded(_OfDecision):
    """A decision was recorded, other than by an import."""

    type = "decision.recorded"
    summary = "Decision {id} was recorded as {status}: {title}"


class DecisionUpdated(_OfDecision):
    """A decision's fields were changed."""

    type = "decision.updated"
    summary = "Decision {id} was changed and is {status}: {title}"
    fields: list[str]


class DecisionSuperseded(_OfDecision):
    """Another decision took the place of this one."""

    type = "decision.superseded"
    summary = "Decision {id} was superseded by {superseded_by}: {title}"
    superseded_by: int


class DecisionsSynced(Event):
    """An import or export of an ADR folder added or changed something."""

    type = "decisions.synced"
    summary = "An {direction} of decisions added {created} and changed {updated}"
    direction: str
    created: int
    updated: int
