"""Tasks: the steps of a story."""

from typing import Any

import sqlalchemy as sa

from workcrib_contracts.events.sprint import TaskCreated, TaskUpdated
from workcrib_core import Call, NotFoundError, UserError
from workcrib_core.store.columns import Row, insert, update
from workcrib_sprint import backlog
from workcrib_sprint.models import Task
from workcrib_sprint.tables import tasks

BLANK = {"description": "", "status": "todo", "priority": "medium", "labels": [], "archived": False}


def _task(row: Row) -> Task:
    return Task.model_validate({**row._mapping, "archived": row.archived or None})


def _find(call: Call, task_id: int) -> Task:
    if not (row := call.db.execute(sa.select(tasks).where(tasks.c.id == task_id)).first()):
        raise NotFoundError(f"No task {task_id}. get-story lists a story's tasks.")
    return _task(row)


def of_story(call: Call, story_id: int) -> list[Task]:
    query = sa.select(tasks).where(tasks.c.story_id == story_id, ~tasks.c.archived)
    return [_task(row) for row in call.db.execute(query.order_by(tasks.c.id))]


def create(call: Call, values: dict[str, Any]) -> Task:
    backlog.find(call, [values["story_id"]])
    task = _find(call, insert(call.db, tasks, **(BLANK | values)))
    call.emit(TaskCreated.model_validate(task))
    return task


def change(call: Call, task_id: int, edits: dict[str, Any]) -> Task:
    before = _find(call, task_id)
    backlog.find(call, [before.story_id, edits.get("story_id", before.story_id)])
    if not edits:
        raise UserError("Nothing to change. Give a field, such as status.")
    update(call.db, tasks, task_id, **edits)
    if (task := _find(call, task_id)) != before:
        call.emit(TaskUpdated.model_validate(task))
    return task
