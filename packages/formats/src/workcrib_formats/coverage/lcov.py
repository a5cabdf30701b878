"""LCOV tracefiles."""

from collections import defaultdict

from workcrib_core.errors import UserError
from workcrib_formats.coverage.report import Records, Report, count, merged


def parse(text: str, name: str) -> Report:
    files: defaultdict[str, Records] = defaultdict(Records)
    file = None
    for number, line in enumerate(text.splitlines(), 1):
        key, _, value = line.strip().partition(":")
        try:
            if key in ("DA", "BRDA") and not file:
                raise ValueError
            if key == "DA" and file:
                at, hits, *_checksum = value.split(",")
                file.line(int(at), count(hits))
            elif key == "BRDA" and file:
                branch, _, taken = value.rpartition(",")
                file.branches(branch, int(taken != "-" and count(taken) != 0), 1)
        except ValueError:
            raise UserError(
                f"Line {number} of {name} is a damaged {key} record, or stands outside any SF "
                "section. Write the LCOV report again."
            ) from None
        if key == "SF":
            file = files[value.strip()]
        elif key.startswith("end_of_record"):
            file = None
    if file:
        raise UserError(f"{name} was cut off: it has no last end_of_record. Write it again.")
    return merged("lcov", files)
