"""Tools for regular expressions."""

# ruff: noqa: PT028 (test_regex is a tool)

from functools import partial
from typing import Annotated

from pydantic import Field

from workcrib_core import Call
from workcrib_core.errors import UserError
from workcrib_snippets import server
from workcrib_snippets.regex import converting, explaining, matching
from workcrib_snippets.regex.models import Converted, Explained, Flavor, Tested

Pattern = Annotated[str, Field(min_length=1, max_length=5000), "Without slashes or quotes"]
Flags = Annotated[str, Field(max_length=10), "Letters, such as gi"]
Texts = Annotated[list[Annotated[str, Field(max_length=1_000_000)]], Field(max_length=1000)]
AnyFlavor = Annotated[Flavor, "Default: the first that takes the pattern"]


@server.reads(more="failures counts them all. Test fewer strings at once to see each.")
def test_regex(
    call: Call,
    pattern: Pattern,
    test_strings: Texts,
    flags: Flags = "",
    flavor: AnyFlavor | None = None,
    should_not_match: Texts | None = None,
) -> Tested:
    """Search strings with a regular expression, under a time limit. Returns each one's match and
    groups, and whether all went as expected.

    Use it to check a pattern before it goes into code.
    """
    if not (test_strings or should_not_match):
        raise UserError("testStrings is empty. Give at least one string.")
    return matching.test(call, pattern, flavor, flags, test_strings, should_not_match or [])


@server.reads(more="Explain the rest of the pattern apart.")
def explain_regex(
    call: Call, pattern: Pattern, flags: Flags = "", flavor: AnyFlavor | None = None
) -> Explained:
    """Explain a regular expression and look for catastrophic backtracking. Returns its parts, the
    risk, an input that causes it, and a safer pattern.

    Use it to read a pattern, or before one meets untrusted text.
    """
    return explaining.explain(call, pattern, flavor, flags)


@server.reads(whole=True, more="Convert the pattern in pieces.")
def convert_regex(
    call: Call, pattern: Pattern, from_: Flavor, to: Flavor, flags: Flags = ""
) -> Converted:
    """Convert a regular expression to another flavor. Returns the pattern and its flags, or null
    if there is none, and what cannot be carried over.

    Use it when porting code.
    """
    return call.work(partial(converting.convert, pattern, from_, to, flags), seconds=20)
