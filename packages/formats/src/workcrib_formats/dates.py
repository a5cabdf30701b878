"""The dates and times of a whole file, read in one order of day, month and year.

A value is split into its day and its time of day. A file repeats both, so each is parsed once.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache
from typing import Literal
from zoneinfo import ZoneInfo

from workcrib_core.errors import UserError, listed
from workcrib_formats.tables import Column, folded

DateOrder = Literal["dmy", "mdy", "ymd"]
# What a day's text means in each order that can read it.
_Readings = dict[DateOrder, date]

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_ENGLISH = ("en",)
_LANGUAGES = (
    *_ENGLISH,
    *("de", "fr", "es", "pt", "it", "nl", "pl", "cs", "sk", "hu", "ro", "tr", "ru", "uk"),
    *("sv", "da", "nb", "fi", "et", "is", "zh"),
)
_FILLERS = {"t", "st", "nd", "rd", "th", "of", "at", "de", "um", "a", "as", "om", "kl", "г", "в"}
_MORNING = ("am", "午前", "上午", "오전", "vorm")
_AFTERNOON = ("pm", "午後", "下午", "오후", "nachm")
_HALF = "|".join([r"[ap]\.? ?m", *_MORNING[1:], *_AFTERNOON[1:]])
_TIME_START = re.compile(r"(?:(?:午[前後]|[上下]午|오[전후])\s*)?(?<!\d)\d\d?:\d\d")
_TIME = re.compile(
    rf"(?P<before>{_HALF})? ?(?P<hour>\d\d?):(?P<minute>[0-5]\d)"
    rf"(?::(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d+))?)? ?(?:(?P<after>{_HALF})\.?|uhr)? ?"
    r"(?P<utc>z|utc|gmt)? ?(?:(?P<sign>[-+])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?)?"
    # JavaScript names the zone after its offset.
    r"(?(sign)(?: \(.*\))?)"
)
# A spreadsheet's count of days, which a date becomes when its cell loses its format.
_SERIAL = re.compile(r"([3-6]\d{4})(?:[.,](\d+))?")
_SERIAL_START = date(1899, 12, 30)
_YEARS = range(1900, 2200)
_MIDNIGHT = time()


def read_instants(
    columns: Sequence[Column], zone: ZoneInfo, order: DateOrder | None = None
) -> list[list[datetime | None]]:
    """Each column's instants in UTC, so that their differences are true across a clock change.

    A value without an offset is in `zone`; of an hour that happens twice, it is the first.
    """
    return [
        [at and (at if at.tzinfo else at.replace(tzinfo=zone)).astimezone(UTC) for at in moments]
        for moments in read_moments(columns, order)
    ]


def read_moments(
    columns: Sequence[Column], order: DateOrder | None = None
) -> list[list[datetime | None]]:
    """Each column's values as written: naive unless they have an offset, and None where empty.

    Pass all of a file's date columns together: without `order`, any value that only one order
    can read settles it for them all. A date alone is its midnight.
    """
    parts: dict[str, tuple[str, str]] = {}
    readings: dict[str, _Readings] = {}
    sources: dict[str, tuple[Column, str]] = {}
    clocks: dict[str, tuple[timedelta, time] | None] = {"": (timedelta(), _MIDNIGHT)}
    for column in columns:
        for value in filter(None, dict.fromkeys(column.values)):
            day, clock = parts[value] = _split(value)
            if day not in readings:
                readings[day], sources[day] = _read_day(day, order), (column, value)
            if clock not in clocks:
                clocks[clock] = _read_clock(clock)
            if not readings[day] or not clocks[clock]:
                raise UserError(
                    f"{column.cite(value)} is not a {'time' if readings[day] else 'date'} that "
                    "can be read. Write it like 2025-03-31 or 2025-03-31 14:30."
                )
    chosen = _settle(readings, sources, order)
    moments = {
        value: datetime.combine(readings[day][chosen] + read[0], read[1])
        for value, (day, clock) in parts.items()
        if (read := clocks[clock])
    }
    return [list(map(moments.get, column.values)) for column in columns]


def _split(value: str) -> tuple[str, str]:
    if start := _TIME_START.search(value):
        return value[: start.start()], value[start.start() :]
    if (serial := _SERIAL.fullmatch(value)) and serial[2]:
        minutes, seconds = divmod(round(float(f".{serial[2]}") * 86400), 60)
        return serial[1], f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value, ""


def _settle(
    readings: Mapping[str, _Readings],
    sources: Mapping[str, tuple[Column, str]],
    given: DateOrder | None,
) -> DateOrder:
    def cite(day: str) -> str:
        column, value = sources[day]
        return column.cite(value)

    unread = {
        order: [day for day, dates in readings.items() if order not in dates]
        for order in ([given] if given else _ORDERS)
    }
    best = min(unread, key=lambda order: len(unread[order]))
    if unread[best]:
        source = "dateOrder says" if given else "other dates in the file are"
        raise UserError(
            f"{cite(unread[best][0])} is not in the order {best}, as {source}. "
            "One order must hold for the whole file."
        )
    orders = [order for order in unread if not unread[order]]
    open_days = {day: dates for day, dates in readings.items() if len(set(dates.values())) > 1}
    if best != "ymd" and "ymd" in orders and open_days:
        # Days of the month, taken for two-digit years, scatter over decades.
        years = {order: [dates[order].year for dates in open_days.values()] for order in orders}
        if max(years["ymd"]) - min(years["ymd"]) > max(years[best]) - min(years[best]) + 4:
            orders.remove("ymd")
    for day, dates in open_days.items():
        if len({dates[order] for order in orders}) > 1:
            raise UserError(
                f"{cite(day)} could be {listed([f'{dates[o]} ({o})' for o in orders], 'or')}, and "
                f"no other date settles it. Pass dateOrder: {listed(orders, 'or')}."
            )
    return best


def _read_day(text: str, given: DateOrder | None) -> _Readings:
    text = unicodedata.normalize("NFKC", text).strip().casefold()
    if _SERIAL.fullmatch(text) and text.isdigit():
        return dict.fromkeys(_ORDERS, _SERIAL_START + timedelta(int(text)))
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)t?$", r"\1-\2-\3", text)
    numbers: list[str] = re.findall(r"\d+", text)
    words = [folded(word) for word in re.findall(r"[^\W\d]{2,}|[^\W\d年月日년월일]", text)]
    months = [_month(word) for word in words if word not in _FILLERS]
    if None in months:
        return {}
    if len(numbers) == 2 and any(months):
        # The last, because "mar" before a date is also Tuesday in French and Spanish.
        month = str([month for month in months if month][-1])
        year_first = len(numbers[0]) == 4 or (given == "ymd" and len(numbers[1]) < 4)
        return _in_any_order([numbers[0], month, numbers[1]], "ymd" if year_first else "dmy")
    if len(numbers) != 3:
        return {}
    if len(numbers[0]) == 4 or re.search("[年년]", text):
        return _in_any_order(numbers, "ymd")
    # Nobody writes the month first with dots, or before a month's own sign.
    if not given and re.search(r"\d\. ?\d+\. ?\d|[月월]", text):
        return _in_any_order(numbers, "dmy")
    return {order: day for order in _ORDERS if (day := _date(numbers, order))}


def _in_any_order(numbers: Sequence[str], order: DateOrder) -> _Readings:
    """The reading of a day whose spelling shows its order, whatever the file's order is."""
    return dict.fromkeys(_ORDERS, day) if (day := _date(numbers, order)) else {}


def _date(numbers: Sequence[str], order: DateOrder) -> date | None:
    year, month, day = (numbers[order.index(part)] for part in "ymd")
    if len(year) == 2:
        year = ("20" if int(year) < 70 else "19") + year
    with suppress(ValueError):
        if len(month) <= 2 and len(day) <= 2 and int(year) in _YEARS:
            return date(int(year), int(month), int(day))
    return None


def _month(word: str) -> int | None:
    """The month that a word names, 0 for a weekday, and None for any other word."""
    english = _calendar_words(_ENGLISH)
    return english[word] if word in english else _calendar_words(_LANGUAGES).get(word)


@cache
def _calendar_words(languages: Sequence[str]) -> dict[str, int]:
    from babel import Locale

    words = {"sept": 9, "mrz": 3}  # Java's older short forms
    locales = [Locale(language) for language in languages]
    for locale in locales:
        for context in locale.months.values():
            for width in ("wide", "abbreviated"):
                for month, name in context[width].items():
                    words.setdefault(folded(name), month)
    for locale in locales:
        for width in ("wide", "abbreviated"):
            for name in locale.days["format"][width].values():
                for word in name.split("-"):
                    words.setdefault(folded(word), 0)
    return words


def _read_clock(text: str) -> tuple[timedelta, time] | None:
    """The time of day, with the day that 24:00 adds."""
    with suppress(ValueError):
        return timedelta(), time.fromisoformat(text)
    if not (match := _TIME.fullmatch(" ".join(text.casefold().replace("−", "-").split()))):
        return None
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if half := match["before"] or match["after"]:
        afternoon = re.sub(r"\W", "", half) in _AFTERNOON
        if hour > 12 and not afternoon:
            return None
        hour = hour if hour > 12 else hour % 12 + 12 * afternoon
    if (hour, minute, second) > (24, 0, 0):
        return None
    zone = UTC if match["utc"] else None
    if match["sign"]:
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        zone = timezone(-offset if match["sign"] == "-" else offset)
    microsecond = int((match["fraction"] or "").ljust(6, "0")[:6])
    return timedelta(hour // 24), time(hour % 24, minute, second, microsecond, zone)
