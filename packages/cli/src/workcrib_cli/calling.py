"""`workcrib call`: one tool, from a shell or a script."""

import json
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from workcrib_core import dispatch, registry
from workcrib_core.context import Context
from workcrib_core.errors import UserError
from workcrib_core.progress import Progress
from workcrib_core.schemas import Schema
from workcrib_core.tools import Tool


def call(tool: str, *options: str) -> int:
    """Call a tool: workcrib call TOOL --name value. Add --json for scripts, or --help.

    A list is a repeated option, or JSON. The status is 1 for an error, and 2 for a check that
    ran and did not pass.
    """
    found = registry.tool(tool)
    if "--help" in options or options[:1] == ("-h",):
        _explain(found)
        return 0
    arguments = parse(options, found.arguments.schema["properties"] | {"json": {"type": "boolean"}})
    as_json = arguments.pop("json", "false").lower() in ("true", "yes", "1")
    server = registry.load(found.server)
    with _progress_bar() as progress:
        reply = dispatch.call_tool(Context.of_process(), server, tool, arguments, progress)
    if reply.is_error:
        raise UserError(reply.text)

    data = dict(reply.data or {})
    for image in reply.images:
        with tempfile.NamedTemporaryFile(prefix=f"{tool}-", suffix=".png", delete=False) as file:
            file.write(image)
        data.setdefault("images", []).append(file.name)
    if as_json:
        print(json.dumps(data, ensure_ascii=sys.stdout.encoding.lower() != "utf-8"))
    else:
        from workcrib_cli import display

        if "markdown" in data:
            print(display.printable(reply.text))
        else:
            display.result(data)
    return 0 if reply.passed else 2


def parse(words: Sequence[str], known: dict[str, Schema]) -> dict[str, Any]:
    """Options as text. The core reads them as the schema asks, and reports unknown ones."""
    arguments: dict[str, Any] = {}
    rest = list(words)
    while rest:
        option, equals, value = rest.pop(0).partition("=")
        if not option.startswith("--"):
            example = f"--{next(iter(known), 'name')} VALUE"
            raise UserError(
                f"Expected an option such as {example}, not {option!r}. Quote a value with spaces, "
                "and repeat the option for a list."
            )
        name = _name_of(option)
        kind = known.get(name, {}).get("type")
        if not equals:
            is_flag = kind == "boolean" and (not rest or rest[0].startswith("--"))
            # A forgotten value must not turn the next option into a title.
            lacks = not rest or (rest[0].startswith("--") and _name_of(rest[0]) in known)
            if lacks and not is_flag and name in known:
                raise UserError(f"{option} needs a value.")
            value = "true" if is_flag or not rest else rest.pop(0)
        if kind != "array" or _is_json_list(value):
            if name in arguments:
                raise UserError(f"{option} was given twice.")
            arguments[name] = value
        elif isinstance(arguments.setdefault(name, []), list):
            numbers = known[name]["items"].get("type") == "integer"
            arguments[name] += value.split(",") if numbers else [value]
        else:
            raise UserError(f"Give {option} once as JSON, or once for each value.")
    return arguments


def _name_of(option: str) -> str:
    return re.sub(r"[-_](\w)", lambda found: found[1].upper(), option[2:].partition("=")[0])


def _is_json_list(value: str) -> bool:
    """Whether it is meant as one, even if broken. `[P1] Ship it` is a plain value."""
    return bool(re.fullmatch(r'\s*\[\s*(["{].*|[\d\s,.-]*\]\s*)', value, re.DOTALL))


def _explain(tool: Tool) -> None:
    from workcrib_cli import display
    from workcrib_cli.listing import kind_of

    schema = tool.arguments.schema
    print(f"{tool.description}\n")
    display.table(
        ["Option", "Value", "Required", "About"],
        (
            [f"--{n}", kind_of(s), "yes" * (n in schema.get("required", ())), s.get("description")]
            for n, s in schema["properties"].items()
        ),
    )


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    """A bar that appears with the first report, on a terminal."""
    bars: list[Any] = []

    def show(done: float, total: float | None, message: str | None) -> None:
        if not bars:
            import rich.progress

            from workcrib_cli.display import console

            bar = rich.progress.Progress(console=console(stderr=True), transient=True)
            bars.extend([stack.enter_context(bar), bar.add_task("Working")])
        bars[0].update(bars[1], completed=done, total=total)

    with ExitStack() as stack:
        yield Progress(show if sys.stderr.isatty() else None)
