"""Tools that keep and find snippets."""

from typing import Annotated

from workcrib_core import Call
from workcrib_core.errors import UserError
from workcrib_core.fields import (
    Code,
    File,
    Id,
    Name,
    OutputPath,
    Overwrite,
    Tags,
    Text,
    Title,
    given,
)
from workcrib_core.models import Imported
from workcrib_core.pages import Page, Paging
from workcrib_snippets import filling, finding, library, server, transfer
from workcrib_snippets.models import Deleted, Exported, Hit, Saved, Snippet, TagCount


@server.writes(idempotent=True)
def save_snippet(
    call: Call,
    title: Title,
    code: Annotated[Code, "Kept exactly. May hold placeholders: ${1:label}, ${name} or {{name}}"],
    language: Name,
    description: Text | None = None,
    tags: Tags | None = None,
    id: Annotated[Id, "Save a new version of this snippet"] | None = None,
) -> Saved:
    """Save a piece of code under a title. Returns its id and version, or those of the snippet that
    already has this code.

    Use it to keep code for reuse, or with id to change a snippet.
    """
    if not code.strip():
        raise UserError("code must not be blank.")
    fields = given(
        title=title, code=code, language=language.lower(), description=description, tags=tags
    )
    return library.save(call, id, fields)


@server.reads(whole=True, more="Give shorter variables.")
def get_snippet(
    call: Call,
    id: Id,
    version: Id | None = None,
    variables: Annotated[dict[str, Text], "Values for placeholders; {} takes the defaults"]
    | None = None,
) -> Snippet:
    """Get a snippet by its id. Returns its code exactly as saved, or with variables filled in.

    Use it after search-snippets, or to see an older version.
    """
    return filling.get(call, id, version, variables)


@server.reads
def search_snippets(
    call: Call,
    paging: Paging,
    keyword: Text = "",
    tag: Name | None = None,
    language: Name | None = None,
) -> Page[Hit]:
    """Search snippets' titles, tags, descriptions and code. Returns a page with excerpts, best
    first, or with no keyword newest first.

    Use it before writing code that may exist. Every word must match.
    """
    return finding.search(call, paging, keyword.strip(), finding.labelled(tag, language))


@server.writes(destructive=True, idempotent=True)
def delete_snippet(call: Call, id: Id, restore: bool = False) -> Deleted:
    """Delete a snippet, or restore it with its versions. Returns its title and state.

    Use it when a snippet is obsolete, or was deleted by mistake.
    """
    return library.set_deleted(call, id, not restore)


@server.reads
def list_tags(call: Call, paging: Paging) -> Page[TagCount]:
    """List the snippets' tags. Returns a page with counts, most used first.

    Use it to browse, or to reuse a tag when saving.
    """
    return finding.tags(call, paging)


@server.writes(idempotent=True, worker=600, more="The counts are complete.")
def import_snippets(
    call: Call,
    file_path: File,
    dry_run: bool = False,
    language: Annotated[Name, "For snippets that name none"] | None = None,
) -> Imported:
    """Import a VS Code snippet file or pet's TOML. Returns counts.

    Use it to bring a collection in, or up to date: a repeat changes nothing.
    """
    return transfer.import_file(call, file_path, language and language.lower(), dry_run)


@server.reads(worker=300)
def export_snippets(
    call: Call,
    output_file_path: Annotated[OutputPath, "Such as .vscode/team.code-snippets"],
    tag: Name | None = None,
    language: Name | None = None,
    overwrite: Overwrite = False,
) -> Exported:
    """Write snippets to a VS Code snippet file. Returns its path and how many it holds.

    Use it to have them in the editor, or to share them: importing the file loses nothing.
    """
    return transfer.export(call, output_file_path, finding.labelled(tag, language), overwrite)
