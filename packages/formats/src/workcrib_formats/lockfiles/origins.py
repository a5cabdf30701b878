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
_RC_REGISTRY = re.compile(r"""(?m)^[ \t]*"?(?:(@[^:\s]+):)?registry"?[ =]+["']?([^\s"']+)""")
_REGISTRY_VARIABLE = re.compile(
    r"p?npm_config_(?:(@.+):)?registry|yarn_(?:npm_)?registry(?:_server)?", re.IGNORECASE
)


def origin_of(address: str, file: File | None = None) -> Origin:
    """The origin that a URL or a path stands for. With `file`, the user's mirrors are public."""
    if _LOCAL.match(address):
        return "local"
    if address.removesuffix(".git").endswith(f"://github.com/rust-lang/{CARGO}-index"):
        return "public"
    if _GIT.search(address):
        return "git"
    if file and file.registries.is_mirror(address):
        return "public"
    try:
        host = urlsplit(address).hostname or ""
    except ValueError:
        return "private"
    return "public" if tuple(host.split(".")[-2:]) in _PUBLIC else "private"


class NpmRegistries:
    """The registries that npm's, pnpm's and Yarn's settings name: the user's and the project's.

    pnpm, Yarn 2 and sometimes npm leave the registry out of the lockfile.
    """

    def __init__(self, lockfile: File):
        self._lockfile, user = lockfile, lockfile.registries
        above = ["../" * up for up in reversed(range(len(lockfile.path.resolve().parents)))]

        def around(*names: str) -> list[str]:
            files = (lockfile.beside(up + name) for up in above for name in names)
            return [file.text() for file in files if file]

        named: list[tuple[str, str | None]] = []
        rc_names = (".npmrc", ".yarnrc", "pnpm/rc")
        for text in [*user.texts(*rc_names, variable="NPM_CONFIG_USERCONFIG"), *around(*rc_names)]:
            named += _RC_REGISTRY.findall(text)
        yaml_names = (".yarnrc.yml", "pnpm-workspace.yaml", "pnpm/config.yaml")
        for text in [*user.texts(*yaml_names), *around(*yaml_names)]:
            settings = documents.load(text, "A settings file of Yarn or pnpm").data or {}
            named += [("", settings.get(key)) for key in ("npmRegistryServer", "registry")]
            for scope, own in (settings.get("npmScopes") or {}).items():
                named.append((f"@{scope}", (own or {}).get("npmRegistryServer")))
            for scope, address in (settings.get("registries") or {}).items():
                named.append((scope if scope.startswith("@") else "", address))
        for name, address in user.env.items():
            if variable := _REGISTRY_VARIABLE.fullmatch(name):
                named.append((variable[1] or "", address))
        # Which file counts depends on the package manager, so any of them can make a scope
        # private. A scope that is sent to a mirror on its own is not the public registry's.
        self._public: dict[str, bool] = {}
        for scope, address in named:
            if address:
                origin = origin_of(address, None if scope else lockfile)
                self._public[scope] = self._public.get(scope, True) and origin == "public"

    def origin(self, name: str, address: str | None = None) -> Origin:
        """The origin of the package `name`, which the lockfile may say came from `address`."""
        scope = name.partition("/")[0]
        if address:
            # npm reads its own host in a lockfile as "the configured registry".
            origin = origin_of(address, self._lockfile)
            return "private" if origin == "public" and not self._public.get(scope, True) else origin
        return "public" if self._public.get(scope, self._public.get("", True)) else "private"
