"""The results of the tools that audit dependencies."""

from datetime import date
from typing import Literal

from workcrib_core import Model, Page

Severity = Literal["critical", "high", "medium", "low", "unknown"]
Category = Literal["permissive", "weak-copyleft", "copyleft", "restricted"]
Grouping = Literal["package", "module"]


class Advisory(Model):
    id: str
    aliases: list[str]
    package: str
    version: str
    ecosystem: str
    installed_as: list[str] | None = None
    severity: Severity
    score: float | None = None
    summary: str
    fixed_version: str | None
    direct: bool | None
    dev: bool | None
    lockfiles: list[str]


class Unchecked(Model):
    reason: str
    count: int
    packages: list[str]


class Vulnerabilities(Page[Advisory]):
    summary: str
    packages: int
    checked: int
    complete: bool
    by_severity: dict[str, int]
    source: str
    database_date: date | None = None
    lockfiles: list[str]
    not_checked: list[Unchecked]
    not_analyzed: list[str] | None = None


class Unused(Model):
    name: str
    manifest: str
    group: str
    dev: bool


class Undeclared(Model):
    name: str
    file: str
    line: int
    files: int
    note: str | None = None


class Usage(Model):
    manifests: list[str]
    declared: int
    unused_count: int
    undeclared_count: int
    used_without_import_count: int
    unused: list[Unused]
    undeclared: list[Undeclared]
    used_without_import: dict[str, str]
    not_analyzed: list[str] | None = None


class Licensed(Model):
    name: str
    version: str | None
    license: str | None
    stated: str | None = None  # what the package says, where that names no one license
    category: Category | None = None
    allowed: bool | None
    direct: bool | None
    dev: bool | None
    installed_as: list[str] | None = None


class Licenses(Page[Licensed]):
    summary: str
    packages: int
    not_allowed: int
    by_license: dict[str, int]
    unknown_count: int
    unknown: list[str]
    not_analyzed: list[str] | None = None


class Part(Model):
    name: str
    bytes: int
    share: float
    modules: int


class Bundle(Page[Part]):
    format: str
    total_bytes: int
    output_count: int
    outputs: dict[str, int]
    duplicates: dict[str, list[str]]
    note: str | None = None


class ManifestSummary(Model):
    file: str
    ecosystem: str
    name: str | None
    scripts: dict[str, str] | None = None
    dependencies: dict[str, list[str]]


class ProjectConfig(Model):
    folder: str
    languages: dict[str, int]
    manifests: list[ManifestSummary]
    lockfiles: list[str]
    not_analyzed: list[str] | None = None
