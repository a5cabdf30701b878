"""The team server's prompts."""

from workcrib_core import Call
from workcrib_core.fields import Id, Name
from workcrib_team import members, server
from workcrib_team.models import Format


@server.prompt(userId=lambda call: members.user_ids(call))
def daily_standup(call: Call, user_id: Name | None = None) -> str:
    """Draft today's standup from the record, and log it once it is agreed."""
    who = user_id or call.user
    return f"""Help me with the standup of {who} for {members.today_of(call, who)}.

1. Call `get-standup-history` with that userId, for the last plan and the blockers that last.
2. Read their profile (user://{{userId}}/profile) for their open work, if you can read resources.
3. Draft what was done, what comes today, and the blockers. Ask me whether the last plan got done \
and whether each blocker still holds: do not guess.
4. When I agree, call `log-standup`, with one entry for each blocker.
5. For a blocker that lasts, suggest who could clear it."""


@server.prompt()
def run_retro(
    call: Call, sprint_id: Id | None = None, format: Format = "start-stop-continue"
) -> str:
    """Lead a retro, from the last one's actions to new backlog stories."""
    sprint = f" and sprintId {sprint_id}" if sprint_id else ""
    return f"""Lead our retro, one step at a time, and wait for us after each.

1. Call `create-retro` with the format {format}{sprint}, then `get-retro`.
2. Tell us what became of the earlier actions, and offer the suggestions as things to talk about.
3. Ask for our points in each category, and record each in its author's words with `add-retro-item`.
4. Call `get-retro` again, and point out the themes that recur.
5. Record each person's votes with `vote-retro-item`.
6. For the top two or three items, agree with us on a concrete action and an owner. Pass these \
to `generate-action-items` as actions, and tell us which stories they became."""
