"""Loads a test or coverage report, up to a size."""

from pathlib import Path

from workcrib_core.errors import UserError

MAX_REPORT_BYTES = 200 << 20


def check_size(size: int, name: str) -> None:
    if size > MAX_REPORT_BYTES:
        raise UserError(
            f"{name} is larger than {MAX_REPORT_BYTES >> 20} MB. Pass a part, such as one module's."
        )


def load(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise UserError(f"There is no file {path}. Give the path of the report.")
        check_size(path.stat().st_size, str(path))
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
