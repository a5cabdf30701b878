"""A decision as the text of its file."""

import posixpath
import re
from collections import defaultdict
from urllib.parse import quote

import sqlalchemy as sa
from markdown_it.common.utils import unescapeAll

from workcrib_core.secrets import redact
from workcrib_core.store.columns import Row
from workcrib_team.adr import reading
from workcrib_team.adr.folders import Names, number_of
from workcrib_team.adr.pairing import Sync
from workcrib_team.adr.reading import SUPERSEDES
from workcrib_team.adr.writing import Draft, inline
from workcrib_team.decisions import uri
from workcrib_team.tables import decisions, links

_PROSE = ("context", "decision", "consequences")
_EVERYTHING = {"title", "status", "day", "alternatives", "supersedes", "links", *_PROSE}
_URL = r"https?://[^\s<>]+"


class Shelf:
    """The decisions that have a file in one folder, so that they can refer to each other."""

    def __init__(self, sync: Sync, names: dict[int, str]) -> None:
        self.rows, self.names = sync.rows, names
        self.ids = {name: decision_id for decision_id, name in names.items()}
        self.files = Names(list(self.ids))
        self.uris = {uri(decision_id): decision_id for decision_id in names}
        self.links: dict[int, list[str]] = defaultdict(list)
        mine = (
            sa.select(links).join(decisions).where(decisions.c.project_id == sync.call.project.id)
        )
        for link in sync.call.db.execute(mine.order_by(links.c.id)):
            self.links[link.decision_id].append(link.target)
        self.replaced: dict[int, list[int]] = defaultdict(list)
        for row in self.rows.values():
            if row.superseded_by and row.id in names:
                self.replaced[row.superseded_by].append(row.id)

    def meant(self, line: str, source: str) -> list[int]:
        return [self.ids[name] for name in self.files.meant(line, source)]

    def targets(self, line: str, source: str) -> list[str]:
        """What a line under Links stands for: decisions, a URL, or else its own words."""
        if names := self.files.linked(line, source):
            return [uri(self.ids[name]) for name in names]
        address = re.fullmatch(rf"<({_URL})>", line)
        return [address[1] if address else unescapeAll(line)]

    def _link(self, decision_id: int, source: str) -> str:
        title = inline(self.rows[decision_id].title)
        if not (name := self.names.get(decision_id)):
            return title
        number = number_of(name)
        path = quote(posixpath.relpath(f"/{name}", posixpath.dirname(f"/{source}")))
        return f"[{'' if number is None else f'{number}. '}{title}]({path})"

    def render(self, row: Row, *, madr: bool) -> str:
        """The file as it was imported with the edits made since, or else a new one."""
        name = self.names[row.id]
        if row.source is None:
            draft, fields = Draft.new(number_of(name), madr=madr), _EVERYTHING
        elif row.edited:
            draft, fields = Draft(row.source), set(row.edited)
        else:
            return str(row.source)
        if "title" in fields:
            draft.set_title(row.title)
        if fields & {"status", "superseded_by"}:
            successor = self._link(row.superseded_by, name) if row.superseded_by else None
            draft.set_status(row.status, successor)
        if "day" in fields:
            draft.set_date(row.day)
        for field in _PROSE:
            if field in fields:
                draft.set_section(field, getattr(row, field))
        if "alternatives" in fields:
            draft.set_alternatives(row.alternatives)
        if "supersedes" in fields:
            self._set_supersedes(draft, row.id, name)
        if "links" in fields:
            self._set_links(draft, row.id, name)
        return draft.text

    def _set_supersedes(self, draft: Draft, decision_id: int, name: str) -> None:
        wanted = self.replaced[decision_id]
        draft.keep_relations(
            lambda line: not SUPERSEDES.match(line) or {*self.meant(line, name)} <= {*wanted}
        )
        said = reading.read(draft.text, name).supersedes
        there = {each for line in said for each in self.meant(line, name)}
        for each in wanted:
            if each not in there:
                draft.add_relation(f"Supersedes {self._link(each, name)}", as_status=True)

    def _set_links(self, draft: Draft, decision_id: int, name: str) -> None:
        wanted = self.links[decision_id]
        said = {
            line: self.targets(line, name) for line in reading.read(redact(draft.text), name).links
        }
        dropped = {line for line, targets in said.items() if {*targets}.isdisjoint(wanted)}
        draft.keep_relations(lambda line: redact(line) not in dropped)
        there = {target for targets in said.values() for target in targets}
        for target in wanted:
            if target in there:
                continue
            if target in self.uris:
                draft.add_relation(self._link(self.uris[target], name))
            elif re.fullmatch(_URL, target):
                draft.add_relation(f"<{target}>")
            else:
                words = re.sub(r"^[#>`~*+-]", r"\\\g<0>", inline(target))
                draft.add_relation(words)
