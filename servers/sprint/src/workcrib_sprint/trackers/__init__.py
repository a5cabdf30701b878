"""Readers of other trackers' exports. They report what a file says and store nothing."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from workcrib_sprint.trackers.records import Export, Status


def read_export(
    path: Path,
    zone: ZoneInfo,
    *,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    decimal_mark: Literal[".", ","] | None = None,
    status_map: Mapping[str, Status] | None = None,
) -> Export:
    """Read a Jira, Linear or Azure DevOps CSV, or GitHub issues or a Trello board as JSON."""
    # Imported here, so that a server that needs only the records starts without the readers.
    from workcrib_sprint.trackers.exports import read

    return read(path, zone, date_order, decimal_mark, status_map or {})
