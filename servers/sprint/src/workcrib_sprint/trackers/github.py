"""GitHub issues, as the REST API or `gh issue list --json` writes them."""

import re
from datetime import date
from typing import Annotated

from pydantic import AliasChoices, AwareDatetime, BaseModel, Field

from workcrib_core.errors import UserError
from workcrib_sprint.trackers.chronology import natural
from workcrib_sprint.trackers.documents import Title, checked
from workcrib_sprint.trackers.records import Export, Record, SprintRef
from workcrib_sprint.trackers.statuses import Statuses

_ADDRESS = re.compile(r"([^/]+/[^/]+)/(issues|pulls?)/(\d+)/?$")
_CODE = re.compile(r"^ *```.*?(?:^ *```|\Z)|<!--.*?(?:-->|\Z)", re.MULTILINE | re.DOTALL)
_TASK = re.compile(r"^[ \t]*[-*+] \[([ xX])\] +(\S.*)", re.MULTILINE)
# The fields of a record that each field of an issue gives.
_GIVES = {
    "title": ["key", "title", "project"],
    "body": ["description", "checklist"],
    "state": ["status", "source_status"],
    "state_reason": ["archived"],
    "type": ["kind"],
    "labels": ["labels"],
    "assignee": ["assignee"],
    "assignees": ["assignee"],
    "milestone": ["sprints"],
    "parent": ["parent_key"],
    "created_at": ["created"],
    "closed_at": ["resolved"],
}


def _named(*names: str) -> object:
    return Field(validation_alias=AliasChoices(*names))


class _Name(BaseModel):
    name: Annotated[str, _named("login", "name")]


class _Link(BaseModel):
    url: str


class _Milestone(BaseModel):
    title: Title
    due: Annotated[AwareDatetime | None, _named("due_on", "dueOn")] = None


class _Issue(BaseModel):
    url: Annotated[str, _named("html_url", "url")] = ""
    title: Annotated[Title, Field(min_length=1)]
    body: str | None = None
    state: Title = ""
    state_reason: Annotated[str | None, _named("state_reason", "stateReason")] = None
    type: Annotated[_Name | str | None, _named("type", "issueType")] = None
    labels: list[_Name | str] | None = None
    assignee: _Name | str | None = None
    assignees: list[_Name | str] | None = None
    milestone: _Milestone | None = None
    parent: Annotated[_Link | str | None, _named("parent_issue_url", "parent")] = None
    created_at: Annotated[AwareDatetime | None, _named("created_at", "createdAt")] = None
    closed_at: Annotated[AwareDatetime | None, _named("closed_at", "closedAt")] = None


def read(items: list[object], statuses: Statuses) -> Export:
    records = []
    ends: dict[str, date | None] = {}
    present = set()
    for position, item in enumerate(items, 1):
        issue = checked(_Issue, item, f"Issue {position} of the list")
        if not (address := _ADDRESS.search(issue.url)):
            raise UserError(
                f"Issue {position} of the list has no url to say which repository it is from. "
                "Export with: gh issue list --state all --limit 10000 --json "
                "number,url,title,body,state,stateReason,labels,assignees,milestone,createdAt,closedAt"
            )
        if address[2] != "issues" or (isinstance(item, dict) and item.get("pull_request")):
            continue
        present |= issue.model_fields_set
        records.append(_record(issue, f"{address[1]}#{address[3]}", position, statuses))
        if milestone := issue.milestone:
            # A due date is a calendar day that GitHub stores with some hour of that day in UTC.
            ends[milestone.title] = milestone.due.date() if milestone.due else None
    names = sorted(ends, key=lambda name: (ends[name] or date.max, natural(name)))
    skipped = len(items) - len(records)
    notes = [f"Pull requests were skipped: {skipped}."] if skipped else []
    if "state_reason" not in present and any(record.status == "done" for record in records):
        notes.append("The file has no stateReason, so every closed issue was read as done.")
    return Export(
        "github-issues-json",
        records,
        [SprintRef(name, end=ends[name]) for name in names],
        skipped,
        [],
        frozenset(field for source in present for field in _GIVES.get(source, ())),
        notes,
    )


def _record(issue: _Issue, key: str, position: int, statuses: Statuses) -> Record:
    state = issue.state.lower()
    # `gh` writes the year 1 for an issue that was never closed.
    closed = issue.closed_at if issue.closed_at and issue.closed_at.year > 1 else None
    status, cancelled = statuses.read(
        state, reason=issue.state_reason or "", otherwise="done" if closed else "todo"
    )
    body = (issue.body or "").replace("\r\n", "\n").strip()
    parent = _ADDRESS.search(
        issue.parent.url if isinstance(issue.parent, _Link) else issue.parent or ""
    )
    return Record(
        key=key,
        title=issue.title,
        description=body,
        kind=_name(issue.type),
        status=status,
        source_status=state,
        archived=cancelled,
        assignee=_name(issue.assignees[0] if issue.assignees else issue.assignee) or None,
        labels=tuple(map(_name, issue.labels or ())),
        sprints=(issue.milestone.title,) if issue.milestone else (),
        parent_key=f"{parent[1]}#{parent[3]}" if parent else None,
        created=issue.created_at,
        resolved=None if state == "open" else closed,
        checklist=tuple(
            (title.strip(), mark != " ") for mark, title in _TASK.findall(_CODE.sub("", body))
        ),
        project=key.partition("#")[0],
        line=position,
    )


def _name(named: _Name | str | None) -> str:
    return named.name if isinstance(named, _Name) else named or ""
