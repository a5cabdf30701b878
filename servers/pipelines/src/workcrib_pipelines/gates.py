"""Quality gates and their history in the store."""

import sqlalchemy as sa

from workcrib_contracts.events.pipelines import GateArchived, GateDefined, GateFailed, GatePassed
from workcrib_core import Call, NotFoundError, Page, Paging, UserError
from workcrib_core.errors import listed
from workcrib_core.store.columns import Row, count, insert, insert_many, update
from workcrib_pipelines import checking
from workcrib_pipelines.models import Check, Evaluation, Gate, GateDetail
from workcrib_pipelines.tables import evaluations, gates, measurements

_WITH_VERDICTS = sa.select(
    gates, evaluations.c.passed, evaluations.c.reason, evaluations.c.at
).outerjoin(evaluations, evaluations.c.id == gates.c.latest_id)


def define(call: Call, name: str, checks: list[Check] | None, archived: bool) -> Gate:
    identity = {"project_id": call.project.id, "key": name.casefold()}
    old = call.db.execute(sa.select(gates).filter_by(**identity)).first()
    wanted = [check.model_dump() for check in checks] if checks else old and old.checks
    if not wanted:
        raise UserError(
            f"Project {call.project.name} has no gate named {name}. To make it, give checks, "
            'such as [{"metric": "coverage", "operator": ">=", "threshold": 80}].'
        )
    values = {"name": name, "checks": wanted, "archived": archived}
    if not old:
        gate_id = insert(call.db, gates, **identity, **values)
    elif values == {key: getattr(old, key) for key in values}:
        return find(call, old.id)
    else:
        # A verdict on other checks says nothing about these.
        latest_id = old.latest_id if wanted == old.checks else None
        update(call.db, gates, gate_id := old.id, latest_id=latest_id, **values)
    call.emit((GateArchived if archived else GateDefined)(id=gate_id, name=name))
    return find(call, gate_id)


def evaluate(call: Call, gate_id: int, metrics: dict[str, float], label: str | None) -> Evaluation:
    gate = find(call, gate_id)
    if gate.archived:
        raise UserError(f"Gate {gate.name} is archived. define-gate with its name restores it.")
    results = checking.judged(gate.checks, metrics)
    failed = [each.metric for each in results if not each.passed]
    reason = checking.reason(results)
    values = {
        "gate_id": gate_id,
        "passed": not failed,
        "reason": reason,
        "checks": [each.model_dump() for each in results],
        "label": label,
        "user_id": call.user,
        "at": call.now,
    }
    new_id = insert(call.db, evaluations, **values)
    rows = [{"evaluation_id": new_id, "metric": k, "value": v} for k, v in metrics.items()]
    insert_many(call.db, measurements, rows)
    update(call.db, gates, gate_id, latest_id=new_id)

    event = GatePassed(id=gate_id, name=gate.name, evaluation_id=new_id, label=label)
    call.emit(GateFailed(**dict(event), failed_metrics=failed, reason=reason) if failed else event)
    notes = checking.advice(results, metrics) or None
    return _evaluation(call, gate, values | {"id": new_id, "notes": notes})


def find(call: Call, gate_id: int) -> Gate:
    if not (row := call.db.execute(_WITH_VERDICTS.where(gates.c.id == gate_id)).first()):
        known = [f"{each.id} ({each.name})" for each in page(call, False, Paging(limit=5)).items]
        cure = f"It has {listed(known)}; list-gates shows all" if known else "define-gate makes one"
        raise NotFoundError(f"No gate {gate_id} in project {call.project.name}. {cure}.")
    call.follow(row.project_id, f"Gate {gate_id}")
    return _gate(call, row)


def detail(call: Call, gate_id: int) -> GateDetail:
    latest = history(call, gate_id, Paging(limit=10))
    return GateDetail(**dict(find(call, gate_id)), history=latest.items)


def page(call: Call, archived: bool, paging: Paging) -> Page[Gate]:
    chosen = [gates.c.project_id == call.project.id, gates.c.archived == archived]
    rows = call.db.execute(paging.query(_WITH_VERDICTS.where(*chosen).order_by(gates.c.id)))
    total = count(call.db, sa.select(gates.c.id).where(*chosen))
    return Page(items=[_gate(call, row) for row in rows], total=total)


def history(call: Call, gate_id: int, paging: Paging) -> Page[Evaluation]:
    gate = find(call, gate_id)
    query = sa.select(evaluations).filter_by(gate_id=gate_id).order_by(evaluations.c.id.desc())
    items = [_evaluation(call, gate, row._asdict()) for row in call.db.execute(paging.query(query))]
    return Page(items=items, total=count(call.db, query))


def ids(call: Call) -> list[int]:
    return [gate.id for gate in page(call, False, Paging(limit=1000)).items]


def _gate(call: Call, row: Row) -> Gate:
    return Gate(
        id=row.id,
        name=row.name,
        checks=row.checks,
        archived=row.archived or None,
        passed=row.passed,
        reason=row.reason or None,
        evaluated_at=row.at and call.local(row.at),
    )


def _evaluation(call: Call, gate: Gate, values: dict[str, object]) -> Evaluation:
    shown = Evaluation.model_validate(values | {"name": gate.name})
    shown.at, shown.reason = call.local(shown.at), shown.reason or None
    return shown
