"""The codebase server's prompts."""

from typing import Annotated

from workcrib_codebase import server
from workcrib_core import Call
from workcrib_core.fields import Name

Directory = Annotated[str, "The project's folder. Default: the workspace"]


@server.prompt()
def onboarding(
    call: Call,
    directory: Directory = ".",
    focus: Annotated[Name, "A feature or an area to go into"] | None = None,
) -> str:
    """Give a new developer a tour of a repository."""
    deeper = f"\n6. Call `search-code` to find {focus!r}, and trace how it works." if focus else ""
    return f"""I am new to the code in {directory!r}. Give me a tour.

1. Read the README, for its purpose and how to run and test it. The workspace's is docs://readme.
2. Call `architecture-map` with directory {directory!r} for the layout and the entry points.
3. Call `explain-module` on the main entry point and on the three most used modules.
4. Call `dependency-graph` for the layers, and for cycles to beware of.
5. Call `track-changes` over the last year, for where the work happens and whom to ask.{deeper}

Write two pages at most: what it does, how it is laid out (with the Mermaid diagram), the path of \
one request or command through it, five files to read in order, and the pitfalls. Name files and \
lines. Say only what the tools and the files show."""


@server.prompt()
def dependency_review(
    call: Call, project_path: Annotated[str, "The project's folder. Default: the workspace"] = "."
) -> str:
    """Review a project's dependencies for advisories, licenses and dead weight."""
    return f"""Review the dependencies of {project_path!r}.

1. Call `check-vulnerabilities` with projectPath {project_path!r}, and follow nextCursor through \
the critical and high ones. For each direct package, call `search-code` to see how it is used.
2. Call `license-audit`. Ask me which licenses are allowed if any needs a decision.
3. Call `find-unused`. Confirm each unused package with `search-code` before you propose to drop it.

Give one list of actions, most urgent first, each with its package, the version to move to and the \
reason. Then say what was not checked or is unknown: never count that as safe. Change nothing \
until I agree."""
