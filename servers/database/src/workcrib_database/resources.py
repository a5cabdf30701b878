"""The database server's resources. They read the catalog, and no table's rows."""

from contextlib import suppress

from workcrib_core import Call, UserError
from workcrib_core.fields import Name, Prose
from workcrib_core.pages import Paging
from workcrib_database import connections, describing, server
from workcrib_database.models import TableDetail, Tables
from workcrib_database.settings import CONNECTIONS


@server.resource("db://{connection}/schema", connection=lambda call: call.settings[CONNECTIONS])
def database_schema(call: Call, connection: Name) -> Tables:
    """The tables and views of a configured database, with their columns and references."""
    with connections.open_database(call, None, connection) as db:
        return describing.overview(db, Paging(limit=len(db.schema.tables)))


def _table_names(call: Call) -> list[str]:
    """Of the chosen connection, or of the only one."""
    known = list(call.settings[CONNECTIONS])
    name = call.chosen.get("connection") or (known[0] if len(known) == 1 else None)
    with suppress(UserError), connections.open_database(call, None, name) as db:
        return list(db.schema.tables)
    return []


@server.resource(
    "db://{connection}/schema/{table}",
    connection=lambda call: call.settings[CONNECTIONS],
    table=_table_names,
)
def database_table(call: Call, connection: Name, table: Prose) -> TableDetail:
    """One table of a configured database: its columns, keys, indexes and references."""
    with connections.open_database(call, None, connection) as db:
        return describing.detail(db, table, count=False)
