"""What a schema alone shows of missing and needless indexes."""

from collections.abc import Iterator, Sequence

from workcrib_formats.databases import ForeignKey, Index, Table


def all_indexes(table: Table) -> list[Index]:
    return [index for index in (table.primary_index, *table.indexes) if index and index.valid]


def serves(columns: Sequence[str | None], key: ForeignKey) -> bool:
    """Whether an index on these columns finds the rows of a key, in whatever order it has them."""
    return set(columns[: len(key.columns)]) == set(key.columns)


def unindexed_keys(table: Table) -> list[ForeignKey]:
    """The longest first, since its index may serve a shorter one."""
    keys = [
        key for key in table.foreign_keys if not any(_finds(i, key) for i in all_indexes(table))
    ]
    return sorted(keys, key=lambda key: -len(key.columns))


def _finds(index: Index, key: ForeignKey) -> bool:
    conditions = (index.where or "").lower().translate(dict.fromkeys(b'()"`[]')).split(" and ")
    implied = {"", *(f"{name.lower()} is not null" for name in key.columns)}
    if index.method not in ("btree", "hash") or not implied.issuperset(conditions):
        return False
    return serves(index.columns, key) or (index.unique and set(index.columns) <= set(key.columns))


def redundant_indexes(table: Table) -> Iterator[tuple[Index, Index]]:
    """Each index that can go, with one that does its work and stays."""
    kept = all_indexes(table)
    # Of two that are alike, the later one goes.
    gone = []
    for index in reversed(kept.copy()):
        if index.sql and any(other is not index and _covers(other, index) for other in kept):
            kept.remove(index)
            gone.append(index)
    for index in reversed(gone):
        yield index, next(other for other in kept if _covers(other, index))


def _covers(other: Index, index: Index) -> bool:
    if (other.method, other.where) != (index.method, index.where):
        return False
    if not set(index.included) <= {*other.columns, *other.included}:
        return False
    if index.unique:  # it enforces a rule, which only its like does too
        stricter = "NULLS NOT DISTINCT" in (index.sql or "")
        return other.unique and other.keys == index.keys and not stricter
    if index.method != "btree":
        return other.keys == index.keys
    return other.keys[: len(index.keys)] == index.keys
