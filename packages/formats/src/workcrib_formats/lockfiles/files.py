"""A lockfile or manifest, and safe access to the files around it."""

import re
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from workcrib_core.errors import UserError
from workcrib_formats import folders, jsonc
from workcrib_formats.lockfiles.registries import Registries
from workcrib_formats.textfiles import read_text

MAX_BYTES = 50_000_000


@dataclass(frozen=True)
class File:
    path: Path
    within: Path  # no file outside this resolved folder is read on its behalf
    registries: Registries

    def text(self) -> str:
        text = read_text(self.path, MAX_BYTES).replace("\r\n", "\n").replace("\r", "\n")
        if (at := ("\n" + text).find("\n<<<<<<< ")) >= 0:
            line = text.count("\n", 0, at) + 1
            raise UserError(f"{self.path.name} has a merge conflict at line {line}. Resolve it.")
        return text

    def json(self) -> Any:
        return jsonc.loads(self.text(), self.path.name)

    def toml(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text())
        except tomllib.TOMLDecodeError as error:
            raise UserError(f"{self.path.name} is not valid TOML: {error}. Correct it.") from None

    def beside(self, relative: str) -> Self | None:
        path = self.path.parent / relative
        allowed = path.is_file() and path.resolve().is_relative_to(self.within)
        return replace(self, path=path) if allowed else None

    def below(self, name: str) -> dict[str, Self]:
        """The files of this name in and under this file's folder, by their relative folder."""
        wanted = re.compile(rf"(?:(.*)/)?{re.escape(name)}")
        return {
            match[1] or "": replace(self, path=self.path.parent / path)
            for path in folders.list_files(self.path.parent)
            if path.endswith(name) and (match := wanted.fullmatch(path))
        }

    def unreadable(self, line: int, expected: str) -> UserError:
        # The line itself is not quoted, as it may hold an address with a password.
        return UserError(f"Line {line} of {self.path.name} is not {expected}. Correct it.")
