"""A team's week, with each server in a process of its own."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from workcrib_core import registry

BACKLOG = """\
Issue key,Summary,Status,Custom field (Story Points)
SHOP-1,Pay by card,To Do,8
SHOP-2,Save the basket,To Do,5
SHOP-3,Refunds,To Do,3
"""


@pytest.mark.store
def test_all_of_a_week_is_found_in_the_overview(crib, wire):
    servers = {
        name: wire(name) for name in ("sprint", "budget", "pipelines", "incidents", "team", "hub")
    }
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda server: server.open(), servers.values()))

    def call(tool, **arguments):
        return servers[registry.tool(tool).server].call(tool, **arguments)["structuredContent"]

    today = datetime.now(UTC).date()
    call("import-backlog", filePath=crib.write("jira.csv", BACKLOG), projectName="Shop")
    call(
        "create-sprint",
        name="One",
        startDate=str(today),
        endDate=str(today + timedelta(13)),
        goals=[],
    )
    call("update-story", storyIds=[1, 2], sprintId=1)
    call("update-sprint", sprintId=1, status="active")
    call("update-story", storyIds=[1], status="done")
    call("update-story", storyIds=[2], status="blocked")
    call("log-standup", yesterday="Card payments", today="The basket", blockers="No test cards")

    file_a_story = {
        "tool": "create-story",
        "arguments": {"title": "Review spend of {{event.spent}}"},
    }
    call("create-workflow", name="Overspend", triggerEvent="budget.exceeded", steps=[file_a_story])
    call("set-budget", projectName="Shop", totalBudget=500, currency="EUR")
    call("set-rate", hourlyRate=90)
    call("log-time", durationMinutes=360, storyId=1)

    call(
        "define-gate",
        name="Release",
        checks=[{"metric": "coverage", "operator": ">=", "threshold": 80}],
    )
    assert not call("evaluate-gate", gateId=1, metrics={"coverage": 71.5})["passed"]
    call("open-incident", title="Checkout is down", severity="high", description="Errors on pay")
    call("resolve-incident", id=1, resolution="Rolled back", followUps=["Add a canary"])
    call("create-retro", sprintId=1, format="start-stop-continue")
    call("add-retro-item", retroId=1, category="start", content="Pair on releases")
    call("vote-retro-item", itemId=1)
    call("generate-action-items", retroId=1)

    overview = call("get-overview")
    sprint, budget = overview["sprint"], overview["budget"]
    assert (sprint["committedPoints"], sprint["completedPoints"]) == (13, 8)
    assert (budget["spent"], budget["remaining"]) == ("540.00", "-40.00")
    assert [(gate["name"], gate["passed"]) for gate in overview["gates"]] == [("Release", False)]
    assert (overview["incidents"]["open"], overview["incidents"]["resolvedThisWeek"]) == (0, 1)
    assert [each["text"] for each in overview["blockers"]] == ["Save the basket", "No test cards"]
    assert overview["retro"] == {"id": 1, "openActions": 1}
    assert {story["title"] for story in overview["backlog"]["newest"]} == {
        "Refunds",
        "Review spend of 540.00",
        "Add a canary",
        "Start: Pair on releases",
    }
    assert "The budget is used up: 540.00 of 500.00 EUR." in overview["attention"]
    assert overview["absent"] == []
