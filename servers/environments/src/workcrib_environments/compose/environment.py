"""A service's variables: those of its `env_file`s, and over them its `environment`."""

import os
from collections.abc import Iterator
from pathlib import Path

from workcrib_core.errors import UserError
from workcrib_core.files import Files
from workcrib_core.models import Finding
from workcrib_core.secrets import MASK
from workcrib_environments.compose.services import Definition
from workcrib_environments.compose.values import Value, scalar
from workcrib_environments.disclosure import harmless
from workcrib_environments.variables import dotenv
from workcrib_formats.textfiles import read_text


class EnvFiles:
    """Reads each file once. One that is outside the allowed folders, or is `raw`, is not read."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.read: dict[tuple[Path, int], dotenv.EnvFile] = {}

    def faults(self, service: Definition) -> Iterator[Finding]:
        for value, file in self._of(service):
            if file is None:
                yield value.finding(
                    "missing-env-file", f"{service.name} reads {value.shown}, which does not exist."
                )
            elif file.problems:
                line, message, _ = file.problems[0]
                yield value.finding("broken-env-file", f"{value.shown}, line {line}: {message}")

    def shown(self, service: Definition) -> dict[str, str | None]:
        """Each variable with what may be shown of its value, or None if it has none."""
        found: dict[str, str | None] = {}
        for _, file in self._of(service):
            for name, each in file.variables.items() if file else ():
                found[name] = _shown(name, each.masked)
        for name, value in (service.keys.get("environment") or {}).items():
            known = name.origin.variables.get(name) if value is None else value
            found[name.shown] = None if known is None else _shown(name, known.masked)
        return found

    def _of(self, service: Definition) -> Iterator[tuple[Value, dotenv.EnvFile | None]]:
        """None stands for a required file that is missing."""
        for node in service.items("env_file"):
            entry = node if isinstance(node, dict) else {"path": node}
            value, required = scalar(entry.get("path"), service.name), entry.get("required")
            path = value.origin.folder / value.replace("\0", "")
            if not self.files.allows(path):
                continue
            if not os.path.isfile(path):  # noqa: PTH113 (pathlib raises for a name that is too long)
                if required is None or scalar(required, service.name).is_true:
                    yield value, None
            elif entry.get("format") != "raw":
                yield value, self._parsed(path, value)

    def _parsed(self, path: Path, value: Value) -> dotenv.EnvFile:
        outer = value.origin.variables
        if (key := (path, id(outer))) not in self.read:
            try:
                self.read[key] = dotenv.parse(read_text(path, dotenv.MAX_BYTES), outer)
            except UserError as error:
                raise value.error(str(error)) from None
        return self.read[key]


def _shown(name: str, value: str) -> str:
    shown = harmless(name, value)
    return MASK if shown is None else shown
