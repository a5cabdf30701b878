"""The codebase server's settings."""

from pathlib import Path

from workcrib_core.settings import Setting

OSV_URL = Setting("osv_url", str, "https://api.osv.dev", "The address of the OSV API.")
OSV_DATABASE = Setting[Path | None](
    "osv_database",
    Path,
    None,
    "A downloaded OSV database: a zip, or a folder of zips or JSON records. Replaces the API.",
)
PRIVATE_PACKAGES = Setting[list[str]](
    "private_packages",
    list[str],
    [],
    "Patterns of package names that are never sent to the OSV API, such as @firm/* or firm-*.",
)
PUBLIC_MIRRORS = Setting[list[str]](
    "public_mirrors",
    list[str],
    [],
    "Hosts or addresses that mirror a public registry. Their packages may be sent to the OSV API.",
)
