"""What a change leaves out or takes away: tests, a lockfile, a public function."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from workcrib_core.errors import counted
from workcrib_diff_analysis.catalog import Hit, hit
from workcrib_diff_analysis.inputs import Given
from workcrib_diff_analysis.subjects import Subject, is_test
from workcrib_formats.diffs import FileDiff
from workcrib_formats.source import MAX_BYTES, Source, definitions

_CODE = re.compile(r"\s*(?!#|//|/?\*|import\b|from\b)\S")

_JSON_ENTRY = (
    r'\s*"(?!(?:version|node|npm|pnpm|yarn|php)")([^"]+": *"(?:[~^<>=*]|\d+\.|npm:)[^"]*)"'
)
_TOML_ENTRY = (
    r"\s*(?![\w-]*(?i:version|python|edition|resolver)\b)"
    r'([\w-]+ *= *(?:"[~^<>=]*\d+\.[^"]*"|"[~^*][^"]*"|\{ *(?:version|git)\b.*))'
)
_REQUIREMENT = r'\s*(?:dependencies *= *\[)?("[\w.\[\],-]+ *(?:[<>~=!]=|[<>]) *\d.*")'
# A manifest's lines that name a dependency, and its possible lockfiles.
_MANIFESTS = {
    "package.json": (_JSON_ENTRY, ["package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock"]),
    "composer.json": (_JSON_ENTRY, ["composer.lock"]),
    "pyproject.toml": (f"{_REQUIREMENT}|{_TOML_ENTRY}", ["uv.lock", "poetry.lock", "pdm.lock"]),
    "Pipfile": (_TOML_ENTRY, ["Pipfile.lock"]),
    "Cargo.toml": (_TOML_ENTRY, ["Cargo.lock"]),
    "go.mod": (r"\s*(?:require )?(\S+\.\S+ v\d\S+)", ["go.sum"]),
    "Gemfile": (r"\s*(gem [^#]*[^#\s])", ["Gemfile.lock"]),
}

_PUBLIC_FUNCTION = {
    "python": r"(?:async )?def ([a-zA-Z]\w*)|    (?:async )?def ([a-zA-Z]\w*)\((?:self|cls)\b",
    "javascript": r"export (?:async )?function\*? ?([\w$]+)"
    r"|(?:export const |(?:module\.)?exports\.)([\w$]+) = (?:async )?(?:function|\(|\w+ =>)",
    "go": r"func (?:\((?:\w+ )?\*?[A-Z][^)]*\) )?([A-Z]\w*)",
    "java": r"\s*public (?!class|record|enum|interface)[\w<>\[\],.? ]{1,200} ([a-z]\w*)\(",
}
_PRIVATE_PATH = re.compile(r"(?:^|/)(?:internal/|_[a-z]|scripts?/|migrations/)")
# A line that gives a name a meaning: a definition, an import, an export or an alias.
_DEFINES = re.compile(
    r"\b(?:def|function|func(?: \([^)]*\))?|class|const|let|var|as)\*? +([\w$]+)"
    r"|^\s*(?:[\w.]+\.)?(\w+)(?: = |,?$)|\b(?:public|protected)\b[^(=]* (\w+)\("
)


def hits(given: Given, subjects: list[Subject]) -> Iterator[tuple[str, Hit]]:
    """`subjects` stand for `given.files`, one each."""
    own = [
        (file, subject)
        for file, subject in zip(given.files, subjects, strict=True)
        if subject.language and not (subject.is_test or subject.is_example or subject.is_generated)
    ]
    yield from _untested(given, [file for file, _ in own])
    yield from _removed_functions(given, own)
    changed = {file.path for file in given.all_files}
    for file in given.files:
        yield from _stale_lockfile(given, file, changed)


def _untested(given: Given, sources: list[FileDiff]) -> Iterator[tuple[str, Hit]]:
    if any(is_test(file.path) for file in given.all_files):
        return
    code = {f.path: [n for n, line in f.added() if _CODE.match(line)] for f in sources}
    if total := sum(map(len, code.values())):
        path = max(code, key=lambda each: len(code[each]))
        yield path, hit("no-tests", code[path][0], counted(total, "line"))


def _stale_lockfile(given: Given, file: FileDiff, changed: set[str]) -> Iterator[tuple[str, Hit]]:
    path = PurePosixPath(file.path)
    if path.name not in _MANIFESTS or file.status == "deleted" or is_test(file.path):
        return
    pattern, names = _MANIFESTS[path.name]

    def entries(lines: list[tuple[int, str]]) -> dict[str, int]:
        found = ((re.match(pattern, line), number) for number, line in lines)
        return {entry[entry.lastindex or 0]: number for entry, number in found if entry}

    old, new = entries(file.removed()), entries(file.added())
    lines = [number for entry, number in new.items() if entry not in old]
    dropped = [number for entry, number in old.items() if entry not in new]
    if dropped and path.name != "go.mod":  # a sum that is no longer needed does no harm
        lines.append(_new_line(file, dropped[0]))
    lockfiles = [str(folder / name) for folder in path.parents for name in names]
    if not lines or changed.intersection(lockfiles):
        return
    if not given.repository:
        yield file.path, hit("stale-lockfile", lines[0], "its lockfile, if it has one,", "low")
    elif present := given.repository.old_texts(lockfiles):
        yield file.path, hit("stale-lockfile", lines[0], next(iter(present)))


def _removed_functions(
    given: Given, sources: list[tuple[FileDiff, Subject]]
) -> Iterator[tuple[str, Hit]]:
    removed = [
        (file, subject, names)
        for file, subject in sources
        if not _PRIVATE_PATH.search(file.path)
        and (names := _function_names(subject, file.removed()))
    ]
    if not removed:
        return
    kept = _defined_by_added_lines(given.all_files)
    removed = [each for each in removed if each[2].keys() - kept]
    old_paths = [file.old_path for file, _, _ in removed]
    old_texts = given.repository.old_texts(old_paths) if given.repository else {}
    for file, subject, names in removed:
        gone = names.keys() - kept - _function_names(subject, subject.lines.items()).keys()
        if subject.language and 0 < len(text := old_texts.get(file.old_path, "")) < MAX_BYTES:
            gone &= {
                each.name
                for each in definitions(Source(text, subject.language))
                if each.public and "Override" not in each.decorators
            }
        if gone:
            line = _new_line(file, min(names[name] for name in gone))
            found = hit("removed-public-function", line, ", ".join(sorted(gone)))
            # Python does not mark an override, whose removal leaves the inherited method.
            removed_lines = dict(file.removed())
            if subject.language == "python" and all(
                removed_lines[names[n]][0] == " " for n in gone
            ):
                found = found._replace(severity="low")
            yield file.path, found


def _function_names(subject: Subject, lines: Iterable[tuple[int, str]]) -> dict[str, int]:
    pattern = re.compile(_PUBLIC_FUNCTION[subject.family])
    found = ((pattern.match(line), number) for number, line in lines)
    return {name[name.lastindex or 0]: number for name, number in found if name}


def _defined_by_added_lines(files: list[FileDiff]) -> set[str]:
    names = set()
    for file in files:
        for _, line in file.added():
            if re.match(r"\s*(?:from |import |export \{|module\.exports)", line):
                names.update(re.findall(r"[\w$]+", line))
            else:
                names.update(*_DEFINES.findall(line[:300]))
    return names


def _new_line(file: FileDiff, old: int) -> int:
    """The line of the new file at which a removed line stood."""
    hunk = next(each for each in reversed(file.hunks) if each.old_start <= old)
    at_old, at_new = hunk.old_start, hunk.new_start
    for line in hunk.lines:
        if at_old == old and line[0] == "-":
            break
        at_old, at_new = at_old + (line[0] != "+"), at_new + (line[0] != "-")
    return max(min(at_new, hunk.new_start + len(hunk.new_lines()) - 1), 1)
