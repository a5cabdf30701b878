"""Projects, and which one a call means."""

from typing import TYPE_CHECKING, NamedTuple

import sqlalchemy as sa

from workcrib_core.errors import NotFoundError, did_you_mean, listed
from workcrib_core.programs import repository_name
from workcrib_core.settings import PROJECT
from workcrib_core.store.columns import insert
from workcrib_core.store.tables import projects

if TYPE_CHECKING:
    from workcrib_core.call import Call

_ALL = sa.select(projects.c.id, projects.c.name).order_by(projects.c.id)


class Project(NamedTuple):
    id: int  # 0 while nothing has been written to it
    name: str


def every(db: sa.Connection) -> list[Project]:
    return [Project(*row) for row in db.execute(_ALL)]


def names(call: "Call") -> list[str]:
    """Completes `projectName`."""
    return [project.name for project in every(call.db)]


def get(db: sa.Connection, project_id: int) -> Project:
    return next(project for project in every(db) if project.id == project_id)


def resolve(call: "Call", name: str | None = None, *, may_start: bool = False) -> Project:
    known = {project.name.casefold(): project for project in every(call.db)}
    asked = name or call.project_name
    default = call.settings[PROJECT]
    if not (asked or default) and known:
        here = repository_name(call.folder) if len(known) > 1 else None
        return known.get((here or "").casefold()) or next(iter(known.values()))

    default = default or ("" if known else "default")
    name = asked or default
    if name.casefold() in known:
        return known[name.casefold()]
    # The default project is the user's own choice, so it needs no starting.
    if not may_start and name.casefold() != default.casefold():
        spellings = [project.name for project in known.values()]
        there = f" The projects are {listed(spellings)}." if known else " There are none yet."
        raise NotFoundError(f"No project named {name}.{did_you_mean(name, spellings) or there}")
    if not call.writes:
        return Project(0, name)
    return Project(insert(call.db, projects, name=name, key=name.casefold()), name)
