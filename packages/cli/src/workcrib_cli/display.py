"""Results for people: facts as lines, and lists of records as tables."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def console(*, stderr: bool = False) -> Console:
    # Users' text is never markup. A pipe has no width to wrap to.
    made = Console(markup=False, emoji=False, highlight=False, stderr=stderr)
    if not made.is_terminal:
        made.width = 200
    return made


def printable(text: str) -> str:
    """Text that cannot steer the terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        drawn.add_column(printable(column), overflow="fold")
    for row in rows:
        drawn.add_row(*map(_cell, row))
    console().print(drawn)


def _cell(value: object) -> str:
    if isinstance(value, dict):
        return " ".join(_cell(each) for each in value.values() if each not in (None, []))
    if isinstance(value, list):
        nested = any(isinstance(each, dict | list) for each in value)
        return ("\n" if nested else ", ").join(map(_cell, value))
    return (
        printable(value) if isinstance(value, str) else "" if value is None else json.dumps(value)
    )


def result(data: Mapping[str, Any], prefix: str = "") -> None:
    blocks = {}
    for name, value in data.items():
        records = isinstance(value, list) and value and isinstance(value[0], dict)
        if records or isinstance(value, dict) or (isinstance(value, str) and "\n" in value):
            blocks[prefix + name] = value
        else:
            print(f"{printable(prefix + name)}: {'-' if value is None else _cell(value)}")
    for name, value in blocks.items():
        if isinstance(value, dict):
            result(value, f"{name}.")
            continue
        print(f"\n{printable(name)}:")
        if isinstance(value, str):
            print(printable(value))
        else:
            columns = list({key: None for record in value for key in record})
            table(columns, ([record.get(key) for key in columns] for record in value))
