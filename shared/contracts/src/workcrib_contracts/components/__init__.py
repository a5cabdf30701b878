"""Browser components that the dashboard and the servers' MCP Apps share."""

import base64
import hashlib
import re
from pathlib import Path
from typing import NamedTuple

_SHARED = ("theme.css", "board.css", "elements.js", "board.js")

_IMPORT = re.compile(r"^import [^;]+;\n", re.MULTILINE)


class Document(NamedTuple):
    html: str
    policy: str  # a Content-Security-Policy that admits its own style and script, and nothing else


def document(title: str, folder: Path, *names: str) -> Document:
    """A page of the shared components and the named styles and modules of `folder`.

    All stand inside it, since a host lets an App load no other file. The modules become one, in
    the order given, so their top-level names must differ.
    """
    files = [*map(Path(__file__).with_name, _SHARED), *map(folder.joinpath, names)]
    style, script = (
        "\n".join(file.read_text("utf-8") for file in files if file.suffix == suffix)
        for suffix in (".css", ".js")
    )
    script = _IMPORT.sub("", script)
    html = f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
<script type="module">{script}</script>
</head>
<body><noscript>This page needs JavaScript.</noscript></body>
</html>
"""
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    return Document(html, policy)


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
