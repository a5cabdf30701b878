"""The environments server's tools."""

from typing import Annotated

from pydantic import Field

from workcrib_core import Call, Paging, UserError
from workcrib_core.fields import File, Folder, Name, OutputPath, Overwrite
from workcrib_environments import server
from workcrib_environments.compose import generating, summary
from workcrib_environments.dockerfile import analysis
from workcrib_environments.models import (
    Comparison,
    ComposeProject,
    DockerfileAnalysis,
    Environments,
    GeneratedCompose,
    Template,
    Validation,
    Variables,
    WantedService,
)
from workcrib_environments.variables import inventory, templates, validation

Filter = Annotated[str, "Part of a name, or as DB_*"]
Offset = Annotated[int, Field(ge=0)]
_MORE_FINDINGS = "Give offset, the number of findings to skip, for the rest."


@server.reads(worker=60, whole=True)
def generate_compose(
    call: Call,
    services: Annotated[list[WantedService], Field(max_length=200)] | None = None,
    directory: Folder | None = None,
    output_file_path: OutputPath | None = None,
    overwrite: Overwrite = False,
) -> GeneratedCompose:
    """Write a Compose file from services, or from a directory's dependencies. A name or recipe
    such as postgres, redis or kafka brings a pinned image, health check and volume. Returns the
    YAML and the variables to set. Use it to set up local services."""
    if not services and not directory:
        raise UserError("Give `services`, or a `directory` whose dependencies show what it needs.")
    result = generating.generate(call.files, services or [], directory, output_file_path)
    if output_file_path and result.yaml:
        written = call.files.write(output_file_path, result.yaml, overwrite=overwrite)
        result.written_to = call.files.shown(written)
        result.yaml = _if_short(result.yaml)
    return result


@server.reads(worker=30, more="Give filter, or offset (the services to skip), for the rest.")
def parse_compose(
    call: Call,
    file_path: File,
    overrides: Annotated[list[File], "Merged over it, in order"] | None = None,
    profiles: Annotated[list[Name], "Default: all"] | None = None,
    env_file_path: Annotated[File, "Default: the .env beside it"] | None = None,
    filter: Filter = "",
    offset: Offset = 0,
) -> ComposeProject:
    """Resolve a Compose file as `docker compose config` does, without Docker. Returns its
    services, ports and findings (clashes, broken dependencies, exposed databases, secrets). Use it
    to understand or check a stack."""
    paths = [file_path, *(overrides or [])]
    return summary.summarize(call.files, paths, profiles, env_file_path, filter, offset)


@server.reads(worker=30, more=_MORE_FINDINGS)
def analyze_dockerfile(call: Call, file_path: File, offset: Offset = 0) -> DockerfileAnalysis:
    """Check a Dockerfile for faults of safety, size and caching. Returns its stages, and findings
    with fixes, worst first. Use it to review one before a build."""
    return analysis.analyze(file_path, call.files.shown(file_path), offset)


@server.reads(worker=60)
def list_environments(call: Call, directory: Folder, paging: Paging) -> Environments:
    """List the .env files in and under a directory, ignored ones too. Returns a page with each
    one's count of variables, and whether git ignores it. Use it to find a project's
    environments."""
    return inventory.environments(call.files, directory, paging)


@server.reads(worker=30, more="Give filter, or offset (the variables to skip), for the rest.")
def get_env_vars(call: Call, file_path: File, filter: Filter = "", offset: Offset = 0) -> Variables:
    """Read a .env file as Compose does. Returns the names, with a value only where it is plainly
    harmless, such as a port or a masked URL. Use it in place of opening the file."""
    return inventory.variables(file_path, filter, offset)


@server.reads(worker=30, more="Give filter to compare fewer variables.")
def compare_environments(
    call: Call, file_path_a: File, file_path_b: File, filter: Filter = ""
) -> Comparison:
    """Compare two .env files without showing values. Returns the names that only one has, those
    that differ, and secrets that both share. Use it to find drift between environments."""
    return inventory.compare(file_path_a, file_path_b, filter)


@server.reads(worker=120, more=_MORE_FINDINGS)
def validate_env(
    call: Call,
    env_file_path: File,
    template_file_path: Annotated[File, "Default: the .env.example beside it"] | None = None,
    directory: Annotated[Folder, "Check against what this code reads"] | None = None,
    offset: Offset = 0,
) -> Validation:
    """Check a .env file against a template or the code. Returns whether it passed, and findings:
    missing, empty, unused and malformed variables. Use it before a start or a deploy."""
    return validation.validate(call.files, env_file_path, template_file_path, directory, offset)


@server.reads(worker=30, whole=True)
def generate_env_template(
    call: Call,
    source_file_path: File,
    output_file_path: OutputPath | None = None,
    overwrite: Overwrite = False,
) -> Template:
    """Make a .env.example from a .env file, with its comments and order but no secrets. Returns
    the template. Use it to share which variables a project needs."""
    if (
        output_file_path
        and output_file_path.exists()
        and output_file_path.samefile(source_file_path)
    ):
        raise UserError("outputFilePath is the source, whose values would be lost. Give another.")
    text, count = templates.template_of(source_file_path)
    if not output_file_path:
        return Template(template=text, variables=count)
    written = call.files.write(output_file_path, text, overwrite=overwrite)
    return Template(template=_if_short(text), written_to=call.files.shown(written), variables=count)


def _if_short(text: str) -> str | None:
    """A text that went to a file is repeated in the reply only where it surely fits."""
    return text if len(text) <= 8_000 else None
