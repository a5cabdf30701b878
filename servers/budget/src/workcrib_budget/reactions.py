"""What the budget server does when another server's records change."""

from workcrib_budget import corrections, server
from workcrib_contracts.events.sprint import TaskUpdated
from workcrib_contracts.events.team import AliasesChanged
from workcrib_core import Call


@server.reacts
def follow_task(call: Call, event: TaskUpdated) -> None:
    corrections.follow_task(call, event.id, event.story_id)


@server.reacts
def regroup_people(call: Call, event: AliasesChanged) -> None:
    corrections.regroup(call)
