"""Python modules as files: relative imports, src layouts, workspaces and namespace packages."""

import sys
from functools import cache

from workcrib_formats.source.layout import (
    MISSING,
    Layout,
    Target,
    folder_of,
    joined,
    nearest_first,
    upwards,
)
from workcrib_formats.source.records import Import

# A project may be written for another version of Python than the one that runs this.
_OF_OTHER_VERSIONS = """aifc annotationlib asynchat asyncore audioop cgi cgitb chunk compression
    crypt distutils imghdr imp lib2to3 mailcap msilib nis nntplib ossaudiodev pipes smtpd sndhdr
    spwd sunau telnetlib uu xdrlib __main__ _typeshed"""
STANDARD = sys.stdlib_module_names.union(_OF_OTHER_VERSIONS.split())
_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
# A package under one of these is a stand-in or a copy, which the rest of a project does not see.
_ASIDE = {"test", "tests", "testdata", "fixtures", "stubs", "typings", "examples", "docs", "vendor"}


class PythonPaths:
    def __init__(self, layout: Layout):
        self.layout = layout
        self.packages = {
            folder for n in ("__init__.py", "__init__.pyi") for folder in layout.by_name.get(n, ())
        }
        projects = {
            folder for n in ("pyproject.toml", "setup.py") for folder in layout.by_name.get(n, ())
        }
        # By a top-level name, the folders from which any file of the project can import it.
        self.shared: dict[str, set[str]] = {}
        for folder, files in layout.by_folder(".py", ".pyi").items():
            chain = list(upwards(folder))
            for inner, root in zip([None, *chain], chain, strict=False):
                is_src = root.rpartition("/")[2] == "src" and folder_of(root) in projects
                is_top = inner in self.packages and self.packages.isdisjoint(upwards(root))
                if (is_src or is_top) and _ASIDE.isdisjoint(root.split("/")):
                    for path in [inner] if inner else files:
                        name = path.rpartition("/")[2].partition(".")[0]
                        self.shared.setdefault(name, set()).add(root)
        self.roots = cache(self._roots)
        self.file = cache(self._file)

    def resolve(self, importer: str, found: Import) -> Target:
        folder, path = folder_of(importer), found.module.replace(".", "/")
        if found.level:
            base = joined(folder, *[".."] * (found.level - 1), path)
            return self._under(base, found) or MISSING
        top = found.module.partition(".")[0]
        if top in STANDARD:
            # Only a script's neighbour comes before the standard library.
            roots = [folder] if self.packages.isdisjoint(upwards(folder)) else []
        else:
            roots = [*self.roots(folder), *nearest_first(self.shared.get(top, ()), folder)]
        is_ours = False
        for root in roots:
            prefix = f"{root}/" if root else ""
            if self.file(prefix + top) == importer and root == folder:
                continue  # `celery.py` that imports `celery` means the installed one
            if target := self._under(prefix + path, found):
                return target
            is_ours = is_ours or prefix + top in self.packages
        if top in STANDARD:
            return Target("standard", package=top)
        return MISSING if is_ours else Target("package", package=top)

    def _roots(self, folder: str) -> list[str]:
        """What may be on `sys.path` for a file in `folder`, nearest first."""
        plain = [each for each in upwards(folder) if each not in self.packages or not each]
        return [root for each in plain for root in (each, joined(each, "src"))]

    def _file(self, path: str) -> str | None:
        return self.layout.first((path + ending).lstrip("/") for ending in _ENDINGS)

    def _under(self, base: str, found: Import) -> Target | None:
        """Each imported name is a submodule of `base`, or else something that `base` defines."""
        own, prefix = self.file(base), f"{base}/" if base else ""
        files = [self.file(prefix + name) or own for name, _ in found.names] or [own]
        distinct = tuple(dict.fromkeys(filter(None, files)))
        return Target("project", distinct) if distinct else None
