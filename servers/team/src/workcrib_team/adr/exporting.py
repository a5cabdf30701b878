"""Writing the project's decisions to a folder."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from workcrib_core import Call, UserError
from workcrib_core.errors import counted
from workcrib_core.files import write_atomically
from workcrib_core.store.columns import Row, update
from workcrib_formats.textfiles import read_text
from workcrib_team.adr import folders
from workcrib_team.adr.folders import MOST_BYTES, Folder, digest, number_of
from workcrib_team.adr.pairing import Sync
from workcrib_team.adr.rendering import Shelf
from workcrib_team.models import Style, Synced
from workcrib_team.tables import decisions


def run(
    call: Call, directory: Path, style: Style | None, *, overwrite: bool, dry_run: bool
) -> Synced:
    exists = directory.exists()
    folder = folders.read(call, call.files.folder(directory)) if exists else Folder(directory)
    # The files are rendered and put on the disk first, so that the write lock covers only renames.
    with Call(call.context) as reading:
        reading.project_name = call.project_name
        sync = Sync(reading, folder)
        style, ids, texts = _plan(sync, style, overwrite)
    paths = {name: call.files.writable(directory / name) for name in texts}
    drafts = {} if dry_run else _drafts(call, directory, paths, texts)

    now = Sync(call, folder)
    if (now.rows, now.bases) != (sync.rows, sync.bases):
        raise UserError("The decisions were changed during the export. Export again.")
    sync.call = call
    for name, text in texts.items():
        row = sync.rows[ids[name]]
        sync.agree(row.id, name, digest(text), row.version)
        if row.source is None:
            update(call.db, decisions, row.id, file_name=name, number=number_of(name))
    _put_in_place(call, folder, paths, drafts)
    return sync.finish("export", style, list(texts), dry_run=dry_run)


def _plan(
    sync: Sync, style: Style | None, overwrite: bool
) -> tuple[Style, dict[str, int], dict[str, str]]:
    """The style, each file's decision, and the text of each file that is to be written."""
    if not sync.rows:
        project = sync.call.project.name
        raise UserError(f"Project {project} has no decisions. Record or import some.")
    names = {pair.row.id: name for name, pair in sync.pairs.items()}
    new = _place(sync, _missing(sync, set(names)))
    shelf = Shelf(sync, names | new)
    style = style or (sync.folder.style if sync.folder.files else _usual_style(sync, list(new)))
    texts = {name: shelf.render(sync.rows[id_], madr=style == "madr") for id_, name in new.items()}
    sync.counts["created"] = len(texts)
    return style, shelf.ids, texts | _changed_decisions(sync, shelf, overwrite)


def _usual_style(sync: Sync, ids: list[int]) -> Style:
    sources = [source.casefold() for each in ids if (source := sync.rows[each].source)]
    madr = sum("# decision outcome" in each for each in sources)
    return "madr" if 2 * madr > len(sources) else "nygard"


def _missing(sync: Sync, paired: set[int]) -> list[Row]:
    """The decisions that belong in the folder and have no file there.

    One that came from another folder belongs here only if this one is empty or a copy of that.
    """
    origins = {None, str(sync.folder.path), *(sync.rows[e].origin for e in [*paired, *sync.bases])}
    rows = [row for row in sync.rows.values() if not (row.archived or row.id in paired)]
    wanted = [row for row in rows if row.origin in origins or not sync.folder.files]
    if foreign := len(rows) - len(wanted):
        sync.notes.append(f"Not written: {counted(foreign, 'decision')} from other folders.")
    return wanted


def _place(sync: Sync, rows: list[Row]) -> dict[int, str]:
    """A file name for each. An imported decision keeps its own, since other files link to it."""
    folder = sync.folder
    placed: dict[int, str] = {}
    names = {name.casefold() for name in [*folder.files, *folder.not_records]}
    numbers = set(map(number_of, names))
    following = sync.next_number([*names, *(row.file_name for row in rows if row.file_name)])
    for row in sorted(rows, key=lambda each: (each.source is None, each.id)):
        name = sync.bases[row.id].file_name if row.id in sync.bases else row.file_name
        clashes = not name or name.casefold() in names
        if clashes or (row.source is None and (number := number_of(name)) and number in numbers):
            name = folder.name_for(following, row.title, row.day)
            if name.casefold() in names:  # the same title on the same day
                name = folder.name_for(following, row.title, None)
            following += 1
        placed[row.id] = name
        names.add(name.casefold())
        numbers.add(number_of(name))
    return placed


def _changed_decisions(sync: Sync, shelf: Shelf, overwrite: bool) -> dict[str, str]:
    texts, ahead = {}, []
    for name, pair in sync.pairs.items():
        row, file = pair.row, sync.folder.files[name]
        if row.archived or pair.changed == "file":
            ahead += [name] * (not row.archived)
            sync.counts["skipped"] += 1
        elif (
            pair.changed == "neither"
            or digest(text := shelf.render(row, madr=file.record.is_madr)) == file.digest
        ):
            sync.agree(row.id, name, file.digest, row.version)
            sync.counts["unchanged"] += 1
        elif pair.changed == "decision" or overwrite:
            texts[name] = text
            sync.counts["updated"] += 1
        else:
            sync.conflict(name)
    sync.note(ahead, "Edited in the folder since, so an import would take")
    return texts


def _drafts(
    call: Call, directory: Path, paths: dict[str, Path], texts: dict[str, str]
) -> dict[str, Path]:
    """Each text as a file in a hidden folder, which goes when the call ends."""
    drafts: dict[str, Path] = {}
    if not texts:
        return drafts
    directory.mkdir(parents=True, exist_ok=True)
    aside = Path(call.enter_context(TemporaryDirectory(prefix=".", dir=directory)))
    for number, (name, path) in enumerate(paths.items(), 1):
        drafts[name] = aside / str(number)
        mode = path.stat().st_mode & 0o777 if path.exists() else None
        write_atomically(drafts[name], texts[name].encode(), mode)
        call.progress(number, len(texts))
    return drafts


def _put_in_place(
    call: Call, folder: Folder, paths: dict[str, Path], drafts: dict[str, Path]
) -> None:
    """Replace all the files, or put back those that were replaced."""
    written: list[str] = []
    try:
        for name, draft in drafts.items():
            path, before = folder.path / name, folder.files.get(name)
            if before and read_text(path, MOST_BYTES) != before.text:
                raise UserError(f"{name} was edited during the export. Export again.")
            if not before and os.path.lexists(path):
                raise UserError(f"{name} is in the way of a decision. Move it, and export again.")
            paths[name].parent.mkdir(parents=True, exist_ok=True)
            draft.replace(paths[name])
            written.append(name)
    except BaseException:
        for name in written:
            if before := folder.files.get(name):
                call.files.write(folder.path / name, before.text, overwrite=True)
            else:
                (folder.path / name).unlink()
        raise
