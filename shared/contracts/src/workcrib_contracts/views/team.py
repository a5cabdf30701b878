"""Views of the team server. Archived members and decisions are left out. See also `people`."""

from sqlalchemy import JSON, Date, Float, Integer, column, table

from workcrib_core.store.columns import Instant, Text

LASTING_STANDUPS = 2  # a blocker that so many standups in a row name is a lasting one
STALE_DAYS = 14  # a blocker whose `last_day` is longer ago than this is no longer current

# Members belong to no project. Their resource is user://{user_id}/profile.
members = table(
    "team_members_view",
    column("user_id", Text),
    column("name", Text),  # this and the next two may be null
    column("timezone", Text),
    column("hours_per_week", Float),
)
standups = table(
    "team_standups_view",
    column("id", Integer),
    column("project_id", Integer),
    column("user_id", Text),  # the member's, under whichever name it was logged
    column("day", Date),
    column("yesterday", Text),
    column("today", Text),
    column("blockers", JSON),  # a list of texts
    column("blocker_count", Integer),
)
# What each person's latest standup says is in their way.
blockers = table(
    "team_blockers_view",
    column("project_id", Integer),
    column("user_id", Text),
    column("blocker", Text),
    column("since", Date),
    column("last_day", Date),  # of that standup
    column("standups", Integer),  # how many in a row name it
)
# A decision's resource is decision://{id}.
decisions = table(
    "team_decisions_view",
    column("id", Integer),
    column("project_id", Integer),
    column("number", Integer),  # of its ADR file; null until it has one
    column("title", Text),
    column("status", Text),  # proposed, accepted, rejected, deprecated, superseded or unknown
    column("context", Text),
    column("decision", Text),
    column("day", Date),  # null where an imported file gives none
    column("superseded_by", Integer),
)
# A retro's resource is retro://{id}.
retros = table(
    "team_retros_view",
    column("id", Integer),
    column("project_id", Integer),
    column("sprint_id", Integer),
    column("format", Text),
    column("created_at", Instant),
)
retro_items = table(
    "team_retro_items_view",
    column("id", Integer),
    column("retro_id", Integer),
    column("category", Text),
    column("content", Text),
    column("votes", Integer),
)
# An action that a later retro repeats while it is open has a row for each, with one `request_key`.
actions = table(
    "team_actions_view",
    column("id", Integer),
    column("project_id", Integer),
    column("retro_id", Integer),
    column("item_id", Integer),  # may be null
    column("title", Text),
    column("request_key", Text),  # that of its story in the sprint server's view
)

SEARCH_INDEX = "team_search"  # of decisions, for workcrib_core.store.search.Index
