"""A downloaded OSV database: a zip, or a folder of zips or JSON records."""

import json
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from workcrib_codebase.advisories import Record, affects, key_of, keys_of
from workcrib_codebase.remembered import PerFile
from workcrib_core import UserError
from workcrib_formats.lockfiles import Package
from workcrib_formats.textfiles import read_bytes

MAX_RECORD_BYTES = 50_000_000


class Index(NamedTuple):
    members: dict[tuple[str, str], list[str]]  # by ecosystem and name; "" in a file of one record
    newest: str


def _contents(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.suffix.lower() == ".json":
        yield "", read_bytes(path, MAX_RECORD_BYTES)
        return
    with ZipFile(path) as archive:
        for member in archive.infolist():
            if member.filename.endswith(".json") and not member.filename.startswith("__MACOSX"):
                with archive.open(member) as file:
                    yield member.filename, file.read(MAX_RECORD_BYTES)


def _index(path: str) -> Index:
    members: dict[tuple[str, str], list[str]] = {}
    newest = ""
    try:
        for name, content in _contents(Path(path)):
            record = json.loads(content)
            if isinstance(record, dict) and "id" in record:  # a checkout has other JSON too
                newest = max(newest, record.get("modified", ""))
                for key in keys_of(record):
                    members.setdefault(key, []).append(name)
    except (BadZipFile, EOFError, zlib.error, ValueError, LookupError, TypeError, RecursionError):
        raise UserError(
            f"{path} is damaged, or is not an OSV database. Nothing was checked. Download it "
            "again, or mend the setting osv_database."
        ) from None
    return Index(members, newest)


_index_of = PerFile(_index, budget=1 << 36)


class Database:
    def __init__(self, path: Path):
        path = path.expanduser()
        inside = (each for each in path.rglob("*") if each.suffix.lower() in (".zip", ".json"))
        self.places: dict[tuple[str, str], list[tuple[Path, str]]] = {}
        self.newest = ""
        for file in filter(Path.is_file, [path] if path.is_file() else sorted(inside)):
            index = _index_of(str(file))
            self.newest = max(self.newest, index.newest)
            for key, members in index.members.items():
                self.places.setdefault(key, []).extend((file, member) for member in members)
        self.ecosystems = {ecosystem for ecosystem, _ in self.places}
        if not self.places:
            raise UserError(
                f"The setting osv_database ({path}) leads to no OSV record. Nothing was checked. "
                "Put each ecosystem's all.zip there, or remove the setting to use the API."
            )

    def records(self, packages: list[Package]) -> list[list[Record]]:
        """For each package, the records that affect it."""
        with ExitStack() as stack:
            archive = cache(lambda file: stack.enter_context(ZipFile(file)))

            @cache
            def about(key: tuple[str, str]) -> list[Record]:
                return [
                    json.loads(archive(file).read(member) if member else file.read_bytes())
                    for file, member in self.places.get(key, ())
                ]

            return [
                [record for record in about(key_of(p.ecosystem, p.name)) if affects(record, p)]
                for p in packages
            ]
