"""Events of the sprint server."""

from typing import Literal

from workcrib_core import Event


class _OfSprint(Event):
    id: int
    name: str


class SprintCreated(_OfSprint):
    """A sprint was planned."""

    type = "sprint.created"
    summary = "Sprint {name} was planned"


class SprintUpdated(_OfSprint):
    """A sprint's fields were changed, or it was reopened."""

    type = "sprint.updated"
    summary = "Sprint {name} was changed"
    fields: list[str]


class SprintStarted(_OfSprint):
    """A sprint became active."""

    type = "sprint.started"
    summary = "Sprint {name} started"
    committed_points: float | None


class SprintCompleted(_OfSprint):
    """A sprint was closed."""

    type = "sprint.completed"
    summary = "Sprint {name} closed with {completed_points:g} points done"
    completed_points: float
    carried_over_points: float


class _OfStory(Event):
    id: int
    title: str
    story_points: float | None
    priority: Literal["low", "medium", "high", "critical"] | None
    assignee: str | None
    sprint_id: int | None


class StoryCreated(_OfStory):
    """A story was added, other than by an import."""

    type = "story.created"
    summary = "Story {id} was added: {title}"


class StoryUpdated(_OfStory):
    """A story's fields were changed."""

    type = "story.updated"
    summary = "Story {id} was changed: {title}"
    status: Literal["todo", "in_progress", "in_review", "blocked", "done"]
    fields: list[str]


class StoryDone(_OfStory):
    """A story reached done."""

    type = "story.done"
    summary = "Story {id} is done: {title}"


class StoryBlocked(_OfStory):
    """A story became blocked."""

    type = "story.blocked"
    summary = "Story {id} is blocked: {title}"


class StoryRequested(Event):
    """Another server asked for a backlog story. One `key` makes one story, however often asked."""

    type = "story.requested"
    summary = "A story was asked for: {title}"
    key: str  # such as "incident:4:1"; the story has it as `request_key` in the view
    title: str
    description: str = ""
    priority: str | None = None
    assignee: str | None = None
    labels: tuple[str, ...] = ()


class TaskCreated(Event):
    """A task was added to a story."""

    type = "task.created"
    summary = "Task {id} was added to story {story_id}: {title}"
    id: int
    story_id: int
    title: str


class TaskUpdated(TaskCreated):
    """A task's fields were changed."""

    type = "task.updated"
    summary = "Task {id} is {status}: {title}"
    status: str


class BacklogImported(Event):
    """An import added or changed stories."""

    type = "backlog.imported"
    summary = "An import added {created} stories and changed {updated}"
    format: str
    created: int
    updated: int
