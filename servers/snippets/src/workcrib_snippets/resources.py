"""The snippets server's resources."""

from workcrib_core import Call
from workcrib_core.fields import Id
from workcrib_snippets import filling, finding, library, server
from workcrib_snippets.models import Catalog, Snippet


@server.resource("snippet://{id}", id=lambda call: library.ids(call))
def snippet(call: Call, id: Id) -> Snippet:
    """The latest version of a snippet, with its code."""
    return filling.get(call, id, None, None)


@server.resource("stats://catalog")
def catalog(call: Call) -> Catalog:
    """How many snippets there are, by language and by tag."""
    return finding.catalog(call)
