from typing import Annotated, Any, Literal

import pytest

from workcrib_core import Call, Model
from workcrib_core.fields import At, Day, Id, Money, SemVer, Tags, Title, Until


class Step(Model):
    tool_name: Title
    weight: float = 1


class Echo(Model):
    value: Any


@pytest.fixture
def echo(crib, server):
    @server.reads
    def echo_it(
        call: Call,
        story_id: Annotated[Id, "Which story"] | None = None,
        title: Title | None = None,
        status: Literal["todo", "in_progress"] | None = None,
        share: float | None = None,
        flag: bool | None = None,
        day: Day | None = None,
        at: At | None = None,
        until: Until | None = None,
        amount: Money | None = None,
        version: SemVer | None = None,
        tags: Tags | None = None,
        steps: list[Step] | None = None,
        from_: str | None = None,
    ) -> Echo:
        """Echo."""
        given = [each for each in list(locals().values())[1:] if each is not None]
        return Echo(value=given[0] if given else None)

    crib.env["WORKCRIB_TIMEZONE"] = "Europe/Berlin"
    crib.at("2025-11-03T08:00")
    return echo_it


@pytest.mark.parametrize(
    ("name", "given", "read"),
    [
        ("storyId", "3", 3),
        ("storyId", 3.0, 3),
        ("storyId", None, None),
        ("title", " Two\n lines ", "Two lines"),
        ("title", 2025, "2025"),
        ("title", '["text"]', '["text"]'),
        ("status", "In Progress", "in_progress"),
        ("share", "0.5", 0.5),
        ("flag", "False", False),
        ("amount", 0.1, "0.1"),
        ("amount", "1200.50", "1200.50"),
        ("tags", "one", ["one"]),
        ("tags", '["a", "A", "b"]', ["a", "b"]),
        ("steps", [{"toolName": "x", "weight": "2"}], [{"toolName": "x", "weight": 2}]),
        ("from", "here", "here"),
        ("at", "2025-07-01T09:00", "2025-07-01T07:00:00Z"),
        ("at", "2025-10-26T02:20+02:00", "2025-10-26T00:20:00Z"),
        ("at", "2025-11-01", "2025-11-01T11:00:00Z"),
        ("at", "2025-11-03", "2025-11-03T08:00:00Z"),
        ("until", "2025-11-01", "2025-11-01T22:59:59.999999Z"),
    ],
)
def test_what_has_one_reading_is_forgiven(crib, echo, name, given, read):
    assert crib.call("echo-it", **{name: given})["value"] == read


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("storyId", True, "storyId (true) should be a valid integer."),
        ("storyId", 1.5, "valid integer"),
        ("storyId", 2**40, "is not an id"),
        ("story_id", 1, "Unknown argument story_id. Did you mean storyId?"),
        ("title", "a\0b", "NUL"),
        ("title", "x" * 201, "at most 200"),
        ("status", "doing", "'todo' or 'in_progress'"),
        ("share", "NaN", "valid number"),
        ("flag", 1, "valid boolean"),
        ("day", "2025-02-30", "real date"),
        ("day", "last tuesday", "real date"),
        ("day", "0025-03-01", "years"),
        ("at", "2025-10-26 02:20", "02:20:00+02:00 or 2025-10-26T02:20:00+01:00"),
        ("at", "2025-11-04", "future"),
        ("amount", "1,200", "no currency or separators"),
        ("version", "1.2", "semantic version"),
        (
            "steps",
            [{"toolname": "x"}],
            "Unknown argument steps[0].toolname. Did you mean toolName?",
        ),
        ("steps", [{}], "steps[0].toolName is required."),
    ],
)
def test_the_rest_is_refused_with_its_cause(crib, echo, name, given, message):
    assert message in crib.error("echo-it", **{name: given})


def test_the_schema_is_flat_and_keeps_a_property_named_title(server, echo):
    properties = server.tools["echo-it"].definition["inputSchema"]["properties"]
    assert properties["storyId"] == {"type": "integer", "description": "Which story"}
    assert properties["title"] == {"type": "string", "minLength": 1, "maxLength": 200}
    assert properties["steps"]["items"]["required"] == ["toolName"]
