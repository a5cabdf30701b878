"""Tools that look across the servers."""

from typing import Annotated

from workcrib_core import Call, Page, Paging
from workcrib_core.fields import Name, Since
from workcrib_hub import activity, overview, searching, server, trends
from workcrib_hub.models import Activity, Hits, Metric, Overview, Scope, Trend


@server.reads(more="Each server's own tools have the rest.")
def get_overview(call: Call) -> Overview:
    """Get the state of the project across all servers. Returns what needs attention, the sprint,
    budget, incidents, gates and blockers. Use it first, when asked how things stand.
    """
    return overview.of(call)


@server.reads
def get_recent_activity(
    call: Call,
    paging: Paging,
    since: Since | None = None,
    type: Annotated[Name, "An event such as story.done, or a noun such as story"] | None = None,
) -> Page[Activity]:
    """List what happened in all servers, by time or type. Returns a page of events, latest first.

    Use it to catch up, or to see who changed what.
    """
    return activity.page(call, since, type, paging)


@server.reads
def search_workspace(call: Call, paging: Paging, query: Name, scope: Scope = "all") -> Hits:
    """Search stories and incidents (issues), decisions and documents (docs), and snippets and
    files (code) for words. Returns a page of titles with URIs. Use it when you do not know
    where something is.
    """
    return searching.search(call, query, scope, paging)


@server.reads
def explain_trend(
    call: Call,
    metric: Metric,
    against: Metric | None = None,
    period: Annotated[Name, "Up to today, as in 30d, 12w or year"] = "quarter",
) -> Trend:
    """Follow a metric over a period. Returns its series, its change, the metrics that moved with
    it and the sample size. Use it when asked whether or why something is getting better or worse.
    """
    return trends.explain(call, metric, against, period)
