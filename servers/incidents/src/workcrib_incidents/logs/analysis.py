"""A whole log in figures."""

import pickle
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import polars as pl

from workcrib_core import Call, Paging, UserError
from workcrib_core.secrets import redact
from workcrib_incidents.logs import grammar as g
from workcrib_incidents.logs.entries import Reader
from workcrib_incidents.logs.groups import KEY, Group, Groups
from workcrib_incidents.logs.models import Analysis, Scope, Template, TimeRange
from workcrib_incidents.logs.spikes import Histogram

MOST_SERVICES = 30


def of(
    call: Call, path: Path, scope: Scope, paging: Paging, output: Path | None, overwrite: bool
) -> Analysis:
    if output == path:
        raise UserError("outputFilePath is the log itself. Give another path.")
    reader = Reader(path, scope, call.progress)
    groups, histogram = Groups(), Histogram()
    tallies: dict[str, Counter[str]] = {name: Counter() for name in ("level", "status", "service")}
    errors = traces = 0
    service = g.matched(g.TEXT, f"^{g.SERVICE}").str.strip_chars(" |[]")
    # Which template an entry has is known only at the end, so its group's id waits on disk.
    spool = call.enter_context(TemporaryFile()) if output else None  # noqa: SIM115
    for batch in reader.batches():
        ids = groups.add(batch)
        histogram.add(batch)
        errors += int(batch["error"].sum())
        traces += batch["marks"].count()
        batch = batch.with_columns(service=service if reader.layout.format == "compose" else None)
        for name, tally in tallies.items():
            if len(tally) < 1000:
                tally.update(dict(batch[name].drop_nulls().value_counts().iter_rows()))
        if spool:
            placed = batch.join(ids, on=KEY, nulls_equal=True, maintain_order="left")
            pickle.dump(placed.select("line", "id"), spool)

    ranked = groups.ranked()
    if output and spool:
        call.files.write(output, _csv(spool, ranked, groups.merged), overwrite=overwrite)
    levels = {g.LEVELS[int(rank)]: n for rank, n in sorted(tallies["level"].items(), reverse=True)}
    services = tallies["service"].most_common(MOST_SERVICES)
    return Analysis(
        items=[_template(*each) for each in paging.of(list(enumerate(ranked, 1)))],
        total=len(ranked),
        format=reader.layout.format,
        lines=reader.lines,
        entries=sum(levels.values()),
        levels=levels,
        errors=errors,
        stack_traces=traces,
        statuses=dict(sorted(tallies["status"].items())) or None,
        services={redact(name): count for name, count in services} or None,
        time_range=_time_range(call, ranked),
        spikes=histogram.spikes(call.zone),
        output_file_path=call.files.shown(output) if output else None,
        notes=reader.notes + groups.notes or None,
    )


def _template(number: int, group: Group) -> Template:
    return Template(
        template_id=number,
        template=group.template,
        count=group.count,
        level=g.LEVELS[group.level],
        first_line=group.first_line,
        example=group.example(250),
    )


def _time_range(call: Call, groups: list[Group]) -> TimeRange | None:
    times = [at for group in groups for at in (group.first_seen, group.last_seen) if at is not None]
    if not times:
        return None
    start, end = (datetime.fromtimestamp(pick(times), call.zone) for pick in (min, max))
    return TimeRange(start=start, end=end)


def _csv(spool: IO[bytes], ranked: list[Group], merged: dict[int, int]) -> Iterator[bytes]:
    numbers = {group.id: number for number, group in enumerate(ranked, 1)}
    for gone, heir in reversed(merged.items()):
        numbers[gone] = numbers[heir]
    known = pl.DataFrame(list(numbers.items()), {"id": int, "templateId": int}, orient="row")
    yield b"line,templateId\n"
    spool.seek(0)
    with suppress(EOFError):
        while True:
            rows = pickle.load(spool).join(known, on="id", maintain_order="left")
            yield rows.drop("id").write_csv(include_header=False).encode()
