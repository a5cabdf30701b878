"""The database server's prompts."""

from typing import Annotated

from workcrib_core import Call
from workcrib_core.fields import Name, Prose
from workcrib_database import server
from workcrib_database.settings import CONNECTIONS


@server.prompt(connection=lambda call: call.settings[CONNECTIONS])
def tune_query(
    call: Call,
    sql: Annotated[Prose, "The slow query"],
    connection: Annotated[Name, "A configured database"] | None = None,
    db_path: Annotated[Prose, "Or a SQLite file"] | None = None,
) -> str:
    """Find out why a query is slow, and what would make it faster."""
    if connection or db_path:
        where = f"connection {connection!r}" if connection else f"dbPath {db_path!r}"
        start = f"Give each tool {where}."
    else:
        start = "Ask me first which database it runs on: a SQLite file or a configured connection."
    return f"""Help me make this query faster. {start}

{sql}

1. Call `run-query` with explain true, and find the scans and sorts in the plan.
2. Call `describe-table` for each table that is scanned, for its size and indexes.
3. Call `suggest-indexes` with the query, and compare planBefore with planAfter.
4. If no index helps, propose a rewrite that gives the same rows, and check its plan.

Give me the statements to run, and what each costs in space and in slower writes. These tools \
change nothing and time nothing, so promise no speed-up in figures."""
