"""Build hooks that make the `workcrib` wheel hold every workspace member.

A wheel that only depended on the members would send pip to the index for them, where a stranger
could own the names.
"""

import tempfile
import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface


def members(root: str) -> list[Path]:
    workspace = tomllib.loads(Path(root, "pyproject.toml").read_text("utf-8"))["tool"]["uv"]
    return sorted(
        manifest.parent
        for pattern in workspace["workspace"]["members"]
        for manifest in Path(root).glob(f"{pattern}/pyproject.toml")
        if manifest.parent.name != "testkit"
    )


class Metadata(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        needs: set[str] = set()
        metadata["scripts"], metadata["entry-points"] = {}, {}
        for member in members(self.root):
            project = tomllib.loads((member / "pyproject.toml").read_text("utf-8"))["project"]
            needs.update(
                project["dependencies"], *project.get("optional-dependencies", {}).values()
            )
            metadata["scripts"].update(project.get("scripts", {}))
            for group, entries in project.get("entry-points", {}).items():
                metadata["entry-points"].setdefault(group, {}).update(entries)
        metadata["dependencies"] = sorted(n for n in needs if not n.startswith("workcrib-"))


class Sources(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sources = [member / "src" for member in members(self.root)]
        if version == "editable":
            paths = Path(tempfile.mkdtemp(), "workcrib.pth")
            paths.write_text("".join(f"{source}\n" for source in sources), "utf-8")
            build_data["force_include_editable"] = {str(paths): paths.name}
        else:
            packages = [package for source in sources for package in source.glob("workcrib_*")]
            build_data["force_include"] = {str(package): package.name for package in packages}
