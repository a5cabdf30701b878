"""A template: a folder with a `template.toml` and, under `files/`, what it writes."""

import json
import keyword
import re
import sys
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from jinja2 import StrictUndefined
from jinja2.sandbox import SandboxedEnvironment
from pydantic import BaseModel, ValidationError

from workcrib_core.errors import UserError, did_you_mean, listed, shortened
from workcrib_formats.textfiles import read_bytes, read_text

BUILT_IN = Path(__file__).with_name("templates")
MANIFEST = "template.toml"
MOST_FILES = 2_000
MOST_FILE_BYTES = 10_000_000

Options = Mapping[str, str | bool]

_JINJA = SandboxedEnvironment(
    undefined=StrictUndefined, keep_trailing_newline=True, trim_blocks=True, lstrip_blocks=True
)
# A string as JSON, TOML, Python and TypeScript all read it.
_JINJA.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False).replace(
    "\x7f", r"\u007f"
)


class Manifest(BaseModel, extra="forbid"):
    description: str
    kind: Literal["project", "component"] = "project"
    options: dict[str, str | bool] = {}
    next_steps: list[str] = []
    python_module: bool = False  # the name is imported, so it must be free
    reserved: list[str] = []  # names that the template's own code uses


@dataclass(frozen=True)
class Rendered:
    files: dict[str, bytes]
    executable: set[str]
    next_steps: list[str]


def manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        return Manifest.model_validate(tomllib.loads(read_text(path, 100_000, exact=True)))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"{path} is not valid: {fault['loc'][0]}: {fault['msg']}.") from None


def spellings(name: str) -> dict[str, str]:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9 _.-]{0,63}", name):
        raise UserError(
            f"The name {shortened(name)!r} must start with a letter, and hold at most 64 letters "
            "from A to Z, digits, spaces, dashes, dots or underscores."
        )
    words = re.findall(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z\d]+", name)
    pascal = "".join(word[0].upper() + word[1:] for word in words)
    return {
        "name": name,
        "kebab": "-".join(words).lower(),
        "snake": "_".join(words).lower(),
        "pascal": pascal,
        "camel": words[0].lower() + pascal[len(words[0]) :],
    }


def render(folder: Path, name: str, options: Options, facts: Mapping[str, Any]) -> Rendered:
    about, names = manifest(folder), spellings(name)
    module = names["snake"]
    taken = about.python_module and (keyword.iskeyword(module) or module in sys.stdlib_module_names)
    if taken or module in about.reserved:
        raise UserError(f"The name {module} is taken by the language or a library. Choose another.")
    values = {**facts, **names, **about.options, **_checked(options, about.options, folder.name)}

    def filled(text: str, source: str) -> str:
        try:
            return _JINJA.from_string(text).render(values)
        except Exception as error:  # a template's expression can raise anything
            raise UserError(f"{source} of the template {folder.name} fails: {error}.") from None

    root = folder / "files"
    paths = sorted(path for path in root.rglob("*") if path.is_symlink() or not path.is_dir())
    if not 0 < len(paths) <= MOST_FILES:
        raise UserError(f"{root} must hold from 1 to {MOST_FILES:,} files, and has {len(paths):,}.")
    rendered = Rendered({}, set(), [filled(step, MANIFEST) for step in about.next_steps])
    for path in paths:
        source = path.relative_to(root).as_posix()
        if not path.resolve().is_relative_to(folder.resolve()):
            raise UserError(f"{path} is a link that leads out of its template. Copy the file in.")
        target = filled(source.removesuffix(".jinja"), source)
        if not all(target.split("/")):
            continue  # a name that comes out empty turns the file off
        if ".." in PurePosixPath(target).parts or target in rendered.files:
            raise UserError(f"{source} would be written to {target}, outside or twice. Rename it.")
        if path.suffix == ".jinja":
            content = filled(read_text(path, MOST_FILE_BYTES, exact=True), source).encode()
        else:
            content = read_bytes(path, MOST_FILE_BYTES)
        rendered.files[target] = content
        if content.startswith(b"#!"):
            rendered.executable.add(target)
    return rendered


def _checked(given: Options, defaults: Options, template: str) -> Options:
    checked: dict[str, str | bool] = {}
    for name, value in given.items():
        if name not in defaults:
            hint = did_you_mean(name[:100], defaults) or f" It has {listed(defaults) or 'none'}."
            raise UserError(f"The template {template} has no option {shortened(name)}.{hint}")
        if isinstance(defaults[name], bool):
            value = {"true": True, "false": False}.get(str(value).lower(), value)
        if type(value) is not type(defaults[name]):
            kind = "true or false" if isinstance(defaults[name], bool) else "text"
            raise UserError(f"The option {name} ({value!r}) must be {kind}.")
        checked[name] = value
    return checked
