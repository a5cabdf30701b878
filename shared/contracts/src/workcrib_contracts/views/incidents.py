"""Views of the incidents server. Archived incidents are left out."""

from sqlalchemy import JSON, Float, Integer, column, table

from workcrib_core.store.columns import Instant, Text

incidents = table(
    "incidents_incidents_view",
    column("id", Integer),
    column("project_id", Integer),
    column("title", Text),
    column("description", Text),
    column("severity", Text),  # low, medium, high or critical
    column("status", Text),  # open, investigating, mitigating, monitoring, resolved or postmortem
    column("affected_systems", JSON),
    column("opened_by", Text),
    column("started_at", Instant),
    column("acknowledged_at", Instant),
    column("resolved_at", Instant),  # null for as long as the incident is going on
    column("minutes_to_acknowledge", Float),
    column("minutes_to_resolve", Float),
    column("resolution", Text),
    column("root_cause", Text),
)
follow_ups = table(
    "incidents_follow_ups_view",
    column("incident_id", Integer),
    column("title", Text),
    column("request_key", Text),  # that of its story in the sprint server's view
)

SEARCH_INDEX = "incidents_search"  # of incidents, for workcrib_core.store.search.Index
