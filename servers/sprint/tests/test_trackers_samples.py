"""Real exports, against figures that were worked out from them with `csv` and `json` alone."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from workcrib_sprint.trackers import read_export

# The Linear team's own zone, since its cycles turn at 05:00 UTC in winter.
ZONE = ZoneInfo("America/New_York")


@pytest.fixture
def exports(samples):
    def exports(format):
        folder = samples / "trackers"
        expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
        names = [name for name, facts in expected.items() if facts["format"] == format]
        assert names
        for name in names:
            export = read_export(folder / name, ZONE)
            assert export.format == format
            yield export, expected[name]

    return exports


def points(records):
    return sum(record.points or 0 for record in records)


def members(export, sprint):
    return [record for record in export.records if sprint.name in record.sprints]


def local(instant):
    return instant and instant.astimezone(ZONE).replace(tzinfo=None).isoformat()


def test_jira_exports_give_their_figures(exports):
    categories = {"todo": "To Do", "in_progress": "In Progress", "done": "Done"}
    for export, facts in exports("jira-csv"):
        records = export.records
        resolved = [record.resolved for record in records if record.resolved]
        found = {
            "issues": len(records),
            "by_status": Counter(record.source_status for record in records),
            "by_status_category": Counter(categories[record.status] for record in records),
            "by_type": Counter(record.kind for record in records),
            "resolved": len(resolved),
            "assigned": sum(record.assignee is not None for record in records),
            "issues_with_points": sum(record.points is not None for record in records),
            "total_points": points(records),
            "done_points": points(record for record in records if record.status == "done"),
            "sprints": {
                sprint.name: {"issues": len(its := members(export, sprint)), "points": points(its)}
                for sprint in export.sprints
            },
            "issues_in_several_sprints": sum(len(record.sprints) > 1 for record in records),
            "label_values": sum(len(record.labels) for record in records),
            "first_created": local(min(record.created for record in records)),
            "last_created": local(max(record.created for record in records)),
            "last_resolved": local(max(resolved, default=None)),
        }
        compared = facts.keys() - {"format", "columns", "repeated_columns"}
        assert {name: found[name] for name in compared} == {name: facts[name] for name in compared}
        assert not any(sprint.start or sprint.end for sprint in export.sprints)


def test_linear_exports_give_their_figures(exports):
    def midnight(day):
        return datetime.combine(day, datetime.min.time(), ZONE).astimezone(UTC).isoformat()

    for export, facts in exports("linear-csv"):
        records = export.records
        archived = [record.source_status for record in records if record.archived]
        assert facts == {
            "format": export.format,
            "issues": len(records),
            "by_status": Counter(record.source_status for record in records),
            "completed": sum(record.status == "done" for record in records),
            "canceled": archived.count("Canceled"),
            "archived": len(archived) - archived.count("Canceled"),
            "issues_with_points": sum(record.points is not None for record in records),
            "total_points": points(records),
            "sprints": {
                sprint.name: {
                    "issues": len(members(export, sprint)),
                    "points": points(members(export, sprint)),
                    "start": midnight(sprint.start),
                    "end": midnight(sprint.end + timedelta(days=1)),
                }
                for sprint in export.sprints
            },
            "first_created": min(record.created for record in records).isoformat(),
        }


def test_github_exports_give_their_figures(exports):
    for export, facts in exports("github-issues-json"):
        records = export.records
        assert facts == {
            "format": export.format,
            "records": len(records) + export.skipped,
            "pull_requests": export.skipped,
            "issues": len(records),
            "by_state": Counter(record.source_status for record in records),
            "labels": Counter(label for record in records for label in record.labels),
            "milestones": Counter(name for record in records for name in record.sprints),
            "first_created": f"{min(record.created for record in records):%Y-%m-%dT%H:%M:%SZ}",
            "last_closed": f"{max(record.resolved for record in records):%Y-%m-%dT%H:%M:%SZ}",
        }


def test_trello_exports_give_their_figures(exports):
    for export, facts in exports("trello-json"):
        records = export.records
        assert len(records) == facts["cards"]
        assert Counter(record.source_status for record in records) == facts["cards_by_list"]
        assert sum(record.archived for record in records) == (
            facts["archived_cards"] + facts["unarchived_cards_in_archived_lists"]
        )
