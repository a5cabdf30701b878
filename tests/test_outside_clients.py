"""The official TypeScript client, Inspector and conformance suite. Needs `npm install` in node/."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from workcrib_core import registry

NODE = Path(__file__).parent / "node"
BIN = NODE / "node_modules" / ".bin"
SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
    "completion-complete",
    "resources-subscribe",
    "resources-unsubscribe",
]

pytestmark = pytest.mark.skipif(not BIN.is_dir(), reason="run `npm install` in tests/node")
eras = pytest.mark.parametrize("era", ["legacy", "modern"])


def run(crib, *command):
    options = {"env": crib.env, "cwd": crib.folder, "text": True, "capture_output": True}
    done = subprocess.run(command, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def command_of(name):
    return Path(sys.executable).with_name(f"workcrib-{name}")


@eras
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_typescript_client_runs_and_reviews_a_real_backlog(
    crib, launch, samples, era, transport
):
    crib.allow(samples)
    target = f"{launch('sprint').url}/sprint/mcp" if transport == "http" else command_of("sprint")
    export = samples / "trackers/jira-cloud-story-points.csv"
    seen = json.loads(run(crib, "node", NODE / "sprint.js", era, target, export))

    done = seen["first"]["storyPoints"]
    assert seen["imported"]["created"] == 45
    assert list(seen["review"]) == ["get-sprint", "calculate-velocity", "get-sprint-stories"]
    sprint, velocity, stories = seen["review"].values()
    assert (sprint["committedPoints"], sprint["carriedOverPoints"]) == (70, 70 - done)
    assert (velocity["average"], stories["total"]) == (done, 13)
    assert [seen["resources"][0]["name"], seen["resources"][1]["timezone"]] == [
        "TB1 Sprint 1",
        "UTC",
    ]


@eras
def test_the_typescript_client_lists_and_calls_every_server(crib, launch, era):
    url, servers = launch().url, registry.servers()
    targets = [f"{url}/{server.name}/mcp" for server in servers]
    assert json.loads(run(crib, "node", NODE / "survey.js", era, *targets)) == [
        {
            "tools": len(s.tools),
            "resources": len(s.resources),
            "prompts": len(s.prompts),
            "refused": True,
        }
        for s in servers
    ]


@eras
def test_the_inspector_finds_no_fault_in_any_tool_list(crib, launch, era):
    url = launch("--no-token").url
    for server in registry.servers():
        options = ["--protocol-era", era, "--method", "tools/list", "--strict"]
        listed = run(crib, BIN / "mcp-inspector", "--cli", f"{url}/{server.name}/mcp", *options)
        assert [tool["name"] for tool in json.loads(listed)["tools"]] == list(server.tools)


@pytest.mark.parametrize("name", registry.names())
def test_the_conformance_scenarios_that_suit_any_server_pass(crib, launch, name):
    url = f"{launch('--no-token', name).url}/{name}/mcp"
    for scenario in SCENARIOS:
        assert " 0 failed" in run(
            crib, BIN / "conformance", "server", "--url", url, "--scenario", scenario
        )
