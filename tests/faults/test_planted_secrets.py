"""No secret in a file, a repository or a response reaches a reply, the log or the audit trail."""

import os
import random

import pytest

from workcrib_core import Call, Server, registry
from workcrib_core.dispatch import INTERNAL_ERROR, call_tool
from workcrib_core.models import Model

every_server = pytest.mark.parametrize(
    "server",
    [s for s in registry.servers() if any(tool.input_paths for tool in s.tools.values())],
    ids=lambda server: server.name,
)


@pytest.fixture
def leaks(shop, attempt, planted, caplog, capfd):
    """Makes calls, and gives those that showed any eight characters of a secret."""
    secrets = [planted["<token>"][4:].lower(), planted["<password>"].lower()]
    pieces = {secret[at : at + 8] for secret in secrets for at in range(len(secret) - 7)}

    def shown(text):
        places = [at for piece in pieces if (at := text.lower().find(piece)) >= 0]
        return places and text[max(min(places) - 100, 0) : min(places) + 60]

    def of(calls):
        replies = {
            f"{tool} {given}": attempt(tool, given).model_dump_json() for tool, given in calls
        }
        with Call(shop.context) as call:
            audit = str(call.db.exec_driver_sql("SELECT * FROM audit").all())
        texts = replies | {"audit": audit, "log": caplog.text + capfd.readouterr().err}
        return [f"{where}: {leak}" for where, text in texts.items() if (leak := shown(text))]

    return of


def own(server, calls):
    return [(tool, given) for tool, given in calls["files"] if tool in server.tools]


@every_server
def test_a_tool_masks_what_it_quotes_from_its_own_kind_of_input(server, shop, calls, leaks):
    readers = {
        t.name for t in server.tools.values() if t.input_paths and "runs_code" not in t.traits
    }
    assert readers <= {tool for tool, _ in calls["files"]}, "add a call to fixtures/calls.toml"
    assert not "\n".join(leaks(own(server, calls)))
    for tool, given in own(server, calls):
        shop.call(tool, **given)


@every_server
def test_a_file_of_the_wrong_kind_is_not_quoted_with_its_secrets(
    server, shop, calls, files, planted, leaks, effort
):
    token, password = planted.values()
    # A message that cuts its quote at 30, 40, 60, 80 or 200 characters cuts one of these tokens.
    wrong = [f"{'x ' * half}{token}\n" * 2 for half in (0, 4, 15, 25, 85)]
    wrong += [f"DB_PASSWORD={password}", f'{{"{token}": ["{token}"]}}', f"<{token}/>"]
    wrong += [f"{token}: *{token}\n", f"@@ {token}\n"]
    found = []
    for tool, given in dict(own(server, calls)).items():
        for argument, name in given.items():
            if isinstance(name, str) and name in files:
                others = random.Random(tool).sample(
                    list(files.values()), min(2 * effort, len(files))
                )
                for text in wrong + others:
                    shop.write(f"wrong/{name}", text)
                    found += leaks([(tool, given | {argument: f"wrong/{name}"})])
    assert not "\n".join(found)


def test_a_services_error_is_not_quoted_with_its_secrets(leaks):
    run = {"repo": "acme/shop", "runId": 1}
    calls = [(tool, run) for tool in ("get-pipeline-status", "get-build-logs", "get-test-report")]
    assert not leaks([*calls, ("control-pipeline", run | {"action": "cancel"})])


def test_a_refused_argument_is_not_repeated_with_its_secret(leaks, planted):
    value = f"{'x' * 35} {planted['<token>']}"
    calls = [("get-story", {"storyId": value}), ("get-story", {value: 1})]
    assert not leaks([*calls, ("tail-log", {"filePath": value})])


def test_the_trace_of_a_bug_is_logged_without_its_secret(crib, planted, caplog):
    server = Server("faulty", None, about="Fails.")

    @server.reads
    def read_count(call: Call) -> Model:
        """Fail as a library does."""
        return int(planted["<token>"])

    assert call_tool(crib.context, server, "read-count", {}).text == INTERNAL_ERROR
    assert "ValueError: invalid literal" in caplog.text
    assert planted["<token>"] not in caplog.text


@every_server
def test_a_name_that_is_not_utf8_breaks_no_tool(server, shop, attempt, calls, files):
    odd = os.fsdecode(b"caf\xe9")
    try:
        for name, text in files.items():
            folder, _, base = name.rpartition("/")
            shop.write(f"{odd}/{name}", text)
            shop.write(f"{folder or '.'}/{base[:5]}{odd}{base[5:] if folder else base}", text)
    except OSError:
        pytest.skip("This file system takes only UTF-8 names.")
    (shop.folder / "link").symlink_to(odd)
    for tool, given in own(server, calls):
        attempt(tool, given)
        attempt(tool, {k: f"link/{v}" if str(v) in files else v for k, v in given.items()})
