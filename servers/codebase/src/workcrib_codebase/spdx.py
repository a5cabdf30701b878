"""Licenses as SPDX expressions: from the words that packages use, and against a policy."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, get_args

import license_expression  # type: ignore[import-untyped]

from workcrib_codebase.package_models import Category
from workcrib_core import UserError
from workcrib_core.errors import did_you_mean

Expression = Any

_MILDEST_FIRST: tuple[Category, ...] = get_args(Category)
# ScanCode's categories, which the library ships.
_CATEGORIES: dict[str, Category] = {
    "Permissive": "permissive",
    "Public Domain": "permissive",
    "Copyleft Limited": "weak-copyleft",
    "Copyleft": "copyleft",
}
_PROPRIETARY = "LicenseRef-scancode-proprietary-license"
# Names and classifiers that mean one license, less the words in _FILLER. "BSD" alone means several.
_NAMES = {
    r"mit|expat|mit mit": "MIT",
    r"mit no attribution mit 0": "MIT-0",
    r"apache( 2( 0)?)?|asl 2( 0)?": "Apache-2.0",
    r"(new|modified|3 clause) bsd|bsd 3( clause)?": "BSD-3-Clause",
    r"(simplified|2 clause) bsd|bsd 2( clause)?": "BSD-2-Clause",
    r"isc( iscl)?": "ISC",
    r"psfl?|python foundation": "PSF-2.0",
    r"(mozilla public 2 0 ?)?(mpl 2( 0)?)?": "MPL-2.0",
    r"gnu affero general public 3": "AGPL-3.0-only",
    r"unlicense unlicense": "Unlicense",
    r"cc0( 1 0.*)?": "CC0-1.0",
    r"public domain": "LicenseRef-scancode-public-domain",
    r"unlicensed|(other )?proprietary": _PROPRIETARY,
}
_FILLER = re.compile(r"\b(?:the|licen[sc]e|version|software)\b|(?<![a-z])v(?=\d)|[^\w+]")
_GNU = re.compile(r"(?:gnu [a-z\d ]*?)?\b([al]?gpl)v? ?([23])(?: ([01]))?(\+| or later)?")
# The phrases that a license's own text has, with white space as one blank. The first match counts.
_TEXTS = {
    ("apache license version 2.0, january 2004",): "Apache-2.0",
    ("licensed under the apache license, version 2.0",): "Apache-2.0",
    ("permission is hereby granted, free of charge", "shall be included in all"): "MIT",
    ("permission to use, copy, modify, and", "with or without fee", "provided that"): "ISC",
    ("redistribution and use in source", "all advertising materials"): "BSD-4-Clause",
    ("redistribution and use in source", "to endorse or promote"): "BSD-3-Clause",
    ("redistribution and use in source", "in binary form must reproduce"): "BSD-2-Clause",
    ("free and unencumbered software released into the public domain",): "Unlicense",
}
# Texts that name other licenses in passing, and are known by their titles.
_TITLES = {
    r"gnu affero general public license version 3": "AGPL-3.0-only",
    r"gnu lesser general public license version 3": "LGPL-3.0-only",
    r"gnu lesser general public license version 2\.1": "LGPL-2.1-only",
    r"gnu general public license version 3": "GPL-3.0-only",
    r"gnu general public license version 2": "GPL-2.0-only",
    r"mozilla public license,? version 2\.0": "MPL-2.0",
}
_STRINGS_ATTACHED = re.compile(
    r"general public licen|commons clause|business source|server side public|non-?commercial use"
    r"|not evil|enterprise licen|elastic licen|mozilla public"
)


@cache
def _licensing() -> Any:
    return license_expression.get_spdx_licensing()


@cache
def _categories() -> dict[str, Category | None]:
    index = license_expression.get_license_index()
    return {e["spdx_license_key"]: _CATEGORIES.get(e["category"]) for e in index if "category" in e}


@cache
def parse(stated: str) -> Expression | None:
    """The expression that a package's words stand for, or None if they name no known license."""
    if not stated.strip() or len(stated) > 300:
        return None
    for text in (stated, stated.replace("/", " OR "), _named(stated)):
        try:
            expression = _licensing().parse(text)
        except (license_expression.ExpressionError, IndexError, TypeError, AssertionError):
            continue
        unknown = _licensing().unknown_license_keys(expression) if expression is not None else [""]
        if all(key.startswith("LicenseRef-") for key in unknown):
            return expression
    return None


def _named(stated: str) -> str:
    words = " ".join(_FILLER.sub(" ", stated.lower()).split())
    if gnu := _GNU.fullmatch(words):
        return f"{gnu[1]}-{gnu[2]}.{gnu[3] or 0}-{'or-later' if gnu[4] else 'only'}"
    return next((id for name, id in _NAMES.items() if words and re.fullmatch(name, words)), "")


def recognised(text: str) -> str | None:
    """The license whose text this is. One with further terms in it is not taken for a mild one."""
    text = " ".join(re.sub(r"[*#>]", " ", text.lower()).split())
    if title := next((id for name, id in _TITLES.items() if re.search(name, text[:400])), None):
        return title
    if _STRINGS_ATTACHED.search(text):
        return None
    return next((id for phrases, id in _TEXTS.items() if all(p in text for p in phrases)), None)


def category(expression: Expression) -> Category:
    """That of the mildest choice under OR, and of the strictest part under AND."""

    def rank(symbol: Any) -> int:
        found = _categories().get(getattr(symbol, "license_symbol", symbol).key)
        exception = getattr(symbol, "exception_symbol", None)
        restricts = exception is not None and not _categories().get(exception.key)
        return _MILDEST_FIRST.index(found if found and not restricts else "restricted")

    return _MILDEST_FIRST[_cost(expression, rank)]


def _cost(expression: Expression, of: Callable[[Any], int]) -> int:
    if expression.isliteral:
        return of(expression)
    choose = min if isinstance(expression, license_expression.OR) else max
    return choose(_cost(part, of) for part in expression.args)


class Policy:
    """Allows the given licenses or, with none given, every permissive one."""

    def __init__(self, allow: Iterable[str] | None):
        self.ids: set[str] | None = None if allow is None else set()
        for name in allow or ():
            if (expression := parse(name)) is None:
                known = [id for id in _categories() if id and not id.startswith("LicenseRef")]
                near = did_you_mean(name, known) or did_you_mean(f"{name}-3-Clause", known)
                raise UserError(f"allow has {name!r}, which is not an SPDX license id.{near}")
            self.ids = {*(self.ids or ()), *map(str, expression.symbols)}

    def allows(self, expression: Expression) -> bool:
        if self.ids is None:
            return category(expression) == "permissive"
        return not _cost(expression, lambda symbol: not self._has(symbol))

    def _has(self, symbol: Any) -> bool:
        ids = self.ids or set()
        base = getattr(symbol, "license_symbol", symbol)
        # Most exceptions only grant more, but a rider such as the Commons Clause takes away.
        if str(symbol) in ids or (base is not symbol and category(symbol) == "restricted"):
            return str(symbol) in ids
        if later := re.fullmatch(r"(\w+-)([\d.]+)-or-later", base.key):
            return any(id.startswith(later[1]) and id >= later[1] + later[2] for id in ids)
        return base.key in ids
