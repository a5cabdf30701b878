"""What the sprint server does when other servers ask."""

from workcrib_contracts.events.sprint import StoryRequested
from workcrib_core import Call
from workcrib_sprint import backlog, server, stories


@server.reacts
def add_requested_story(call: Call, event: StoryRequested) -> None:
    if not backlog.was_requested(call, event.key):
        stories.create(call, vars(event) | {"request_key": event.key})
