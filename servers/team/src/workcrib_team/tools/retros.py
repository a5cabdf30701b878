"""Tools for retros."""

from typing import Annotated

from pydantic import Field

from workcrib_core import Call, Paging, UserError
from workcrib_core.fields import Id, Name, Prose, given
from workcrib_team import actions as agreed
from workcrib_team import retros, server
from workcrib_team.models import Actions, Format, Item, NewAction, Retro, RetroDetail


@server.writes
def create_retro(
    call: Call,
    format: Format,
    sprint_id: Annotated[Id, "Default: the one just ended, or the active one"] | None = None,
) -> Retro:
    """Start a retrospective. Returns its id and categories. Use it at a sprint's end."""
    return retros.create(call, format, sprint_id)


@server.writes(destructive=True, idempotent=True)
def add_retro_item(
    call: Call,
    retro_id: Id,
    category: Name | None = None,
    content: Annotated[Prose, Field(max_length=2000)] | None = None,
    item_id: Annotated[Id, "An item to change instead"] | None = None,
    archived: bool | None = None,
    user_id: Name | None = None,
) -> Item:
    """Add an item under one of a retro's categories. Returns it with its id.

    Use it for each point that someone raises, or with itemId to correct or remove one.
    """
    if item_id:
        if not (fields := given(category=category, content=content, archived=archived)):
            raise UserError("Nothing to change. Give category, content or archived.")
        return retros.change_item(call, retro_id, item_id, fields)
    if archived or not (category and content):
        raise UserError("Give category and content for a new item, or the itemId of one to change.")
    return retros.add_item(call, retro_id, category, content, call.acting_for(user_id))


@server.writes(idempotent=True)
def vote_retro_item(
    call: Call, item_id: Id, withdraw: bool = False, user_id: Name | None = None
) -> Item:
    """Cast or withdraw a person's one vote for a retro item. Returns the item with its votes.

    Use it to rank what to act on.
    """
    return retros.vote(call, item_id, call.acting_for(user_id), withdraw=withdraw)


@server.reads(more="The resource retro://{id} has more room.")
def get_retro(call: Call, paging: Paging, retro_id: Id | None = None) -> RetroDetail:
    """Get a retro, by default the latest. Returns its items by votes, recurring themes,
    suggestions from the sprint's record, and what became of actions. Use it to open or review one.
    """
    return retros.detail(call, retro_id, paging)


@server.writes(idempotent=True)
def generate_action_items(
    call: Call,
    retro_id: Id,
    top_n: Annotated[int, Field(ge=1, le=20, description="Default: 3")] | None = None,
    actions: Annotated[list[NewAction], Field(min_length=1, max_length=20)] | None = None,
) -> Actions:
    """Turn a retro's most voted items, or the given actions, into backlog stories, each only
    once. Returns the actions with their storyId. Use it to close a retro.
    """
    if top_n and actions:
        raise UserError("Give topN or actions, not both.")
    retro = retros.find(call, retro_id)
    items = retros.items_of(call, retro_id)
    wanted = actions or agreed.from_top(items, top_n or 3)
    return agreed.agree(call, retro, items, wanted, top=not actions)
