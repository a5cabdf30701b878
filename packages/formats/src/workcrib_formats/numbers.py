"""The numbers of a whole file, read with one decimal mark."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

from workcrib_core.errors import UserError
from workcrib_formats.tables import Column

DecimalMark = Literal[".", ","]


def _spelling(mark: str, group: str) -> re.Pattern[str]:
    # Groups of two before the last are Indian: 12,34,567.
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}}"
    return re.compile(
        rf"([-+]?)(?=[{mark}]?\d)({grouped}|\d*)(?:[{mark}](\d*))?(e[-+]?\d\d?)?", re.IGNORECASE
    )


_SPELLINGS: dict[DecimalMark, re.Pattern[str]] = {
    ".": _spelling(".", ","),
    ",": _spelling(",", "."),
}


def read_numbers(
    columns: Sequence[Column], mark: DecimalMark | None = None
) -> list[list[Decimal | None]]:
    """Each column's exact numbers, None where empty. Pass all of a file's columns together.

    Without `mark`, any value that only one mark can read settles it for the file.
    """
    sources = {value: column for column in reversed(columns) for value in column.values if value}
    readings = {
        each: {value: _number(value, each) for value in sources}
        for each in ([mark] if mark else _SPELLINGS)
    }
    failures = {
        each: [value for value, number in numbers.items() if number is None]
        for each, numbers in readings.items()
    }
    best = min(failures, key=lambda each: len(failures[each]))
    other: DecimalMark = "," if best == "." else "."
    for value in failures[best]:
        cited = sources[value].cite(value)
        if _number(value, other) is None:
            raise UserError(f"{cited} is not a number. Write digits alone, or leave it empty.")
        source = "decimalMark says" if mark else "other numbers in the file have"
        raise UserError(
            f'{cited} does not have "{best}" as its decimal mark, as {source}. '
            "One mark must hold for the whole file."
        )
    numbers = readings[best]
    if not mark and not failures[other]:
        for value, number in numbers.items():
            if number != readings[other][value]:
                raise UserError(
                    f"{sources[value].cite(value)} could be {number} or {readings[other][value]}, "
                    'and no other number settles it. Pass decimalMark: "." or ",".'
                )
    return [list(map(numbers.get, column.values)) for column in columns]


def _number(text: str, mark: DecimalMark) -> Decimal | None:
    plain = unicodedata.normalize("NFKC", text).replace("−", "-")
    if not (match := _SPELLINGS[mark].fullmatch(plain)):
        return None
    sign, whole, fraction, exponent = match.groups("")
    digits = whole if whole.isdigit() else re.sub(r"\D", "", whole)
    return Decimal(f"{sign}{digits}.{fraction}{exponent}")
