"""The services that can be set up by name. recipes.yaml holds them."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from workcrib_formats import documents


@dataclass(frozen=True)
class Recipe:
    name: str
    image: str
    ports: list[int]
    health: str
    connection: dict[str, str]
    packages: list[str]
    aliases: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    command: list[str] | None = None
    hostname: str | None = None
    data: str | None = None
    secret: str | None = None  # what follows the service's name in its variable


@cache
def catalog() -> list[Recipe]:
    return [Recipe(**each) for each in documents.read(Path(__file__).with_suffix(".yaml")).data]


def named(name: str) -> Recipe | None:
    return next((each for each in catalog() if name.lower() in (each.name, *each.aliases)), None)
