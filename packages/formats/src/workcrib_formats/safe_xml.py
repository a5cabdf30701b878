"""Streams XML that anyone may have written: no entities, no fetching, limited nesting."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from xml.parsers import expat

from workcrib_core.errors import UserError

MAX_XML_DEPTH = 200

_CHUNK = 1 << 20


class _RootFoundError(Exception):
    """Stops expat once the prolog is read."""


def root_tag(data: bytes, name: str) -> str:
    """The outermost element's name. Refuses a document that declares entities or defaults."""
    tags = []

    def refuse(*_declaration: object) -> None:
        raise UserError(
            f"{name} has declarations in its DOCTYPE, which are not read because they can "
            "expand without limit. Remove the DOCTYPE."
        )

    def start(tag: str, _attributes: object) -> None:
        tags.append(tag.rpartition(":")[2])
        raise _RootFoundError

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    parser.StartElementHandler = start
    with _well_formed(name), suppress(_RootFoundError):
        parser.Parse(data.lstrip(), True)
    return tags[0]


def elements(data: bytes, name: str, *tags: str) -> Iterator[tuple[Element, list[Element]]]:
    """Each element with one of `tags`, whole, and its ancestors from the root down.

    Tags lose their namespaces. An element is emptied once the next is asked for.
    """
    root_tag(data, name)
    data = data.lstrip()
    parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
    ancestors: list[Element] = []
    with _well_formed(name):
        for at in range(0, len(data), _CHUNK):
            parser.feed(data[at : at + _CHUNK])
            if at + _CHUNK >= len(data):
                parser.close()
            for event, element in parser.read_events():  # type: ignore[misc]
                assert isinstance(element, Element)
                if event == "end":
                    ancestors.pop()
                    if element.tag in tags:
                        yield element, ancestors
                        element.clear()
                    continue
                if element.tag[0] == "{":
                    element.tag = element.tag.rpartition("}")[2]
                ancestors.append(element)
                if len(ancestors) > MAX_XML_DEPTH:
                    raise UserError(f"{name} nests elements more than {MAX_XML_DEPTH} deep.")


@contextmanager
def _well_formed(name: str) -> Iterator[None]:
    try:
        yield
    except (ParseError, expat.ExpatError, LookupError, ValueError) as error:
        raise UserError(
            f"{name} is not well-formed XML ({error}). If it was cut off, let the run that writes "
            "it finish, or fetch it again."
        ) from None
