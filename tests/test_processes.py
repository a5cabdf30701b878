"""Separate processes on one store."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters, types

WRITERS, EACH = 8, 20


@pytest.mark.store
def test_eight_processes_that_start_on_a_new_store_lose_nothing(crib, wire, engine, request):
    if engine == "postgresql":
        crib.env["WORKCRIB_DATABASE_URL"] = request.getfixturevalue("postgres_url")
    crib.env["WORKCRIB_HOME"] += "-new"
    writers = [wire("sprint") for _ in range(WRITERS)]
    for writer in writers:
        writer.open()

    def write(number):
        for turn in range(EACH):
            writers[number].call("create-story", title=f"{number}-{turn}")
            writers[number].call("update-story", storyIds=[1], storyPoints=number * EACH + turn)

    with ThreadPoolExecutor(WRITERS) as pool:
        list(pool.map(write, range(WRITERS)))
    reader = writers[0]
    assert reader.call("get-backlog")["structuredContent"]["total"] == WRITERS * EACH
    story = reader.request("resources/read", uri="story://1")["contents"][0]["text"]
    assert story.count('"field":"points"') == WRITERS * EACH


@pytest.mark.filterwarnings("ignore::mcp.shared.exceptions.MCPDeprecationWarning")
@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_subscriber_hears_of_another_processs_change(crib, mode):
    crib.call("create-story", title="Before")
    command = str(Path(sys.executable).with_name("workcrib-sprint"))
    heard = anyio.Event()

    async def on_message(message):
        if isinstance(message, types.ResourceUpdatedNotification):
            heard.set()

    server = StdioServerParameters(command=command, env=crib.env)
    async with Client(server, mode=mode, message_handler=on_message) as client:
        with anyio.fail_after(60):
            if mode == "legacy":
                await client.subscribe_resource("story://1")
                crib.call("update-story", storyIds=[1], title="After")
                await heard.wait()
            else:
                async with client.listen(resource_subscriptions=["story://1"]) as changes:
                    crib.call("update-story", storyIds=[1], title="After")
                    assert (await anext(changes)).uri == "story://1"
        assert "After" in (await client.read_resource("story://1")).contents[0].text


@pytest.mark.filterwarnings("ignore::mcp.shared.exceptions.MCPDeprecationWarning")
async def test_files_are_read_from_the_workspace_that_the_host_names(crib, tmp_path):
    crib.write("a.csv", "Issue key,Summary,Status\nK-1,One,To Do\n")

    async def roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=crib.folder.as_uri())])

    command = str(Path(sys.executable).with_name("workcrib-sprint"))
    server = StdioServerParameters(command=command, env=crib.env, cwd=tmp_path)
    async with Client(server, mode="legacy", list_roots_callback=roots) as client:
        result = await client.call_tool("import-backlog", {"filePath": "a.csv"})
    assert result.structured_content["created"] == 1
