"""A change in a git repository: its diffs, and the files before and after it.

change = changes.read(call.programs, folder, base="main")
for file in change.files: ...
texts = change.new_texts(file.path for file in change.files)

base   head   the change
-      -      uncommitted work: staged, unstaged and untracked
main   -      all since the branch left main, uncommitted work included
main   topic  from their merge base to topic; `main..topic` or `main...topic` says the same
-      abc12  that one commit, against its first parent
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from workcrib_core.errors import UserError, shortened
from workcrib_core.programs import Programs, not_an_option
from workcrib_formats import diffs
from workcrib_formats.diffs import MAX_DIFF_SIZE, FileDiff, Hunk
from workcrib_formats.folders import is_binary

# A larger file has no text here. If it is untracked, it counts as binary.
MAX_FILE_BYTES = 8 << 20

# These outrank whatever the user's or the repository's config says about the diff's form.
_FORM = ["--no-color", "--no-relative", "--src-prefix=a/", "--dst-prefix=b/", "-M", "-U3"]


@dataclass(frozen=True)
class Change:
    """Paths start at `top`. Only files under the folder that was asked for are listed."""

    programs: Programs
    top: Path
    old: str
    """The commit that the change starts from, or the empty tree."""
    new: str | None
    """The commit that it ends at, or None for the work tree."""
    files: list[FileDiff]
    """Empty where nothing changed."""

    def new_texts(self, paths: Iterable[str]) -> dict[str, str]:
        """The files after the change, less those that are absent, binary or too large."""
        if self.new:
            return _texts(self._blobs(self.new, paths))
        return _texts((path, _content(self.top, path)) for path in paths)

    def old_texts(self, paths: Iterable[str]) -> dict[str, str]:
        """As `new_texts`, before the change."""
        return _texts(self._blobs(self.old, paths))

    def _blobs(self, commit: str, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        if not (wanted := [path for path in paths if "\n" not in path]):
            return
        asked = b"".join(os.fsencode(f"{commit}:{path}\n") for path in wanted)
        output, at = self.programs.git(self.top, "cat-file", "--batch", stdin=asked), 0
        for path in wanted:
            start = output.index(b"\n", at) + 1
            header, at = re.fullmatch(rb"[0-9a-f]+ (\w+) (\d+)\n", output[at:start]), start
            if header:
                at += (size := int(header[2])) + 1
                if header[1] == b"blob" and size <= MAX_FILE_BYTES:
                    yield path, output[start : start + size]


def read(
    programs: Programs, folder: Path, base: str | None = None, head: str | None = None
) -> Change:
    """The change under `folder`, which is in a repository and already checked as allowed."""
    top = _top(programs, folder)
    old, new = _ends(programs, folder, base, head)
    output = programs.git(folder, "diff", *_FORM, old, *([new] if new else []), "--", ".")
    files = diffs.parse(output) if output else []
    if new is None:
        files += _untracked(programs, folder, top, MAX_DIFF_SIZE - len(output))
    return Change(programs, top, old, new, files)


def _top(programs: Programs, folder: Path) -> Path:
    # A bare repository has no work tree, and its config may put one anywhere.
    if not (said := programs.git(folder, "rev-parse", "--show-toplevel", check=False)):
        programs.git(folder, "rev-parse", "--git-dir")
        return folder
    top = Path(os.fsdecode(said.removesuffix(b"\n"))).resolve()
    if not folder.resolve().is_relative_to(top):
        raise UserError(f"The work tree of {folder} is elsewhere. Give the work tree's folder.")
    return top


def _ends(
    programs: Programs, folder: Path, base: str | None, head: str | None
) -> tuple[str, str | None]:
    def ask(*arguments: str) -> str:
        return programs.git(folder, *arguments, check=False).decode(errors="replace").strip()

    def commit(ref: str, argument: str) -> str:
        name = f"{not_an_option(ref.strip(), argument)}^{{commit}}"
        if "\0" in ref or not (found := ask("rev-parse", "--verify", "-q", name)).isalnum():
            raise UserError(
                f"{argument} ({shortened(ref)!r}) names no commit in {folder}. "
                "Give a branch, a tag or a hash, and fetch it first if it is remote."
            )
        return found

    def empty_tree() -> str:
        return ask("hash-object", "-t", "tree", "--stdin")

    if base and not head and len(ends := re.split(r"\.{2,3}", base)) == 2:
        base, head = (end or "HEAD" for end in ends)
    new = commit(head, "head") if head else None
    if base:
        if fork := ask("merge-base", commit(base, "base"), new or "HEAD"):
            return fork, new
        raise UserError(
            f"{shortened(base)} and {shortened(head or 'HEAD')} have no commit in common. "
            "In a shallow clone, run `git fetch --unshallow` first."
        )
    if not new:
        return ask("rev-parse", "--verify", "-q", "HEAD") or empty_tree(), None
    # The commit itself names its parent even where a shallow clone hides it.
    parent = re.match(r"tree \w+\nparent (\w+)", ask("cat-file", "commit", new))
    return commit(parent[1], "The parent of head") if parent else empty_tree(), new


def _untracked(programs: Programs, folder: Path, top: Path, room: int) -> Iterator[FileDiff]:
    names = programs.git(folder, "ls-files", "-z", "--others", "--exclude-standard", "--full-name")
    for name in names.split(b"\0"):
        if not name or name.endswith(b"/"):  # a repository of its own
            continue
        path = name.decode(errors="replace")
        is_link = (on_disk := top / os.fsdecode(name)).is_symlink()
        data = os.fsencode(on_disk.readlink()) if is_link else _content(top, os.fsdecode(name))
        file = FileDiff(path, path, "added", new_mode="120000" if is_link else "100644")
        if data is None or is_binary(data):
            file.binary = True
        elif data:
            if (room := room - len(data)) < 0:
                raise UserError(
                    f"With its untracked files the change is larger than {MAX_DIFF_SIZE >> 20} MB. "
                    "Add what is no part of it to .gitignore."
                )
            lines = ["+" + line for line in _text(data).removesuffix("\n").split("\n")]
            file.hunks.append(Hunk(0, 1, "", lines, additions=len(lines)))
        yield file


def _content(top: Path, path: str) -> bytes | None:
    """A file of the work tree, unless a link leads to it."""
    file = top / path
    try:
        if file.resolve() == file and file.is_file() and file.stat().st_size <= MAX_FILE_BYTES:
            return file.read_bytes()
    except (OSError, RuntimeError):  # unreadable, or links in a loop
        pass
    return None


def _texts(contents: Iterable[tuple[str, bytes | None]]) -> dict[str, str]:
    return {p: _text(data) for p, data in contents if data is not None and not is_binary(data)}


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
