"""What each story, label and sprint has cost."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any, get_args

import sqlalchemy as sa

from workcrib_budget import budgets, currencies, status, sums, tables, work
from workcrib_budget.models import Feature, FeatureCost, FeatureCosts, Kind
from workcrib_budget.sums import Tally
from workcrib_contracts.views.budget import PARTS
from workcrib_contracts.views.sprint import labels, sprints, stories
from workcrib_core import Call, NotFoundError, Paging
from workcrib_core.errors import did_you_mean
from workcrib_core.store.columns import Query

# A story, a sprint or a label, a kind of entry, and what a Tally adds.
Piece = tuple[Any, ...]
# The conditions that narrow the entries, or their sums, to what was asked for.
Within = Callable[[sa.Table], list[Any]]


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
    within = _within(call, story_id, label)
    if sprint_id or grouping == "sprint":
        pieces = _by_sprint(call, within, sprint_id, grouping)
    else:
        pieces = _by_story(call, within)

    whole, costs = Cost(), defaultdict[Any, Cost](Cost)
    if story_id and grouping == "story":
        costs[story_id] = Cost()
    for piece, in_full in (
        _by_label(call, pieces) if grouping == "label" else zip(pieces, repeat(0))
    ):
        whole.add(piece)
        cost = costs[piece[0]]
        cost.add(piece)
        if piece[2] == currency:
            cost.fixed += piece[-1] if piece[1] == "cost" else 0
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


def _within(call: Call, story_id: int | None, label: str | None) -> Within:
    tagged = sa.select(labels.c.story_id).where(labels.c.key == (label or "").casefold())
    if label and not call.db.scalar(tagged.limit(1)):
        hint = did_you_mean(label, call.db.scalars(sa.select(labels.c.key).distinct()).all())
        raise NotFoundError(f"No story has the label {label}.{hint}")
    return lambda table: [
        table.c.project_id == call.project.id,
        table.c.kind.in_(get_args(Kind)),  # so that an index leads on to the story
        *([table.c.story_id == story_id] if story_id else []),
        *([table.c.story_id.in_(tagged)] if label else []),
    ]


def _by_story(call: Call, within: Within) -> list[Piece]:
    table = tables.by_work
    query = sa.select(table.c.story_id, table.c.kind, *sums.measures(table)).where(*within(table))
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


def _by_sprint(call: Call, within: Within, sprint_id: int | None, grouping: Feature) -> list[Piece]:
    """A story that was carried over gives each entry to the last sprint that had begun by then."""
    stays = work.stays(call, sprint_id)
    carried = stays.c.since.is_not(None) | stays.c.until.is_not(None)
    whole, entries = tables.by_work, tables.entries
    on_its_days = (
        stays.c.since.is_(None) | (entries.c.day >= stays.c.since),
        stays.c.until.is_(None) | (entries.c.day < stays.c.until),
    )

    def summed(table: sa.Table, *conditions: Any) -> Query:
        keys = table.c.story_id if grouping != "sprint" else stays.c.sprint_id, table.c.kind
        return (
            sa.select(*keys, *sums.measures(table))
            .join_from(stays, table, stays.c.story_id == table.c.story_id)
            .where(*within(table), *conditions)
            .where(stays.c.sprint_id == sprint_id if sprint_id else sa.true())
            .group_by(*keys, table.c.currency)
        )

    parts = [
        summed(whole, ~carried),
        summed(entries, carried, entries.c.archived == sa.false(), *on_its_days),
    ]
    if not sprint_id:
        loose = whole.c.story_id.not_in(sa.select(stays.c.story_id))
        rest = sa.select(sa.literal(0), whole.c.kind, *sums.measures(whole))
        parts.append(rest.where(*within(whole), loose).group_by(whole.c.kind, whole.c.currency))
    return list(map(tuple, call.db.execute(sa.union_all(*parts)).all()))


def _by_label(call: Call, pieces: list[Piece]) -> Iterator[tuple[Piece, int]]:
    """Each label's share of the stories' pieces, and the value of which it is a share."""
    names = _labels(call)
    alike: dict[tuple[tuple[str, ...], str, str], list[int]] = defaultdict(lambda: [0, 0])
    for story_id, kind, currency, _, seconds, _, value in pieces:
        both = alike[tuple(names.get(story_id, [""])), kind, currency]
        both[0] += seconds
        both[1] += value
    for (keys, kind, currency), (seconds, value) in alike.items():
        # These even shares add up. A cost is shared in whole minor units, and so is not rounded.
        unit, count = PARTS if kind == "cost" else 1, len(keys)
        for n, key in enumerate(keys):
            share = (value // unit + n) // count * unit
            yield (key, kind, currency, 0, (seconds + n) // count, 0, share), value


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
