"""Types for arguments. Each checks its value, and shows hosts a small, flat schema."""

import re
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    StringConstraints,
    ValidationInfo,
    WithJsonSchema,
)

if TYPE_CHECKING:
    from workcrib_core.call import Call

_LARGEST_ID = 2**31 - 1
_YEARS = range(1970, 2200)
_SEMVER = re.compile(r"v?((0|[1-9]\d*)\.){2}(0|[1-9]\d*)(-[\w.-]+)?(\+[\w.-]+)?", re.ASCII)
_STRING = WithJsonSchema({"type": "string"})


def _call(info: ValidationInfo) -> "Call":
    assert info.context is not None, "this type is for arguments only"
    call: Call = info.context["call"]
    return call


def _id(value: int) -> int:
    if not 1 <= value <= _LARGEST_ID:
        raise ValueError("is not an id: ids are whole numbers from 1")
    return value


def _not_blank(text: Any) -> Any:
    if isinstance(text, str) and not text.strip():
        raise ValueError("must not be blank")
    return text


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _distinct(tags: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for tag in tags:
        first.setdefault(tag.casefold(), tag)
    return list(first.values())


def _plausible(day: date) -> date:
    if day.year not in _YEARS:
        raise ValueError(f"must lie in the years {_YEARS[0]} to {_YEARS[-1]}")
    return day


def _day(value: Any) -> date:
    try:
        day = date.fromisoformat(value.strip())
    except (AttributeError, ValueError):
        raise ValueError("must be a real date written as 2025-03-14") from None
    return _plausible(day)


def _instant(value: Any, info: ValidationInfo, time_of_day: time) -> datetime:
    try:
        text = value.strip().upper()
        moment = datetime.fromisoformat(text)
    except (AttributeError, ValueError):
        raise ValueError("must be a real date or time, written as 2025-03-14T09:30") from None
    _plausible(moment)
    zone = _call(info).zone
    if len(text) <= len("2025-03-14"):
        return datetime.combine(moment, time_of_day, zone).astimezone(UTC)
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone)
        first, second = (moment.replace(fold=fold).isoformat() for fold in (0, 1))
        if first != second:
            raise ValueError(f"falls in a clock change in {zone}. Write {first} or {second}")
    return moment.astimezone(UTC)


def _past(value: Any, info: ValidationInfo) -> datetime:
    now = _call(info).now
    # A caller's clock may run a little ahead of ours.
    if (_instant(value, info, time.min) - now).total_seconds() > 300:
        raise ValueError(f"lies in the future: it is now {_call(info).local(now).isoformat()}")
    return min(_instant(value, info, time(12)), now)


def _money(value: Any) -> Decimal:
    if isinstance(value, bool) or not re.fullmatch(r"[-+]?\d+(\.\d+)?", text := str(value).strip()):
        raise ValueError("must be an amount such as 1200.50, with no currency or separators")
    if abs(amount := Decimal(text)) >= 10**12:
        raise ValueError("must be below 1,000,000,000,000")
    return amount


def _semver(text: str) -> str:
    if not _SEMVER.fullmatch(text):
        raise ValueError("must be a semantic version such as 1.4.0")
    return text


def _path(kind: Literal["file", "folder", "existing", "writable"]) -> PlainValidator:
    def resolve(value: Any, info: ValidationInfo) -> Path:
        if not isinstance(value, str) or not value.strip():
            raise ValueError("must be a path")
        path: Path = getattr(_call(info).files, kind)(value)
        return path

    return PlainValidator(resolve)


def _line(most: int) -> StringConstraints:
    return StringConstraints(min_length=1, max_length=most)


def _at_most(most: int) -> AfterValidator:
    # A limit that nobody meets in ordinary use is not worth its bytes in the tool list.
    def check(value: Any) -> Any:
        if len(value) > most:
            unit = "characters" if isinstance(value, str) else "items"
            raise ValueError(f"has {len(value):,} {unit}, and the limit is {most:,}")
        return value

    return AfterValidator(check)


Id = Annotated[int, AfterValidator(_id)]
Title = Annotated[str, _line(200), BeforeValidator(_not_blank), AfterValidator(_one_line)]
Name = Annotated[str, BeforeValidator(_not_blank), AfterValidator(_one_line), _at_most(200)]
Text = Annotated[str, _at_most(50_000)]
Prose = Annotated[Text, BeforeValidator(_not_blank)]
Code = Annotated[str, _at_most(20_000_000)]
Tags = Annotated[list[Name], _at_most(100), AfterValidator(_distinct)]
Ids = Annotated[list[Id], Field(min_length=1), _at_most(1000)]
SemVer = Annotated[str, AfterValidator(_semver)]
Limit = Annotated[int, Field(ge=1, le=100)]
DateOrder = Annotated[Literal["dmy", "mdy", "ymd"], Field(description="If dates are ambiguous")]
DecimalMark = Annotated[Literal[".", ","], Field(description="If numbers are ambiguous")]
Overwrite = Annotated[bool, Field(description="Replace an existing file")]

Day = Annotated[date, PlainValidator(_day), WithJsonSchema({"type": "string", "format": "date"})]
# Instants arrive in UTC. A time without an offset is in the team's zone. A bare date means the
# start of that day in Since, its end in Until, and noon in At, which cannot lie in the future.
Since = Annotated[datetime, PlainValidator(lambda v, info: _instant(v, info, time.min)), _STRING]
Until = Annotated[datetime, PlainValidator(lambda v, info: _instant(v, info, time.max)), _STRING]
At = Annotated[
    datetime,
    PlainValidator(_past),
    WithJsonSchema({"type": "string", "description": "When it happened (ISO 8601), if not now"}),
]

# Exact. A number or a string in arguments, and a decimal string in results.
Money = Annotated[
    Decimal,
    PlainValidator(lambda value: value if isinstance(value, Decimal) else _money(value)),
    PlainSerializer(lambda amount: f"{amount:f}", return_type=str, when_used="json"),
    WithJsonSchema({"anyOf": [{"type": "number"}, {"type": "string"}]}, mode="validation"),
]
# For results: two decimals at most, and 5 in place of 5.0.
Rounded = Annotated[
    float,
    PlainSerializer(lambda n: int(r) if (r := round(float(n), 2)).is_integer() else r),
    WithJsonSchema({"type": "number"}),
]

# Paths arrive resolved, and inside the allowed folders.
File = Annotated[Path, _path("file"), _STRING]
Folder = Annotated[Path, _path("folder"), _STRING]
FileOrFolder = Annotated[Path, _path("existing"), _STRING]
OutputPath = Annotated[Path, _path("writable"), _STRING]


def given(**values: Any) -> dict[str, Any]:
    """The optional arguments that the caller gave."""
    return {name: value for name, value in values.items() if value is not None}
