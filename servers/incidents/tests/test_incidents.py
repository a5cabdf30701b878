import pytest

pytestmark = pytest.mark.store


@pytest.fixture
def outage(crib):
    crib.at("2025-03-03T10:00")
    return crib.call(
        "open-incident",
        title="Checkout is down",
        severity="high",
        description="Every payment fails.",
        affectedSystems=["checkout", "payments"],
        startedAt="2025-03-03T09:30",
    )["id"]


def events(crib):
    from workcrib_core import Call
    from workcrib_core.store.tables import events

    with Call(crib.context) as call:
        return [row.type for row in call.db.execute(events.select().order_by("id"))]


def test_times_run_from_the_start_and_follow_backdated_changes(crib, outage):
    crib.at("2025-03-03T15:00")
    crib.call("update-incident", id=outage, status="mitigating", at="2025-03-03T10:30")
    crib.call("resolve-incident", id=outage, resolution="Rolled back", at="2025-03-03T11:00")
    crib.call("update-incident", id=outage, status="Investigating", at="2025-03-03T09:42")
    crib.call("update-incident", id=outage, note="Deployed 1.4", at="2025-03-03T09:25")

    found = crib.call("get-incident", id=outage)
    assert (found["status"], found["minutesToAcknowledge"], found["minutesToResolve"]) == (
        "resolved",
        12,
        90,
    )
    statuses = [entry.get("status") for entry in found["timeline"]]
    assert statuses == [None, "open", "investigating", "mitigating", "resolved"]
    moved = crib.call("update-incident", id=outage, startedAt="2025-03-03T09:00")
    assert (moved["minutesToAcknowledge"], moved["minutesToResolve"]) == (42, 120)


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("update-incident", {"status": "postmortem"}, "cannot go from mitigating"),
        ("update-incident", {"status": "open"}, "cannot go from mitigating"),
        ("update-incident", {"severity": "low", "at": "2025-03-03T09:00"}, "before the incident's"),
        ("update-incident", {"startedAt": "2025-03-03T09:55"}, "before the incident's"),
        ("update-incident", {"note": "x", "at": "2025-03-05T09:00"}, "future"),
        ("update-incident", {}, "Give a status"),
        ("update-incident", {"severity": "urgent"}, "critical"),
        ("update-incident", {"resolution": "Fixed"}, "Use resolve-incident"),
        ("resolve-incident", {"resolution": "x", "at": "2025-03-03T09:40"}, "still be mitigating"),
        ("resolve-incident", {"resolution": "x", "id": 9}, "No incident 9"),
    ],
)
def test_what_cannot_have_happened_is_refused_and_changes_nothing(
    crib, outage, tool, arguments, message
):
    crib.call("update-incident", id=outage, status="mitigating", at="2025-03-03T09:50")
    before = crib.call("get-incident", id=outage), events(crib)
    assert message in crib.error(tool, **{"id": outage} | arguments)
    assert (crib.call("get-incident", id=outage), events(crib)) == before


def test_an_incident_is_resolved_once_until_it_is_reopened(crib, outage):
    done = crib.call("resolve-incident", id=outage, resolution="Restarted")
    assert done["acknowledgedAt"] is None
    assert "already resolved" in crib.error("resolve-incident", id=outage, resolution="Again")

    crib.at("2025-03-03T11:00")
    again = crib.call("update-incident", id=outage, status="investigating", severity="critical")
    assert (again["resolvedAt"], again.get("resolution")) == (None, None)
    crib.at("2025-03-03T12:00")
    assert crib.call("resolve-incident", id=outage, resolution="Fixed")["minutesToResolve"] == 150
    kinds = ["opened", "resolved", "escalated", "updated", "resolved"]
    assert events(crib) == [f"incident.{kind}" for kind in kinds]


def test_repeating_a_status_adds_nothing(crib, outage):
    for _ in range(2):
        crib.call("update-incident", id=outage, status="investigating", severity="high")
    assert len(crib.call("get-incident", id=outage)["timeline"]) == 2


def test_the_list_gives_times_over_all_matches_and_not_only_its_page(crib):
    crib.at("2025-03-03T12:00")
    for title, end in (("Disk full", "09:10"), ("Slow search", "09:20"), ("Disk gone", "10:30")):
        made = crib.call(
            "open-incident",
            title=title,
            severity="low",
            description="d",
            startedAt="2025-03-03T09:00",
        )
        crib.call("resolve-incident", id=made["id"], resolution="r", at=f"2025-03-03T{end}")
    crib.call("open-incident", title="Now", severity="critical", description="d")

    page = crib.call("list-incidents", limit=1)
    assert (page["total"], page["ongoing"], page["items"][0]["title"]) == (4, 1, "Now")
    assert page["minutesToResolve"] == {"count": 3, "mean": 40, "median": 20}
    assert page["minutesToAcknowledge"] == {"count": 0, "mean": None, "median": None}
    assert crib.call("list-incidents", query="disk")["minutesToResolve"]["median"] == 50
    assert crib.call("list-incidents", status="resolved", severity="low")["total"] == 3
    assert [each["title"] for each in crib.read("incident://open")["items"]] == ["Now"]


def test_an_archived_incident_leaves_the_list_and_can_come_back(crib, outage):
    crib.call("update-incident", id=outage, archived=True)
    assert crib.call("list-incidents")["total"] == 0
    assert "is archived" in crib.error("update-incident", id=outage, note="x")
    crib.call("update-incident", id=outage, archived=False)
    assert crib.read(f"incident://{outage}")["title"] == "Checkout is down"
    assert crib.call("list-incidents")["total"] == 1


def test_each_follow_up_becomes_one_story(crib, outage):
    done = crib.call(
        "resolve-incident", id=outage, resolution="r", followUps=["Add an alert", "add an alert"]
    )
    crib.call("update-incident", id=outage, followUps=["Add an alert", "Test the rollback"])
    stories = crib.call("get-backlog", label="incident")["items"]
    assert [each["title"] for each in stories] == ["Add an alert", "Test the rollback"]
    assert done["followUps"] == [
        {"title": "Add an alert", "storyId": stories[0]["id"], "status": "todo"}
    ]


def test_the_postmortem_tells_the_record_and_what_came_just_before(crib):
    for day, title in (("01", "Long ago"), ("03", "Swap the payment client")):
        crib.at(f"2025-03-{day}T08:00")
        crib.call("create-story", title=title)
    crib.at("2025-03-03T09:00")
    made = crib.call("open-incident", title="Down", severity="critical", description="No sales.")
    crib.at("2025-03-03T10:05")
    crib.call("update-incident", id=made["id"], severity="low")
    done = crib.call("resolve-incident", id=made["id"], resolution="Undone", followUps=["Alert"])
    crib.call("update-story", storyIds=[done["followUps"][0]["storyId"]], status="done")

    report = crib.call("generate-postmortem", id=made["id"])
    assert report["unknown"] == ["affected systems", "acknowledged", "root cause"]
    for line in (
        "- **Severity:** critical at its worst, then low",
        "- **Resolved:** 2025-03-03 10:05:00 UTC, 1 h 5 min after the start",
        "## Root cause\n\n**Unknown:** not recorded.",
        "in the 24 hours before the start: 1 event.",
        "- 2025-03-03 08:00:00 UTC: Story 2 was added: Swap the payment client",
        "- [x] Alert (story 3, done)",
    ):
        assert line in report["markdown"]


def test_a_users_words_stay_text_in_a_postmortem(crib, outage):
    crib.call("update-incident", id=outage, note="a\n## Root cause\n<img src=x> ![p](u)\n```")
    crib.call("generate-postmortem", id=outage, outputFilePath="pm.md")
    text = (crib.folder / "pm.md").read_text()
    assert "a\n  \\## Root cause\n  \\<img src=x> !\\[p](u)\n  \\`\\`\\`" in text
    assert "**Draft:**" in text


def test_the_prompts_lead_through_the_tools_and_quote_no_secret(crib, outage):
    text = crib.prompt("debug-error", error="refused: postgres://app:" + "hunter-two@db/shop")
    assert "`find-error-patterns`" in text
    assert "hunter" not in text
    assert f"`get-incident` with id {outage}" in crib.prompt("triage-incident", id=outage)
