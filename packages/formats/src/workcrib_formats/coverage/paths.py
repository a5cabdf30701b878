"""Finds a repository's files in a report that spells their paths in its own way."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import TypeVar

from workcrib_formats.coverage.report import FileCoverage, Report

# A path's folders above this many are not compared.
MAX_PATH_PARTS = 64

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")

# Parts that agree, then parts left over (negated): the greater is the better match.
_Fit = tuple[int, int]
_T = TypeVar("_T")


def match_paths(
    report: Report, paths: Iterable[str], root: PurePath | None = None
) -> dict[str, FileCoverage]:
    """The coverage of those repository-relative `paths` that the report has.

    It knows source roots, absolute and Windows paths from any machine, Java packages and Go
    module prefixes. Pass all the repository's files where you can, not only the changed ones: a
    record goes to the file that fits it best, so `util.py` is not taken for `shop/util.py`. Where
    two fit equally, neither is matched. `root`, the repository's folder, makes the match exact for
    a report that was written there.
    """
    repository = _Repository(paths, root)
    claims: defaultdict[str, list[tuple[_Fit, str]]] = defaultdict(list)
    for spelt in report.files:
        fits = [
            fit
            for spelling in _spellings(spelt, report.sources)
            for fit in repository.fits(spelling, has_prefix=report.format == "go")
        ]
        if best := _sole_best(fits):
            claims[best[1]].append((best[0], spelt))
    chosen = {path: _sole_best(claimants) for path, claimants in claims.items()}
    return {path: report.files[best[1]] for path, best in chosen.items() if best}


class _Repository:
    def __init__(self, paths: Iterable[str], root: PurePath | None) -> None:
        self._root = _normal(str(root)).rstrip("/") + "/" if root else None
        self._paths = {_normal(path): path for path in paths}
        self._by_ending: defaultdict[str, list[str]] = defaultdict(list)
        for normal, path in self._paths.items():
            for ending in _endings(normal)[1:]:
                self._by_ending[ending].append(path)

    def fits(self, spelling: str, *, has_prefix: bool) -> Iterator[tuple[_Fit, str]]:
        if self._root and spelling.startswith(self._root):
            if path := self._paths.get(spelling.removeprefix(self._root)):
                yield (MAX_PATH_PARTS + 1, 0), path
            return
        has_prefix = has_prefix or bool(_ABSOLUTE.match(spelling)) or spelling.startswith("../")
        endings = _endings(spelling)
        for dropped, ending in enumerate(endings if has_prefix else endings[:1]):
            if path := self._paths.get(ending):
                yield (len(endings) - dropped, -dropped), path
                return
        # The report is relative to a folder inside the repository. Two such files are a tie.
        for path in self._by_ending.get(spelling, [])[:2]:
            yield (len(endings), -MAX_PATH_PARTS), path


def _spellings(spelt: str, sources: list[str]) -> list[str]:
    path = _normal(spelt)
    if _ABSOLUTE.match(path):
        return [path]
    return [path, *(_normal(f"{source}/{path}") for source in sources)]


def _normal(path: str) -> str:
    path = posixpath.normpath(path.replace("\\", "/").removeprefix("file://"))
    return path[0].upper() + path[1:] if path[1:3] == ":/" else path


def _endings(path: str) -> list[str]:
    """`a/b/c`, `b/c` and `c`."""
    parts = path.split("/")[-MAX_PATH_PARTS:]
    return ["/".join(parts[at:]) for at in range(len(parts))]


def _sole_best(fits: list[tuple[_Fit, _T]]) -> tuple[_Fit, _T] | None:
    top = max((fit for fit, _ in fits), default=None)
    best = {each for each in fits if each[0] == top}
    return best.pop() if len(best) == 1 else None
