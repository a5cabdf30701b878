from dataclasses import replace

import pytest

from workcrib_core.access import Caller


@pytest.fixture
def sign_in(crib):
    """Makes the next calls those of a token's holder on a team server."""

    def as_user(user, role="member"):
        crib.context = replace(crib.context, caller=Caller(user, role))

    return as_user


@pytest.fixture
def sprint(crib):
    """Sprint 1, from 3 to 14 March: 13 points committed, 2 added, 5 removed and 5 done."""
    crib.at("2025-03-03T09:00")
    crib.call(
        "create-sprint", name="Kite", startDate="2025-03-03", endDate="2025-03-14", goals=["Go"]
    )
    for title, points in [("Login", 5), ("Export", 3), ("Audit", 5)]:
        crib.call("create-story", title=title, storyPoints=points, sprintId=1)
    crib.call("update-sprint", sprintId=1, status="active")
    crib.at("2025-03-05T09:00")
    crib.call("create-story", title="Hotfix", storyPoints=2, sprintId=1)
    crib.call("update-story", storyIds=[3], toBacklog=True)
    crib.call("update-story", storyIds=[1], status="done")
    crib.call("update-story", storyIds=[2], status="blocked")
