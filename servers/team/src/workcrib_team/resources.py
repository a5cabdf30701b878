"""The team server's resources."""

from workcrib_core import Call, Paging
from workcrib_core.fields import Id, Name
from workcrib_team import decisions, members, profiles, retros, server
from workcrib_team.models import Decision, Profile, RetroDetail


@server.resource("user://{userId}/profile", userId=lambda call: members.user_ids(call))
def profile(call: Call, user_id: Name) -> Profile:
    """A person's names, open work, hours this week and blockers, in all projects."""
    return profiles.of(call, user_id)


@server.resource("decision://{id}", id=lambda call: decisions.ids(call))
def decision(call: Call, id: Id) -> Decision:
    """A decision with all its sections and links."""
    return decisions.detail(call, id)


@server.resource("retro://{id}", id=lambda call: retros.ids(call))
def retro(call: Call, id: Id) -> RetroDetail:
    """A retro with its items, themes, suggestions and actions."""
    return retros.detail(call, id, Paging(limit=retros.MOST_ITEMS))
