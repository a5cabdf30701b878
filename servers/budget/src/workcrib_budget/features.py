"""What each story, label and sprint has cost."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

import sqlalchemy as sa

from workcrib_budget import budgets, currencies, status, sums, tables, work
from workcrib_budget.models import Feature, FeatureCost, FeatureCosts
from workcrib_budget.sums import Tally
from workcrib_contracts.views.budget import PARTS
from workcrib_contracts.views.sprint import labels, sprints, stories
from workcrib_core import Call, NotFoundError, Paging
from workcrib_core.errors import did_you_mean
from workcrib_core.store.columns import batches

# A story, a sprint or 0, a kind of entry, and what a Tally adds.
Piece = tuple[Any, ...]


@dataclass(slots=True)
class Cost(Tally):
    fixed: int = 0  # the value of the costs, in the project's currency
    in_full: int = 0


def of(
    call: Call,
    story_id: int | None,
    label: str | None,
    sprint_id: int | None,
    grouping: Feature,
    paging: Paging,
) -> FeatureCosts:
    if label or sprint_id or grouping != "story":
        work.require(call, "Labels and sprints")
    work.link(call, story_id, None)
    if sprint_id:
        work.sprint(call, sprint_id)
    currency = budgets.of(call).currency
    pieces = _pieces(call, story_id, label)
    if sprint_id or grouping == "sprint":
        pieces = [each for each in _by_sprint(call, pieces) if sprint_id in (None, each[1])]
    names = _labels(call) if grouping == "label" else {}

    whole, costs = Cost(), defaultdict[Any, Cost](Cost)
    if story_id and grouping == "story":
        costs[story_id] = Cost()
    for piece in pieces:
        whole.add(piece)
        keys = names.get(piece[0], [""]) if grouping == "label" else [piece[grouping == "sprint"]]
        for key, share in zip(keys, _shares(piece, len(keys)), strict=True):
            cost = costs[key]
            cost.add(share)
            if piece[3] == currency:
                cost.fixed += share[-1] if piece[2] == "cost" else 0
                cost.in_full += piece[-1]
    order = sorted(costs, key=lambda k: (-costs[k].values.get(currency, 0), -costs[k].seconds, k))

    rounder = currencies.Rounder(_sum(costs[key] for key in order[: paging.offset]))
    page = paging.of(order)
    about = _about(call, grouping, page)
    notes = status.caveats(whole, currency) + [work.ALONE] * (not call.has("sprint"))
    if grouping == "label":
        notes.append("A story is shared evenly among its labels. costInFull counts it whole.")
    return FeatureCosts(
        items=[_shown(costs[key], about[key], rounder, currency) for key in page],
        total=len(order),
        currency=currency,
        total_cost=currencies.amount(whole.values.get(currency, 0), currency),
        total_minutes=whole.seconds / 60,
        unpriced_minutes=whole.unpriced_seconds / 60,
        other_currencies=currencies.amounts(whole.values | {currency: 0}) or None,
        notes=notes or None,
    )


def _sum(tallies: Iterator[Tally]) -> Counter[str]:
    values: Counter[str] = Counter()
    for tally in tallies:
        values.update(tally.values)
    return values


def _pieces(call: Call, story_id: int | None, label: str | None) -> list[Piece]:
    table = tables.by_work
    query = sa.select(table.c.story_id, sa.literal(0), table.c.kind, *sums.measures(table))
    query = query.where(table.c.project_id == call.project.id)
    if story_id:
        query = query.where(table.c.story_id == story_id)
    if label:
        known = {name.casefold(): name for names in _labels(call).values() for name in names}
        if label.casefold() not in known:
            hint = did_you_mean(label, known.values())
            raise NotFoundError(
                f"No story in project {call.project.name} has the label {label}.{hint}"
            )
        tagged = sa.select(labels.c.story_id).where(labels.c.key == label.casefold())
        query = query.where(table.c.story_id.in_(tagged))
    query = query.group_by(table.c.kind, table.c.story_id, table.c.currency)
    return list(map(tuple, call.db.execute(query)))


def _labels(call: Call) -> dict[int, list[str]]:
    """Each story's labels, in one spelling."""
    query = (
        sa.select(labels.c.story_id, labels.c.key, labels.c.label)
        .join(stories, stories.c.id == labels.c.story_id)
        .where(stories.c.project_id == call.project.id)
        .order_by(labels.c.story_id, labels.c.key)
    )
    names: dict[int, list[str]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for story_id, key, label in call.db.execute(query):
        names[story_id].append(spellings.setdefault(key, label))
    return names


def _by_sprint(call: Call, pieces: list[Piece]) -> Iterator[Piece]:
    """A story that was carried over gives each entry to the last sprint that had begun by then."""
    member = work.memberships()
    query = (
        sa.select(member.c.story_id, sprints.c.start_date, sprints.c.id)
        .join(sprints, sprints.c.id == member.c.sprint_id)
        .where(sprints.c.project_id == call.project.id)
    )
    held: dict[int, list[tuple[date, int]]] = defaultdict(list)
    for story_id, start, sprint_id in call.db.execute(query):
        held[story_id].append((start or date.min, sprint_id))
    carried = set()
    for piece in pieces:
        if len(own := held.get(piece[0], [(date.min, 0)])) > 1:
            carried.add(piece[0])
        else:
            yield (piece[0], own[0][1], *piece[2:])
    column = tables.entries.c
    keys = column.story_id, column.day, column.kind
    daily = sa.select(*keys, *sums.measures(tables.entries)).group_by(*keys, column.currency)
    for batch in batches(list(carried)):
        for story_id, day, *rest in call.db.execute(
            daily.where(column.story_id.in_(batch), ~column.archived)
        ):
            begun = [each for each in held[story_id] if each[0] <= day]
            yield (story_id, max(begun, default=min(held[story_id]))[1], *rest)


def _shares(piece: Piece, count: int) -> list[Piece]:
    """Even shares that add up. A cost is shared in whole minor units, and so is not rounded."""
    if count == 1:
        return [piece]
    unit = PARTS if piece[2] == "cost" else 1
    seconds, units = piece[5], piece[7] // unit
    return [
        (*piece[:5], (seconds + n) // count, 0, (units + n) // count * unit) for n in range(count)
    ]


def _about(call: Call, grouping: Feature, keys: list[Any]) -> dict[Any, dict[str, Any]]:
    """The fields that say what each row is."""
    name = {"story": "story_id", "label": "label", "sprint": "sprint_id"}[grouping]
    about = {key: {name: key} if key else {"title": f"(no {grouping})"} for key in keys}
    if grouping != "label" and call.has("sprint"):
        query = (
            sa.select(stories.c.id, stories.c.title, stories.c.points).where(stories.c.id.in_(keys))
            if grouping == "story"
            else sa.select(sprints.c.id, sprints.c.name, sa.null()).where(sprints.c.id.in_(keys))
        )
        for key, title, points in call.db.execute(query):
            about[key] |= {"title": title, "story_points": points}
    return about


def _shown(
    cost: Cost, about: dict[str, Any], rounder: currencies.Rounder, currency: str
) -> FeatureCost:
    value, points = cost.values.get(currency, 0), about.get("story_points")
    amount, fixed = rounder.next(value, currency), currencies.amount(cost.fixed, currency)
    return FeatureCost(
        **about,
        cost=amount,
        labour=amount - fixed,
        costs=fixed,
        minutes=cost.seconds / 60,
        unpriced_minutes=cost.unpriced_seconds / 60 or None,
        other_currencies=rounder.each(cost.values | {currency: 0}) or None,
        cost_in_full=currencies.amount(cost.in_full, currency) if "label" in about else None,
        cost_per_point=currencies.amount(round(value / points), currency) if points else None,
    )
