"""The state of a project, from the other servers' views."""

from datetime import timedelta

import sqlalchemy as sa

from workcrib_contracts.views import budget, incidents, pipelines, sprint, team
from workcrib_core import Call
from workcrib_core.errors import counted, shortened
from workcrib_core.store.columns import count
from workcrib_hub import tables
from workcrib_hub.models import (
    BacklogNow,
    Blocker,
    BudgetNow,
    Gate,
    Incident,
    IncidentsNow,
    Overview,
    Retro,
    SprintNow,
    Story,
)

SOURCES = ("sprint", "budget", "incidents", "pipelines", "team")
_MOST = 8  # of each list; the servers' own tools have the rest
_SEVERITIES = {"critical": 0, "high": 1, "medium": 2, "low": 3}


def of(call: Call) -> Overview:
    absent = [name for name in SOURCES if not call.has(name)]
    attention: list[str] = []
    has_sprint, has_team = "sprint" not in absent, "team" not in absent
    # In the order of urgency, since each part adds what needs attention.
    trouble = None if "incidents" in absent else _incidents(call, attention)
    money = None if "budget" in absent else _budget(call, attention)
    gates = None if "pipelines" in absent else _gates(call, attention)
    current = _sprint(call, attention) if has_sprint else None
    blockers = _blocked_stories(call, attention) if has_sprint else []
    blockers += _standup_blockers(call, attention) if has_team else []
    _workflows(call, attention)
    return Overview(
        attention=attention,
        sprint=current,
        backlog=_backlog(call) if has_sprint else None,
        budget=money,
        incidents=trouble,
        gates=gates,
        blockers=blockers,
        retro=_retro(call, has_sprint) if has_team else None,
        absent=absent,
    )


def _sprint(call: Call, attention: list[str]) -> SprintNow | None:
    column, standing = sprint.sprints.c, sprint.standings.c
    active = sa.select(sprint.sprints).where(
        column.project_id == call.project.id, column.status == "active"
    )
    if not (row := call.db.execute(active.order_by(column.start_date.desc()).limit(1)).first()):
        return None
    left = sa.case((standing.done, 0), else_=standing.scope)
    untimed = sa.case((standing.timed, 0), else_=1)
    parts = (standing.committed, standing.scope, standing.completed, left, untimed)
    sums = sa.select(*(sa.func.coalesce(sa.func.sum(part), 0) for part in parts))
    committed, scope, completed, remaining, unknown = call.db.execute(
        sums.where(standing.sprint_id == row.id)
    ).one()

    days = call.calendar.working_days(row.start_date, row.end_date)
    days_left = sum(day >= call.today for day in days)
    if row.end_date < call.today:
        attention.append(f"Sprint {row.name} ended on {row.end_date} and is still open.")
    elif days and scope and remaining / scope - days_left / len(days) > 0.25:
        attention.append(
            f"Sprint {row.name} is behind: {remaining:g} of {scope:g} points remain, "
            f"with {days_left} of {len(days)} working days left."
        )
    return SprintNow(
        **row._asdict(),
        committed_points=None if unknown else committed,
        total_points=scope,
        completed_points=completed,
        remaining_points=remaining,
        working_days_left=days_left,
    )


def _backlog(call: Call) -> BacklogNow:
    story = sprint.stories.c
    waiting = sa.and_(
        story.project_id == call.project.id,
        story.archived == sa.false(),
        story.sprint_id.is_(None),
        story.status != "done",
    )
    total, points = call.db.execute(
        sa.select(sa.func.count(), sa.func.sum(story.points)).where(waiting)
    ).one()
    newest = sa.select(story.id).where(waiting).order_by(story.id.desc()).limit(5)
    titles = sa.select(story.id, story.title, story.priority).where(
        story.id.in_(list(call.db.scalars(newest)))
    )
    rows = call.db.execute(titles.order_by(story.id.desc()))
    return BacklogNow(stories=total, points=points or 0, newest=[*map(Story.model_validate, rows)])


def _blocked_stories(call: Call, attention: list[str]) -> list[Blocker]:
    story = sprint.stories.c
    blocked = sa.select(story.id, story.title, story.assignee).where(
        story.project_id == call.project.id, story.archived == sa.false(), story.status == "blocked"
    )
    if not (total := count(call.db, blocked)):
        return []
    attention.append(f"Blocked: {counted(total, 'story', 'stories')}.")
    return [
        Blocker(kind="story", text=shortened(row.title), who=row.assignee, uri=f"story://{row.id}")
        for row in call.db.execute(blocked.order_by(story.rank).limit(_MOST))
    ]


def _standup_blockers(call: Call, attention: list[str]) -> list[Blocker]:
    column = team.blockers.c
    current = sa.select(team.blockers).where(
        column.project_id == call.project.id,
        column.last_day >= call.today - timedelta(days=team.STALE_DAYS),
    )
    rows = call.db.execute(current.order_by(column.since, column.user_id).limit(_MOST)).all()
    attention += [
        f"{row.user_id} has been blocked since {row.since}: {shortened(row.blocker)}"
        for row in rows[:3]
        if row.standups >= team.LASTING_STANDUPS
    ]
    return [
        Blocker(kind="standup", text=shortened(row.blocker, 160), who=row.user_id) for row in rows
    ]


def _retro(call: Call, has_sprint: bool) -> Retro | None:
    latest = sa.select(sa.func.max(team.retros.c.id)).where(
        team.retros.c.project_id == call.project.id
    )
    if not (retro_id := call.db.scalar(latest)):
        return None
    action, story = team.actions.c, sprint.stories.c
    keys = sa.select(action.request_key).where(action.project_id == call.project.id).distinct()
    closed = sa.exists().where(
        story.request_key == action.request_key, (story.status == "done") | story.archived
    )
    return Retro(
        id=retro_id, open_actions=count(call.db, keys.where(~closed)) if has_sprint else None
    )


def _budget(call: Call, attention: list[str]) -> BudgetNow | None:
    query = sa.select(budget.budgets).where(budget.budgets.c.project_id == call.project.id)
    if not (row := call.db.execute(query).first()):
        return None
    spent = budget.money(row.spent, row.digits)
    total = None if row.total is None else budget.money(row.total, row.digits)
    if row.level:
        state = "used up" if row.level == 100 else f"over {row.level}% used"
        attention.append(f"The budget is {state}: {spent} of {total} {row.currency}.")
    if row.unpriced_seconds:
        attention.append(f"Spend lacks {row.unpriced_seconds / 3600:.1f} hours that have no rate.")
    if row.other_currencies:
        attention.append("Spend lacks amounts in other currencies. get-budget-status has them.")
    return BudgetNow(
        currency=row.currency,
        total_budget=total,
        spent=spent,
        remaining=None if total is None else total - spent,
        percent_used=float(100 * spent / total) if total else None,
        unpriced_minutes=row.unpriced_seconds / 60,
    )


def _incidents(call: Call, attention: list[str]) -> IncidentsNow:
    column = incidents.incidents.c
    ours = sa.select(
        *column["id", "title", "severity", "status", "started_at", "resolved_at"]
    ).where(column.project_id == call.project.id)
    going = ours.where(column.resolved_at.is_(None))
    recent = ours.where(column.resolved_at >= call.now - timedelta(days=7))
    gravest = going.order_by(sa.case(_SEVERITIES, value=column.severity), column.id.desc())
    rows = call.db.execute(gravest.limit(_MOST)).all()
    attention += [f"Incident {r.id} ({r.severity}) is open: {shortened(r.title)}" for r in rows[:3]]
    latest = recent.order_by(column.resolved_at.desc()).limit(_MOST - len(rows))
    return IncidentsNow(
        open=count(call.db, going),
        resolved_this_week=count(call.db, recent),
        items=[
            Incident(
                **row._asdict()
                | {"title": shortened(row.title), "started_at": call.local(row.started_at)}
            )
            for row in [*rows, *call.db.execute(latest)]
        ],
    )


def _gates(call: Call, attention: list[str]) -> list[Gate]:
    column = pipelines.gates.c
    query = sa.select(*column["id", "name", "passed", "reason"]).where(
        column.project_id == call.project.id
    )
    rows = sorted(call.db.execute(query), key=lambda row: (row.passed is not False, row.id))
    gates = [
        Gate(
            id=row.id,
            name=row.name,
            passed=row.passed,
            reason=shortened(row.reason or "", 200) or None,
        )
        for row in rows
    ]
    attention += [f"Gate {g.name} is failing: {g.reason}" for g in gates[:3] if g.passed is False]
    return gates


def _workflows(call: Call, attention: list[str]) -> None:
    flow, run = tables.workflows.c, tables.runs.c
    ours = sa.select(flow.id).where(flow.project_id == call.project.id, ~flow.archived)
    failed = ours.join(tables.runs).where(
        run.status == "failed", run.finished_at >= call.now - timedelta(days=7)
    )
    if total := count(call.db, failed):
        attention.append(f"Failed in the last seven days: {counted(total, 'workflow run')}.")
    if total := count(call.db, ours.where(~flow.approved)):
        attention.append(f"Waiting for approval: {counted(total, 'workflow')}.")
