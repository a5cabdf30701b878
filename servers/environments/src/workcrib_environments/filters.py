"""The `filter` argument: part of a name, or a whole name with wildcards."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from workcrib_core.errors import UserError


def name_filter(given: str) -> Callable[[str], bool]:
    if re.search(r"[\^$|()\\+,]|\.\*", given):
        raise UserError("filter is no regex or list. Give part of a name, or a pattern as DB_*.")
    pattern = given.casefold().replace("[", "[[]")
    pattern = pattern if "*" in pattern else f"*{pattern}*"
    return lambda name: fnmatchcase(name.casefold(), pattern)
