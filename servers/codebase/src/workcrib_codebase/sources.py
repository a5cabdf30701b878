"""The source files of a folder, and what each defines and imports."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from workcrib_codebase.remembered import PerFile
from workcrib_core import Call, UserError
from workcrib_core.errors import counted
from workcrib_formats.folders import list_files
from workcrib_formats.source import Import, Source, imports, language_of
from workcrib_formats.source.languages import SUPPORTED

Value = TypeVar("Value")

_OTHER_CODE = "astro c cc clj cpp cs dart erl ex hs kt lua m php pl r rb rs scala svelte swift vue"
_OTHER_ENDINGS = tuple(f".{ending}" for ending in _OTHER_CODE.split())
_TEST = re.compile(
    r"(?:^|/)(?:_*(?:tests?|specs?|e2e|testdata|fixtures?|mocks)_*/|test_[^/]*$|conftest\.py$)"
    r"|(?:_test|\.test|\.spec|(?<=[a-z])Tests?)\.\w+$"
)
_NOT_UTF8 = re.compile("[\ud800-\udfff]")
_MAINS = {
    "python": re.compile(r"""\nif +__name__ *== *["']__main__["']"""),
    "go": re.compile(r"\nfunc main\(\)"),
    "java": re.compile(r"static +void +main *\("),
}
_JAVA_WORD = re.compile(
    r'''//.*|/\*[\s\S]*?(?:\*/|\Z)|"""[\s\S]*?(?:"""|\Z)|"(?:[^"\\\n]|\\.)*+"?|'\\?.'|'''
    r"\bpackage\s+([\w.]+)|(?<![\w.])([A-Z]\w*)"
)


class Links(NamedTuple):
    """What ties a file to others."""

    imports: list[Import]
    has_main: bool
    java_package: str
    java_names: dict[str, int]  # what may be a class, with the line of its first use


@dataclass
class Listing:
    """A folder's own files, relative to it, and what could not be read of them."""

    folder: Path
    files: list[str]
    problems: list[str]

    @classmethod
    def of(cls, call: Call, path: Path) -> "Listing":
        if path.is_file():
            return cls(path.parent, [path.name], [])
        files = list_files(path)
        if call.files.home.is_relative_to(path):
            home = call.files.home.relative_to(path).as_posix() + "/"
            links = (f for f in files if not f.startswith(home))
            files = [f for f in links if not (path / f).is_symlink() or call.files.allows(path / f)]
        # A reply cannot hold such a name.
        odd = [file for file in files if not file.isascii() and _NOT_UTF8.search(file)]
        problems = [f"{file!a}: its name is not UTF-8." for file in odd]
        return cls(path, sorted({*files} - {*odd}) if odd else files, problems)

    def read(
        self, reader: Callable[[str], Value], files: Iterable[str]
    ) -> Iterator[tuple[str, Value]]:
        """What `reader` makes of each file. One that it cannot read goes to `problems`."""
        base = f"{self.folder}/"
        for file in files:
            try:
                yield file, reader(base + file)
            except UserError as error:
                self.problems.append(f"{file}: {str(error).removeprefix(Path(file).name + ' ')}")
            except OSError as error:
                self.problems.append(f"{file}: {error.strerror}.")

    def code(self, prefix: str = "") -> list[str]:
        """The files in a supported language, of which there must be one. Others are noted."""
        files = [file for file in self.files if file.startswith(prefix)]
        self.problems += other_languages(files)
        if not (found := list(filter(language_of, files))):
            raise UserError(
                f"{self.folder / prefix} has no code in a supported language: {SUPPORTED}."
            )
        return found


def other_languages(files: Iterable[str]) -> list[str]:
    endings = Counter(file.rpartition(".")[2] for file in files if file.endswith(_OTHER_ENDINGS))
    return [
        f"{counted(count, f'.{ending} file')}: the language is not supported."
        for ending, count in endings.most_common()
    ]


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def shown_prefix(call: Call, folder: Path) -> str:
    """What makes a path in `folder` one that other tools take."""
    return "" if folder == call.files.base else call.files.shown(folder) + "/"


def _links(path: str) -> Links:
    source = Source.from_file(Path(path))
    if "\0" in source.text[:8000]:  # such as a video that ends in .ts
        return Links([], False, "", {})
    package, line, counted_to = "", 1, 0
    names: dict[str, int] = {}
    for word in _JAVA_WORD.finditer(source.text) if source.language == "java" else ():
        package = package or word[1] or ""
        if word[2] and word[2] not in names:
            line, counted_to = line + source.text.count("\n", counted_to, word.end()), word.end()
            names[word[2]] = line
    main = _MAINS.get(source.language)
    return Links(imports(source), bool(main and main.search("\n" + source.text)), package, names)


links_of = PerFile(_links)
