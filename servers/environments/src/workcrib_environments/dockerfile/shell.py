"""Splits a shell script into its simple commands, well enough to see what is run and how."""

import re
from typing import NamedTuple

_TOKEN = re.compile(
    r"""#.*|(?P<operator>&&|\|\||[|;&()\n])"""
    r"""|(?P<word>(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|\\.|[<>]&|[^\s|;&()])++)"""
)
_QUOTED = re.compile(r""""((?:[^"\\]|\\.)*+)"|'([^']*+)'""")
_LETTERS = re.compile("-[a-zA-Z]+")
_LEAD_IN = re.compile(r"\w+=.*|if|then|else|elif|do|while|until|!|\{|time|env|exec", re.DOTALL)


class Command(NamedTuple):
    program: str
    arguments: list[str]
    given: set[str]  # the arguments, and each letter of a `-qy` as an option of its own
    is_piped: bool  # into the next command
    by_sudo: bool

    @classmethod
    def of(cls, words: list[str], is_piped: bool = False) -> "Command":
        start = 0
        while start < len(words) and (
            _LEAD_IN.fullmatch(words[start])
            or words[start] == "sudo"
            or words[start].startswith("-")
        ):
            start += 1
        program, *arguments = words[start:] or [""]
        program = program.rpartition("/")[2]
        if program.startswith("python") and arguments[:2] == ["-m", "pip"]:
            program, arguments = "pip", arguments[2:]
        program = "pip" if program.rstrip("0123456789.") == "pip" else program
        letters = {f"-{c}" for each in arguments if _LETTERS.fullmatch(each) for c in each[1:]}
        return cls(program, arguments, {*arguments, *letters}, is_piped, "sudo" in words[:start])

    def has(self, *words: str) -> bool:
        """Whether it has any of these arguments."""
        return not self.given.isdisjoint(words)


def unquoted(word: str) -> str:
    return _QUOTED.sub(lambda found: found[0][1:-1], word)


def commands(script: str) -> list[Command]:
    found, words = [], []
    for token in _TOKEN.finditer(script.replace("\\\n", "") + "\n"):
        if token["word"]:
            words.append(unquoted(token["word"]))
        elif token["operator"] and words:
            found.append(Command.of(words, token["operator"] == "|"))
            words = []
    return found
