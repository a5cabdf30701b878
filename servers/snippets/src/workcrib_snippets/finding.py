"""Searching and counting snippets."""

import re

import sqlalchemy as sa

from workcrib_core import Call, words
from workcrib_core.errors import shortened
from workcrib_core.pages import Page, Paging
from workcrib_core.secrets import redact
from workcrib_core.store.columns import Query, count
from workcrib_snippets import languages
from workcrib_snippets.library import INDEX, LATEST
from workcrib_snippets.models import Catalog, Hit, TagCount
from workcrib_snippets.tables import labels, snippets, versions

_EXCERPT = 160  # characters
_LIVE = sa.select(snippets.c.id).where(snippets.c.deleted == sa.false())


def labelled(tag: str | None, language: str | None) -> Query | None:
    """The ids of the snippets that pass the filters, or None where there is no filter."""
    wanted = [("tag", tag.casefold())] if tag else []
    if language:
        wanted += [("language", key.casefold()) for key in languages.identifiers(language)]
    ids: Query | None = None
    for kind, key in wanted:
        row = labels.alias().c
        having = sa.select(row.snippet_id.label("id")).where(row.kind == kind, row.key == key)
        ids = (
            having
            if ids is None
            else ids.where(having.where(row.snippet_id == ids.selected_columns.id).exists())
        )
    return ids


def search(call: Call, paging: Paging, keyword: str, among: Query | None) -> Page[Hit]:
    if not keyword:
        listing = _LIVE if among is None else among
        newest = paging.query(listing.order_by(listing.selected_columns.id.desc()))
        ids, total = list(call.db.scalars(newest)), count(call.db, listing)
    elif re.search(r"[^\w\s]|__", keyword):
        ranked = call.db.scalars(_punctuated(call, keyword, among)).all()  # one scan, not two
        ids, total = paging.of(ranked), len(ranked)
    else:
        ids, total = INDEX.best(call.db, keyword, paging, among)
    rows = {row.snippet_id: row for row in call.db.execute(LATEST.where(snippets.c.id.in_(ids)))}
    sought = [keyword.casefold(), *(term for word in words.query_words(keyword) for term in word)]
    hits = [
        Hit(
            id=row.snippet_id,
            title=row.title,
            language=row.language,
            tags=row.tags,
            excerpt=excerpt(redact(row.code), sought),
        )
        for row in map(rows.__getitem__, ids)
    ]
    return Page[Hit](items=hits, total=total)


def _punctuated(call: Call, keyword: str, among: Query | None) -> Query:
    """The index knows only words, so snippets that hold the very text are put first."""
    cased = keyword.lower() != keyword.upper()
    in_title, in_code = (
        (column.icontains if cased else column.contains)(keyword, autoescape=True)
        for column in (versions.c.title, versions.c.code)
    )
    ids = sa.select(snippets.c.id).where(versions.c.version == snippets.c.version)
    if among is not None:
        ids = ids.where((snippets.c.id + 0).in_(among))
    if not words.query_words(keyword):
        # One mark alone is in nearly everything.
        holds = (in_title | in_code) if len(keyword) > 1 else sa.false()
        # The sum makes SQLite read the versions in their own order, not look each one up.
        scan = versions.join(snippets, snippets.c.id == versions.c.snippet_id + 0)
        ids = ids.select_from(scan).where(holds, ~snippets.c.deleted)
        return ids.order_by(in_title.desc(), snippets.c.id.desc())
    found = INDEX.matches(call.db, keyword)
    order = in_title, in_code, found.c.score, snippets.c.id
    ids = ids.join_from(snippets, versions).join(found, found.c.id == snippets.c.id)
    return ids.order_by(*(each.desc() for each in order))


def excerpt(code: str, sought: list[str]) -> str:
    """The code from the first line that holds the most of what was sought."""
    folded = code.casefold()
    present = [term for term in sought if term and term in folded]
    lines = code.strip("\r\n").splitlines() or [""]
    scores = [sum(term in line for term in present) for line in map(str.casefold, lines)]
    first = scores.index(max(scores))
    text = "\n".join(lines[first : first + 3]).strip()
    at = next((at for term in present if (at := text.casefold().find(term)) >= 0), 0)
    return shortened(text if at < _EXCERPT - 40 else f"…{text[at - 40 :]}", _EXCERPT)


def _counts(kind: str) -> Query:
    uses = sa.func.count().label("uses")
    counts = sa.select(sa.func.min(labels.c.label).label("label"), uses)
    return (
        counts.where(labels.c.kind == kind)
        .group_by(labels.c.key)
        .order_by(uses.desc(), labels.c.key)
    )


def tags(call: Call, paging: Paging) -> Page[TagCount]:
    rows = call.db.execute(_counts("tag")).all()
    items = [TagCount(tag=tag, count=uses) for tag, uses in paging.of(rows)]
    return Page[TagCount](items=items, total=len(rows))


def catalog(call: Call) -> Catalog:
    def counts(kind: str) -> dict[str, int]:
        return {row.label: row.uses for row in call.db.execute(_counts(kind))}

    return Catalog(
        snippets=count(call.db, _LIVE),
        deleted=count(call.db, sa.select(snippets.c.id).where(snippets.c.deleted == sa.true())),
        languages=counts("language"),
        tags=counts("tag"),
    )
