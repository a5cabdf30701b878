"""Writing a pattern in another flavour so that it matches the same, or saying why it cannot."""

from collections.abc import Iterator

from workcrib_core.errors import shortened
from workcrib_snippets.regex import charsets, engines, tree
from workcrib_snippets.regex.engines import NAMES, Dialect, RejectedError, Source
from workcrib_snippets.regex.models import Converted, Flavor
from workcrib_snippets.regex.parsing import parse
from workcrib_snippets.regex.tree import Backreference, Chars, Group, Node, Repeat
from workcrib_snippets.regex.writing import SimpleWriter, Writer


def convert(pattern: str, from_: Flavor, to: Flavor, flags: str) -> Converted:
    source = engines.checked(pattern, from_, flags)
    target, notes = engines.dialect_of(to), engines.pitfalls(source)
    if target == source.dialect:
        return Converted(
            pattern=pattern, flags=flags, exact=True, not_carried_over=[], notes=notes or None
        )
    writer = Writer(source, target)
    result = writer.whole()
    if not writer.impossible:
        try:
            engines.finder(result)
        except RejectedError as error:
            writer.impossible.append(f"{NAMES[target]} does not take it: {error}.")
    if impossible := list(dict.fromkeys(writer.impossible)):
        return Converted(pattern=None, flags="", exact=False, not_carried_over=impossible)

    lost = list(dict.fromkeys([*writer.lost, *_differences(source, target)]))
    if "g" in flags and target != "javascript":
        notes.append(
            f"In place of the flag g, call {'finditer' if target == 'python' else 'FindAllString'}."
        )
    simpler = SimpleWriter(source, target).whole()
    if offered := len(simpler.pattern) < len(result.pattern):
        notes.append(
            "simplerPattern matches as pattern does on printable ASCII, tabs and inner newlines. "
            r"It may differ on other scripts, on \r, and on a newline that ends the text."
        )
    if source.counts_code_units and any(
        isinstance(node, Chars) and node.characters & charsets.ASTRAL
        for node in tree.walk(parse(source))
    ):
        lost.append(
            "Without the flag u, JavaScript takes a character beyond U+FFFF, such as an emoji, "
            "for two. The result takes it for one."
        )
    return Converted(
        pattern=result.pattern,
        flags=result.flags,
        exact=not lost,
        not_carried_over=lost,
        usage=_usage(result) if len(result.pattern) < 1000 else None,
        simpler_pattern=simpler.pattern if offered else None,
        simpler_flags=simpler.flags if offered else None,
        notes=notes or None,
    )


def _usage(result: Source) -> str:
    if result.dialect == "javascript":
        return f"/{result.pattern or '(?:)'}/{result.flags}"
    if result.dialect == "go":
        return f"regexp.MustCompile(`{result.pattern}`)"
    return (
        f're.compile(r"{result.pattern}")'
        if '"' not in result.pattern
        else f"re.compile({result.pattern!r})"
    )


def _certain(node: Node) -> set[int]:
    """The groups that take part whenever the node matches."""
    skippable = isinstance(node, tree.Choice | tree.Condition) or (
        isinstance(node, Repeat) and not node.least
    )
    if skippable or (isinstance(node, Group) and node.kind.startswith("not")):
        return set()
    own = {node.number} if isinstance(node, Group) and node.number else set()
    return own.union(*map(_certain, tree.children(node)))


def _differences(source: Source, target: Dialect) -> Iterator[str]:
    """Where the same construct behaves differently in the two engines."""
    root = parse(source)
    javascript = "javascript" in (source.dialect, target)
    for node in tree.walk(root):
        text = shortened(node.text, 60)
        if isinstance(node, Repeat) and node.most > node.least and not tree.width(node.body)[0]:
            yield f"{text} can repeat an empty match, on which the engines differ."
        elif isinstance(node, Repeat) and node.most > 1 and javascript:
            if set(tree.numbers(node.body).values()) - _certain(node.body):
                yield (
                    f"In {text}, JavaScript clears the groups at each round. The others keep an "
                    f"earlier round's text."
                )
        elif isinstance(node, Backreference) and not _set_before(root, node):
            yield (
                f"Where its group took no part, {text} matches nothing in JavaScript, and fails "
                f"in Python."
            )
        elif isinstance(node, Group) and node.kind.endswith("behind") and tree.numbers(node):
            yield f"JavaScript matches {text} from right to left, which can change its groups."


def _set_before(root: Node, reference: Backreference) -> bool:
    number = tree.numbers(root)[reference.group]
    around = (node for node in tree.walk(root) if isinstance(node, tree.Sequence))
    return any(
        number in _certain(item)
        for sequence in around
        if sequence.start <= reference.start < sequence.end
        for item in sequence.items
        if item.end <= reference.start
    )
