"""Which .env files a project has, what each sets, and how two differ."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from workcrib_core import Paging, UserError
from workcrib_core.files import Files
from workcrib_environments.disclosure import harmless, is_inline_secret
from workcrib_environments.filters import name_filter
from workcrib_environments.models import Comparison, Environment, Environments, Variable, Variables
from workcrib_environments.variables import dotenv
from workcrib_formats.folders import MAX_FILES, SKIPPED_NAMES, list_files

TEMPLATE_WORDS = ("example", "sample", "template", "dist")

_ENV_FILE = re.compile(
    r"\.env(?:[._-](?P<after>.+))?|(?P<before>.+?)\.env(?:\.(?P<last>.+))?"
    r"|env(?:\.|[-_](?=example|sample|template))(?P<only>.+)"
)
_OTHER_KIND = re.compile(
    r"\.(?:[cm]?[jt]sx?|py[ci]?|go|rb|rs|php|java|sh|md|json|ya?ml|toml|sw.|map|[ch]|html)\Z"
)


def environment_name(file_name: str) -> str | None:
    """`production` for `.env.production` or `production.env`, and None for any other file."""
    if not (found := _ENV_FILE.fullmatch(file_name)) or _OTHER_KIND.search(file_name):
        return None
    return ".".join(filter(None, found.groups())) or "default"


def environments(files: Files, folder: Path, paging: Paging) -> Environments:
    found = sorted(filter(files.allows, _env_files(folder)), key=lambda p: (len(p.parts), p))
    in_git = any((each / ".git").exists() for each in (folder, *folder.parents))
    seen_by_git = set(list_files(folder)) if in_git and found else set()
    items = []
    for path in paging.of(found):
        name = environment_name(path.name) or ""
        is_template = any(word in TEMPLATE_WORDS for word in re.split(r"[._-]", name))
        item = Environment(file=files.shown(path), name=name, is_template=is_template)
        if in_git and not path.is_symlink():
            item.ignored_by_git = path.relative_to(folder).as_posix() not in seen_by_git
        try:
            item.variables = len(dotenv.read(path).variables)
        except UserError as error:
            item.problem = str(error)
        items.append(item)
    return Environments(items=items, total=len(found))


def _env_files(folder: Path) -> Iterator[Path]:
    """Ignore files do not count here, since most .env files are ignored."""
    count = 0
    for base, folders, names in os.walk(folder):
        folders[:] = [] if "pyvenv.cfg" in names and count else set(folders) - SKIPPED_NAMES
        if (count := count + len(names)) > MAX_FILES:
            raise UserError(f"{folder} holds more than {MAX_FILES:,} files. Give a subfolder.")
        yield from (Path(base, name) for name in names if "env" in name and environment_name(name))


def variables(path: Path, part: str, offset: int) -> Variables:
    found = [
        Variable(name=name, value=harmless(name, each.masked), line=each.entry.line)
        for name, each in _matching(dotenv.read(path), part).items()
    ]
    hidden = sum(each.value is None for each in found)
    return Variables(total=len(found), hidden=hidden, variables=found[offset:])


def compare(path_a: Path, path_b: Path, part: str) -> Comparison:
    a, b = (_matching(dotenv.read(path, exact=True), part) for path in (path_a, path_b))
    if part and not (a or b):
        raise UserError("Neither file has a variable that fits filter. Change it, or leave it out.")
    same = [name for name in a if name in b and a[name].value == b[name].value]
    return Comparison(
        identical=len(same) == len(a) == len(b),
        same=len(same),
        only_in_a=[name for name in a if name not in b],
        only_in_b=[name for name in b if name not in a],
        different=[name for name in a if name in b and a[name].value != b[name].value],
        shared_secrets=[name for name in same if is_inline_secret(name, a[name].value)],
    )


def _matching(file: dotenv.EnvFile, part: str) -> dict[str, dotenv.Defined]:
    wanted = name_filter(part)
    return {name: each for name, each in file.variables.items() if wanted(name)}
