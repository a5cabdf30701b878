"""The change that `analyze-diff` was given, in whichever way."""

from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Self

from workcrib_core import Call
from workcrib_core.errors import UserError, listed
from workcrib_formats import changes, diffs
from workcrib_formats.diffs import FileDiff, Hunk
from workcrib_formats.folders import is_binary
from workcrib_formats.source import MAX_BYTES
from workcrib_formats.textfiles import read_text


@dataclass(frozen=True)
class Given:
    files: list[FileDiff]
    all_files: list[FileDiff]
    """Before `within`: a test or a lockfile counts as changed wherever it lies."""
    repository: changes.Change | None = None
    is_change: bool = True
    """Not so for a whole file, which is read as if it were new."""

    def within(self, paths: str | None) -> Self:
        if not paths:
            return self
        glob = paths.removeprefix("./").rstrip("/")
        globs = [glob, f"{glob}/*", glob.replace("**/", "")]
        files = [
            file
            for file in self.files
            if file.path == glob or any(fnmatchcase(file.path, each) for each in globs)
        ]
        if self.files and not files:
            known = listed((file.path for file in self.files), most=5)
            raise UserError(f"No changed file matches paths {paths!r}. The change has {known}.")
        return replace(self, files=files)


def read(
    call: Call,
    diff: str | None,
    diff_path: Path | None,
    repo_path: Path | None,
    base: str | None,
    head: str | None,
    file_path: Path | None,
) -> Given:
    if [diff, diff_path, repo_path, file_path].count(None) != 3:
        raise UserError(
            "Give exactly one of diff, diffPath, repoPath and filePath. "
            "For the uncommitted work here, give repoPath '.'."
        )
    if repo_path:
        change = changes.read(call.programs, repo_path, base, head)
        return Given(change.files, change.files, change)
    if base or head:
        raise UserError("base and head name commits of a repository. Give them with repoPath.")
    if file_path:
        files = [_as_new(call.files.shown(file_path), read_text(file_path, MAX_BYTES))]
        return Given(files, files, is_change=False)
    text = read_text(diff_path, diffs.MAX_DIFF_SIZE) if diff_path else diff or ""
    files = diffs.parse(text.encode(errors="replace"))
    return Given(files, files)


def _as_new(path: str, text: str) -> FileDiff:
    if is_binary(text[:8000].encode()):
        raise UserError(f"{path} is a binary file. Give source code or other text.")
    plain = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
    lines = ["+" + line for line in plain.split("\n")] if text else []
    return FileDiff(path, path, "added", hunks=[Hunk(0, 1, "", lines, additions=len(lines))])
