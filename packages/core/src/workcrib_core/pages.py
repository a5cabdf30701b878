"""Pages of results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from workcrib_core.errors import UserError, shortened
from workcrib_core.models import Model

if TYPE_CHECKING:
    from sqlalchemy import Select

Item = TypeVar("Item")
Query = TypeVar("Query", bound="Select[*tuple[Any, ...]]")


class Page(Model, Generic[Item]):
    """Give the items that `Paging` chose, and the exact total. The core adds the cursor."""

    items: list[Item]
    total: int
    next_cursor: str | None = None


@dataclass(frozen=True)
class Paging:
    """A parameter of this type gives its tool the arguments `limit` and `cursor`."""

    limit: int = 20
    offset: int = 0

    @classmethod
    def at(cls, cursor: str | None, limit: int) -> "Paging":
        if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 10):
            raise UserError(
                f"cursor ({shortened(cursor)!r}) is not a nextCursor of this tool. "
                "Leave it out to start from the first page."
            )
        return cls(limit, int(cursor or 0))

    def of(self, items: Sequence[Item]) -> list[Item]:
        return list(items[self.offset : self.offset + self.limit])

    def query(self, query: Query) -> Query:
        return query.limit(self.limit).offset(self.offset)
