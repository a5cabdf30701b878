"""Routers as every framework has them, and the full paths that their nesting gives."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from workcrib_core.errors import UserError

MAX_ROUTES = 100_000
VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
ANY = "ANY"


class Components:
    """The named schemas and security schemes of a document in the making."""

    def __init__(self) -> None:
        self.schemas: dict[str, Any] = {}
        self.schemes: dict[str, Any] = {}
        self._names: dict[object, str] = {}

    def scheme(self, name: str, scheme: dict[str, Any]) -> str:
        name = unused(name, [each for each, other in self.schemes.items() if other != scheme])
        self.schemes[name] = scheme
        return name

    def reference(self, key: object, name: str, make: Callable[[], Any]) -> dict[str, Any]:
        if key not in self._names:
            name = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)
            self._names[key] = name = unused(name, self.schemas)
            self.schemas[name] = {}
            self.schemas[name] = make()
        return {"$ref": f"#/components/schemas/{self._names[key]}"}


def unused(name: str, taken: Any) -> str:
    found, number = name, 1
    while found in taken:
        found = f"{name}_{(number := number + 1)}"
    return found


@dataclass(eq=False)
class Route:
    method: str
    path: str  # with `{name}`, or `{name:type}`
    file: str
    line: int
    handler: str | None = None
    doc: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    # The parameters, body and responses, worked out only when a document is asked for.
    describe: Callable[["Found", Components], dict[str, Any]] | None = None


class Mount(NamedTuple):
    router: "Router"
    prefix: str
    file: str
    options: dict[str, Any]
    replaces: bool = False  # the router's own prefix


@dataclass(eq=False)
class Router:
    framework: str
    file: str
    prefix: str = ""
    is_app: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    routes: list[Route] = field(default_factory=list)
    mounts: list[Mount] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)


class Found(NamedTuple):
    route: Route
    typed_path: str
    routers: tuple[Router, ...]
    mounts: tuple[Mount, ...]

    @property
    def path(self) -> str:
        return re.sub(r":\w+\}", "}", self.typed_path)

    @property
    def files(self) -> set[str]:
        return {self.route.file, *(each.file for each in self.routers + self.mounts)}

    def option(self, name: str) -> list[Any]:
        """Its values on the way from the application down to the route."""
        holders = [*self.routers, *self.mounts, self.route]
        return [each.options[name] for each in holders if name in each.options]  # type: ignore[attr-defined]


def flatten(routers: list[Router]) -> list[Found]:
    mounted = {
        mount.router for each in routers for mount in each.mounts if mount.router is not each
    }
    found: list[Found] = []
    for root in routers:
        if root.is_app or root not in mounted:
            for each in _under(root, root.prefix, (), ()):
                found.append(each)
                if len(found) > MAX_ROUTES:
                    raise UserError(f"There are more than {MAX_ROUTES:,} routes. Give a subfolder.")

    # A factory may have been followed both alone and for its caller, whose prefix is the real one.
    def rank(each: Found) -> tuple[bool, ...]:
        inner_app = each.routers[0] in mounted
        return each.routers[0].is_app, not inner_app, bool(each.mounts)

    best: dict[tuple[str, int], tuple[bool, ...]] = {}
    for each in found:
        site = each.route.file, each.route.line
        best[site] = max(best.get(site, ()), rank(each))
    kept = {
        (each.route.file, each.route.line, each.path, each.route.method): each
        for each in found
        if rank(each)[:2] == (top := best[each.route.file, each.route.line])[:2]
        and (each.routers[0].is_app or rank(each) == top)
    }
    return [kept[key] for key in sorted(kept)]


def _under(
    router: Router, prefix: str, above: tuple[Router, ...], mounts: tuple[Mount, ...]
) -> Iterator[Found]:
    above = (*above, router)
    for route in router.routes:
        path = re.sub(r"/{2,}", "/", f"/{prefix}{route.path}")
        if router.framework in ("Express", "NestJS"):
            path = path.rstrip("/") or "/"
        yield Found(route, path, above, mounts)
    for mount in router.mounts:
        if mount.router not in above:
            own = "" if mount.replaces else mount.router.prefix
            yield from _under(mount.router, prefix + mount.prefix + own, above, (*mounts, mount))
