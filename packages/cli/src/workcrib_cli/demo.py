"""`workcrib demo`: the real servers, over stdio, on a scratch store."""

import base64
import os
import tempfile
from contextlib import AsyncExitStack
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters, types

from workcrib_cli import display
from workcrib_cli.installing import command_of
from workcrib_core import Call, registry
from workcrib_core.context import Context
from workcrib_core.errors import UserError

# Title, points, and the days of the sprint on which it was started and done.
STORIES = [
    ("Pay by card", 8, 0, 4),
    ("Save the basket between visits", 5, 0, 2),
    ("Send an order confirmation", 3, 2, 7),
    ("Apply a discount code", 5, 3, 9),
    ("Show delivery dates", 3, 8, 11),
    ("Refund an order", 8, 9, None),
    ("Gift wrapping", 2, None, None),
]


class Host(AsyncExitStack):
    """Starts a server when one of its tools is first called."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.clients: dict[str, Client] = {}

    async def call(self, tool: str, /, **arguments: Any) -> Any:
        if (name := registry.tool(tool).server) not in self.clients:
            env = {k: v for k, v in os.environ.items() if not k.startswith("WORKCRIB_")}
            env |= {"WORKCRIB_HOME": str(self.folder / "home"), "WORKCRIB_IDLE_SECONDS": "0"}
            server = StdioServerParameters(**command_of(name), env=env, cwd=self.folder)
            self.clients[name] = await self.enter_async_context(Client(server))
        result = await self.clients[name].call_tool(tool, arguments)
        for block in result.content:
            if isinstance(block, types.ImageContent):
                (self.folder / f"{tool}.png").write_bytes(base64.b64decode(block.data))
            elif result.is_error and isinstance(block, types.TextContent):
                raise UserError(f"{tool}: {block.text}")
        return result.structured_content


async def demo() -> None:
    """Run a sprint on a scratch store, and print its review. Your own store is not touched."""
    today = Call(Context.of_process()).today
    monday = today - timedelta(days=today.weekday() + 14)
    folder = Path(tempfile.mkdtemp(prefix="workcrib-demo-"))
    print("Running a two-week sprint through the servers…\n", flush=True)
    async with Host(folder) as host:
        await _run_sprint(host, monday)
        await _review(host)
        if {"budget", "team", "hub"} <= set(registry.names()):
            await _look_back(host, monday)
    print(f"\nThe scratch store is in {folder / 'home'}.")
    print("To use Workcrib in your own host: workcrib install --help")


async def _run_sprint(host: Host, monday: date) -> None:
    def day(number: int) -> str:
        return str(monday + timedelta(days=number))

    for name, first, goal in (
        ("Checkout", 0, "Take the first order"),
        ("After sales", 14, "Refunds"),
    ):
        dates = {"startDate": day(first), "endDate": day(first + 11)}
        await host.call("create-sprint", projectName="Shop", name=name, goals=[goal], **dates)
    for title, points, *_ in STORIES:
        await host.call("create-story", title=title, storyPoints=points, sprintId=1)
    await host.call("update-sprint", sprintId=1, status="active", at=f"{day(0)}T09:00")
    for story, (_, _, *days) in enumerate(STORIES, 1):
        for status, number, time in zip(("in_progress", "done"), days, ("10", "16"), strict=True):
            if number is not None:
                at = f"{day(number)}T{time}:00"
                await host.call("update-story", storyIds=[story], status=status, at=at)

    urgent = {"title": "Fix rounding of tax", "storyPoints": 5, "priority": "critical"}
    added = await host.call("create-story", sprintId=1, at=f"{day(3)}T11:00", **urgent)
    await host.call("update-story", storyIds=[added["id"]], status="done", at=f"{day(8)}T12:00")
    await host.call("update-story", storyIds=[7], toBacklog=True, at=f"{day(7)}T09:00")
    closing = {"status": "completed", "carryOverTo": 2, "at": f"{day(11)}T17:00"}
    await host.call("update-sprint", sprintId=1, **closing)


async def _review(host: Host) -> None:
    sprint = await host.call("get-sprint", sprintId=1)
    print("Sprint review: {name}, {startDate} to {endDate}\nGoal: {goals[0]}\n".format(**sprint))
    print(
        "Committed {committedPoints} points, added {addedPoints} and removed {removedPoints}.\n"
        "Completed {completedPoints}, and carried over {carriedOverPoints}.\n".format(**sprint)
    )
    stories = (await host.call("get-sprint-stories", sprintId=1))["items"]
    display.table(
        ["Story", "Points", "Outcome"],
        (
            [
                each["title"],
                each["storyPoints"],
                "carried over" if "carriedOver" in each else "done",
            ]
            for each in stories
        ),
    )
    cycle = await host.call("calculate-cycle-time", sprintId=1)
    print("\nHalf of the stories took {p50} days or less, and 85% took {p85}.".format(**cycle))
    await host.call("generate-burndown", sprintId=1)
    print(f"Burndown chart: {host.folder / 'generate-burndown.png'}")


async def _look_back(host: Host, monday: date) -> None:
    await host.call("set-budget", projectName="Shop", totalBudget=4000, currency="EUR")
    await host.call("set-rate", hourlyRate=90, **{"from": str(monday)})
    step = {
        "tool": "create-story",
        "arguments": {"title": "Review the budget: {{event.spent}} spent"},
    }
    await host.call("create-workflow", name="Warn", triggerEvent="budget.warning", steps=[step])
    for story, (_, points, started, _) in enumerate(STORIES, 1):
        if started is not None:
            day = str(monday + timedelta(days=started))
            await host.call("log-time", storyId=story, durationMinutes=points * 75, date=day)
    await host.call("create-retro", sprintId=1, format="start-stop-continue")
    await host.call("generate-action-items", retroId=1, actions=["Split stories over 5 points"])

    overview = await host.call("get-overview")
    print("\nLogged hours cost {spent} of {totalBudget} {currency}.".format(**overview["budget"]))
    print("A workflow and the retro each added a story, so the backlog now holds:")
    for story in overview["backlog"]["newest"]:
        print(f"  {story['title']}")
