"""The events that workflows can follow: the contracts', and those in servers' `events` modules."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import NamedTuple

from workcrib_contracts import events as contracts
from workcrib_core import Event, NotFoundError, registry
from workcrib_core.arguments import outside_name
from workcrib_core.errors import did_you_mean
from workcrib_core.schemas import Schema, input_schema

# Every event has these beside its own fields.
COMMON_FIELDS = ("type", "summary", "projectName", "userId", "at")
EventClass = type[Event]


class Kind(NamedTuple):
    type: str
    server: str
    about: str
    model: EventClass

    @property
    def fields(self) -> list[str]:
        return [*map(outside_name, self.model.model_fields)]

    @property
    def schemas(self) -> dict[str, Schema]:
        """By field, leaving aside that one may be null."""
        fields = input_schema(self.model)["properties"]
        return {name: schema.get("anyOf", [schema])[0] for name, schema in fields.items()}


@cache
def kinds() -> dict[str, Kind]:
    modules = {
        each.name: import_module(f"{contracts.__name__}.{each.name}")
        for each in pkgutil.iter_modules(contracts.__path__)
    }
    modules |= {s.name: own for s in registry.servers() if (own := s.module("events"))}
    return {
        event.type: Kind(event.type, name, event.__doc__ or "", event)
        for name, module in modules.items()
        for event in vars(module).values()
        if isinstance(event, type) and issubclass(event, Event) and "type" in vars(event)
    }


def named(event_type: str) -> Kind:
    if kind := kinds().get(event_type.lower()):
        return kind
    hint = did_you_mean(event_type, kinds())
    raise NotFoundError(f"No event {event_type}.{hint} The resource events://catalog lists them.")
