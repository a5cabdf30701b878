"""Ranked full-text search over a server's records: FTS5 on SQLite, `tsvector` on PostgreSQL."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from workcrib_core import words
from workcrib_core.errors import UserError
from workcrib_core.store.columns import batches, upsert

if TYPE_CHECKING:
    from alembic.operations import Operations

MOST_WORDS = 50

# An index has four fields, from the most telling to the least. The ratios are PostgreSQL's.
_FIELDS = "abcd"
_WEIGHTS = "10.0, 4.0, 2.0, 1.0"


def create_index(op: "Operations", name: str) -> None:
    """For a migration."""
    if op.get_bind().dialect.name == "sqlite":
        op.execute(f"CREATE VIRTUAL TABLE {name} USING fts5(a, b, c, d, tokenize = 'ascii')")
    else:
        op.execute(f"CREATE TABLE {name} (rowid integer PRIMARY KEY, terms tsvector NOT NULL)")
        op.execute(f"CREATE INDEX {name}_by_term ON {name} USING gin (terms)")
    op.create_table(f"{name}_words", sa.Column("word", sa.Text, primary_key=True))


class Index:
    def __init__(self, name: str) -> None:
        self.name = name
        self._words = sa.Table(
            f"{name}_words", sa.MetaData(), sa.Column("word", sa.Text, primary_key=True)
        )

    def put(self, db: sa.Connection, records: Mapping[int, Sequence[str]]) -> None:
        """Index up to four texts under each id, the most telling first."""
        self.put_terms(db, {key: [*map(words.terms, texts)] for key, texts in records.items()})

    def put_terms(self, db: sa.Connection, split: Mapping[int, list[list[str]]]) -> None:
        if not split:
            return
        self.remove(db, list(split))
        rows: list[tuple[Any, ...]]
        if db.dialect.name == "sqlite":
            statement = f"INSERT INTO {self.name} (rowid, a, b, c, d) VALUES (?, ?, ?, ?, ?)"
            rows = [(key, *map(" ".join, each), "", "", "")[:5] for key, each in split.items()]
        else:
            statement = f"INSERT INTO {self.name} VALUES (%s, %s::tsvector)"
            rows = [(key, _vector(each)) for key, each in split.items()]
        db.exec_driver_sql(statement, rows)
        seen = set().union(*(field for fields in split.values() for field in fields))
        spelt = [{"word": word} for word in seen if len(word) > 2 and word.isalpha()]
        upsert(db, self._words, spelt, replace=False)

    def remove(self, db: sa.Connection, ids: Sequence[int]) -> None:
        table = sa.table(self.name, sa.column("rowid"))
        for some in batches(ids):
            db.execute(table.delete().where(table.c.rowid.in_(some)))

    def matches(self, db: sa.Connection, query: str) -> sa.Subquery:
        """The records that have every word of the query, as rows of `id` and `score`.

        A higher score is better. A word also finds longer words that start with it, and a word
        that finds nothing finds those one typo away. Punctuation only separates words.
        """
        asked = words.query_words(query)
        if len(asked) > MOST_WORDS:
            raise UserError(f"The search has {len(asked)} words, and the limit is {MOST_WORDS}.")
        if not asked:
            nothing = sa.select(sa.literal(0).label("id"), sa.literal(0.0).label("score"))
            return nothing.where(sa.false()).subquery()
        clauses = [self._clause(db, word, parts) for word, *parts in asked]
        return self._select(db, clauses).subquery()

    def _clause(self, db: sa.Connection, word: str, parts: list[str]) -> list[list[str]]:
        """Alternatives, each a list of terms that must all be there."""
        stem = word.removesuffix("s") if len(word) > 3 else word
        options = [[f"{stem}*" if len(stem) > 2 and not stem.isdigit() else word]]
        if parts:
            return [*options, parts]
        if len(word) > 3 and word.isalpha():
            probe = sa.select(self._select(db, [options]).subquery().c.id).limit(1)
            if not db.execute(probe).first():
                known = self._words.c.word
                near = sa.select(known).where(known.in_(sorted(words.one_edit_from(word))))
                options += [[each] for each in db.scalars(near)]
        return options

    def _select(self, db: sa.Connection, clauses: list[list[list[str]]]) -> sa.TextualSelect:
        # Terms hold only letters and digits, so nothing in them can be taken for syntax.
        if db.dialect.name == "sqlite":
            both, either, whole, prefix = " AND ", " OR ", '"{}"', '"{}"*'
            found = f"-bm25({self.name}, {_WEIGHTS}) AS score FROM {self.name}"
            found += f" WHERE {self.name} MATCH :terms"
        else:
            both, either, whole, prefix = " & ", " | ", "'{}'", "'{}':*"
            found = f"ts_rank(terms, CAST(:terms AS tsquery), 1) AS score FROM {self.name}"
            found += " WHERE terms @@ CAST(:terms AS tsquery)"

        def option(terms: list[str]) -> str:
            spelt = ((prefix if t.endswith("*") else whole).format(t.rstrip("*")) for t in terms)
            return f"({both.join(spelt)})"

        text = both.join(f"({either.join(map(option, clause))})" for clause in clauses)
        statement = sa.text(f"SELECT rowid AS id, {found}")
        return statement.bindparams(sa.bindparam("terms", text, unique=True)).columns(
            sa.column("id", sa.Integer), sa.column("score", sa.Float)
        )


def _vector(fields: list[list[str]]) -> str:
    # A tsvector holds 1 MB and positions up to 16,383. Repeats beyond a few add little to a rank.
    places: dict[str, list[str]] = {}
    position = 0
    for weight, terms in zip(_FIELDS.upper(), fields, strict=False):
        for term in terms:
            position = min(position + 1, 16_383)
            if len(at := places.setdefault(term, [])) < 8:
                at.append(f"{position}{weight}")
    kept = list(places.items())[:20_000]
    return " ".join(f"'{term}':{','.join(at)}" for term, at in kept)
