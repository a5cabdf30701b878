"""Tools that audit what a project depends on."""

from typing import Annotated

from workcrib_codebase import bundles, licensing, server, usage, vulnerabilities
from workcrib_codebase.package_models import Bundle, Grouping, Licenses, Usage, Vulnerabilities
from workcrib_core import Call, Paging
from workcrib_core.fields import File, FileOrFolder, Tags

ProjectPath = Annotated[FileOrFolder, "A folder or a lockfile"]


@server.reads(worker=300, network=True)
def check_vulnerabilities(call: Call, project_path: ProjectPath, paging: Paging) -> Vulnerabilities:
    """Check locked npm, Python, Go and Rust packages against OSV. Returns a page of advisories,
    worst first, with fixed versions, and what was not checked. Use it before a release.
    """
    return vulnerabilities.check(call, project_path, paging)


@server.reads(worker=120, more="Give one package's folder to see the rest.")
def find_unused(
    call: Call, project_path: Annotated[FileOrFolder, "A folder or a manifest"]
) -> Usage:
    """Compare a project's declared npm, Python and Go dependencies with its imports and configs.
    Returns the unused and the undeclared ones. Use it to clean up dependencies.
    """
    return usage.compare(call, project_path)


@server.reads(worker=120)
def license_audit(
    call: Call,
    project_path: ProjectPath,
    paging: Paging,
    allow: Annotated[Tags, "SPDX ids. Default: permissive licenses"] | None = None,
) -> Licenses:
    """Audit the licenses of locked packages, offline. Returns a page of packages, those not
    allowed first, and the unknown ones. Use it before you ship or add a dependency.
    """
    return licensing.audit(call, project_path, allow, paging)


@server.reads(worker=120)
def analyze_bundle(
    call: Call, file_path: File, paging: Paging, group_by: Grouping = "package"
) -> Bundle:
    """Break down a bundle from an esbuild metafile, webpack stats or a source map. Returns a page
    of its parts by size, and packages bundled twice. Use it to make a bundle smaller.
    """
    return bundles.analyze(call, file_path, group_by, paging)
