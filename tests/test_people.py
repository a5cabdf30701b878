"""One person under a git author's name, a tracker's and a timesheet's."""

import subprocess

import pytest

JIRA = """Issue key,Summary,Status,Assignee
KIT-1,Login form,In Progress,alopez
KIT-2,Export job,To Do,someone
"""
TOGGL = """User,Project,Description,Start date,Start time,End date,End time,Duration
"López, Ana",Atlas,Login,2025-03-03,09:00:00,2025-03-03,11:00:00,02:00:00
"""


@pytest.mark.store
def test_a_git_author_a_jira_assignee_and_a_timesheet_name_are_one_person(crib):
    del crib.env["WORKCRIB_USER"]
    for words in (["init", "-q"], ["config", "user.name", "Ana L"]):
        subprocess.run(["git", *words], cwd=crib.folder, env=crib.env, check=True)
    crib.at("2025-03-04T10:00")
    crib.call("import-backlog", filePath=crib.write("jira.csv", JIRA), projectName="Atlas")
    crib.call("import-timesheet", filePath=crib.write("toggl.csv", TOGGL), projectName="Atlas")
    crib.call("log-time", durationMinutes=30)
    assert crib.call("log-standup", yesterday="Login", today="Login")["userId"] == "Ana L"
    assert crib.call("get-timesheet", groupBy="user")["total"] == 2

    crib.call("set-member", userId="ana", name="Ana L", aliases=["ALopez", "LÓPEZ, ANA"])
    crib.call("set-budget", projectName="Atlas", totalBudget=1000)
    crib.call("set-rate", hourlyRate=100, userId="ana")

    assert crib.call("get-timesheet", groupBy="user")["total"] == 1
    assert crib.call("get-budget-status")["labour"] == "250.00"
    for name in ("ana", "Ana L", "alopez", "López, Ana"):
        stories = crib.items("get-backlog", assignee=name)
        assert [each["title"] for each in stories] == ["Login form"]
        assert crib.call("get-timesheet", userId=name)["totalMinutes"] == 150
        assert [each["userId"] for each in crib.items("get-standup-history", userId=name)] == [
            "ana"
        ]
    profile = crib.read("user://alopez/profile")
    assert (profile["userId"], profile["minutesThisWeek"]) == ("ana", 150)
    assert [each["title"] for each in profile["openStories"]] == ["Login form"]

    crib.call("set-member", userId="ana", aliases=["alopez"])
    assert crib.call("get-timesheet", userId="ana")["totalMinutes"] == 30
