"""A team's server: stateless replicas on PostgreSQL."""

import shutil
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPException
from pathlib import Path

import pytest
from benchmarks.web import Client

CLIENTS, EACH = 100, 3


def test_killing_one_of_two_replicas_loses_no_write_and_doubles_no_step(
    crib, launch, workcrib, postgres_url
):
    crib.env["WORKCRIB_DATABASE_URL"] = postgres_url
    token = workcrib("token", "create", "sam").strip()
    cost = {
        "category": "work",
        "amount": 1,
        "description": "{{event.title}}",
        "storyId": "{{event.id}}",
    }
    crib.call("set-budget", totalBudget=10_000)
    crib.call(
        "create-workflow",
        name="Charge",
        triggerEvent="story.created",
        steps=[{"tool": "log-cost", "arguments": cost}],
    )
    doomed, survivor = launch("sprint", "hub"), launch("sprint", "hub")
    acknowledged, failed, under_way = [], [], threading.Event()

    def work(number):
        url = (doomed, survivor)[number % 2].url
        for turn in range(EACH):
            title = f"{number}-{turn}"
            try:
                with closing(Client(url, token)) as client:
                    client.call("sprint", "create-story", title=title)
                acknowledged.append(title)
            except (OSError, HTTPException, ValueError):
                failed.append(title)
                url = survivor.url
            if len(acknowledged) >= CLIENTS:
                under_way.set()

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = pool.map(work, range(CLIENTS))
        assert under_way.wait(300)
        doomed.kill()
        list(clients)
    workcrib("hub", "run")

    stored = Counter(story["title"] for story in crib.items("get-backlog"))
    assert 0 < len(failed) <= CLIENTS // 2
    assert set(acknowledged) <= set(stored)
    assert set(stored.values()) == {1}
    charges = crib.items("get-recent-activity", type="cost.logged")
    assert len(charges) == len(stored)
    assert {each["cost"] for each in crib.items("cost-per-feature")} == {"1.00"}


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="needs docker-compose")
def test_the_compose_file_is_valid(crib):
    env = crib.env | {"POSTGRES_PASSWORD": "x", "WORKCRIB_DOMAIN": "crib.example.com"}
    command = ["docker-compose", "config", "--services"]
    services = subprocess.check_output(
        command, env=env, cwd=Path(__file__).parent.parent, text=True
    )
    assert sorted(services.split()) == ["database", "proxy", "workcrib"]
