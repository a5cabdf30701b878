"""Storing snippets: their versions, labels and search terms."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from workcrib_contracts.events.snippets import SnippetDeleted, SnippetRestored, SnippetSaved
from workcrib_contracts.views.snippets import SEARCH_INDEX
from workcrib_core import Call, secrets
from workcrib_core.errors import NotFoundError, listed
from workcrib_core.store.columns import Row, batches, insert_many, update, update_many
from workcrib_core.store.search import Index
from workcrib_snippets import languages
from workcrib_snippets.content import Content
from workcrib_snippets.models import Deleted, Saved
from workcrib_snippets.tables import labels, snippets, versions

INDEX = Index(SEARCH_INDEX)

_ANY_VERSION = sa.select(versions, snippets.c.version.label("latest"), snippets.c.deleted).join(
    snippets
)
LATEST = _ANY_VERSION.where(versions.c.version == snippets.c.version)


def find(call: Call, snippet_id: int, version: int | None = None, *, deleted: bool = False) -> Row:
    latest = call.db.execute(LATEST.where(snippets.c.id == snippet_id)).first()
    if not latest:
        raise NotFoundError(f"No snippet {snippet_id}. search-snippets finds one's id.")
    if latest.deleted and not deleted:
        raise NotFoundError(
            f"Snippet {snippet_id} was deleted. delete-snippet with restore: true brings it back."
        )
    if version is None:
        return latest
    if version > latest.version:
        raise NotFoundError(
            f"Snippet {snippet_id} has no version {version}. The latest is {latest.version}."
        )
    wanted = _ANY_VERSION.where(snippets.c.id == snippet_id, versions.c.version == version)
    return call.db.execute(wanted).one()


def ids(call: Call) -> list[int]:
    live = sa.select(snippets.c.id).where(~snippets.c.deleted)
    return list(call.db.scalars(live.order_by(snippets.c.id.desc()).limit(1000)))


def save(call: Call, snippet_id: int | None, given: dict[str, Any]) -> Saved:
    """A new snippet, or a new version in which the fields that are not given stay."""
    notes = []
    if found := secrets.find(given["code"]):
        lines = listed(dict.fromkeys(each.line for each in found))
        notes.append(f"A secret seems to stand on line {lines}. Put a placeholder in its place.")

    if snippet_id is None:
        content, version = Content(**given).checked(), 1
        same = snippets.c.code_digest == content.digests["code_digest"]
        twins = LATEST.where(same, snippets.c.deleted.is_not(True)).order_by(snippets.c.id)
        if twin := call.db.execute(twins.limit(1)).first():
            note = f"This code is snippet {twin.snippet_id}. To change its fields, give its id."
            return Saved(
                id=twin.snippet_id,
                version=twin.version,
                title=twin.title,
                outcome="duplicate",
                notes=[note],
            )
        [snippet_id] = add(call, [content])
    else:
        old = find(call, snippet_id)
        content, version = replace(Content.of(old), **given).checked(), old.version + 1
        if content == Content.of(old):
            return Saved(id=snippet_id, version=old.version, title=old.title, outcome="unchanged")
        revise(call, {snippet_id: (version, content)})

    title = content.title
    call.emit(SnippetSaved(id=snippet_id, title=title, language=content.language, version=version))
    return Saved(
        id=snippet_id,
        version=version,
        title=title,
        outcome="created" if version == 1 else "updated",
        notes=notes or None,
    )


def add(call: Call, contents: Sequence[Content], file: str | None = None) -> range:
    # The write lock is held and no row is ever removed, so the next ids are free.
    first = (call.db.scalar(sa.select(sa.func.max(snippets.c.id))) or 0) + 1
    new = {first + n: (1, content) for n, content in enumerate(contents)}
    shared = {"deleted": False, "created_at": call.now}
    insert_many(call.db, snippets, [row | shared for row in _heads(new, file)])
    _record(call, new)
    return range(first, first + len(new))


def revise(call: Call, new: Mapping[int, tuple[int, Content]], file: str | None = None) -> None:
    update_many(call.db, snippets, _heads(new, file))
    _unlist(call, list(new))
    _record(call, new)


def set_deleted(call: Call, snippet_id: int, deleted: bool) -> Deleted:
    row = find(call, snippet_id, deleted=True)
    if row.deleted != deleted:
        update(call.db, snippets, snippet_id, deleted=deleted)
        if deleted:
            _unlist(call, [snippet_id])
        else:
            _list(call, {snippet_id: Content.of(row)})
        event = SnippetDeleted if deleted else SnippetRestored
        call.emit(event(id=snippet_id, title=row.title, language=row.language, version=row.version))
    return Deleted(id=snippet_id, title=row.title, deleted=deleted)


def _heads(new: Mapping[int, tuple[int, Content]], file: str | None) -> list[dict[str, Any]]:
    return [
        {"id": key, "version": version, **content.digests}
        | ({"imported_from": file, "imported_digest": content.digests["digest"]} if file else {})
        for key, (version, content) in new.items()
    ]


def _record(call: Call, new: Mapping[int, tuple[int, Content]]) -> None:
    shared = {"user_id": call.user, "saved_at": call.now}
    rows = [
        {"snippet_id": key, "version": version, **content.values, **shared}
        for key, (version, content) in new.items()
    ]
    insert_many(call.db, versions, rows)
    _list(call, {key: content for key, (_, content) in new.items()})


def _list(call: Call, contents: Mapping[int, Content]) -> None:
    rows = [
        {"kind": kind, "key": key, "label": label, "snippet_id": snippet_id}
        for snippet_id, each in contents.items()
        for kind, names in (("tag", each.tags), ("language", languages.identifiers(each.language)))
        for key, label in {name.casefold(): name for name in names}.items()
    ]
    insert_many(call.db, labels, rows)
    texts = {
        key: [c.title, " ".join(c.tags + c.prefixes), f"{c.description} {c.language}", c.code]
        for key, c in contents.items()
    }
    INDEX.put(call.db, texts)


def _unlist(call: Call, snippet_ids: list[int]) -> None:
    for some in batches(snippet_ids):
        call.db.execute(labels.delete().where(labels.c.snippet_id.in_(some)))
    INDEX.remove(call.db, snippet_ids)
