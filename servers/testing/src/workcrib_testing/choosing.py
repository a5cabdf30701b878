"""The `functions` argument."""

from collections.abc import Collection

from workcrib_core.errors import UserError, did_you_mean, shortened


def chosen(names: Collection[str], only: list[str] | None) -> set[str]:
    """Those of `names`, such as `Cart.total`, that `only` names whole, by class or by method."""
    found: set[str] = set() if only else set(names)
    for asked in only or ():
        if not (matching := {name for name in names if asked in (name, *name.split("."))}):
            hint = did_you_mean(asked, names)
            raise UserError(f"The source has no function {shortened(asked)} to test.{hint}")
        found |= matching
    return found
