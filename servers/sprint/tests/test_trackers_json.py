import json
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from workcrib_core.errors import UserError
from workcrib_sprint.trackers import read_export
from workcrib_sprint.trackers.records import SprintRef


@pytest.fixture
def read(tmp_path):
    def read(document, **options):
        path = tmp_path / "export.json"
        path.write_text(document if isinstance(document, str) else json.dumps(document))
        return read_export(path, ZoneInfo("America/Denver"), **options)

    return read


def issue(number, kind="issues", **fields):
    url = f"https://github.example/acme/shop/{kind}/{number}"
    return {"number": number, "url": url, "title": f"Issue {number}", **fields}


REST = issue(
    12,
    state="closed",
    state_reason="completed",
    assignees=[{"login": "ana"}],
    type={"name": "Bug"},
    milestone={"title": "June", "due_on": "2025-06-13T00:00:00Z"},
    parent_issue_url="https://api.github.example/repos/acme/shop/issues/3",
    closed_at="2025-06-14T02:15:00Z",
)
GH = issue(
    12,
    state="CLOSED",
    stateReason="COMPLETED",
    assignees=[{"login": "ana", "name": "Ana A"}],
    issueType={"name": "Bug"},
    milestone={"title": "June", "dueOn": "2025-06-13T07:00:00Z"},
    parent=issue(3),
    closedAt="2025-06-14T02:15:00Z",
)


@pytest.mark.parametrize("item", [REST, GH])
def test_the_api_and_the_command_line_give_the_same_issue(read, item):
    export = read([item, issue(13, "pull"), issue(14, pull_request={"url": "x"})])
    [record] = export.records
    assert (record.key, record.project, record.parent_key) == (
        "acme/shop#12",
        "acme/shop",
        "acme/shop#3",
    )
    assert (record.status, record.assignee, record.kind) == ("done", "ana", "Bug")
    assert record.resolved == datetime(2025, 6, 14, 2, 15, tzinfo=UTC)
    assert export.sprints == [SprintRef("June", None, date(2025, 6, 13))]
    assert export.skipped == 2
    assert "sprints" in export.given
    assert not {"labels", "description", "points"} & export.given


def test_an_issue_closed_as_not_planned_is_not_done(read):
    [record] = read([issue(1, state="closed", state_reason="not_planned")]).records
    assert (record.status, record.archived) == ("todo", True)


def test_a_task_list_becomes_the_checklist_but_a_quoted_one_does_not(read):
    body = "- [x] Form\r\n  * [ ] Tests\r\n```\r\n- [ ] code\r\n```\r\n<!--\n- [ ] hint\n-->"
    assert read([issue(1, body=body)]).records[0].checklist == (("Form", True), ("Tests", False))


@pytest.mark.parametrize("pages", ["[A][B]", "[[A],[B]]", "A\nB\n", '{"items": [A, B, A]}'])
def test_pages_of_issues_read_as_one_list(read, pages):
    text = pages.replace("A", json.dumps(issue(1))).replace("B", json.dumps(issue(2)))
    assert [record.title for record in read(text).records] == ["Issue 1", "Issue 2"]


def move(card, day, to):
    data = {"card": {"id": card}, "listAfter": {"id": to, "name": "Its old name"}}
    return {"type": "updateCard", "date": f"2025-03-0{day}T10:00:00.000Z", "data": data}


CARD = "67c2db10" + "0" * 16
BOARD = {
    "name": "Shop",
    "lists": [
        {"id": "done", "name": "Done 🎉", "pos": 3},
        {"id": "doing", "name": "Doing", "pos": 2},
        {"id": "old", "name": "Someday", "pos": 1, "closed": True},
    ],
    "members": [{"id": "m", "fullName": "Ana"}],
    "customFields": [{"id": "f", "name": "Story Points"}],
    "cards": [
        {
            "id": CARD,
            "name": "Pay",
            "idList": "done",
            "closed": True,
            "idMembers": ["m"],
            "labels": [{"name": "", "color": "red"}],
            "customFieldItems": [{"idCustomField": "f", "value": {"number": "5"}}],
        },
        {"id": "b", "name": "Ship", "idList": "doing", "pos": 2},
        {"id": "c", "name": "Dropped", "idList": "doing", "pos": 1, "closed": True},
        {"id": "d", "name": "Dream", "idList": "old"},
        {"id": "e", "name": "Template", "idList": "doing", "isTemplate": True},
    ],
    "checklists": [
        {
            "idCard": CARD,
            "checkItems": [
                {"name": "Tests", "state": "incomplete", "pos": 2},
                {"name": "Form", "state": "complete", "pos": 1},
            ],
        }
    ],
    "actions": [
        move(CARD, 6, "done"),
        move(CARD, 5, "doing"),
        move(CARD, 4, "done"),
        move(CARD, 3, "doing"),
        move("b", 3, "doing"),
        move("b", 2, "done"),
    ],
}


def test_trello_cards_stand_in_board_order_and_only_unfinished_ones_are_archived(read):
    export = read(BOARD)
    assert [(record.title, record.status, record.archived) for record in export.records] == [
        ("Dream", "todo", True),
        ("Dropped", "in_progress", True),
        ("Ship", "in_progress", False),
        ("Pay", "done", False),
    ]
    assert export.skipped == 1


def test_a_trello_card_starts_at_its_first_move_and_ends_at_its_last(read):
    *_, ship, pay = read(BOARD).records
    assert (pay.started.day, pay.resolved.day, ship.resolved) == (3, 6, None)
    assert pay.created.date() == date(2025, 3, 1)
    assert (pay.points, pay.assignee, pay.labels, pay.project) == (5, "Ana", ("red",), "Shop")
    assert pay.checklist == (("Form", True), ("Tests", False))


def test_the_status_map_also_reads_a_trello_cards_history(read):
    *_, pay = read(BOARD, status_map={"Doing": "done"}).records
    assert (pay.started, pay.resolved.day) == (None, 3)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ('[{"number": 1,\n"title"', "broken on line 2"),
        ("", "empty"),
        ("// a remark\n[]", "broken on line 1"),
        ("[" * 100_000, "nested too deeply"),
        ({"message": "Not Found"}, "neither a list of GitHub issues nor one Trello board"),
        ([{"number": 1, "title": "a"}], "has no url"),
        ([issue(1), issue(2, closedAt="soon")], "Issue 2 of the list .* closedAt"),
        ([issue(1, title=" ")], "Issue 1 of the list .* title"),
        ({**BOARD, "lists": []}, 'The card "Pay" is in the list done, which the file lacks'),
    ],
    ids=range(9),
)
def test_a_bad_export_is_refused_with_its_cause(read, document, message):
    with pytest.raises(UserError, match=message):
        read(document)
