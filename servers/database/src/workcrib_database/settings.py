"""The database server's settings."""

from typing import Annotated

from pydantic import Field

from workcrib_core.settings import Setting

CONNECTIONS = Setting[dict[str, str]](
    "connections",
    dict[str, str],
    {},
    "Your databases by name: each a PostgreSQL URL or the full path of a SQLite file.",
    secret=True,
    local=True,
)
QUERY_SECONDS = Setting[float](
    "query_seconds",
    Annotated[float, Field(ge=0.1, le=100)],
    10,
    "How long a statement may run on one of your databases.",
)
