"""Reads the CSV exports of Toggl Track, Clockify, Harvest and Kimai."""

from workcrib_budget.trackers.reading import Export, Line, read_export

__all__ = ["Export", "Line", "read_export"]
