"""`workcrib list`."""

import json as json_module

from workcrib_cli import display
from workcrib_core import registry
from workcrib_core.schemas import Schema


def list_(server: str | None = None, /, *, json: bool = False) -> None:
    """List the installed servers, or one server's tools, resources and prompts."""
    servers = [registry.load(server)] if server else registry.servers()
    if json:
        described = [
            {
                "name": each.name,
                "about": each.about,
                "tools": list(each.tools),
                "resources": [resource.uri for resource in each.resources],
                "prompts": list(each.prompts),
            }
            for each in servers
        ]
        print(json_module.dumps(described))
    elif server:
        [one] = servers
        rows = [["tool", name, tool.description] for name, tool in one.tools.items()]
        rows += [["resource", each.uri, each.description] for each in one.resources]
        rows += [["prompt", name, each.description] for name, each in one.prompts.items()]
        display.table(["Kind", "Name", "About"], ([*row[:2], _first(row[2])] for row in rows))
    else:
        counts = ([each.name, len(each.tools), _first(each.about)] for each in servers)
        display.table(["Server", "Tools", "About"], counts)


def _first(text: str) -> str:
    return text.partition(". ")[0].rstrip(".")


def kind_of(schema: Schema) -> str:
    """An argument's type in a few words."""
    if "enum" in schema:
        return ", ".join(map(str, schema["enum"]))
    if "anyOf" in schema:
        return " or ".join(map(kind_of, schema["anyOf"]))
    if schema.get("type") == "array":
        return f"list of {kind_of(schema['items'])}"
    if "properties" in schema:
        needed = schema.get("required", ())
        return f"{{{', '.join(n + '?' * (n not in needed) for n in schema['properties'])}}}"
    return str(schema.get("format") or schema.get("type", "any"))
