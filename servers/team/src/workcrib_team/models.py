"""What the team's tools take and give."""

import datetime as dt
from typing import Literal

from workcrib_core import Model, Page
from workcrib_core.fields import Id, Name, Rounded, Title

Format = Literal["mad-sad-glad", "4ls", "start-stop-continue"]
Status = Literal["proposed", "accepted", "rejected", "deprecated", "superseded"]
Style = Literal["nygard", "madr"]

CATEGORIES: dict[str, list[str]] = {
    "mad-sad-glad": ["mad", "sad", "glad"],
    "4ls": ["liked", "learned", "lacked", "longed-for"],
    "start-stop-continue": ["start", "stop", "continue"],
}
GOING_WELL = {"glad", "liked", "learned", "continue"}


class Member(Model):
    user_id: str
    name: str | None = None
    timezone: str | None = None
    hours_per_week: Rounded | None = None
    aliases: list[str]
    archived: bool | None = None


class Blocker(Model):
    user_id: str
    blocker: str
    since: dt.date
    last_day: dt.date
    standups: int


class Standup(Model):
    id: int
    user_id: str
    date: dt.date
    yesterday: str
    today: str
    blockers: list[str]


class LoggedStandup(Standup):
    replaced: bool
    lasting_blockers: list[Blocker]


class StandupHistory(Page[Standup]):
    since: dt.date
    lasting_blockers: list[Blocker]


class Work(Model):
    id: int
    title: str
    status: str
    project_name: str
    story_id: int | None = None
    story_points: Rounded | None = None


class Profile(Member):
    open_stories: list[Work] | None = None
    open_story_count: int | None = None
    open_tasks: list[Work] | None = None
    open_task_count: int | None = None
    minutes_this_week: Rounded | None = None
    last_standup: Standup | None = None
    blockers: list[Blocker]
    notes: list[str] | None = None


class Retro(Model):
    id: int
    format: str
    categories: list[str]
    sprint_id: int | None = None
    sprint_name: str | None = None
    created_at: dt.datetime


class Item(Model):
    id: int
    category: str
    content: str
    votes: int
    archived: bool | None = None


class NewAction(Model):
    title: Title
    assignee: Name | None = None
    item_id: Id | None = None


class Action(Model):
    id: int
    retro_id: int
    item_id: int | None = None
    title: str
    story_id: int | None
    status: str | None = None
    assignee: str | None = None


class Actions(Model):
    actions: list[Action]
    created: int
    notes: list[str] | None = None


class Theme(Model):
    theme: str
    going_well: bool
    retro_ids: list[int]
    item_ids: list[int]
    earlier: str


class Suggestion(Model):
    kind: Literal["scope-added", "scope-removed", "carry-over", "incidents", "blockers"]
    category: str
    content: str


class RetroDetail(Page[Item], Retro):
    recurring_themes: list[Theme]
    suggestions: list[Suggestion]
    open_actions: list[Action]
    open_action_count: int
    closed_actions: list[Action]
    notes: list[str] | None = None


class DecisionSummary(Model):
    id: int
    number: int | None = None
    title: str
    status: str
    status_text: str | None = None
    date: dt.date | None
    superseded_by: int | None = None
    file_name: str | None = None


class DecisionState(DecisionSummary):
    supersedes: list[int]
    links: list[str]
    linked_from: list[int]
    archived: bool | None = None


class Section(Model):
    heading: str
    text: str


class Decision(DecisionState):
    user_id: str
    context: str
    decision: str
    alternatives: list[str]
    consequences: str
    other_sections: list[Section]


class Conflict(Model):
    file: str
    id: int
    reason: str


class DuplicateNumber(Model):
    number: int
    files: list[str]
    found_in: Literal["file names", "headings"]


class Synced(Model):
    format: str
    created: int
    updated: int
    unchanged: int
    skipped: int
    conflicts: list[Conflict]
    duplicate_numbers: list[DuplicateNumber]
    not_records: list[str]
    next_number: int
    dry_run: bool
    notes: list[str] | None = None
