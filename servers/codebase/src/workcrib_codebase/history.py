"""What git's history says of a folder: where work gathers, who does it, what moves together."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from workcrib_codebase.models import Change, Changes, Hotspot, Owner, Pair
from workcrib_codebase.quoting import quoted, share
from workcrib_core import Call, UserError
from workcrib_core.errors import did_you_mean

MAX_COMMITS = 20_000
_SWEEPING = 30  # files; a larger commit is a reformatting or a move, and pairs nothing
_GENERATED = (".lock", "-lock.json", "-lock.yaml", "go.sum", "npm-shrinkwrap.json")
_START = "\x01"


class Commit(NamedTuple):
    id: str
    at: int
    author: str
    subject: str
    files: list[str]  # under their latest names


_last_read: dict[tuple[Path, bytes], list[Commit]] = {}


def track(
    call: Call, folder: Path, module: str | None, since: datetime | None, top: int
) -> Changes:
    git = call.programs.git
    is_shallow = git(folder, "rev-parse", "--is-shallow-repository").strip() == b"true"
    if not (head := git(folder, "rev-parse", "--verify", "-q", "HEAD", check=False)):
        raise UserError(f"The repository of {folder} has no commit yet.")
    key = folder, head
    if is_shallow or key not in _last_read:
        options = ["-z", "--name-status", "-M", "--no-merges", "--relative", "--date-order"]
        options += [f"-{MAX_COMMITS}", "--format=%x01%h%x00%at%x00%aN%x00%s", "--encoding=UTF-8"]
        _last_read.clear()
        _last_read[key] = list(_commits(git(folder, "log", *options, "HEAD", "--", ".")))
    everything = _last_read[key]
    present = set(_fields(git(folder, "ls-tree", "-rz", "--name-only", "HEAD")))
    scope = _scope(call, folder, module, everything)

    def inside(file: str) -> bool:
        return (file + "/").startswith(scope)

    def day(commit: Commit) -> date:
        return datetime.fromtimestamp(commit.at, UTC).astimezone(call.zone).date()

    recent = [c for c in everything if not since or c.at >= since.timestamp()]
    commits = sorted((c for c in recent if any(map(inside, c.files))), key=lambda c: -c.at)
    by_file: dict[str, list[Commit]] = defaultdict(list)
    by_author: dict[str, list[Commit]] = defaultdict(list)
    for commit in commits:
        by_author[commit.author].append(commit)
        for file in filter(inside, commit.files):
            by_file[file].append(commit)
    worked_on = {file for file in present if not file.endswith(_GENERATED)}
    hotspots = []
    for file in sorted(by_file.keys() & worked_on, key=lambda f: (-len(by_file[f]), f))[:top]:
        authors = Counter(commit.author for commit in by_file[file])
        hotspots.append(
            Hotspot(
                file=file,
                commits=len(by_file[file]),
                authors=len(authors),
                main_author=quoted(authors.most_common(1)[0][0]),
                last_changed=day(by_file[file][0]),
            )
        )
    notes = ["This is a shallow clone, so older commits are missing."] * is_shallow
    if len(everything) == MAX_COMMITS and recent[-1:] == everything[-1:]:
        notes.append(f"Only the latest {MAX_COMMITS:,} commits were read.")
    return Changes(
        directory=call.files.shown(folder),
        commits=len(commits),
        files_changed=len(by_file),
        authors=len(by_author),
        hotspots=hotspots,
        owners=[
            Owner(
                name=quoted(name),
                commits=len(own),
                share=share(len(own), len(commits)),
                last_commit=day(own[0]),
            )
            for name, own in sorted(by_author.items(), key=lambda pair: -len(pair[1]))[:top]
        ],
        change_together=[p for p in _pairs(recent, worked_on) if any(map(inside, p.files))][:top],
        latest=[
            Change(
                commit=c.id, date=day(c), author=quoted(c.author), subject=quoted(c.subject, 100)
            )
            for c in commits[:5]
        ],
        note=" ".join(notes) or None,
    )


def _fields(output: bytes) -> list[str]:
    return output.decode(errors="replace").split("\0")


def _commits(log: bytes) -> Iterator[Commit]:
    """The log runs backwards, so a rename is met before the commits under the old name."""
    latest_name: dict[str, str] = {}
    fields = iter(_fields(log))
    commit = None
    for field in fields:
        status = field.lstrip("\n")
        if status.startswith(_START):
            if commit:
                yield commit
            commit = Commit(status[1:], int(next(fields) or 0), next(fields), next(fields), [])
        elif status and commit:
            old = new = next(fields)
            if status.startswith("R"):
                new = next(fields)
            commit.files.append(name := latest_name.get(new, new))
            if old != new:
                latest_name[old] = name
    if commit:
        yield commit


def _scope(call: Call, folder: Path, module: str | None, commits: list[Commit]) -> str:
    """What the paths in a module start with. It is sought in the folder, then in the workspace."""
    if not module:
        return ""
    known = {file for commit in commits for file in commit.files}
    for base in (folder, call.folder):
        path = Path(os.path.normpath(base / module.replace("\\", "/")))
        if path.is_relative_to(folder):
            scope = "" if path == folder else path.relative_to(folder).as_posix() + "/"
            if any((file + "/").startswith(scope) for file in known):
                return scope
    raise UserError(
        f"No commit in {folder} touches modulePath ({module!r}). Give a file or a folder in it, "
        f"by its latest name.{did_you_mean(module, sorted(known)[:5000])}"
    )


def _pairs(commits: list[Commit], wanted: set[str]) -> Iterator[Pair]:
    """`share` is the part of the commits to either file that changed both."""
    changes = [sorted(wanted.intersection(c.files)) for c in commits if len(c.files) <= _SWEEPING]
    alone = Counter(file for files in changes for file in files)
    together = Counter(pair for files in changes for pair in combinations(files, 2))
    found = [(n, n / (alone[a] + alone[b] - n), a, b) for (a, b), n in together.items() if n > 1]
    for count, part, *files in sorted(found, key=lambda each: (-each[0] * each[1], each[2:])):
        yield Pair(files=files, commits=count, share=round(part, 3))
