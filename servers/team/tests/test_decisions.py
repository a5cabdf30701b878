"""Decisions, their links and their succession."""

import pytest


def record(crib, title, **more):
    return crib.call(
        "record-decision", **{"title": title, "context": "Why", "decision": "So"} | more
    )


@pytest.mark.store
def test_superseding_changes_both_records_and_can_be_undone(crib):
    record(crib, "MySQL", status="accepted")
    record(crib, "PostgreSQL")
    old = crib.call("update-decision", id=1, supersededBy=2)
    assert (old["status"], old["supersededBy"]) == ("superseded", 2)
    assert crib.read("decision://2")["supersedes"] == [1]
    assert "supersededBy" not in crib.call("update-decision", id=1, status="accepted")
    assert crib.call("get-decision", id=2)["supersedes"] == []


def test_succession_has_no_cycles_and_no_contradictions(crib):
    record(crib, "A")
    record(crib, "B", supersedes=1)
    record(crib, "C", supersedes=2)
    assert "3 → 1 → 2 → 3" in crib.error("update-decision", id=3, supersededBy=1, title="Lost")
    assert "cycle" in crib.error("update-decision", id=3, supersededBy=3)
    assert "No decision 9" in crib.error("update-decision", id=3, supersededBy=9)
    assert "Give supersededBy" in crib.error("update-decision", id=3, status="superseded")
    latest = crib.call("get-decision", id=3)
    assert (latest["title"], latest["status"]) == ("C", "accepted")


@pytest.mark.store
def test_links_lead_somewhere_and_show_on_both_sides(crib):
    record(crib, "A")
    assert record(crib, "B", links=[1, "KIT-7"])["links"] == ["decision://1", "KIT-7"]
    assert crib.call("get-decision", id=1)["linkedFrom"] == [2]
    assert "no story 4" in crib.error("update-decision", id=2, links=["story://4"])
    assert "itself" in crib.error("update-decision", id=2, links=[2])
    assert crib.call("update-decision", id=2, links=[])["links"] == []


@pytest.mark.store
def test_search_ranks_titles_first_and_follows_edits(crib):
    record(crib, "Use Kafka", status="accepted")
    record(crib, "Use queues", alternatives=["Kafka"])

    def found(**given):
        return [each["id"] for each in crib.items("list-decisions", **given)]

    assert found(search="kafka") == [1, 2]
    assert found(search="kafka", status="proposed") == [2]
    crib.call("update-decision", id=2, alternatives=["NATS"])
    crib.call("update-decision", id=1, archived=True)
    assert (found(search="kafka"), found(search='"'), found(archived=True)) == ([], [], [1])
