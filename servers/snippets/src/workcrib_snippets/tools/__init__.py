"""The snippets server's tools."""

from workcrib_snippets.tools import patterns, snippets, templates  # noqa: F401
