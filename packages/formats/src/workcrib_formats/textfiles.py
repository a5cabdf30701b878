"""A user's file, read within a size limit."""

import json
from pathlib import Path

from workcrib_core.errors import UserError


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        if not path.is_file():
            raise UserError(f"{path} is not a file. Give the path of a file that exists.")
        if (size := path.stat().st_size) > max_bytes:
            raise UserError(
                f"{path.name} has {size:,} bytes, and the limit is {max_bytes:,}. "
                "Give a smaller file."
            )
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: Path, max_bytes: int, *, exact: bool = False) -> str:
    """The file's text, less its byte order mark, with line ends as they are.

    UTF-8, or the UTF-16 that PowerShell writes. Any other byte becomes U+FFFD, or with `exact`,
    for text that is stored or written back, is an error.
    """
    data = read_bytes(path, max_bytes)
    try:
        return data.decode(json.detect_encoding(data), "strict" if exact else "replace")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path.name} is not UTF-8 on line {line}. Save it as UTF-8.") from None
