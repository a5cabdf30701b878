"""Retros, votes, themes, suggestions and actions."""

import pytest


def retro(crib, style="mad-sad-glad", **items):
    made = crib.call("create-retro", format=style)["id"]
    for category, contents in items.items():
        for content in contents:
            crib.call("add-retro-item", retroId=made, category=category, content=content)
    return made


def backlog(crib):
    return [each["title"] for each in crib.items("get-backlog")]


def test_an_item_needs_one_of_its_retros_categories(crib):
    retro(crib, "4ls")
    message = crib.error("add-retro-item", retroId=1, category="mad", content="A")
    assert "liked, learned, lacked or longed-for" in message
    assert crib.call("get-retro")["total"] == 0
    item = crib.call("add-retro-item", retroId=1, category="Longed For", content="A")
    assert item["category"] == "longed-for"


@pytest.mark.store
def test_a_person_has_one_vote_for_an_item_under_all_their_names(crib):
    retro(crib, mad=["Builds"])
    votes = [
        crib.call("vote-retro-item", itemId=1, userId=u)["votes"]
        for u in ("ana", "ANA", "al", "bo")
    ]
    assert votes == [1, 1, 2, 3]
    crib.call("set-member", userId="ana", aliases=["al"])
    assert crib.call("get-retro")["items"][0]["votes"] == 2
    assert crib.call("vote-retro-item", itemId=1, userId="al", withdraw=True)["votes"] == 1


def test_on_a_team_server_nobody_votes_for_another(crib, sign_in):
    retro(crib, mad=["Builds"])
    sign_in("ana")
    assert "only an admin" in crib.error("vote-retro-item", itemId=1, userId="bo")


def test_a_theme_recurs_by_its_subject_and_not_by_its_tone(crib):
    retro(crib, mad=["Flaky tests slow us down", "Slow reviews"], glad=["The release went well"])
    retro(crib, "start-stop-continue", stop=["Ignoring the flaky test in CI"])
    retro(crib, sad=["Too many flaky tests again", "Slow laptops", "The release was late"])
    [theme] = crib.call("get-retro")["recurringThemes"]
    assert (theme["theme"], theme["retroIds"], theme["itemIds"]) == ("flaky tests", [1, 2, 3], [5])
    assert crib.call("get-retro", retroId=1)["recurringThemes"] == []


@pytest.mark.store
@pytest.mark.usefixtures("sprint")
def test_suggestions_come_from_the_sprint_that_has_just_ended(crib):
    crib.call("open-incident", title="Down", severity="high", description="No sales")
    for day, blocker in [(3, "VPN"), (4, "VPN"), (5, "none")]:
        crib.call("log-standup", yesterday="A", today="B", blockers=blocker, date=f"2025-03-0{day}")
    crib.at("2025-03-14T16:00")
    crib.call("update-sprint", sprintId=1, status="completed")
    crib.at("2025-03-17T09:00")
    crib.call(
        "create-sprint", name="Lark", startDate="2025-03-17", endDate="2025-03-28", goals=["Go"]
    )
    crib.call("update-sprint", sprintId=2, status="active")
    crib.call("open-incident", title="Later", severity="low", description="Slow")
    retro(crib)
    assert [each["content"] for each in crib.call("get-retro")["suggestions"]] == [
        "1 story (2 points) added after the sprint began: Hotfix (story 4).",
        "1 story (5 points) removed after the sprint began: Audit (story 3).",
        "2 stories (5 points) carried over: Export (story 2); Hotfix (story 4).",
        "1 incident from 2025-03-03 to 2025-03-14: Down (incident 1, high).",
        "1 lasting blocker: VPN (2 standups).",
    ]
    assert crib.call("create-retro", format="4ls")["sprintName"] == "Lark"


@pytest.mark.store
def test_the_top_items_become_stories_exactly_once(crib):
    retro(
        crib,
        "start-stop-continue",
        **{"continue": ["Demos"]},
        start=["Start pairing"],
        stop=["Friday deploys"],
    )
    crib.call("vote-retro-item", itemId=3)
    first = crib.call("generate-action-items", retroId=1, topN=1)
    second = crib.call("generate-action-items", retroId=1)
    third = crib.call("generate-action-items", retroId=1, actions=["friday deploys"])
    assert [each["created"] for each in (first, second, third)] == [1, 1, 0]
    assert [each["storyId"] for each in second["actions"]] == [1, 2]
    assert backlog(crib) == ["Stop: Friday deploys", "Start pairing"]


def test_a_bad_action_leaves_none_of_the_others_behind(crib):
    retro(crib)
    wanted = [{"title": "Fine"}, {"title": "Lost", "itemId": 9}]
    assert "no item 9" in crib.error("generate-action-items", retroId=1, actions=wanted)
    assert "not both" in crib.error("generate-action-items", retroId=1, actions=["A"], topN=1)
    assert "no item" in crib.error("generate-action-items", retroId=1)
    assert backlog(crib) == []


@pytest.mark.store
def test_the_next_retro_shows_what_became_of_the_actions(crib):
    retro(crib)
    wanted = ["Cache builds", {"title": "Fix alerts", "assignee": "bo"}, "Buy plants"]
    crib.call("generate-action-items", retroId=1, actions=wanted)
    crib.call("update-story", storyIds=[1], status="done")
    crib.call("update-story", storyIds=[3], archived=True)
    retro(crib)
    again = crib.call("generate-action-items", retroId=2, actions=["fix alerts"])
    assert (again["created"], again["actions"][0]["storyId"]) == (0, 2)
    shown = crib.read("retro://2")
    assert [(a["title"], a["assignee"]) for a in shown["openActions"]] == [("Fix alerts", "bo")]
    assert [a["status"] for a in shown["closedActions"]] == ["done", "archived"]


def test_an_action_waits_for_a_sprint_server_that_is_installed_later(crib):
    crib.only("team")
    retro(crib, mad=["Builds"])
    made = crib.call("generate-action-items", retroId=1)
    assert made["actions"][0]["storyId"] is None
    assert "sprint server" in made["notes"][0]
    assert crib.call("get-retro")["openActionCount"] == 1
    crib.only("team", "sprint")
    assert backlog(crib) == ["Address: Builds"]
    assert crib.call("get-retro")["openActions"][0]["storyId"] == 1


def test_an_action_is_in_another_process_backlog_on_its_very_next_call(wire):
    team, sprint = (wire(name, WORKCRIB_SHARED_PROCESS="off") for name in ("team", "sprint"))
    team.open()
    sprint.open()
    assert sprint.call("get-backlog")["structuredContent"]["total"] == 0
    team.call("create-retro", format="4ls")
    for _ in range(2):
        team.call("generate-action-items", retroId=1, actions=["Cache builds"])
        items = sprint.call("get-backlog")["structuredContent"]["items"]
        assert [each["title"] for each in items] == ["Cache builds"]


@pytest.mark.store
def test_an_item_can_be_corrected_removed_and_restored_with_its_votes(crib):
    retro(crib, mad=["Flaky builds"])
    retro(crib, mad=["Flaky biulds", "Meetings"])
    crib.call("vote-retro-item", itemId=2)
    item = crib.call("add-retro-item", retroId=2, itemId=2, category="Sad", content="Flaky builds")
    assert (item["id"], item["category"], item["votes"]) == (2, "sad", 1)
    assert crib.call("get-retro")["recurringThemes"]

    assert crib.call("add-retro-item", retroId=2, itemId=2, archived=True)["archived"]
    without = crib.call("get-retro")
    assert (without["total"], without["recurringThemes"]) == (1, [])
    assert "No retro item 2" in crib.error("vote-retro-item", itemId=2)
    crib.call("generate-action-items", retroId=2)
    assert backlog(crib) == ["Address: Meetings"]
    assert crib.call("add-retro-item", retroId=2, itemId=2, archived=False) == item

    assert "has no item 1" in crib.error("add-retro-item", retroId=2, itemId=1, content="A")
    assert "category and content" in crib.error("add-retro-item", retroId=2, content="A")


def test_on_a_team_server_only_its_author_or_an_admin_changes_an_item(crib, sign_in):
    sign_in("ana")
    retro(crib, mad=["Builds"])
    assert crib.call("add-retro-item", retroId=1, itemId=1, content="CI")["content"] == "CI"
    sign_in("bo")
    assert "only an admin" in crib.error("add-retro-item", retroId=1, itemId=1, archived=True)
    sign_in("cy", "admin")
    assert crib.call("add-retro-item", retroId=1, itemId=1, archived=True)["archived"]
