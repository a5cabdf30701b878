"""GitHub Actions and GitLab CI behind one interface."""

from workcrib_core import Call
from workcrib_core.web import Web
from workcrib_pipelines.services import hosts
from workcrib_pipelines.services.api import Api
from workcrib_pipelines.services.github import GitHub
from workcrib_pipelines.services.gitlab import GitLab
from workcrib_pipelines.services.service import Service


def connect(call: Call, repo: str | None) -> Service:
    """The service that holds `repo`, or the folder's git remote. It lasts as long as the call."""
    host, path = hosts.locate(call, repo)
    api = Api(call, call.enter_context(Web(call.context.env)), host, hosts.token(call, host))
    return (GitHub if host.kind == "github" else GitLab)(api, path)
