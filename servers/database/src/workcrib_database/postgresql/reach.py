"""Finds what a query could reach that a read-only transaction does not stop.

Such a transaction still lets functions read files, signal backends, change the role or connect
elsewhere. The catalog says which functions may have effects, so an extension's are covered too.
This module does not parse SQL. It finds every word that might name one, and the engine then says
whether the word is a name or only part of a string.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from psycopg import Connection

# Volatile only because their answer changes from call to call.
_HARMLESS = re.compile(
    r"random(_normal)?|clock_timestamp|timeofday|gen_random_(uuid|bytes)|uuid_?(generate_)?v\d\w*"
    r"|pg_(relation|total_relation|table|indexes|database|tablespace)_size|pg_is_in_recovery"
    r"|pg_lock_status|pg_blocking_pids|pg_stat_statements(_info)?|pg_sequence_last_value"
    r"|pg_partition_(tree|ancestors)|pg_stat_get_xact_\w+|pg_prepared_xact|current_query"
    r"|pg_(current|last)_(wal|xact)_\w+|pg_stat_get_(wal_senders|replication_slot)"
)
# Not marked volatile, but they run SQL that they are given as text, or read the server's files.
_INDIRECT = re.compile(
    r"\w+_to_xml\w*|crosstab\d?|connectby|xpath_table|xslt_process|dblink\w*|pg_config"
    r"|pg_control_\w+"
)
_CREDENTIALS = ("pg_authid", "pg_shadow", "pg_user_mapping", "pg_user_mappings", "pg_subscription")
_NAMED = """
WITH text AS MATERIALIZED (SELECT lower(replace(%s, '""', '"') COLLATE "C") AS words)
SELECT p.proname, 'function',
       p.provolatile = 'v' OR NOT (l.lanpltrusted OR l.lanname IN ('c', 'internal')),
       p.pronargs >= 1 AND p.pronargs - p.pronargdefaults <= 1,
       CASE WHEN l.lanpltrusted AND p.pronamespace <> 'pg_catalog'::regnamespace
            THEN coalesce(nullif(p.prosrc, ''), pg_get_functiondef(p.oid)) END
FROM text, pg_proc p JOIN pg_language l ON l.oid = p.prolang
WHERE strpos(words, lower(p.proname)) > 0 AND NOT 'internal'::regtype = ANY(p.proargtypes)
UNION ALL
SELECT c.relname, 'relation', c.relkind = 'f', false,
       CASE c.relkind WHEN 'v' THEN pg_get_viewdef(c.oid) ELSE
         (SELECT string_agg(k.relname, ' ') FROM pg_inherits JOIN pg_class k ON k.oid = inhrelid
          WHERE inhparent = c.oid AND (k.relkind = 'f' OR k.relhassubclass)) END
FROM text, pg_class c
WHERE (c.relkind IN ('v', 'f') OR c.relhassubclass) AND strpos(words, lower(c.relname)) > 0
  AND c.relnamespace <> 'information_schema'::regnamespace"""


@dataclass(frozen=True)
class Suspect:
    starts: list[int]  # where its name stands in the text
    reason: str


def suspects(
    db: Connection[Any], sql: str, seen: frozenset[str] = frozenset()
) -> Iterator[Suspect]:
    """The names in `sql` that lead out of the database, also by way of views and functions."""
    for name in _CREDENTIALS if not seen else ():  # views such as pg_roles mask what they take
        if starts := _uses(sql, name, is_function=False, one_argument=False):
            yield Suspect(starts, f"{name} holds the server's passwords")
    for name, kind, effects, one_argument, body in db.execute(_NAMED, [sql]).fetchall():
        if not (starts := _uses(sql, name, kind == "function", one_argument)):
            continue
        if kind == "relation" and effects:
            yield Suspect(starts, f"{name} is a foreign table, which lies outside this database")
        elif kind == "function" and (
            _INDIRECT.fullmatch(name) or (effects and (body or not _HARMLESS.fullmatch(name)))
        ):
            cure = " (if it only reads, its owner can declare it STABLE)" if body else ""
            yield Suspect(starts, f"{name}() may do more than read this database{cure}")
        elif body and kind == "function" and re.search(r"\bexecute\b", body, re.IGNORECASE):
            yield Suspect(starts, f"{name}() runs SQL that it builds from text")
        elif body and body not in seen and (inner := next(suspects(db, body, seen | {body}), None)):
            yield Suspect(starts, f"{inner.reason}, and {name} uses it")


def _uses(sql: str, name: str, is_function: bool, one_argument: bool) -> list[int]:
    """Every place where the word could be that name. `value.name` calls a function too."""
    word = re.escape(name.replace('"', '""'))
    return [
        found.start()
        for found in re.finditer(rf"(?<![\w$]){word}(?![\w$'])", sql, re.IGNORECASE)
        if not is_function
        or re.match(r'"?\s*(\(|/\*|--)', sql[found.end() :])
        or (one_argument and _may_follow_a_dot(sql[: found.start()]))
    ]


def _may_follow_a_dot(before: str) -> bool:
    before = before.removesuffix('"').rstrip()
    return before.endswith((".", "*/")) or "--" in before.rpartition("\n")[2]
