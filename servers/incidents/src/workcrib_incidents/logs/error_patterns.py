"""A log's errors in groups, and which of them a baseline lacks."""

from datetime import datetime
from pathlib import Path

from workcrib_core import Call, Paging
from workcrib_core.progress import Progress
from workcrib_incidents.logs.entries import Reader
from workcrib_incidents.logs.grammar import LEVELS
from workcrib_incidents.logs.groups import Group, Groups
from workcrib_incidents.logs.models import ErrorPattern, ErrorPatterns, KnownPattern, Scope

MOST_KNOWN = 5


def of(
    call: Call, path: Path, baseline: Path | None, scope: Scope, min_count: int, paging: Paging
) -> ErrorPatterns:
    size = path.stat().st_size
    total = size + (baseline.stat().st_size if baseline else 0)

    def progress(before: int) -> Progress:
        return Progress(lambda done, *_: call.progress(before + done, total))

    reader = Reader(path, scope, progress(0))
    earlier = baseline and Reader(baseline, Scope(scope.zone), progress(size))
    groups = Groups()
    errors = worded = mild = 0
    for batch in reader.batches(only_trouble=True):
        groups.add(batch)
        errors += int(batch["error"].sum())
        mild += int((~batch["error"]).sum())
        worded += int(((batch["level"] == 0) & batch["marks"].is_null()).sum())
    for batch in earlier.batches(only_trouble=True) if earlier else ():
        groups.add(batch, baseline=True)

    ranked = groups.ranked()
    new = [group for group in ranked if not group.baseline_count]
    frequent = [group for group in new if group.count >= min_count]
    counts = {
        "Entries without a level, taken for errors by their words": worded,
        "Entries below the error level, listed for their stack trace": mild,
        "Patterns below minCount": len(new) - len(frequent),
    }
    notes = [f"{what}: {count:,}." for what, count in counts.items() if count]
    result = ErrorPatterns(
        items=[_pattern(call, group) for group in paging.of(frequent)],
        total=len(frequent),
        lines=reader.lines,
        errors=errors,
        notes=notes + reader.notes + groups.notes or None,
    )
    if baseline:
        known = [group for group in ranked if group.baseline_count]
        known.sort(key=lambda group: group.baseline_count / group.count)
        result.known_total = len(known)
        result.known = list(map(KnownPattern.model_validate, known[:MOST_KNOWN]))
    return result


def _pattern(call: Call, group: Group) -> ErrorPattern:
    def time(seconds: int | None) -> datetime | None:
        return None if seconds is None else datetime.fromtimestamp(seconds, call.zone)

    trace = group.trace._asdict() if group.trace else {}
    return ErrorPattern(
        template=group.template,
        count=group.count,
        level=LEVELS[group.level],
        first_line=group.first_line,
        end_line=group.end_line,
        first_seen=time(group.first_seen),
        last_seen=time(group.last_seen),
        example=group.example(500),
        **{name: group.shown(text) for name, text in trace.items() if text},
    )
