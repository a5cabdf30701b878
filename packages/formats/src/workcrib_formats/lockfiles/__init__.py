"""The packages that lockfiles pin, and the dependencies that manifests declare.

for path in find_lockfiles(folder):
    for package in read_lockfile(path, within=folder, registries=Registries(env)).packages:
        if package.origin == "public" and package.version: ...  # may go to an advisory API
for path in find_manifests(folder):
    read_manifest(path, within=folder).dependencies
"""

from workcrib_formats.lockfiles.formats import (
    find_lockfiles,
    find_manifests,
    read_lockfile,
    read_manifest,
)
from workcrib_formats.lockfiles.records import (
    CARGO,
    GO,
    NPM,
    PYPI,
    Dependency,
    Lockfile,
    Manifest,
    Origin,
    Package,
)
from workcrib_formats.lockfiles.registries import Registries

__all__ = [
    "CARGO",
    "GO",
    "NPM",
    "PYPI",
    "Dependency",
    "Lockfile",
    "Manifest",
    "Origin",
    "Package",
    "Registries",
    "find_lockfiles",
    "find_manifests",
    "read_lockfile",
    "read_manifest",
]
