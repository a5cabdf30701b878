"""The meaning of a log's line, by the patterns in signals.toml."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files

import re2  # type: ignore[import-untyped]

_FILE = r"[\w./\\@+~:-]*\w\.[A-Za-z]\w{0,9}"
# What Actions, Docker, Compose, Turborepo and the like put before a program's own line.
_PREFIX = re.compile(
    r"##\[error\]|#\d+ \d+\.\d+ |[\w.-]+ +\| |[\w@/-]+:[\w:-]+: |\[(?:\d\d:\d\d:\d\d|\d)\] "
)


@dataclass(frozen=True)
class Signal:
    name: str
    weight: float = 0
    before: float = 0
    after: float = 0
    passes: float = 1


def _load() -> tuple[re2.Set, list[Signal]]:
    options = re2.Options()
    options.max_mem = 64 << 20
    matcher, owners = re2.Set.SearchSet(options), []
    tables = tomllib.loads(files(__package__).joinpath("signals.toml").read_text("utf-8"))
    for name, table in tables.items():
        patterns = table.pop("patterns")
        owners += [Signal(name, **table)] * len(patterns)
        for pattern in patterns:
            matcher.Add(pattern.replace("FILE", _FILE))
    matcher.Compile()
    return matcher, owners


_MATCHER, _OWNERS = _load()
PLAIN = Signal("plain")


def meaning(line: str) -> Signal:
    found = _MATCHER.Match(line := line.strip()) or []
    if prefix := _PREFIX.match(line):
        found += _MATCHER.Match(line[prefix.end() :].lstrip()) or []
    return _OWNERS[min(found)] if found else PLAIN
