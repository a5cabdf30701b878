"""Tools that start projects and components from templates."""

from typing import Annotated

from workcrib_core import Call
from workcrib_core.fields import Name, OutputPath
from workcrib_core.pages import Paging
from workcrib_snippets import scaffolding, server
from workcrib_snippets.models import Scaffolded, TemplatePage


@server.reads
def list_templates(call: Call, paging: Paging) -> TemplatePage:
    """List the built-in templates and the user's own. Returns a page with each one's kind and its
    options' defaults.

    Use it before scaffold-project.
    """
    return scaffolding.page(call, paging)


@server.writes(worker=30, more="The folder has the rest.")
def scaffold_project(
    call: Call,
    template: Name,
    project_name: Annotated[Name, "Of the new project or component"],
    output_dir: Annotated[OutputPath, "Where the files go. For a project, a new or empty folder"],
    options: dict[str, Name | bool] | None = None,
    dry_run: bool = False,
) -> Scaffolded:
    """Write a project or a component from a template, with passing tests. Returns the files and
    the next steps.

    Use it to start something new. It never replaces a file.
    """
    return scaffolding.scaffold(call, template, project_name, output_dir, options or {}, dry_run)
