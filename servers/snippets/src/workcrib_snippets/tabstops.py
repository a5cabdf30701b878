"""Snippet code as text and placeholders, in VS Code's syntax, pet's, or plain code."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from workcrib_snippets import languages
from workcrib_snippets.content import Content

_DEEPEST = 20


@dataclass
class Stop:
    name: str  # a tab stop's number, or a variable
    source: str
    default: "list[Part] | None" = None
    choices: list[str] = field(default_factory=list)
    transform: tuple[str, str, str] | None = None  # pattern, format and flags


Part = str | Stop

_NAME = r"(\d+|[A-Za-z_]\w*)"
_TOKEN = re.compile(
    rf"""\\(?P<escaped>[$}}\\])
    | \${_NAME} | \$\{{{_NAME}\}}
    | \$\{{(\d+)\|(?P<choices>(?:\\.|[^|\\])++)\|\}}
    | \$\{{{_NAME}/(?P<pattern>(?:\\.|[^/\\])*+)
        /(?P<format>(?:\\.|\$\{{\d+:[^}}]{{0,200}}\}}|[^/\\])*+)/(?P<flags>[a-z]*)\}}
    | (?P<opens>\$\{{{_NAME}:) | (?P<closes>\}})""",
    re.VERBOSE | re.ASCII | re.DOTALL,
)
_PET = re.compile(r"<([^<>=\s](?:[^<>=]*[^<>=\s])?)(?:=([^<>]*))?>")
# In plain code. What follows a colon must not be one of the shell's own forms, as in ${1:-x}.
_PLAIN = re.compile(
    r"""\$\{(\w+)(?::(?![-=?+])([^{}\n]*)|\|([^|{}\n]+)\|)?\}
    | \{\{[ ]*([A-Za-z_]\w*)[ ]*\}\} | \$(\d+)""",
    re.VERBOSE,
)


def parse(content: Content, asked: Collection[str] = ()) -> list[Part]:
    """`asked` holds the names that the caller has values for."""
    if content.syntax == "vscode":
        return _vscode(content.code)
    if content.syntax == "pet":
        return _around(content.code, [(m, _parameter(m)) for m in _PET.finditer(content.code)])
    return _plain(content.code, "shellscript" in languages.identifiers(content.language), asked)


def _vscode(code: str) -> list[Part]:
    parts: list[Part] = []
    opened: list[tuple[re.Match[str], int]] = []  # each with its place among the parts
    done = 0
    for token in _TOKEN.finditer(code):
        parts.append(code[done : token.start()])
        done = token.end()
        name = token[2] or token[3] or token[4] or token[6]
        if token["closes"] and opened:
            opener, at = opened.pop()
            parts[at:] = [Stop(opener[11], code[opener.start() : done], parts[at + 1 :])]
        elif not name:
            if token["opens"] and len(opened) < _DEEPEST:
                opened.append((token, len(parts)))
            parts.append(token["escaped"] or token[0])  # an opener that never closes is text
        elif token["choices"]:
            choices = re.findall(r"(?:\\.|[^,\\])+", token["choices"])
            unescaped = [re.sub(r"\\([,|\\])", r"\1", each) for each in choices]
            parts.append(Stop(name, token[0], choices=unescaped))
        elif token["pattern"] is not None:
            transform = token["pattern"], token["format"], token["flags"]
            parts.append(Stop(name, token[0], transform=transform))
        else:
            parts.append(Stop(name, token[0]))
    return [*parts, code[done:]]


def _parameter(match: re.Match[str]) -> Stop:
    if choices := re.findall(r"\|_(.*?)_\|", match[2] or ""):
        return Stop(match[1], match[0], choices=choices)
    return Stop(match[1], match[0], [match[2]] if match[2] else None)


def _plain(code: str, shell: bool, asked: Collection[str]) -> list[Part]:
    found = []
    for match in _PLAIN.finditer(code):
        default = match[2]
        if not (shell and default and re.fullmatch(r"[ \d:-]+|\$.*", default)):  # a substring
            stop = Stop(match[1] or match[4] or match[5], match[0])
            stop.default = None if default is None else [default]
            stop.choices = match[3].split(",") if match[3] else []
            found.append((match, stop))
    # `$1` is the language's own, unless it is asked for or the code also has a `${1:label}`.
    labelled = {s.name for _, s in found if s.name.isdigit() and (s.default or s.choices)}
    if labelled and not shell:
        labelled.add("0")
    labelled.update(asked)
    return _around(code, [(m, s) for m, s in found if not s.name.isdigit() or s.name in labelled])


def _around(code: str, found: list[tuple[re.Match[str], Stop]]) -> list[Part]:
    parts: list[Part] = []
    done = 0
    for match, stop in found:
        parts += [code[done : match.start()], stop]
        done = match.end()
    return [*parts, code[done:]]


def stops(parts: list[Part]) -> list[Stop]:
    """Every placeholder, nested ones included."""
    outer = [part for part in parts if isinstance(part, Stop)]
    return [each for stop in outer for each in (stop, *stops(stop.default or []))]


def for_vscode(content: Content) -> str:
    """A body from which VS Code inserts this code, with its placeholders as tab stops."""
    if content.syntax == "vscode":
        return content.code
    numbers: dict[str, int] = {}

    def written(part: Part) -> str:
        if isinstance(part, str):
            return re.sub(r"[$\\]", r"\\\g<0>", part)
        if content.syntax == "plain" and not part.name.isdigit():
            return written(part.source)  # ${name} may be the language's own
        number = (
            part.name
            if content.syntax == "plain"
            else numbers.setdefault(part.name, len(numbers) + 1)
        )
        if part.choices:
            choices = ",".join(re.sub(r"[,|\\]", r"\\\g<0>", each) for each in part.choices)
            return f"${{{number}|{choices}|}}"
        label = "".join(map(written, part.default or [part.name] * (content.syntax == "pet")))
        return f"${{{number}{label and ':'}" + label.replace("}", r"\}") + "}"

    return "".join(map(written, parse(content)))
