"""Events of the snippets server. Snippets belong to no project."""

from workcrib_core import Event


class _OfSnippet(Event):
    id: int
    title: str
    language: str
    version: int


class SnippetSaved(_OfSnippet):
    """A snippet was saved, or got a new version."""

    type = "snippet.saved"
    summary = "Snippet {title} was saved as version {version}"


class SnippetDeleted(_OfSnippet):
    """A snippet was deleted. It can be restored."""

    type = "snippet.deleted"
    summary = "Snippet {title} was deleted"


class SnippetRestored(_OfSnippet):
    """A deleted snippet was brought back."""

    type = "snippet.restored"
    summary = "Snippet {title} was restored"


class SnippetsImported(Event):
    """A file of snippets was imported, and changed something."""

    type = "snippets.imported"
    summary = "Snippets were imported from {file}: {created} new, {updated} updated"
    file: str
    format: str
    created: int
    updated: int
