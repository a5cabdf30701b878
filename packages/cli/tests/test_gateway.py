import json
import tomllib
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import pytest

from workcrib_cli import gateway, ranking
from workcrib_cli.vocabulary import stem
from workcrib_core import Call, Model, Server, registry
from workcrib_core.access import Caller, Rule
from workcrib_testkit.loopback import serving

LABELLED = tomllib.loads(Path(__file__).with_name("requests.toml").read_text())
REQUESTS = sorted(
    ((text, tool) for tool, texts in LABELLED.items() for text in texts),
    key=lambda each: sha256(each[0].encode()).digest(),
)
KEPT_ASIDE, FOR_TUNING = REQUESTS[:50], REQUESTS[50:]


@pytest.fixture(autouse=True)
def _served(crib):
    crib.add(gateway.server)


def top_five(query, servers=None):
    return [tool.name for tool in ranking.ranked(query, servers or registry.servers())[:5]]


def found(crib, query):
    return {tool["name"]: tool for tool in crib.call("find-tools", query=query)["tools"]}


def test_the_requests_for_tuning_find_their_tools():
    missed = [(text, tool) for text, tool in FOR_TUNING if tool not in top_five(text)]
    assert len(missed) <= 0.05 * len(FOR_TUNING), missed


def test_the_requests_kept_aside_find_their_tools():
    # Only the count is shown, so that nobody tunes to these.
    hits = sum(tool in top_five(text) for text, tool in KEPT_ASIDE)
    assert hits >= 0.95 * 50


def test_every_tool_is_first_under_its_own_name():
    for name in (name for server in registry.servers() for name in server.tools):
        assert top_five(name)[0] == top_five(name.upper().replace("-", "_"))[0] == name


@pytest.mark.parametrize(
    "forms",
    ["story stories", "time timed timing times", "log logs logged logging", "status statuses"],
)
def test_the_forms_of_a_word_share_a_stem(forms):
    assert len({stem(word) for word in forms.split()}) == 1


def test_a_typo_is_forgiven():
    assert top_five("burndwon")[0] == "generate-burndown"
    assert top_five("vulnerabilites")[0] == "check-vulnerabilities"


def test_another_packages_tools_are_found_through_the_thesaurus():
    pager = Server("pager", None, about="Who is reachable.")

    @pager.writes
    def remove_person(call: Call) -> Model:
        """Take a person off the rota."""

    assert "remove-person" in top_five("get rid of a colleague", [*registry.servers(), pager])


def test_a_match_has_its_arguments_and_says_how_to_call_it(crib):
    story = found(crib, "create-story")["create-story"]
    assert (story["callWith"], story["inputSchema"]["required"]) == ("call-write-tool", ["title"])
    assert found(crib, "get-timesheet")["get-timesheet"]["callWith"] == "call-read-tool"
    assert found(crib, "export-snippets")["export-snippets"]["callWith"] == "call-write-tool"
    assert "Nothing matches" in crib.call("find-tools", query="the qqq")["note"]
    assert len(crib.call("find-tools", query="story " * 500, limit=15)["tools"]) == 15


def test_it_lists_three_tools_and_every_resource_and_prompt(wire):
    everything = wire("all")
    tools = everything.open()
    assert [tool["name"] for tool in tools] == ["find-tools", "call-read-tool", "call-write-tool"]
    assert len(json.dumps(tools, separators=(",", ":"))) < 3000

    fixed = everything.request("resources/list")["resources"]
    templates = everything.request("resources/templates/list")["resourceTemplates"]
    uris = [each["uri"] for each in fixed] + [each["uriTemplate"] for each in templates]
    prompts = [each["name"] for each in everything.request("prompts/list")["prompts"]]
    assert sorted(uris) == sorted(r.uri for s in registry.servers() for r in s.resources)
    assert sorted(prompts) == sorted(name for s in registry.servers() for name in s.prompts)

    everything.call("call-write-tool", tool="create-story", arguments={"title": "Pay"})
    assert "Pay" in everything.request("resources/read", uri="story://1")["contents"][0]["text"]
    assert everything.request("prompts/get", name="morning-briefing")["messages"]


def test_the_read_tool_refuses_all_that_does_not_only_read(crib):
    crib.env["WORKCRIB_ALLOW_CODE_EXECUTION"] = "true"
    crib.write("a.py", "open('ran', 'w')\ndef f(): ...\n")
    calls = [(t.name, {}) for s in registry.servers() for t in s.tools.values() if t.writes]
    calls += [
        (tool.name, {path: "out"})
        for server in registry.servers()
        for tool in server.tools.values()
        for path in tool.output_paths
    ]
    calls += [
        ("record-unit-tests", {"filePath": "a.py"}),
        ("get-timesheet", '{"outputFilePath": "out.csv"}'),
    ]
    for tool, arguments in calls:
        assert "Use call-write-tool" in crib.error("call-read-tool", tool=tool, arguments=arguments)
    assert [path.name for path in crib.folder.iterdir()] == ["a.py"]
    assert crib.call("audit-access", tool="call-read-tool")["total"] == len(calls)


def test_a_post_is_sent_only_by_the_write_tool(crib):
    heard = []
    with serving(lambda request: heard.append(request.method) or (201, {}, {})) as url:
        post = {"tool": "send-request", "arguments": {"method": "POST", "url": url}}
        assert "Use call-write-tool" in crib.error("call-read-tool", **post)
        assert heard == []
        assert crib.call("call-write-tool", **post)["status"] == 201
    assert heard == ["POST"]


def test_results_images_and_errors_pass_through(crib):
    crib.at("2025-03-05")
    sprint = {"name": "One", "startDate": "2025-03-03", "endDate": "2025-03-14", "goals": ["Ship"]}
    assert crib.call("call-write-tool", tool="create-sprint", arguments=sprint)["id"] == 1
    direct = crib.call("generate-burndown", sprintId=1)
    assert (
        crib.call("call-read-tool", tool="generate-burndown", arguments={"sprintId": 1}) == direct
    )
    assert [image[:4] for image in crib.images] == [b"\x89PNG"]
    through = crib.error("call-read-tool", tool="get-story", arguments={"storyId": 9})
    assert through == crib.error("get-story", storyId=9)
    assert "Did you mean get-story" in crib.error("call-read-tool", tool="get-stroy")
    assert [entry["tool"] for entry in crib.items("audit-access")] == ["create-sprint"]


def test_roles_and_rules_hold_through_it(crib):
    owner, story = crib.context, {"tool": "create-story", "arguments": {"title": "No"}}
    crib.context = replace(owner, caller=Caller("sam", "viewer"))
    assert "a viewer may only read" in crib.error("call-write-tool", **story)
    assert "a viewer may only read" in crib.error("call-read-tool", **story)
    assert "only an admin" in crib.error("call-read-tool", tool="audit-access")
    assert "create-story" not in found(crib, "create-story")

    crib.context = replace(owner, caller=Caller("sam", "member", (Rule("*", "get-b*", False),)))
    for way in ("call-read-tool", "call-write-tool"):
        assert "deny get-b* for *" in crib.error(way, tool="get-backlog")
    assert "get-backlog" not in found(crib, "get-backlog")
    crib.context = owner
    assert crib.call("get-backlog")["total"] == 0


def test_read_only_hides_and_refuses_writes(wire):
    everything = wire("all", WORKCRIB_READ_ONLY="true")
    assert [tool["name"] for tool in everything.open()] == ["find-tools", "call-read-tool"]
    for way in ("call-read-tool", "call-write-tool"):
        with pytest.raises(RuntimeError, match="this server is read-only"):
            everything.call(way, tool="create-story", arguments={"title": "No"})
    tools = everything.call("find-tools", query="export snippets")["structuredContent"]["tools"]
    assert {tool["callWith"] for tool in tools} == {"call-read-tool"}
    assert everything.call("call-read-tool", tool="get-backlog")["structuredContent"]["total"] == 0


def test_install_all_adds_one_entry_that_starts(crib, workcrib):
    workcrib("install", "cursor", "all")
    config = json.loads((Path(crib.env["HOME"]) / ".cursor/mcp.json").read_text())
    [(name, entry)] = config["mcpServers"].items()
    assert (name, Path(entry["command"]).stem) == ("workcrib-all", "workcrib-all")
    assert Path(entry["command"]).is_file()
