"""A store of the first format, which every later version must open whole."""

import json
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

SAVED = Path(__file__).parent.parent / "fixtures/store-1.db"
OWNERS = {"budget", "hub", "incidents", "pipelines", "snippets", "sprint", "team"}


@pytest.fixture
def saved(crib):
    return shutil.copy(SAVED, crib.folder)


def assert_whole(crib, workcrib, saved):
    exported = [json.loads(line) for line in workcrib("export").splitlines()]
    with closing(sqlite3.connect(saved)) as db:
        kinds = {name: kind for _, name, kind, *_ in db.execute("PRAGMA table_list")}
        # A search index is no record, and is tried below.
        names = [n for n in kinds if kinds[n] == "table" and not re.match("sqlite_|.*_words$", n)]
        rows = {name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in names}
    assert Counter(line["table"] for line in exported) == Counter(rows)
    assert {line["table"].partition("_")[0] for line in exported} >= OWNERS

    # The expected values are those that fixtures/calls.toml put in.
    crib.at("2025-03-06T12:00")
    story = crib.call("get-story", storyId=2)
    assert (story["description"], story["storyPoints"]) == ("Im Café, 日本語 🎉", 0.5)
    assert crib.call("get-sprint", sprintId=1)["completedPoints"] == 5
    assert crib.call("get-budget-status")["totalBudget"] == "1000.50"
    assert crib.call("get-snippet", id=1, version=1)["code"] == "retry(${1:times})\n"
    assert crib.call("get-incident", id=1)["rootCause"] == "Logs"
    assert crib.call("get-decision", id=3)["decision"] == "Round each line"
    assert crib.call("get-workflow-run", runId=1)["status"] == "completed"
    assert crib.items("list-gates")[0]["name"] == "Release"
    found = crib.items("get-backlog", query="parse cafe", includeSprints=True)
    assert [each["id"] for each in found] == [2]
    assert crib.items("search-snippets", keyword="retry")[0]["id"] == 1
    assert crib.call("create-story", title="Next")["id"] == rows["sprint_stories"] + 1


def test_it_opens_in_place(crib, workcrib, saved):
    shutil.copy(saved, crib.context.home / "workcrib.db")
    assert_whole(crib, workcrib, saved)


@pytest.mark.store
def test_it_is_restored(crib, workcrib, saved):
    workcrib("restore", saved)
    assert_whole(crib, workcrib, saved)


def test_it_moves_to_postgresql(crib, workcrib, saved, postgres_url):
    shutil.copy(saved, crib.context.home / "workcrib.db")
    before = workcrib("export")
    workcrib("store", "copy", postgres_url)
    crib.env["WORKCRIB_DATABASE_URL"] = postgres_url
    assert sorted(workcrib("export").splitlines()) == sorted(before.splitlines())
    assert_whole(crib, workcrib, saved)


def test_it_holds_no_path():
    assert not re.findall(rb"/(?:tmp|home|root|work|Users)/[\w/]*", SAVED.read_bytes())
