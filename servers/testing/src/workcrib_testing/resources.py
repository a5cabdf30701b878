"""The testing server's resource."""

from workcrib_core import Call, Model
from workcrib_testing import mocking, server


class Generator(Model):
    name: str
    field_names: str | None
    example: str


class Catalog(Model):
    about: str
    generators: list[Generator]
    locales: list[str]


@server.resource("generators://catalog")
def generators(call: Call) -> Catalog:
    """The kinds of value that generate-mock-data makes, and its locales."""
    return Catalog(
        about="A string gets the generator that its `format` names, or else the first whose "
        "fieldNames pattern matches the end of its property's or column's name in snake_case.",
        generators=[
            Generator(name=name, field_names=names, example=example)
            for name, names, example in mocking.examples()
        ],
        locales=mocking.locales(),
    )
