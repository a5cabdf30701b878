"""The results of the tools that read code and history."""

from datetime import date
from typing import Literal

from pydantic import Field

from workcrib_core import Model, Page

Mode = Literal["text", "regex", "syntax", "symbol"]
# When an import runs: as the module loads, later, or never.
Timing = Literal["load", "deferred", "type"]


class Match(Model):
    file: str
    line: int
    text: str
    symbol: str | None = None
    kind: str | None = None


class Matches(Page[Match]):
    files_matched: int
    files_searched: int
    not_analyzed: list[str] | None = None
    note: str | None = None


class Defined(Model):
    name: str
    kind: str
    line: int
    end_line: int
    public: bool
    signature: str | None = None
    doc: str | None = None


class Imported(Model):
    module: str
    line: int
    origin: Literal["project", "standard", "package", "missing"]
    files: list[str] | None = None
    timing: Timing | None = None


class Importer(Model):
    file: str
    line: int


class Module(Model):
    file: str
    language: str
    lines: int
    doc: str | None = None
    definition_count: int
    import_count: int
    importer_count: int
    definitions: list[Defined]
    imports: list[Imported]
    importers: list[Importer]
    next_cursor: str | None = None
    not_analyzed: list[str] | None = None


class EntryPoint(Model):
    file: str
    why: str


class Used(Model):
    module: str
    importers: int


class Architecture(Model):
    directory: str
    files: int
    languages: dict[str, int]
    tree: str
    entry_points: list[EntryPoint]
    most_used: list[Used]
    most_used_packages: list[Used]
    not_analyzed: list[str] | None = None
    note: str | None = None


class Edge(Model):
    from_: str
    to: str
    timing: Timing | None = None
    imports: int | None = None


class Graph(Model):
    directory: str
    modules: int
    edge_count: int
    modules_in_cycles: int
    cycles: list[list[str]]
    deferred_cycles: list[list[str]]
    unresolved_count: int
    unresolved: list[str]
    mermaid: str | None = None
    edges: list[Edge] = Field(default_factory=list)
    next_cursor: str | None = None
    not_analyzed: list[str] | None = None
    note: str | None = None


class Hotspot(Model):
    file: str
    commits: int
    authors: int
    main_author: str
    last_changed: date


class Owner(Model):
    name: str
    commits: int
    share: float
    last_commit: date


class Pair(Model):
    files: list[str]
    commits: int
    share: float


class Change(Model):
    commit: str
    date: date
    author: str
    subject: str


class Changes(Model):
    directory: str
    commits: int
    files_changed: int
    authors: int
    hotspots: list[Hotspot]
    owners: list[Owner]
    change_together: list[Pair]
    latest: list[Change]
    note: str | None = None


class Undocumented(Model):
    file: str
    line: int
    name: str
    kind: str


class Documentation(Page[Undocumented]):
    public_definitions: int
    share: float | None
    documented_share: float | None
    not_analyzed: list[str] | None = None
