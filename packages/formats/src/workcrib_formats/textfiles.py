"""A user's text file, read within a size limit."""

import json
from pathlib import Path

from workcrib_core.errors import UserError


def read_text(path: Path, max_bytes: int) -> str:
    """The file's text, less its byte order mark, with line ends as they are.

    UTF-8, or the UTF-16 that PowerShell writes. Any other byte becomes U+FFFD, so this is for
    reading: do not write the result back.
    """
    try:
        if not path.is_file():
            raise UserError(f"{path} is not a file. Give the path of a file that exists.")
        if (size := path.stat().st_size) > max_bytes:
            raise UserError(
                f"{path.name} has {size:,} bytes, and the limit is {max_bytes:,}. "
                "Give a smaller file."
            )
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    return data.decode(json.detect_encoding(data), "replace")
