"""Where two responses differ."""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, Literal

from workcrib_api.models import Comparison, Difference
from workcrib_api.web.masking import Mask, hides, is_secret
from workcrib_core.errors import UserError, shortened

MOST_SHOWN = 200  # more than a reply holds, so that it says it was cut
_MOST_ALIGNED = 2_000  # aligning can take the square of this
_ABSENT: Any = object()

Steps = tuple[str | int, ...]
Found = tuple[Steps, Any, Any]


def compare(a: dict[str, Any], b: dict[str, Any], mask: Mask, ignore: list[str]) -> Comparison:
    passed_over = re.compile("|".join(map(_pattern, ignore)) or "(?!)")
    try:
        if all(isinstance(side["body"], str) and "\n" in side["body"] for side in (a, b)):
            found = [
                *_walk(a | {"body": 0}, b | {"body": 0}, ()),
                *_lines(a["body"], b["body"], mask),
            ]
        else:
            found = list(_walk(a, b, ()))
        kept = [each for each in found if not passed_over.search(path_of(each[0]))]
        shown = [_shown(*each, mask) for each in kept[:MOST_SHOWN]]
    except RecursionError:
        raise UserError("A body is nested too deeply to compare. Give a part of it.") from None
    ignored = len(found) - len(kept)
    return Comparison(identical=not kept, total=len(kept), ignored=ignored, differences=shown)


def path_of(steps: Sequence[str | int]) -> str:
    return "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in steps).removeprefix(".")


def _pattern(given: str) -> str:
    """A key or a run of steps, anywhere in a path, with all that lies under it."""
    text = re.escape(re.sub(r"^\$\.?", "", given).replace("[]", "[*]").lstrip("."))
    text = text.replace(r"\.\*\.", r"(?:\.[^.\[]+|\[\d+\])\.").replace(r"\*", r"[^.\[]*")
    start = "" if text.startswith(r"\[") else r"(?:^|\.)"
    return rf"{start}{text}(?:$|[.\[])|^headers\.(?i:{text})$"


def _walk(a: Any, b: Any, at: Steps) -> Iterator[Found]:
    if isinstance(a, dict) and isinstance(b, dict):
        for key in a | b:
            yield from _walk(a.get(key, _ABSENT), b.get(key, _ABSENT), (*at, key))
    elif isinstance(a, list) and isinstance(b, list):
        for index, first, second in _paired(a, b):
            yield from _walk(first, second, (*at, index))
    elif a != b or isinstance(a, bool) != isinstance(b, bool):
        yield at, a, b


def _paired(a: list[Any], b: list[Any]) -> Iterator[tuple[int, Any, Any]]:
    """Items side by side, so that one insertion is one difference. Else by position."""
    blocks = [(0, len(a), 0, len(b))]
    if len(a) != len(b) and max(len(a), len(b)) <= _MOST_ALIGNED:
        keys = [[_identity(item) for item in side] for side in (a, b)]
        blocks = [block[1:] for block in SequenceMatcher(None, keys[0], keys[1]).get_opcodes()]
    for i, i_end, j, j_end in blocks:
        for n, (x, y) in enumerate(zip_longest(a[i:i_end], b[j:j_end], fillvalue=_ABSENT)):
            yield (j if x is _ABSENT else i) + n, x, y


def _identity(item: Any) -> str:
    return json.dumps(item.get("id", item) if isinstance(item, dict) else item, sort_keys=True)


def _lines(a: str, b: str, mask: Mask) -> Iterator[Found]:
    # A secret may span lines, so the texts are masked whole.
    masked = [mask.text(text).splitlines() for text in (a, b)]
    found = [(("body", f"line {n + 1}"), x, y) for n, x, y in _paired(*masked) if x != y]
    yield from found
    if a != b and not found:
        yield ("body", "line ends or masked text"), "as in the first", "as in the second"


def _shown(at: Steps, a: Any, b: Any, mask: Mask) -> Difference:
    kind: Literal["added", "removed", "changed", "type"] = "changed"
    if a is _ABSENT or b is _ABSENT:
        kind = "added" if a is _ABSENT else "removed"
    elif type(a) is not type(b) and {type(a), type(b)} != {int, float}:
        kind = "type"
    *above, last = (step for step in at if isinstance(step, str))
    secret = is_secret(last) or any(hides(name, {}) for name in above)
    first, second = (
        None
        if v is _ABSENT
        else shortened(json.dumps(mask.value(v, secret), ensure_ascii=False), 200)
        for v in (a, b)
    )
    return Difference(path=mask.text(path_of(at)), kind=kind, first=first, second=second)
