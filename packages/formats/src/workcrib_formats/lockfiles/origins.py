"""Where a package comes from. Whatever is not plainly a public registry counts as private."""

import re
from urllib.parse import urlsplit

from workcrib_formats import documents
from workcrib_formats.lockfiles.files import File
from workcrib_formats.lockfiles.records import CARGO, Origin

# A host's last two labels.
_PUBLIC = {
    ("npmjs", "org"),
    ("npmjs", "com"),
    ("yarnpkg", "com"),
    ("pypi", "org"),
    ("python", "org"),
    ("pythonhosted", "org"),
    ("crates", "io"),
}
_GIT = re.compile(
    r"^(?:git[+:@]|ssh:|github:|gitlab:|bitbucket:|https://codeload\.)|\.git(?:#|$)|#commit="
)
_LOCAL = re.compile(r"(?:file|link|portal|workspace|exec):|[./~]|[A-Za-z]:[\\/]")


def origin_of(address: str) -> Origin:
    """The origin that a URL or a path stands for."""
    if _LOCAL.match(address):
        return "local"
    if address.removesuffix(".git").endswith(f"://github.com/rust-lang/{CARGO}-index"):
        return "public"
    if _GIT.search(address):
        return "git"
    try:
        host = urlsplit(address).hostname or ""
    except ValueError:
        return "private"
    return "public" if tuple(host.split(".")[-2:]) in _PUBLIC else "private"


class NpmRegistries:
    """The registries that a project's .npmrc, .yarnrc.yml and pnpm-workspace.yaml name.

    pnpm, Yarn 2 and sometimes npm leave the registry out of the lockfile.
    """

    def __init__(self, lockfile: File):
        named: list[tuple[str, str | None]] = []
        if npmrc := lockfile.beside(".npmrc"):
            named += re.findall(
                r"""(?m)^[ \t]*(?:(@[^:\s]+):)?registry *= *["']?([^\s"']+)""", npmrc.text()
            )
        for name in (".yarnrc.yml", "pnpm-workspace.yaml"):
            file = lockfile.beside(name)
            settings = (documents.load(file.text(), name).data if file else None) or {}
            named += [("", settings.get(key)) for key in ("npmRegistryServer", "registry")]
            for scope, own in (settings.get("npmScopes") or {}).items():
                named.append((f"@{scope}", (own or {}).get("npmRegistryServer")))
            for scope, address in (settings.get("registries") or {}).items():
                named.append((scope if scope.startswith("@") else "", address))
        self._scopes = {
            scope: origin_of(address) == "public" for scope, address in named if address
        }

    def origin(self, name: str, address: str | None = None) -> Origin:
        """The origin of the package `name`, which the lockfile may say came from `address`."""
        scope = name.partition("/")[0]
        if address:
            # npm reads its own host in a lockfile as "the configured registry".
            origin = origin_of(address)
            return "private" if origin == "public" and not self._scopes.get(scope, True) else origin
        return "public" if self._scopes.get(scope, self._scopes.get("", True)) else "private"
