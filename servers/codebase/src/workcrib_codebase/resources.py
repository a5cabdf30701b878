"""The codebase server's resources."""

from functools import partial

from workcrib_codebase import overview, server
from workcrib_codebase.package_models import ProjectConfig
from workcrib_core import Call


@server.resource("docs://readme", "text/markdown")
def readme(call: Call) -> str:
    """The workspace's README."""
    return call.work(partial(overview.readme, call.files))


@server.resource("config://project")
def project_config(call: Call) -> ProjectConfig:
    """The workspace's languages, manifests with their scripts and dependencies, and lockfiles."""
    return call.work(partial(overview.configuration, call.files))
