"""The results and nested arguments of the tools."""

from collections.abc import Iterable
from typing import Annotated, get_args

from pydantic import ConfigDict, Field

from workcrib_core import Model, Page
from workcrib_core.models import Finding, Severity, Verdict

_RANKS = {severity: rank for rank, severity in enumerate(get_args(Severity))}


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Each finding once, by severity and then by place."""
    distinct = {(-_RANKS[f.severity], f.file, f.line, f.message): f for f in findings}
    return [distinct[key] for key in sorted(distinct)]


def is_serious(finding: Finding) -> bool:
    return _RANKS[finding.severity] >= _RANKS["high"]


class Port(Model):
    published: str | None = None
    target: int
    last_target: int | None = None  # of a range too long to list
    protocol: str
    host_ip: str | None = None


class Service(Model):
    name: str
    image: str | None
    build: str | None = None
    ports: list[Port]
    depends_on: list[str] | None = None
    profiles: list[str] | None = None
    restart: str | None = None
    networks: list[str] | None = None
    volumes: list[str] | None = None
    environment: dict[str, str | None] | None = None


class ComposeProject(Model):
    valid: bool  # no finding is one for which Compose refuses the project
    service_count: int
    finding_count: int
    services: list[Service]
    volumes: list[str]
    networks: list[str]
    findings: list[Finding]
    notes: list[str] | None = None


class WantedService(Model):
    model_config = ConfigDict(extra="forbid")

    name: str
    recipe: str | None = None
    image: str | None = None
    build: Annotated[str | None, Field(description="Context folder")] = None
    command: str | None = None
    ports: list[str | int] | None = None
    environment: dict[str, str | bool | int | float] | None = None
    volumes: list[str] | None = None
    depends_on: list[str] | None = None


class GeneratedCompose(Model):
    yaml: str | None = None
    written_to: str | None = None
    services: list[str]
    variables: list[str]  # to be set in .env
    findings: list[Finding]
    notes: list[str] | None = None


class Stage(Model):
    base: str
    name: str | None = None
    line: int
    base_is_stage: bool
    user: str | None = None
    expose: list[str] | None = None


class DockerfileAnalysis(Model):
    stages: list[Stage]
    finding_count: int
    findings: list[Finding]


class Environment(Model):
    file: str
    name: str
    is_template: bool
    variables: int | None = None
    ignored_by_git: bool | None = None
    problem: str | None = None


class Environments(Page[Environment]):
    pass


class Variable(Model):
    name: str
    value: str | None = None
    line: int


class Variables(Model):
    total: int
    hidden: int  # how many of them have a value that is not shown
    variables: list[Variable]


class Comparison(Model):
    identical: bool
    same: int
    only_in_a: list[str]
    only_in_b: list[str]
    different: list[str]
    shared_secrets: list[str]  # named like a secret, and the same in both


class Validation(Verdict):
    checked_against: list[str]
    finding_count: int
    findings: list[Finding]
    not_analyzed: list[str] | None = None


class Template(Model):
    template: str | None = None
    written_to: str | None = None
    variables: int


class RecipeSummary(Model):
    name: str
    aliases: list[str]
    image: str
    ports: list[int]
    secret: str | None = None
    packages: list[str]


class Recipes(Model):
    recipes: list[RecipeSummary]
