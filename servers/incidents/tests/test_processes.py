"""The incidents and sprint servers as a host runs them: each in a process of its own."""

import sysconfig
from pathlib import Path

from mcp import Client, StdioServerParameters


def test_a_follow_up_is_in_another_process_backlog_on_its_very_next_call(crib):
    def started(name):
        command = Path(sysconfig.get_path("scripts")) / f"workcrib-{name}"
        env = crib.env | {"WORKCRIB_SHARED_PROCESS": "off"}
        client = Client(StdioServerParameters(command=str(command), env=env, cwd=crib.folder))
        crib.enter_context(crib.portal.wrap_async_context_manager(client))
        return lambda tool, **given: (
            crib.portal.call(client.call_tool, tool, given).structured_content
        )

    incidents, sprint = started("incidents"), started("sprint")
    assert sprint("get-backlog")["total"] == 0
    incidents("open-incident", title="Down", severity="high", description="No sales")
    incidents("resolve-incident", id=1, resolution="Undone", followUps=["Add an alert"])
    for _ in range(2):
        assert [each["title"] for each in sprint("get-backlog")["items"]] == ["Add an alert"]


def test_a_follow_up_waits_for_a_sprint_server_that_is_installed_later(crib):
    crib.only("incidents")
    crib.call("open-incident", title="Down", severity="high", description="No sales")
    done = crib.call("resolve-incident", id=1, resolution="Undone", followUps=["Add an alert"])
    assert done["followUps"] == [{"title": "Add an alert", "storyId": None}]
    assert "sprint server" in done["notes"][0]

    crib.only("incidents", "sprint")
    assert crib.call("get-backlog")["total"] == 1
    assert crib.call("get-incident", id=1)["followUps"][0]["storyId"] == 1
