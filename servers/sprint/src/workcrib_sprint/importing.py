"""Stores a tracker's export.

Each story keeps what the last import said of it, and a later import applies only what has changed
in the file since. So a repeat changes nothing, and edits made here survive it.
"""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import Any

import sqlalchemy as sa

from workcrib_contracts.events.sprint import BacklogImported
from workcrib_core import Call
from workcrib_core.errors import listed
from workcrib_core.models import Imported
from workcrib_core.settings import PROJECT
from workcrib_core.store import projects
from workcrib_core.store.columns import batches, insert_many, update, update_many
from workcrib_core.store.tables import projects as core_projects
from workcrib_sprint import (
    blocking,
    history,
    imported_sprints,
    ranks,
    stories,
    tables,
    tasks,
)
from workcrib_sprint.timeline import LONG_AGO, Change, Field, Timeline, points_value
from workcrib_sprint.trackers.records import Export, Record, SprintRef

Facts = dict[str, Any]


def store(call: Call, export: Export, dry_run: bool) -> Imported:
    if dry_run:
        call.dry_run()
    parts = _by_project(call, export)
    created, updated, notes = 0, 0, list(export.notes)
    for name, part in reversed(parts.items()):  # the reply names the first
        call.start_project(name)
        fresh, changed = _store(call, part, notes)
        created, updated = created + fresh, updated + changed
    if len(parts) > 1:
        notes.append(f"The records went to the projects {listed(parts)}.")
    elif call.project != projects.resolve(call):
        notes.append(f"This is not the default project, so give projectName {call.project.name!r}.")
    return Imported(
        format=export.format,
        created=created,
        updated=updated,
        unchanged=len(export.records) - created - updated,
        skipped=export.skipped,
        ignored_columns=export.ignored_columns,
        dry_run=dry_run,
        notes=notes or None,
    )


def _by_project(call: Call, export: Export) -> dict[str | None, Export]:
    """The file's own projects count unless the user named one, or has imported it to another."""
    if call.project_name or call.settings[PROJECT]:
        return {None: export}
    column = tables.stories.c
    homes = (
        sa.select(column.key, core_projects.c.name).join(core_projects).order_by(column.id.desc())
    )
    stored = {row.key: row.name for row in call.db.execute(homes.where(column.key.is_not(None)))}
    groups: dict[str | None, list[Record]] = defaultdict(list)
    moved = {each.project: stored[each.key] for each in export.records if each.key in stored}
    for record in export.records:
        groups[moved.get(record.project, record.project)].append(record)
    if len(groups) <= 1:
        return {next(iter(groups), None): export}
    for name in groups:  # in the file's order, since the first project made is the default
        call.start_project(name)
    return {
        name: replace(export, records=records, sprints=_named_in(records, export))
        for name, records in groups.items()
    }


def _named_in(records: list[Record], export: Export) -> list[SprintRef]:
    named = {name for record in records for name in record.sprints}
    return [sprint for sprint in export.sprints if sprint.name in named]


def _store(call: Call, export: Export, notes: list[str]) -> tuple[int, int]:
    """Store one project's records. Returns how many were created and updated."""
    known = _known(call)
    sprint_ids, redated = imported_sprints.find_or_add(call, export)

    # A story is new, or has the facts that differ from those of its last import.
    news: dict[str, Facts] = {}
    for record in export.records:
        facts = _facts(record, export.given)
        old = known[record.key][1] if record.key in known else {}
        if changed := {k: v for k, v in facts.items() if k not in old or old[k] != v}:
            news[record.key] = changed
    fresh = [record for record in export.records if record.key not in known]
    _insert(call, fresh, news)

    ids = {key: story_id for key, (story_id, _) in _known(call, facts=False).items()}
    for key in news.keys() & known.keys():
        values = _columns(news[key]) | {"imported": known[key][1] | news[key]}
        update(call.db, tables.stories, ids[key], **values)
    with history.editing(call, [ids[key] for key in news]) as timelines:
        for record in export.records:
            if record.key in news:
                timeline = timelines[ids[record.key]]
                _tell(timeline, record, news[record.key], sprint_ids, call.now)
    by_id = {ids[key]: facts for key, facts in news.items()}
    stories.set_labels(call.db, {k: v["labels"] for k, v in by_id.items() if "labels" in v})
    stories.index(call.db, list(by_id))
    _checklists(call, {k: v["checklist"] for k, v in by_id.items() if v.get("checklist")})
    notes += _link(call, export, news, ids, {record.key for record in fresh})

    created, updated = len(fresh), len(news) - len(fresh)
    if news or redated:
        imported_sprints.settle(call, set(sprint_ids.values()), redated)
        call.emit(BacklogImported(format=export.format, created=created, updated=updated))
    return created, updated


def _known(call: Call, *, facts: bool = True) -> dict[str, tuple[int, Facts]]:
    column = tables.stories.c
    query = sa.select(column.key, column.id, column.imported if facts else sa.null()).where(
        column.project_id == call.project.id, column.key.is_not(None)
    )
    return {key: (story_id, said or {}) for key, story_id, said in call.db.execute(query)}


def _facts(record: Record, given: frozenset[str]) -> Facts:
    """What the file says of a story, as JSON values."""
    facts = {
        "title": record.title,
        "description": record.description,
        "acceptance_criteria": list(record.acceptance_criteria),
        "kind": record.kind or None,
        "status": record.status,
        "source_status": record.source_status or None,
        "archived": record.archived,
        "points": None if record.points is None else float(record.points),
        "priority": record.priority,
        "assignee": record.assignee,
        "labels": list(record.labels),
        "sprints": list(record.sprints),
        "parent_key": record.parent_key,
        "blocked_by": list(record.blocked_by),
        "checklist": [list(item) for item in record.checklist],
    }
    return {name: value for name, value in facts.items() if name in given or value}


def _columns(facts: Facts) -> dict[str, Any]:
    return stories.columns(facts) | {name: facts[name] for name in facts.keys() & {"kind"}}


def _insert(call: Call, records: list[Record], news: dict[str, Facts]) -> None:
    blank = stories.BLANK | dict.fromkeys(["priority", "assignee", "assignee_key", "kind"])
    last = ranks.last(call)
    rows = [
        blank
        | _columns(news[key])
        | {"project_id": call.project.id, "key": key, "rank": last + n, "imported": news[key]}
        for n, key in enumerate((record.key for record in records), 1)
    ]
    insert_many(call.db, tables.stories, rows)


def _tell(
    timeline: Timeline, record: Record, facts: Facts, sprint_ids: dict[str, int], now: datetime
) -> None:
    """Add the file's facts to a timeline, with the times that the file gives and no others."""
    is_new = not timeline.changes

    def add(field: Field, value: str | None, at: datetime | None = None) -> None:
        previous = timeline.last(field)
        if (previous and previous.value) != value:
            earliest = previous.at if previous else LONG_AGO
            when = max(min(at or (LONG_AGO if is_new else now), now), earliest)
            timeline.changes.append(Change(field, value, when, "given" if at else "unknown"))

    if is_new:
        times = [time for time in (record.started, record.resolved) if time]
        add("status", "todo", record.created and min(record.created, *times, now))
        timeline.changes[0].opening = True
    if "status" in facts:
        if record.started and not timeline.start() and record.status != "todo":
            add("status", "in_progress", record.started)
        add("status", record.status, record.resolved if record.status == "done" else None)
    if "points" in facts:
        add("points", points_value(facts["points"]))
    if "archived" in facts:
        add("archived", "true" if record.archived else None)
    if "sprints" in facts:
        named = dict.fromkeys(str(sprint_ids[name.casefold()]) for name in record.sprints)
        said = timeline.last("sprint")
        if named and said and said.timing == "unknown" and str(said.value).split(",")[0] in named:
            said.value = ",".join(named)
        else:
            add("sprint", ",".join(named) or None)


def _checklists(call: Call, checklists: dict[int, list[list[Any]]]) -> None:
    column = tables.tasks.c
    there = defaultdict(list)
    for ids in batches(list(checklists)):
        query = sa.select(column.id, column.story_id, column.title).where(column.story_id.in_(ids))
        for row in call.db.execute(query.order_by(column.id)):
            there[row.story_id, row.title].append(row.id)
    new, ticked = [], []
    for story_id, items in checklists.items():
        for title, done in items:
            status = "done" if done else "todo"
            if there[story_id, title]:
                ticked.append({"id": there[story_id, title].pop(0), "status": status})
            else:
                new.append(tasks.BLANK | {"story_id": story_id, "title": title, "status": status})
    insert_many(call.db, tables.tasks, new)
    update_many(call.db, tables.tasks, ticked)


def _link(
    call: Call, export: Export, news: dict[str, Facts], ids: dict[str, int], fresh: set[str]
) -> list[str]:
    """Set parents and blockers that are new in the file, or whose other end has just arrived."""
    parents, waits, notes = [], {}, []
    for record in export.records:
        facts = news.get(record.key, {})
        if "parent_key" in facts or record.parent_key in fresh:
            parents.append({"id": ids[record.key], "parent_id": ids.get(record.parent_key or "")})
        if "blocked_by" in facts or fresh.intersection(record.blocked_by):
            waits[ids[record.key]] = [ids[key] for key in record.blocked_by if key in ids]
    update_many(call.db, tables.stories, parents)
    keys = {story_id: key for key, story_id in ids.items()}
    while cycle := blocking.cycle_with(call.db, waits):
        story, blocker = next(pair for pair in pairwise(cycle) if pair[0] in waits)
        waits[story].remove(blocker)
        notes.append(
            f"Left out, as it closes a cycle: {keys[story]} is blocked by story {blocker}."
        )
    blocking.replace(call.db, waits)
    return notes
