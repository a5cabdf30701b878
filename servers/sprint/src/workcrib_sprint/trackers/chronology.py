"""Puts sprints in order when a file gives no dates for them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise


def natural(name: str) -> list[tuple[str, int]]:
    """A sort key by which Sprint 2 comes before Sprint 10."""
    parts = re.findall(r"(\D*)(\d{0,18})", name.casefold())
    return [(text, int(number or 0)) for text, number in parts]


def oldest_first(histories: Iterable[Sequence[str]]) -> list[str]:
    """Every sprint in `histories`, each of which lists the sprints that one issue has been in.

    Numbers order the sprints of one series, and the histories order one series against another.
    """
    distinct = dict.fromkeys(map(tuple, histories))
    names = sorted(
        {name for history in distinct for name in history}, key=lambda n: (natural(n), n)
    )
    series = {name: re.sub(r"\d+", "#", name.casefold()) for name in names}
    earlier: dict[str, list[str]] = defaultdict(list)
    latest: dict[str, str] = {}
    for name in names:
        if series[name] in latest:
            earlier[name].append(latest[series[name]])
        latest[series[name]] = name
    for history in distinct:
        for before, after in pairwise(history):
            if series[before] != series[after]:
                earlier[after].append(before)
    # Not graphlib, because histories may contradict each other and must still give an order.
    ordered: dict[str, None] = {}
    entered = set()
    stack = names[::-1]
    while stack:
        if (name := stack[-1]) in entered:
            ordered[stack.pop()] = None
        else:
            entered.add(name)
            stack += [before for before in earlier[name] if before not in entered]
    return list(ordered)
