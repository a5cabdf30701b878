"""Writes a workspace package from the template that `scaffold-project` calls mcp-server."""

import argparse
import re
from importlib.metadata import version
from pathlib import Path

from workcrib_core.errors import UserError
from workcrib_core.files import Files
from workcrib_snippets import scaffolding, template_files

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/new-server", description="Add a server.")
    parser.add_argument("name", help="such as notes or release-notes")
    parser.add_argument("description", nargs="?", default="Greets people")
    given = parser.parse_args()
    if not re.fullmatch(r"[a-z]+(-[a-z]+)*", given.name) or len(given.name) > 30:
        parser.error(
            f"{given.name!r} must be up to 30 small letters and dashes, as in release-notes"
        )
    target = ROOT / "servers" / given.name
    if target.exists():
        parser.error(f"servers/{given.name} exists. Choose another name")
    try:
        rendered = template_files.render(
            template_files.BUILT_IN / "mcp-server",
            given.name,
            {"description": given.description},
            {"workspace": True, "version": version("workcrib")},
        )
        scaffolding.write(Files(ROOT, [ROOT], ROOT / ".git"), target, rendered)
    except UserError as error:
        parser.error(str(error))
    print(f"Wrote servers/{given.name}. Test it with: uv run pytest servers/{given.name}")


if __name__ == "__main__":
    main()
