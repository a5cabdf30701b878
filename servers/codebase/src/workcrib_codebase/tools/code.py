"""Tools that read a repository's code and history."""

from typing import Annotated

from pydantic import Field

from workcrib_codebase import architecture, graph, history, outlines, searching, server
from workcrib_codebase.models import (
    Architecture,
    Changes,
    Documentation,
    Graph,
    Matches,
    Mode,
    Module,
)
from workcrib_core import Call, Paging
from workcrib_core.fields import File, FileOrFolder, Folder, Since, Tags

Depth = Annotated[int, Field(ge=1, le=20)]


@server.reads(worker=120)
def search_code(
    call: Call,
    directory: FileOrFolder,
    pattern: Annotated[str, Field(min_length=1, max_length=5000)],
    paging: Paging,
    mode: Annotated[
        Mode, "syntax: code with $X and $$$, as `open($P, $$$)`. symbol: where a name is defined"
    ] = "text",
    file_extensions: Tags | None = None,
    ignore_case: bool = False,
) -> Matches:
    """Search a folder by text, regex, syntax pattern or symbol, skipping ignored and binary
    files. Returns a page of matching lines. Use it to find where something is defined or used.
    """
    return searching.search(call, directory, pattern, mode, file_extensions, ignore_case, paging)


@server.reads(worker=120)
def explain_module(call: Call, file_path: File, cursor: str | None = None) -> Module:
    """Outline a Python, JavaScript, TypeScript, Go or Java file. Returns its definitions, its
    resolved imports and the files that import it. Use it before you change a file.
    """
    return outlines.explain(call, file_path, Paging.at(cursor, 0).offset)


@server.reads(worker=120)
def architecture_map(call: Call, directory: Folder, max_depth: Depth = 3) -> Architecture:
    """Map a repository or a folder. Returns its tree, languages, entry points, and the most used
    modules and packages. Use it first in code that you do not know.
    """
    return architecture.describe(call, directory, max_depth)


@server.reads(worker=120)
def dependency_graph(
    call: Call,
    directory: Folder,
    depth: Annotated[Depth, "Group edges by folders this deep"] | None = None,
    cursor: str | None = None,
) -> Graph:
    """Resolve the imports between a folder's modules. Returns the edges, the cycles and a Mermaid
    diagram. Use it to find circular imports or to see the layers.
    """
    return graph.describe(call, directory, depth, Paging.at(cursor, 0).offset)


@server.reads(worker=120, more="Give modulePath to look at a part.")
def track_changes(
    call: Call,
    directory: Folder,
    module_path: Annotated[str, "A file or folder within directory"] | None = None,
    since: Since | None = None,
    top: Annotated[int, Field(ge=1, le=50), "Entries in each list"] = 10,
) -> Changes:
    """Read a folder's git history, following renames. Returns hotspots, owners and files that
    change together. Use it to find risky code, or whom to ask about it.
    """
    return history.track(call, directory, module_path, since, top)


@server.reads(worker=120)
def find_undocumented(call: Call, file_path: FileOrFolder, paging: Paging) -> Documentation:
    """Find public functions, classes and types without a doc comment in a file or a folder.
    Returns a page of them, and their share of all. Use it to plan documentation work.
    """
    return outlines.undocumented(call, file_path, paging)
