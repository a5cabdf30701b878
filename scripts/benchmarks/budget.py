"""A timesheet of 100,000 entries, and a budget with 100,000 costs."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from benchmarks.bench import Bench
from benchmarks.wire import Wire
from workcrib_budget import ledger
from workcrib_budget.currencies import value_of
from workcrib_budget.records import Record
from workcrib_core import Call
from workcrib_core.context import Context
from workcrib_core.store import engines

COUNT = 100_000
FIRST = date(2021, 1, 4)
CATEGORIES = ("hosting", "licences", "travel", "design", "hardware", "training")


def run(bench: Bench) -> None:
    chance = random.Random(1)
    # 20 people, with 4 entries a day each.
    hours = [
        (f"person {n % 20}", FIRST + timedelta(n // 80), 8 + n // 20 % 4 * 2, chance.randint(5, 59))
        for n in range(COUNT)
    ]
    costs = [(chance.choice(CATEGORIES), chance.randint(1, 500), day) for _, day, _, _ in hours]
    period = {"startDate": str(FIRST), "endDate": str(hours[-1][1])}
    budget = {"projectName": "big", "totalBudget": 10**8}

    ours = bench.ours("budget")
    ours.call("set-budget", **budget)
    ours.call("set-rate", hourlyRate=90)
    rows = [f"{who},Work,{day},{hour}:00,0:{minutes:02}:00" for who, day, hour, minutes in hours]
    header = "User,Description,Start date,Start time,Duration"
    (bench.folder / "hours.csv").write_text("\n".join([header, *rows]))
    start = time.perf_counter()
    ours.call("import-timesheet", filePath="hours.csv")
    bench.record(f"`import-timesheet`, {COUNT:,} rows", time.perf_counter() - start, None, "s")
    _add_costs(bench, costs)

    tracker, economics = bench.peer("time-tracking"), bench.peer("project-economics")
    if tracker and economics:
        economics.call("set-budget", **budget)
        work, bill = (
            {"taskId": "1", "description": "Work"},
            {"projectName": "big", "description": "Bill"},
        )
        worked = [{**work, "durationMinutes": m, "date": str(day)} for _, day, _, m in hours]
        bills = [{**bill, "category": c, "amount": a, "date": str(day)} for c, a, day in costs]
        with ThreadPoolExecutor() as pool:
            list(pool.map(_fill, (tracker, economics), ("log-time", "log-cost"), (worked, bills)))

    for tool, arguments, peer, records, target in (
        ("get-timesheet", period, tracker, "entries", "10x"),
        ("get-budget-status", {"projectName": "big"}, economics, "costs", "2x"),
    ):
        calls = [partial(side.call, tool, **arguments) for side in (ours, peer) if side]
        bench.compare(f"`{tool}`, {COUNT:,} {records}", *calls, target=target, rounds=7)
    by_user = partial(ours.call, "get-timesheet", groupBy="user", **period)
    bench.compare(f"`get-timesheet` by user, {COUNT:,} entries", by_user, target="100 ms")


def _fill(peer: Wire, tool: str, records: list[dict[str, Any]]) -> None:
    for record in records:
        peer.call(tool, **record)


def _add_costs(bench: Bench, costs: list[tuple[str, int, date]]) -> None:
    """In one transaction, since no import takes costs and single calls would take minutes."""
    with Call(Context(bench.env, bench.folder), writes=True) as call:
        bill = Record(
            call.project.id, FIRST, "me", "me", kind="cost", description="Bill", currency="EUR"
        )
        bills = [
            bill._replace(
                category=category, value=value_of(Decimal(amount), "EUR", "amount"), day=day
            )
            for category, amount, day in costs
        ]
        ledger.write(call, bills, [])
    engines.close_all()
