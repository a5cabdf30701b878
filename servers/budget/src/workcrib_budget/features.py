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
    pieces = _pieces(call, story_id, label, sprint_id)
    if sprint_id or grouping == "sprint":
        pieces = [
            each for each in _by_sprint(call, pieces, sprint_id) if sprint_id in (None, each[1])
        ]

    whole, costs = Cost(), defaultdict[Any, Cost](Cost)
    if story_id and grouping == "story":
        costs[story_id] = Cost()
    for piece in pieces:
        whole.add(piece)
    for key, piece, in_full in _keyed(call, pieces, grouping):
        cost = costs[key]
        cost.add(piece)
        if piece[3] == currency:
            cost.fixed += piece[-1] if piece[2] == "cost" else 0
            cost.in_full += in_full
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


def _pieces(
    call: Call, story_id: int | None, label: str | None, sprint_id: int | None
) -> list[Piece]:
    table = tables.by_work
    query = sa.select(table.c.story_id, sa.literal(0), table.c.kind, *sums.measures(table))
    query = query.where(table.c.project_id == call.project.id)
    if story_id:
        query = query.where(table.c.story_id == story_id)
    if sprint_id:
        query = query.where(table.c.story_id.in_(work.stories_of(sprint_id)))
    if label:
        known = call.db.scalars(sa.select(labels.c.key).distinct()).all()
        if label.casefold() not in known:
            hint = did_you_mean(label, known)
            raise NotFoundError(f"No story has the label {label}.{hint}")
        tagged = sa.select(labels.c.story_id).where(labels.c.key == label.casefold())
        query = query.where(table.c.story_id.in_(tagged))
    query = query.group_by(table.c.kind, table.c.story_id, table.c.currency)
    return list(map(tuple, call.db.execute(query).all()))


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
    for story_id, key, label in call.db.execute(query).all():
        names[story_id].append(spellings.setdefault(key, label))
    return names


def _by_sprint(call: Call, pieces: list[Piece], sprint_id: int | None) -> Iterator[Piece]:
    """A story that was carried over gives each entry to the last sprint that had begun by then."""
    query = sa.select(sprints.c.id, sprints.c.start_date)
    starts = {row[0]: row[1] or date.min for row in call.db.execute(query)}
    member = work.memberships()
    within = [member.c.story_id.in_(work.stories_of(sprint_id))] if sprint_id else []
    held: dict[int, list[int]] = defaultdict(list)
    for story_id, sprint in call.db.execute(sa.select(member).where(*within)).all():
        if sprint in starts:
            held[story_id].append(sprint)

    # Stories that went through the same sprints are split on the same days, in one query.
    carried: dict[tuple[int, ...], set[int]] = defaultdict(set)
    for piece in pieces:
        if len(own := held.get(piece[0], [0])) > 1:
            carried[tuple(sorted(own, key=lambda each: (starts[each], each)))].add(piece[0])
        else:
            yield (piece[0], own[0], *piece[2:])
    column = tables.entries.c
    for (first, *later), story_ids in carried.items():
        sprint = sa.case(*((column.day >= starts[s], s) for s in reversed(later)), else_=first)
        keys = column.story_id, sprint.label("sprint"), column.kind
        split = sa.select(*keys, *sums.measures(tables.entries)).group_by(*keys, column.currency)
        for batch in batches(list(story_ids)):
            yield from map(
                tuple, call.db.execute(split.where(column.story_id.in_(batch), ~column.archived))
            )


def _keyed(call: Call, pieces: list[Piece], grouping: Feature) -> Iterator[tuple[Any, Piece, int]]:
    """Each row's key, a piece that goes to it, and the value of which that piece is a share."""
    if grouping != "label":
        yield from ((piece[grouping == "sprint"], piece, 0) for piece in pieces)
        return
    names = _labels(call)
    alike: dict[tuple[tuple[str, ...], str, str], list[int]] = defaultdict(lambda: [0, 0])
    for story_id, _, kind, currency, _, seconds, _, value in pieces:
        both = alike[tuple(names.get(story_id, [""])), kind, currency]
        both[0] += seconds
        both[1] += value
    for (keys, kind, currency), (seconds, value) in alike.items():
        # These even shares add up. A cost is shared in whole minor units, and so is not rounded.
        unit, count = PARTS if kind == "cost" else 1, len(keys)
        for n, key in enumerate(keys):
            share = (value // unit + n) // count * unit
            yield key, (0, 0, kind, currency, 0, (seconds + n) // count, 0, share), value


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
