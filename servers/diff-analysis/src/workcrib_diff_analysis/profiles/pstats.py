"""Reads the files of cProfile.

They are `marshal` data, which Python's own loader trusts: it builds code objects, and may crash on
a damaged file. This reader knows only the dicts, tuples, strings and numbers of a profile.
"""

import struct
from io import BytesIO
from typing import Any

from workcrib_diff_analysis.profiles.records import Frame, Profile

_REMEMBER = 0x80  # the flag of a value that a later one refers to
_MAX_DEPTH = 8
_END = object()


def is_pstats(data: bytes) -> bool:
    """Whether it begins as a marshalled dict that is empty or has a tuple for its first key."""
    return bytes(byte & ~_REMEMBER for byte in data[:2]) in (b"{)", b"{(", b"{0")


def read(data: bytes) -> Profile:
    profile = Profile("pstats", "seconds")
    try:
        stats = _Reader(data).value(0)
    except struct.error as error:
        raise ValueError(error) from None
    for (file, line, name), (_, calls, own, total, _) in stats.items():
        if not (isinstance(file, str) and isinstance(name, str)):
            raise TypeError("a function's key holds no names")
        frame = Frame(name) if file == "~" else Frame(name, file, int(line))
        profile.own[frame] += own
        profile.total[frame] += total
        profile.calls[frame] = int(calls)
    return profile


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.take = BytesIO(data).read
        self.remembered: list[Any] = []

    def integer(self) -> int:
        return int(struct.unpack("<i", self.take(4))[0])

    def value(self, depth: int) -> Any:
        code = self.take(1)[0]
        if depth > _MAX_DEPTH:
            raise ValueError("nested too deeply")
        slot = len(self.remembered)
        if code & _REMEMBER:
            self.remembered.append(None)
        value = self.content(chr(code & ~_REMEMBER), depth + 1)
        if code & _REMEMBER:
            self.remembered[slot] = value
        return value

    def content(self, kind: str, depth: int) -> Any:
        if kind == "r":
            return self.remembered[self.integer()]
        if kind == "i":
            return self.integer()
        if kind == "g":
            return struct.unpack("<d", self.take(8))[0]
        if kind in "zZaAuts":
            return self.take(self.size(kind in "zZ")).decode(errors="replace")
        if kind in "()":
            return tuple(self.value(depth) for _ in range(self.size(kind == ")")))
        if kind == "l":  # a count above 2**31, in digits of 15 bits
            digits = struct.unpack(f"<{(count := self.size(False))}H", self.take(2 * count))
            return sum(digit << 15 * place for place, digit in enumerate(digits[:5]))
        if kind == "{":
            entries = {}
            while (key := self.value(depth)) is not _END:
                # Hashing tuples that refer to tuples could take without end.
                if not all(isinstance(part, str | int) for part in key):
                    raise TypeError("a key that names no function")
                entries[key] = self.value(depth)
            return entries
        if kind == "0":
            return _END
        raise ValueError(f"a profile holds no value of type {kind!r}")

    def size(self, is_short: bool) -> int:
        if (size := self.take(1)[0] if is_short else self.integer()) < 0:
            raise ValueError("a negative size")
        return size
