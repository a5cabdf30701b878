"""The testing server's settings."""

from pathlib import Path

from workcrib_core.settings import Setting

PYTHON = Setting[Path | None](
    "python",
    Path,
    None,
    "The interpreter that record-unit-tests runs your code with. Default: the project's .venv.",
)
