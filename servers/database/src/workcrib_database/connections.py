"""Opening the database that a call names. Addresses come from the settings alone."""

import re
from contextlib import AbstractContextManager
from pathlib import Path

from workcrib_core import Call
from workcrib_core.errors import NotFoundError, UserError, listed, shortened
from workcrib_core.files import Files
from workcrib_database import postgresql, sqlite
from workcrib_database.engine import Database
from workcrib_database.settings import CONNECTIONS, QUERY_SECONDS

_POSTGRESQL = re.compile(r"postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
_SQLITE = re.compile(r"sqlite3?(?:\+\w+)?:///?(?=[/~]|\w:)|sqlite3?://(?=/)", re.IGNORECASE)


def open_database(
    call: Call, path: Path | None, name: str | None
) -> AbstractContextManager[Database]:
    seconds = call.settings[QUERY_SECONDS]
    if path and not name:
        return sqlite.connect(call.files, path, seconds)
    if path or not name:
        raise UserError(f"Give either dbPath, a SQLite file, or connection. {_known(call)}")
    address = _address(call, name)
    if scheme := _POSTGRESQL.match(address):
        return postgresql.connect(name, f"postgresql://{address[scheme.end() :]}", seconds)
    file = Path(_SQLITE.sub("", address, count=1)).expanduser()
    if not file.is_absolute():
        raise UserError(
            f"The connection {name} must be a postgresql:// URL or the full path of a SQLite "
            f"file. Other engines are not supported. {_how_to_add(call)}"
        )
    # Naming a file in the settings allows that file, wherever it lies.
    return sqlite.connect(Files(call.folder, [file], call.context.home), file, seconds)


def _address(call: Call, name: str) -> str:
    known = call.settings[CONNECTIONS]
    alike = (address for key, address in known.items() if key.casefold() == name.casefold())
    if address := known.get(name) or next(alike, None):
        return address.strip()
    if re.search(r"[:/=@]", name):  # it may hold a password, so it is not repeated
        raise NotFoundError(f"connection takes a name, never an address. {_known(call)}")
    raise NotFoundError(f"No connection named {shortened(name)}. {_known(call)}")


def _known(call: Call) -> str:
    names = call.settings[CONNECTIONS]
    return f"The connections are {listed(names)}." if names else _how_to_add(call)


def _how_to_add(call: Call) -> str:
    setting = call.settings.in_force(CONNECTIONS).name
    return f"The user can add one with: workcrib config add {setting} NAME=URL"
