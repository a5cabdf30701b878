"""Finds what varies in messages: first by how a word looks, then by comparing messages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import polars as pl

from workcrib_incidents.logs.grammar import MONTH, WEEKDAY, ZONES, either, native

ANY = "<*>"
LONGEST = 1000  # characters of a message that decide its template
Words = tuple[str, ...]

_PART = r"""[^\s=,;:()\[\]{}<>"'|]"""
_TOKEN = rf"[{_PART}&&[^\u2e80-\uffff]]"  # Chinese and Japanese put no space around a number
_VALUE = either(
    rf"\b(?:{WEEKDAY},? )?{MONTH} +\d[\d :]*(?:{either(*ZONES)} )?\d\b",
    r"""\b[a-z]+://[^\s"'<>]*""",
    rf"(?:\b[A-Z]:\\|\B/){_PART}+",
    r"\b\d[\d.]* ?(?:[KMGT]i?B|[mµn]s|sec)\b",
    rf"{_TOKEN}*[\d@]{_TOKEN}*",
    r"\b[\w-]+(?:\.[\w-]+)*\.(?:com|net|org|edu|gov|io|dev|local|internal|example)\b",
    r"\b[a-f]{6,}\b",
)
# A list, a time or an address is one value, however many parts it has.
_RUN = r"<\*>(?:(?:[\s,:;|-]+<\*>)|(?::[a-f]{1,4}\b)| \(<\*>\))+"
_ASSIGNED = r"""=(?:"[^"=]*"|[^\s=,;()\[\]{}]+)"""
_QUOTED = re.compile(r"""^\W*(["'`]).*\1\W*$""")
# Words after which a name is likely, and words that tell one event from another.
_NAMING = re.compile("(?i)user|username|for|from|by|host|customer|account|tenant|named")
_TELLING = re.compile(
    r"(?i)\W*(?:[a-z]{2,}(?:ed|ing)|\S*(?:error|exception)|up|down|on|off|not?)\W*"
)
MANY = 4  # values in one place that show it to be a variable
CROWD = 12  # values that show it even in a short message, or where they look like verbs


def shape(message: pl.Expr) -> pl.Expr:
    """The message with ANY for each number, id, address, path and assigned value."""
    masked = message.str.head(LONGEST).str.replace_all(native(_VALUE), ANY)
    return masked.str.replace_all(native(_ASSIGNED), f"={ANY}").str.replace_all(native(_RUN), ANY)


def of_request(target: pl.Expr) -> pl.Expr:
    """Each step of the path becomes a word, so that it can be compared as one."""
    return target.str.replace_all("/", " / ", literal=True)


def request_text(template: Words) -> str:
    return " ".join(template[:1]) + " " + "".join(template[1:])


def shared(one: Words, other: Words) -> Words:
    """A template that fits both messages."""
    if len(one) != len(other):
        return (ANY,)
    return tuple(a if a == b else ANY for a, b in zip(one, other, strict=True))


def generalise(shapes: Iterable[Words]) -> dict[Words, Words]:
    """The template of each shape."""
    by_length = defaultdict(list)
    for each in shapes:
        by_length[len(each)].append(each)
    found: dict[Words, Words] = {}
    for alike in by_length.values():
        templates = {each: each for each in alike}
        for rule in (_one_place_differs, _rare_words_differ, _one_place_differs):
            while merges := dict(rule(sorted(set(templates.values())))):
                templates = {each: merges.get(now, now) for each, now in templates.items()}
        found |= templates
    return found


def _one_place_differs(shapes: list[Words]) -> Iterator[tuple[Words, Words]]:
    """Merge shapes that are equal but for one word, where that word looks like a value."""
    if len(shapes) < 2:
        return
    taken: set[Words] = set()
    for place in reversed(range(len(shapes[0]))):
        if len({each[place] for each in shapes}) < 2:
            continue
        siblings = defaultdict(list)
        for each in shapes:
            if each not in taken:
                siblings[each[:place], each[place + 1 :]].append(each)
        for (before, after), family in siblings.items():
            if len(family) < 2:
                continue
            family = _interchangeable(family, [place])
            if len(family) > 1 and _varies([each[place] for each in family], before, after):
                taken.update(family)
                yield from ((each, (*before, ANY, *after)) for each in family)


def _varies(values: list[str], before: Words, after: Words) -> bool:
    fixed = _fixed([*before, *after])
    if len(values) >= CROWD:
        return fixed >= 1
    if fixed < 2:
        return False
    if all(map(_QUOTED.match, values)) or (before and _NAMING.fullmatch(before[-1])):
        return True
    return fixed >= 3 and (len(values) >= MANY or any(each.strip(",.:;") == ANY for each in values))


def _rare_words_differ(shapes: list[Words]) -> Iterator[tuple[Words, Words]]:
    """Merge shapes that differ in several places at once, each time by words seldom seen."""
    seen = Counter(pair for each in shapes for pair in enumerate(each))
    families = defaultdict(list)
    for each in shapes:
        common = tuple(word if seen[n, word] >= MANY else ANY for n, word in enumerate(each))
        if common != each and _fixed(common) >= max(3, 0.6 * _fixed(each)):
            families[common].append(each)
    for common, family in families.items():
        family = _interchangeable(family, [n for n, word in enumerate(common) if word == ANY])
        if len(family) >= MANY:
            yield from ((each, common) for each in family)


def _interchangeable(family: list[Words], places: list[int]) -> list[Words]:
    """Those whose words in these places tell of no other event. In a crowd, none does."""
    if len(family) >= CROWD:
        return family
    return [each for each in family if not any(_TELLING.fullmatch(each[n]) for n in places)]


def _fixed(template: Iterable[str]) -> int:
    return sum(any(map(str.isalpha, word)) for word in template)
