"""Reads a profile in any of the supported formats, which it tells by their content."""

import json
from pathlib import Path

from workcrib_core.errors import UserError
from workcrib_diff_analysis.profiles import pstats, stacks
from workcrib_diff_analysis.profiles.records import Frame, Profile
from workcrib_formats.textfiles import read_bytes, read_text

__all__ = ["Frame", "Profile", "read"]

MAX_BYTES = 100_000_000
_FORMATS = "pstats, .cpuprofile, speedscope or folded stacks"


def read(path: Path) -> Profile:
    try:
        profile = _parsed(path)
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise UserError(
            f"{path.name} is cut off, or is not a profile. Give a whole file of {_FORMATS}."
        ) from None
    if not 0 < sum(profile.own.values()) < float("inf"):
        raise UserError(f"{path.name} holds no samples. Give {_FORMATS} from a run that did work.")
    return profile


def _parsed(path: Path) -> Profile:
    data = read_bytes(path, MAX_BYTES)
    if data.startswith(b"\x1f\x8b"):
        raise UserError(f"{path.name} is compressed, as pprof's files are. Give {_FORMATS}.")
    if pstats.is_pstats(data):
        return pstats.read(data)
    text = read_text(path, MAX_BYTES)
    if not text.lstrip().startswith("{"):
        return stacks.folded(text)
    document = json.loads(text)
    return stacks.speedscope(document) if "shared" in document else stacks.cpuprofile(document)
