"""Languages, under the identifiers that VS Code gives them. Any other name stands for itself."""

import re

ANY = "any"  # of a snippet that is for no language in particular

_NAMES = """
    bat:cmd,batch c clojure:clj cpp:c++,cxx csharp:c#,cs css dart dockerfile:docker elixir erlang
    fsharp:f# go:golang graphql groovy haskell:hs html ini java javascript:js,node,nodejs
    javascriptreact:jsx json jsonc julia kotlin:kt latex less lua makefile:make markdown:md
    objective-c:objc perl php plaintext:text,txt powershell:ps1,pwsh python:py,python3 r ruby:rb
    rust:rs scala scss shellscript:shell,sh,bash,zsh sql svelte swift terraform:tf toml
    typescript:ts typescriptreact:tsx vue xml yaml:yml zig
"""
_IDENTIFIERS = {
    name: entry.partition(":")[0] for entry in _NAMES.split() for name in re.split("[:,]", entry)
}


def identifiers(language: str) -> list[str]:
    """`py` gives python, and `css, less` gives both."""
    names = filter(None, (name.strip() for name in language.lower().split(",")))
    return list(dict.fromkeys(_IDENTIFIERS.get(name, name) for name in names)) or [ANY]


def of_file(name: str) -> str:
    """VS Code keeps one language's snippets in a file such as `python.json`."""
    stem, _, suffix = name.lower().rpartition(".")
    words = [stem] if stem in _IDENTIFIERS else re.split(r"[\W_]+", stem)
    named = {_IDENTIFIERS[word] for word in words if word in _IDENTIFIERS}
    return named.pop() if len(named) == 1 and suffix != "code-snippets" else ANY
