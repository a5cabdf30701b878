"""Which imports a declared dependency answers for."""

import re
from collections.abc import Iterator

from workcrib_codebase import known_packages
from workcrib_codebase.installed import Installed
from workcrib_formats.lockfiles import GO, NPM, Dependency

_AFFIX = re.compile(
    r"^(?:python3?-|py-?|django-)|(?:-python|-?py|-binary|-sdk|-client|-cpu|lib|\d)$"
)


def modules_of(dependency: Dependency, installed: Installed) -> set[str]:
    """The names that code imports it by, in lower case, and with `/` between their parts."""
    name = dependency.installed_as or dependency.name
    if dependency.ecosystem == GO:
        return {name.lower()}
    if dependency.ecosystem == NPM:
        typed = name.removeprefix("@types/")
        return {name.lower(), "@" + typed.replace("__", "/") if "__" in typed else typed}
    found = next((each.modules for each in installed.distributions.get(name, ())), None)
    return {module.lower().replace(".", "/") for module in found or _guesses(name)}


def _guesses(name: str) -> Iterator[str]:
    """A distribution that is not installed goes by a known name, or by a form of its own."""
    yield from known_packages.MODULES.get(name, ())
    for form in (name, _AFFIX.sub("", name, count=1), _AFFIX.sub("", name)):
        yield from (form.replace("-", joint) for joint in ("_", ".", ""))
        yield form.replace("-", ".", 2).replace("-", "_")


def prefixes(module: str) -> Iterator[str]:
    """`a/b/c`, `a/b` and `a`. Google's clients add a version, as in `google/cloud/pubsub_v1`."""
    while module:
        yield module
        if (bare := re.sub(r"_v\d\w*$", "", module)) != module:
            yield bare
        module = module.rpartition("/")[0]


def distribution_of(module: str, installed: Installed) -> str | None:
    """The Python distribution to declare for a module, if it is known."""
    wanted = {prefix.replace("/", ".") for prefix in prefixes(module)}
    offered = {name: set(modules) for name, modules in known_packages.MODULES.items()}
    here = {name: found[0].modules for name, found in installed.distributions.items()}
    for table in (here, offered):
        names = [name for name in table if wanted & set(map(str.lower, table[name]))]
        if names:
            return min(names, key=len)
    return None
