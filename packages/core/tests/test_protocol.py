import json
import threading
from dataclasses import replace
from typing import Literal

import anyio
import pytest
from mcp import Client, types

from workcrib_core import Call, Model, Server, listings, registry
from workcrib_core.fields import Id
from workcrib_core.protocol import adapt
from workcrib_core.resources import Turn

eras = pytest.mark.parametrize("mode", ["legacy", "auto"])


class Done(Model):
    done: bool = True


def connect(crib, server, **options):
    async def context_of(_):
        return crib.context

    return Client(adapt(server, context_of), cache=None, **options)


def test_placeholders_must_match_the_function_at_import(server):
    with pytest.raises(TypeError, match=r"\['noteId'\], but note takes \['id'\]"):

        @server.resource("note://{noteId}")
        def note(call: Call, id: Id) -> str:
            """A note."""
            return ""


@eras
async def test_arguments_complete_and_listing_runs_no_body(crib, server, mode):
    @server.resource("note://{id}", "text/plain", id=lambda call: range(500))
    def note(call: Call, id: Id) -> str:
        """A note."""
        raise AssertionError

    @server.prompt()
    def talk(call: Call, tone: Literal["dry", "dramatic", "warm"]) -> list[Turn]:
        """Talk."""
        return [Turn("user", tone), Turn("assistant", "Go on.")]

    async with connect(crib, server, mode=mode) as client:
        assert len((await client.list_resource_templates()).resource_templates) == 1
        template = types.ResourceTemplateReference(uri="note://{id}")
        found = (await client.complete(template, {"name": "id", "value": "1"})).completion
        assert (len(found.values), found.total, found.has_more) == (100, 111, True)
        prompt = types.PromptReference(name="talk")
        tones = (await client.complete(prompt, {"name": "tone", "value": "DR"})).completion
        assert tones.values == ["dry", "dramatic"]
        turns = (await client.get_prompt("talk", {"tone": "Dry"})).messages
        assert [(t.role, t.content.text) for t in turns] == [
            ("user", "dry"),
            ("assistant", "Go on."),
        ]


@eras
async def test_long_work_reports_progress_and_stops_when_cancelled(crib, server, mode):
    stopped = threading.Event()

    @server.reads
    def work(call: Call) -> Done:
        """Work."""
        try:
            while True:
                call.progress(1, 2, "Half way")
        finally:
            stopped.set()

    heard = []
    async with connect(crib, server, mode=mode) as client:
        with anyio.fail_after(30), anyio.CancelScope() as scope:

            async def listen(*state):
                heard.append(state)
                scope.cancel()

            await client.call_tool("work", progress_callback=listen)
        assert await anyio.to_thread.run_sync(stopped.wait, 30)
    assert heard[0] == (1, 2, "Half way")


def test_a_setting_comes_from_its_variable_and_then_from_the_file(crib):
    crib.context.home.joinpath("settings.toml").write_text('user = "filed"\ntimezone = "Mars/Base"')
    assert Call(crib.context).user == "tester"
    bare = replace(crib.context, env={"WORKCRIB_HOME": str(crib.context.home)})
    assert Call(bare).user == "filed"
    with pytest.raises(
        Exception, match=r"timezone in .*settings.toml \('Mars/Base'\) is not valid"
    ):
        _ = Call(bare).zone


def test_two_tools_cannot_share_a_name():
    server = Server("twice", None, about="")

    def work(call: Call) -> Done:
        """Work."""
        return Done()

    server.reads(work)
    with pytest.raises(TypeError, match="two tools"):
        server.writes(work)


def test_kept_definitions_are_made_anew_when_the_source_changes_or_they_are_damaged(crib):
    sprint, path = registry.load("sprint"), crib.context.home / "cache/sprint.json"
    made = listings.definitions(sprint, crib.context.home)
    kept = json.loads(path.read_text())
    path.write_text(json.dumps(kept | {"tools": ["kept"]}))
    assert listings.definitions(sprint, crib.context.home) == ["kept"]
    for text in (json.dumps({"key": [*kept["key"][:-1], "other"], "tools": []}), "{", "[]"):
        path.write_text(text)
        assert listings.definitions(sprint, crib.context.home) == made
