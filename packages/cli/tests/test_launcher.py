"""Who gets through to what, on a real `workcrib serve`."""

import socket
import time
from contextlib import suppress

import httpx2
import pytest
from starlette.routing import Mount

from workcrib_cli import gateway, launcher, serving
from workcrib_core import Call, registry
from workcrib_core.errors import UserError
from workcrib_core.store import log
from workcrib_testkit.loopback import serving as mock_server

METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
SERVERS = [*registry.servers(), gateway.server]
TOOLS = [tool for server in registry.servers() for tool in server.tools.values()]
SPRINT = {"name": "Zephyr", "startDate": "2025-03-03", "endDate": "2025-03-14", "goals": []}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def paths_of(routes, prefix=""):
    for route in routes:
        if isinstance(route, Mount):
            yield from paths_of(route.routes, prefix + route.path)
        else:
            yield prefix + route.path


def last_event(crib):
    with Call(crib.context) as call:
        return log.last_id(call.db)


@pytest.fixture
def paths(crib):
    """Every route, read from the application itself, so that a new one is walked too."""
    found = list(paths_of(launcher.application(SERVERS, crib.context, token="x").app.routes))
    assert {"/", "/health", "/dashboard.json", "/all/mcp", "/sprint/mcp"} <= set(found)
    return found


@pytest.mark.store
def test_every_route_and_method_with_no_token_a_revoked_one_and_a_viewers(
    crib, launch, admin, http, paths
):
    crib.call("create-sprint", **SPRINT)
    revoked = admin("token", "create", "sam")
    viewer = admin("token", "create", "robin", "--role", "viewer")
    url, before = launch().url, last_event(crib)
    assert http.get(f"{url}/dashboard.json", headers=bearer(revoked)).status_code == 200
    admin("token", "revoke", "sam")
    outsiders = [{}, bearer(revoked), bearer("wrong"), {"Authorization": "Basic owner-token"}]

    for path in [*paths, "/sprint", "/sprint/mcp/", "/health/", "//", "/nothing"]:
        for method in METHODS:
            for headers in outsiders:
                answer = http.request(method, f"{url}{path}?token=owner-token", headers=headers)
                assert "Zephyr" not in answer.text
                if path in ("/", "/health"):
                    assert answer.status_code == (200 if method in ("GET", "HEAD") else 405)
                else:
                    assert answer.status_code == 401, (method, path, headers)
                    assert answer.headers["www-authenticate"] == "Bearer"
            answer = http.request(method, url + path, headers=bearer(viewer))
            assert answer.status_code in (200, 307, 400, 404, 405, 406, 415), (method, path)
    assert "Zephyr" in http.get(f"{url}/dashboard.json", headers=bearer(viewer)).text
    assert last_event(crib) == before


@pytest.mark.parametrize("who", ["viewer", "read-only"])
def test_every_tool_that_writes_is_hidden_refused_and_audited(
    crib, launch, admin, connect, trail, who
):
    if who == "viewer":
        url, token = launch().url, admin("token", "create", "tester", "--role", "viewer")
    else:
        url, token = launch("--read-only").url, "owner-token"
    earlier = len(trail("tester"))
    sessions = {server.name: connect(url, server.name, token) for server in SERVERS}
    listed = {name for session in sessions.values() for name in session.tools()}
    refused = []
    for tool in TOOLS:
        if not (tool.writes or tool.output_paths):
            assert tool.name in listed or tool.traits.get("admin")
            continue
        needs_a_file = tool.output_paths & set(tool.arguments.schema.get("required", ()))
        assert (tool.name in listed) != bool(tool.writes or needs_a_file), tool.name
        arguments = dict.fromkeys(tool.output_paths, "out.txt")
        assert who in sessions[tool.server].error(tool.name, **arguments)
        forwarded = {"tool": tool.name, "arguments": arguments}
        assert who in sessions["all"].error("call-write-tool", **forwarded)
        assert who in sessions["all"].error("call-read-tool", **forwarded)
        refused += [False] * 3
    assert len(refused) > 60
    assert [allowed for _, allowed in trail("tester")[earlier:]] == refused
    assert (last_event(crib), list(crib.folder.iterdir())) == (0, [])
    assert sessions["all"].call("call-read-tool", tool="get-backlog")["total"] == 0


def test_a_foreign_host_or_origin_is_refused_on_every_route_even_with_the_token(
    launch, http, paths
):
    url = launch("--allowed-host", "Crib.example").url

    def status(path, **headers):
        return http.get(url + path, headers=bearer("owner-token") | headers).status_code

    for path in set(paths) - {"/health"}:
        for host in ("other.example", "localhost.other.example", "[", ""):
            assert status(path, host=host) == 421, (path, host)
        for origin in ("https://other.example", "null", "http://127.0.0.1:1", "http://localhost"):
            assert status(path, origin=origin) == 403, (path, origin)
    assert status("/dashboard.json", origin=url) == 200
    assert status("/dashboard.json", host="crib.example", origin="https://crib.example") == 200
    assert status("/health", host="replica-2:8765") == 200


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"host": "0.0.0.0"}, "name the server with --allowed-host"),
        ({"host": "0.0.0.0", "token": False, "allowed_host": ("a",)}, "only for loopback"),
        ({"token": False, "allowed_host": ("crib.example",)}, "only for loopback"),
    ],
)
def test_an_unsafe_start_is_refused_before_anything_listens(monkeypatch, options, cause):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it listened"))
    with pytest.raises(UserError, match=cause):
        serving.serve(**options)


def test_no_token_lets_this_machine_in_but_no_other_site_and_no_bad_token(launch, http):
    url = f"{launch('--no-token', 'sprint').url}/dashboard.json"
    assert http.get(url).json()["caller"] is None
    assert http.get(url, headers={"Origin": "https://other.example"}).status_code == 403
    assert http.get(url, headers={"Host": "other.example"}).status_code == 421
    assert http.get(url, headers=bearer("wrong")).status_code == 401


def test_one_token_cannot_use_or_end_the_session_of_another(launch, admin, connect, http):
    url = launch("sprint").url
    first, second = (admin("token", "create", user) for user in ("alex", "sam"))
    for owner, other in ((first, second), ("owner-token", first), (first, "owner-token")):
        session = connect(url, "sprint", owner)
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        for method in ("POST", "GET", "DELETE"):
            headers = session.headers | bearer(other)
            with http.stream(method, session.url, json=ping, headers=headers) as answer:
                assert answer.status_code == 404, method
        assert session.ask("ping") == {}


@pytest.mark.store
def test_who_did_something_comes_from_the_token(crib, launch, admin, connect, trail):
    url = launch("budget").url
    sam = connect(url, "budget", admin("token", "create", "sam"))
    alex = connect(url, "budget", admin("token", "create", "alex", "--role", "admin"))
    sam.call("log-time", durationMinutes=30)
    sam.call("log-time", durationMinutes=15, userId="SAM")
    assert "only an admin" in sam.error("log-time", durationMinutes=60, userId="alex")
    alex.call("log-time", durationMinutes=5, userId="sam")
    sam.call("get-timesheet")

    assert crib.call("get-timesheet", userId="sam")["totalMinutes"] == 50
    events = crib.items("get-recent-activity")
    assert [event["userId"] for event in events] == ["alex", "sam", "sam"]
    assert trail("sam") == [("log-time", True), ("log-time", True), ("log-time", False)]
    assert trail("alex") == [("log-time", True)]
    assert trail("tester") == [("token create", True)] * 2


def test_a_change_of_role_and_a_revocation_reach_an_open_session(launch, admin, connect):
    session = connect(launch("hub").url, "hub", admin("token", "create", "sam"))
    assert "only an admin" in session.error("audit-access")
    admin("access", "role", "sam", "admin")
    assert session.call("audit-access", userId="sam")["total"] == 1
    admin("token", "revoke", "1")
    assert session.post("ping").status_code == 401


@pytest.mark.parametrize("server", ["sprint", "all"])
def test_a_denied_reading_tool_closes_every_way_to_its_servers_data(
    crib, launch, admin, connect, trail, http, server
):
    crib.call("create-sprint", **SPRINT)
    crib.call("update-sprint", sprintId=1, status="active")
    url, token = launch().url, admin("token", "create", "sam")
    session, hub = connect(url, server, token), connect(url, "hub", token)
    tool = {"name": "get-sprint"}
    if server == "all":
        tool = {"name": "call-read-tool", "arguments": {"tool": "get-sprint"}}
    ways = [
        ("tools/call", tool),
        ("resources/read", {"uri": "sprint://1"}),
        ("resources/subscribe", {"uri": "sprint://current"}),
        ("prompts/get", {"name": "sprint-review", "arguments": {"sprintId": "1"}}),
        *(
            ("completion/complete", {"ref": ref, "argument": {"name": name, "value": ""}})
            for ref, name in (
                ({"type": "ref/resource", "uri": "sprint://{id}"}, "id"),
                ({"type": "ref/prompt", "name": "sprint-review"}, "sprintId"),
            )
        ),
    ]

    def refusals():
        answers = [str(session.ask(way, **params)) for way, params in ways]
        # Or its end, once the rule is set, would be one more refusal in the trail.
        session.ask("resources/unsubscribe", uri="sprint://current")
        return ["deny get-sprint for role:member" in answer for answer in answers]

    def mentions():
        shown = [hub.call("get-overview"), hub.call("get-recent-activity")]
        shown.append(http.get(f"{url}/dashboard.json", headers=bearer(token)).json())
        return ["Zephyr" in str(each) for each in shown]

    assert (refusals(), mentions()) == ([False] * 6, [True] * 3)
    admin("access", "deny", "role:member", "get-sprint")
    assert (refusals(), mentions()) == ([True] * 6, [False] * 3)
    assert [allowed for _, allowed in trail("sam")] == [False] * 6
    if server == "all":
        found = session.call("find-tools", query="get-sprint")["tools"]
        assert "get-sprint" not in [each["name"] for each in found]
    else:
        assert {"get-sprint", "get-story"} & session.tools() == {"get-story"}
    admin("access", "clear", "role:member", "get-sprint")
    assert mentions() == [True] * 3


def test_a_modern_client_cannot_listen_to_what_it_is_denied(launch, admin, http):
    url, token = launch("sprint").url, admin("token", "create", "sam")
    admin("access", "deny", "sam", "get-*")
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    params = {"notifications": {"resourceSubscriptions": ["story://1"]}, "_meta": meta}
    message = {"jsonrpc": "2.0", "id": 1, "method": "subscriptions/listen", "params": params}
    headers = bearer(token) | {
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": "2026-07-28",
        "Mcp-Method": "subscriptions/listen",
    }
    with http.stream("POST", f"{url}/sprint/mcp", json=message, headers=headers) as answer:
        assert "deny get-* for sam" in next(line for line in answer.iter_lines() if "{" in line)


@pytest.mark.parametrize(
    "loss", [("token", "revoke", "sam"), ("access", "deny", "sam", "get-story")], ids=str
)
def test_notifications_end_with_the_right_to_read(crib, launch, admin, connect, http, trail, loss):
    crib.call("create-story", title="First")
    process = launch("sprint")
    sam = connect(process.url, "sprint", admin("token", "create", "sam"))
    owner = connect(process.url, "sprint")
    streams = []
    for session in (sam, owner):
        stream = crib.enter_context(http.stream("GET", session.url, headers=session.headers))
        streams.append(line for line in stream.iter_lines() if "resources/updated" in line)
        session.ask("resources/subscribe", uri="story://1")
    crib.call("update-story", storyIds=[1], title="Second")
    assert all("story://1" in next(stream) for stream in streams)

    admin(*loss)
    for title in ("Third", "Fourth", "Fifth"):
        crib.call("update-story", storyIds=[1], title=title)
        next(streams[1])
    time.sleep(0.5)
    process.terminate()
    heard = []
    with suppress(httpx2.TransportError):
        heard.extend(streams[0])
    assert heard == []
    assert len(trail("sam")) <= 1


def test_a_personal_token_gets_no_files_code_or_loopback_until_the_admin_allows_it(
    crib, launch, admin, connect, trail
):
    crib.write("app.log", "ERROR the disk is full\n")
    crib.write("sums.py", "def add(a, b):\n    return a + b\n")
    crib.env |= {"WORKCRIB_ALLOW_CODE_EXECUTION": "true", "WORKCRIB_ROOTS": str(crib.folder)}
    url = launch("all").url
    alex = connect(url, "all", admin("token", "create", "alex", "--role", "admin"))
    owner = connect(url, "all")
    requests = []
    service = crib.enter_context(mock_server(lambda got: (requests.append(got) or 200, {}, {})))
    tail = {"tool": "tail-log", "arguments": {"filePath": str(crib.folder / "app.log")}}
    export = {"tool": "get-timesheet", "arguments": {"outputFilePath": str(crib.folder / "a.csv")}}
    run = {"tool": "record-unit-tests", "arguments": {"filePath": str(crib.folder / "sums.py")}}
    send = {"tool": "send-request", "arguments": {"method": "GET", "url": service}}

    assert "team_roots" in alex.error("call-write-tool", **tail)
    assert "team_roots" in alex.error("call-write-tool", **export)
    assert "team_allow_code_execution" in alex.error("call-write-tool", **run)
    assert "team_" in alex.error("call-write-tool", **send)
    assert (requests, (crib.folder / "a.csv").exists()) == ([], False)
    assert trail("alex") == [(each["tool"], False) for each in (tail, export, run, send)]

    assert "disk is full" in str(owner.call("call-write-tool", **tail))
    assert owner.call("call-write-tool", **send)["status"] == 200
    admin("config", "add", "team_roots", str(crib.folder))
    assert "disk is full" in str(alex.call("call-write-tool", **tail))
    assert "team_allow_code_execution" in alex.error("call-write-tool", **run)
