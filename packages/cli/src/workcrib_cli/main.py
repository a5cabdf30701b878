"""The `workcrib` command. A subcommand's module is imported only when it runs."""

import sys
from collections.abc import Sequence

from workcrib_core import __version__, registry
from workcrib_core.errors import UserError

COMMANDS = {
    "list": ("listing:list_", "List the servers, or one server's tools."),
    "call": ("calling:call", "Call a tool."),
    "install": ("installing:install", "Add servers to a host."),
    "uninstall": ("installing:uninstall", "Remove servers from a host."),
    "config": ("config:app", "Show and change the settings."),
    "doctor": ("doctor:doctor", "Check that everything works."),
}


def run(words: Sequence[str]) -> int:
    if words[1:] and words[0] == "call" and not words[1].startswith("-"):
        from workcrib_cli.calling import call  # a tool's options are its own, --help too

        return call(*words[1:])

    from cyclopts import App

    app = App("workcrib", "A software team's working tools for AI assistants.", version=__version__)
    for name, (target, about) in COMMANDS.items():
        app.command(f"workcrib_cli.{target}", name=name, help=about)
    # A server brings commands of its own, as `workcrib NAME …`, in `commands.app`.
    if not words or words[0] not in COMMANDS:
        for server in registry.servers():
            if module := server.module("commands"):
                app.command(module.app, name=server.name)
    status: int = app(words, result_action="return_int_as_exit_code_else_zero")
    return status


def main() -> int:
    try:
        return run(sys.argv[1:])
    except (UserError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
