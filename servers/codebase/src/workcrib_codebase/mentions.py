"""Where a package is named without an import: in scripts, configs, templates and styles."""

import json
import re
import tomllib
from pathlib import Path

from workcrib_codebase.remembered import PerFile
from workcrib_core import UserError
from workcrib_formats import jsonc
from workcrib_formats.source import MAX_BYTES
from workcrib_formats.textfiles import read_text

_CONFIG = re.compile(
    r"(?:^|/)(?:\.[\w-]*rc(?:\.\w+)?|[^/]*\.(?:ya?ml|toml|ini|cfg|sh|mk)|[^/]*\.(?:config|conf)\.\w+"
    r"|[jt]sconfig[^/]*\.json|(?:package|angular|nx|project)\.json|\.husky/[^/]+|\.storybook/main\.\w+"
    r"|[^/]*(?:[Dd]ocker|Make|Proc|[Jj]ust|Container)file[^/]*|(?:conf|conftest|noxfile|tasks)\.py"
    r"|[^/]*settings[^/]*\.py|settings/[^/]+\.py)$"
)
# These name packages that are not thereby used, or things that only share a package's name.
_NOT_EVIDENCE = re.compile(
    r"[-.]lock\b|compose|dependabot|renovate|pnpm-workspace|environment\.y|Cargo|cassettes?/"
    r"|ISSUE_TEMPLATE|openapi|swagger|locales?/"
)
_EMBEDS_IMPORTS = (".vue", ".svelte", ".astro", ".mdx", ".html", ".css", ".scss", ".sass", ".less")
_EMBEDDED = re.compile(
    r"""(?:\bfrom|\bimport|\brequire|@use|@forward|@plugin)\s*\(?\s*(?:url\()?["']~?([@\w][^"'\s]*)"""
)
_IN_NOTEBOOK = re.compile(r'"\s*(?:from|import) +([\w.]+)')
_NO_USE = re.compile(r"(?m)(?:^|\s)(?:#|//).*|^[ \t-]*(?:image|name|description):.*|\w+://\S+")
_WORD = re.compile(r"[@\w][\w@./-]*")
_DESCRIBES = re.compile(
    r"(?i).*dependencies.*|name|description|keywords|overrides|resolutions|pnpm|workspaces|files"
    r"|exports|repository|author|uv|poetry|pdm|deptry"
)


def is_manifest(file: str) -> bool:
    return file.endswith(("package.json", "pyproject.toml", "go.mod"))


def may_mention(file: str) -> bool:
    is_config = _CONFIG.search(file) and not _NOT_EVIDENCE.search(file)
    return bool(is_config) or file.endswith((*_EMBEDS_IMPORTS, ".ipynb", "go.mod"))


def _words(path: str) -> set[str]:
    """Each word that could name a package, a module or a command, in lower case."""
    try:
        text = read_text(Path(path), MAX_BYTES * 10)
        if path.endswith("package.json"):
            text = json.dumps(_settings(jsonc.loads(text)), indent=0)
        elif path.endswith("go.mod"):
            text = " ".join(re.findall(r"(?m)^tool\s*(\([^)]*|.*)", text))
        elif path.endswith("pyproject.toml"):
            data = tomllib.loads(text)
            project = data.get("project", {})
            parts = [data.get("tool", {}), data.get("build-system", {})]
            text = json.dumps(
                [_settings(parts), project.get("scripts"), project.get("entry-points")],
                default=str,
                indent=0,
            )
    except (UserError, ValueError, AttributeError, RecursionError):
        return set()
    if path.endswith((*_EMBEDS_IMPORTS, ".ipynb")):
        words = (_IN_NOTEBOOK if path.endswith(".ipynb") else _EMBEDDED).findall(text)
    else:
        words = _WORD.findall(_NO_USE.sub(" ", text.replace("\\n", "\n")))
    found = set()
    for word in {
        word.lower().rpartition("node_modules/")[2].removeprefix(".bin/") for word in words
    }:
        found |= {word[: end.start()] for end in re.finditer(r"[./@]|$", word)}
    return found - {""}


def _settings(value: object) -> object:
    """A manifest without what declares or describes."""
    if isinstance(value, dict):
        return {k: _settings(v) for k, v in value.items() if not _DESCRIBES.fullmatch(k)}
    return list(map(_settings, value)) if isinstance(value, list) else value


words_of = PerFile(_words)
