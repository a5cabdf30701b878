"""Which configured host a repository is on. No argument or git remote can name another."""

import re
from dataclasses import dataclass
from typing import Literal

import httpx2

from workcrib_core import Call, UserError, web
from workcrib_core.errors import TimeLimitError, shortened
from workcrib_core.secrets import redact
from workcrib_pipelines.settings import GITHUB_TOKEN, GITHUB_URL, GITLAB_TOKEN, GITLAB_URL

Kind = Literal["github", "gitlab"]

# https://user@host:port/path, ssh://git@host/path and git@host:path
_REMOTE = re.compile(
    r"(?:[a-z+]+://(?:[^/]*@)?(?P<host>[\w.-]+|\[[\w:]+\])(?::(?P<port>\d{1,5}))?/"
    r"|(?:[^@/]+@)?(?P<ssh>[\w.-]{2,}):(?!//))(?P<path>[^?#]*).*",
    re.ASCII | re.IGNORECASE,
)
_SEGMENT = re.compile(r"(?!\.+$)[\w.+-]+", re.ASCII)
# What gh needs to find its own login.
_GH_VARIABLES = (
    *("GH_CONFIG_DIR", "GH_TOKEN", "GITHUB_TOKEN"),
    *("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"),
    *("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"),
)


@dataclass(frozen=True)
class Host:
    kind: Kind
    api: httpx2.URL

    @property
    def title(self) -> str:
        return "GitHub" if self.kind == "github" else "GitLab"

    @property
    def name(self) -> str:
        """As git remotes have it."""
        return self.api.host.removeprefix("api.") if self.kind == "github" else self.api.host


def locate(call: Call, repo: str | None) -> tuple[Host, str]:
    """The host, and the repository's path there."""
    hosts = {"github": _configured(call, "github"), "gitlab": _configured(call, "gitlab")}
    kind, _, path = (repo or "").partition(":")
    if kind.lower() in hosts:
        return _checked(hosts[kind.lower()], path)
    if repo and re.match(r"[\w-]+(\.[\w-]+)+/[^/]+/.", repo):  # github.com/owner/name
        named = _REMOTE.fullmatch(f"https://{repo}")
        if named and (found := _on_a_host(named, hosts)):
            return _checked(*found)
    if repo and (named := _REMOTE.fullmatch(repo)):
        return _checked(*(_on_a_host(named, hosts) or _refuse(named, hosts)))

    remotes = _remotes(call)
    known = next(filter(None, (_on_a_host(remote, hosts) for remote in remotes)), None)
    if repo:
        return _checked(known[0] if known else hosts[_likelier(call)], repo)
    if not remotes:
        lack = "A team server" if call.context.caller else call.folder
        raise UserError(f"{lack} has no git remote. Give repo, as owner/name or a URL.")
    return _checked(*(known or _refuse(remotes[0], hosts)))


def token(call: Call, host: Host) -> str | None:
    given = call.settings[GITHUB_TOKEN if host.kind == "github" else GITLAB_TOKEN]
    # gh holds the login of whoever runs the server, which is not a team's to use.
    if given or host.kind == "gitlab" or call.context.caller or not call.programs.find("gh"):
        return (given or "").strip() or None
    env = {name: call.context.env[name] for name in _GH_VARIABLES if name in call.context.env}
    command = ["gh", "auth", "token", "--hostname", host.name]
    try:
        done = call.programs.run(command, env=env, seconds=10)
    except TimeLimitError:  # a locked keyring
        return None
    return None if done.returncode else done.stdout.decode(errors="replace").strip() or None


def _configured(call: Call, kind: Kind) -> Host:
    setting = GITHUB_URL if kind == "github" else GITLAB_URL
    try:
        url = web.address(call.settings[setting].strip())
    except UserError as error:
        raise UserError(f"The setting {setting.name} cannot be used. {error}") from None
    path = url.path.rstrip("/")
    # People often give the address of the web pages.
    if kind == "gitlab":
        path = path.removesuffix("/api/v4") + "/api/v4"
    elif url.host == "github.com" or re.fullmatch(r"[\w-]+\.ghe\.com", url.host):
        url, path = url.copy_with(host=f"api.{url.host}"), ""
    elif not (path or url.host.startswith("api.") or web.is_loopback(url.host)):
        path = "/api/v3"
    return Host(kind, web.address(f"{web.origin(url)}{path}/"))


def _likelier(call: Call) -> Kind:
    """Where a bare owner/name is, when no remote tells."""
    settings = call.settings
    github = settings[GITHUB_TOKEN] or settings[GITHUB_URL] != GITHUB_URL.default
    gitlab = settings[GITLAB_TOKEN] or settings[GITLAB_URL] != GITLAB_URL.default
    return "gitlab" if gitlab and not github else "github"


def _remotes(call: Call) -> list[re.Match[str]]:
    """The folder's remotes on any host, origin first. A team server's folder is no caller's."""
    if call.context.caller or not call.programs.find("git") or not call.folder.is_dir():
        return []
    listing = call.programs.git(call.folder, "remote", "-v", check=False).decode(errors="replace")
    named = re.findall(r"^(\S+)\t(\S+) \(fetch\)", listing, re.MULTILINE)
    named.sort(key=lambda remote: (remote[0] != "origin", remote[0] != "upstream"))
    return [found for _, url in named if (found := _REMOTE.fullmatch(url))]


def _on_a_host(remote: re.Match[str], hosts: dict[str, Host]) -> tuple[Host, str] | None:
    name = (remote["host"] or remote["ssh"]).lower().strip("[]")
    bare = re.sub(r"^(www|ssh|altssh)\.", "", name)
    fitting = [host for host in hosts.values() if host.name in (name, bare)]
    if not fitting:
        return None
    # The port of an SSH remote is not the API's, so it only settles a tie.
    host = min(fitting, key=lambda each: str(each.api.port) != remote["port"])
    path = remote["path"].strip("/")
    if host.kind == "github":
        return host, "/".join(path.split("/")[:2])
    root = host.api.path.removesuffix("api/v4/").lstrip("/")
    return host, path.removeprefix(root).partition("/-/")[0]


def _refuse(remote: re.Match[str], hosts: dict[str, Host]) -> tuple[Host, str]:
    name = shortened(remote["host"] or remote["ssh"])
    raise UserError(
        f"{name} is not a configured CI host: those are {hosts['github'].name} and "
        f"{hosts['gitlab'].name}. If it is an SSH alias of one, give repo as owner/name. If it is "
        f"the team's own server, the user can run: workcrib config set gitlab_url "
        f"https://{name}/api/v4 (or github_url https://{name}/api/v3)"
    )


def _checked(host: Host, path: str) -> tuple[Host, str]:
    segments = path.strip("/").removesuffix(".git").split("/")
    if host.kind == "github":
        shaped, form = len(segments) == 2, "owner/name, or gitlab:group/name for GitLab"
    else:
        shaped, form = len(segments) > 1 or segments[0].isdecimal(), "group/name or a project's id"
    if not shaped or not all(map(_SEGMENT.fullmatch, segments)):
        shown = shortened(redact(path))
        raise UserError(f"{shown!r} is not a repository on {host.title}. Write {form}.")
    return host, "/".join(segments)
