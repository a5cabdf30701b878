"""Conditions on whether a value comes from a web request, as far as one function shows."""

import re
from bisect import bisect_left

from ast_grep_py import SgNode

from workcrib_diff_analysis.syntax import HOLE, Tree, arguments, callee, receiver
from workcrib_formats.source.trees import children_of

# Parts of a request that its sender chooses. Each pattern is matched at an expression's start.
_SOURCES = {
    "python": r"(?:self\.|flask\.)?request\."
    r"(?:args|form|values|json|get_json|data|GET|POST|query_params|path_params)\b",
    "javascript": r"(?:req|request|ctx(?:\.request)?)\.(?:query|params|body)\b",
    "go": r"\w+\.(?:(?:Post)?FormValue\(|URL\.Query\(\)|PathValue\()"
    r"|(?:c|ctx)\.(?:Query|QueryParam|Param|PostForm)\(|mux\.Vars\(|chi\.URLParam\(",
    "java": r"\w+\.get(?:Parameter|OriginalFilename)\(",
}
_BOUND_BY_FRAMEWORK = re.compile(
    r"@(?:RequestParam|PathVariable|QueryParam|PathParam|FormParam)\b.*\bString\s+\w+$", re.DOTALL
)
# Calls whose result still holds their arguments' text. Any other may have made it safe.
_PASSES_ON = re.compile(
    r"(?i)(?:^|\.|new )(?:join|joinpath|resolve|normalize|normpath|abspath|clean|sprintf|format"
    r"|str|string|path|file|ur[il]|unquote|decodeURIComponent)$|^(?:Paths\.get|Path\.of|URI\.create)$"
)
_KEEPS_RECEIVER = re.compile(r"(?i)\.(?:get|strip|trim|toString|(?:to)?(?:lower|upper)(?:case)?)$")
_MEMBERS = ("subscript", "index_", "member_", "attribute", "selector_", "field_")
_GO_LEADING = re.compile(r'w|rw|r|req|ctx|\w+\.Context\(\)|"[A-Z]+"|http\.(?:Method|Status)\w+|\d+')
_MAX_STEPS = 200


def requested(tree: Tree, call: SgNode) -> bool:
    """One of the call's arguments holds text of the request."""
    return any(_from_request(tree, each) for each in arguments(call))


def first_requested(tree: Tree, call: SgNode) -> bool:
    return any(_from_request(tree, each) for each in arguments(call)[:1])


def address_requested(tree: Tree, call: SgNode) -> bool:
    """The request chooses how an address begins, and so its host."""
    given = arguments(call)
    # Go passes a writer, a request, a context or a method before the address.
    if tree.language == "go":
        given = [each for each in given if not _GO_LEADING.fullmatch(each.text())]
    if not given or not _from_request(tree, given[0]):
        return False
    value = tree.value(given[0])
    start = re.match(rf"(https?://)?{HOLE}", tree.rendered(value))
    return bool(start and (start[1] or _from_request(tree, _leftmost(value))))


def _leftmost(node: SgNode) -> SgNode:
    """The first value of a string that is put together."""
    while node.kind().startswith("binary_") and (left := node.field("left")):
        node = left
    if slots := children_of(node, "interpolation") + children_of(node, "template_substitution"):
        return slots[0]
    is_format = node.field("arguments") and callee(node).endswith(("Sprintf", "String.format"))
    return [*arguments(node), node][1] if is_format and arguments(node) else node


def html_requested(tree: Tree, call: SgNode) -> bool:
    """It writes markup together with text of the request."""
    markup = any(re.search(r"<\w", tree.rendered(tree.value(each))) for each in arguments(call))
    return markup and requested(tree, call)


def _from_request(tree: Tree, node: SgNode) -> bool:
    """The value holds text of the request, and nothing checked it on its way."""
    waiting = [node]
    for _ in range(_MAX_STEPS):
        if not waiting:
            break
        part = waiting.pop()
        if re.match(_SOURCES[tree.language], part.text()[:100]):
            start = next(tree.functions_around(node), tree.root).range().start.index
            if not _is_checked(tree, part.text()[:200], start, node.range().start.index):
                return True
        elif part.kind() != "identifier":
            waiting += _parts(part)
        elif bound := tree.binding(part):
            if _is_checked(tree, part.text(), bound.range().end.index, node.range().start.index):
                continue
            if _BOUND_BY_FRAMEWORK.search(bound.text()[:300]):
                return True
            waiting += [value] if (value := tree.value(part)) != part else []
    return False


def _parts(node: SgNode) -> list[SgNode]:
    """The expressions whose text reaches this one's value."""
    if node.field("arguments"):
        name, owner = callee(node), receiver(node)
        if _PASSES_ON.search(name):
            return [*arguments(node), *filter(None, [owner])]
        return [owner] if owner and _KEEPS_RECEIVER.search(name) else []
    # What a key chooses from a table is the table's own.
    if node.kind().startswith(_MEMBERS):
        return children_of(node)[:1]
    is_choice = node.kind() in ("conditional_expression", "ternary_expression")
    return [] if is_choice else children_of(node)


def _is_checked(tree: Tree, name: str, start: int, end: int) -> bool:
    """Between two places, more is asked of a value than whether it is set."""
    word = re.escape(name)
    is_set = (
        rf"(?:not |!){word}(?![\w.(])|^\(?{word}(?:\)?$| and | && )"
        rf'|\b{word} (?:[=!]==?|is(?: not)?) (?:""|null|None|undefined)'
    )
    first, last = (bisect_left(tree.checks, (at, "")) for at in (start, end))
    asked = (re.sub(is_set, "", text) for _, text in tree.checks[first : min(last, first + 100)])
    return any(re.search(rf"\b{word}(?!\w)", text) for text in asked)
