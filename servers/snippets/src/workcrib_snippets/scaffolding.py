"""Finding templates, and writing what they make: all of it or nothing."""

import json
from contextlib import ExitStack
from importlib.metadata import Distribution, distributions
from pathlib import Path

from workcrib_core import Call
from workcrib_core.errors import NotFoundError, UserError, did_you_mean, listed
from workcrib_core.files import Files
from workcrib_core.pages import Paging
from workcrib_snippets import template_files
from workcrib_snippets.models import Scaffolded, TemplateInfo, TemplatePage
from workcrib_snippets.settings import TEMPLATE_FOLDERS
from workcrib_snippets.template_files import BUILT_IN, MANIFEST, Options, Rendered


def _folders(call: Call) -> dict[str, Path]:
    """Each template by its name. A user's own replaces a built-in one."""
    roots = [BUILT_IN, *(root.expanduser() for root in call.settings[TEMPLATE_FOLDERS])]
    found = (path.parent for root in roots for path in sorted(root.glob(f"*/{MANIFEST}")))
    return {folder.name.casefold(): folder for folder in found}


def page(call: Call, paging: Paging) -> TemplatePage:
    items = []
    missing = (root for root in call.settings[TEMPLATE_FOLDERS] if not root.expanduser().is_dir())
    broken = [f"{root}, of the setting template_folders, is not a folder." for root in missing]
    for name, folder in _folders(call).items():
        try:
            about = template_files.manifest(folder).model_dump()
            items.append(TemplateInfo(name=name, built_in=folder.parent == BUILT_IN, **about))
        except UserError as error:
            broken.append(str(error))
    return TemplatePage(items=paging.of(items), total=len(items), broken=broken or None)


def scaffold(
    call: Call, template: str, name: str, target: Path, options: Options, dry_run: bool
) -> Scaffolded:
    folders = _folders(call)
    if not (folder := folders.get(template.casefold())):
        hint = did_you_mean(template, folders) or f" There are {listed(folders)}."
        raise NotFoundError(f"No template named {template}.{hint}")
    facts = {"year": call.today.year, "user": call.user, "workspace": False}
    facts["in_package"] = (target / "__init__.py").exists()
    rendered = template_files.render(folder, name, options, facts | {"workcrib": requirement()})
    shown = call.files.shown(target)
    is_project = template_files.manifest(folder).kind == "project"
    if is_project and target.is_dir() and any(each.name != ".git" for each in target.iterdir()):
        inner = call.files.shown(target / template_files.spellings(name)["kebab"])
        raise UserError(f"{target} is not empty. Give a new or empty folder, such as {inner}.")
    write(call.files, target, rendered, dry_run=dry_run)
    return Scaffolded(
        output_dir=shown,
        files=list(rendered.files),
        dry_run=dry_run,
        next_steps=rendered.next_steps,
    )


def write(files: Files, target: Path, rendered: Rendered, *, dry_run: bool = False) -> None:
    paths = {name: files.writable(target / name) for name in rendered.files}
    if there := [name for name, path in paths.items() if path.exists()]:
        raise UserError(f"{target} already has {listed(there)}. Give another name or folder.")
    above = sorted({parent for path in paths.values() for parent in path.parents})
    if blocker := next((each for each in above if each.exists() and not each.is_dir()), None):
        raise UserError(f"{blocker} is a file, where a folder is needed. Give another outputDir.")
    if dry_run:
        return
    with ExitStack() as undo:
        for folder in above:
            if not folder.exists():
                folder.mkdir()
                undo.callback(folder.rmdir)
        for name, path in paths.items():
            undo.callback(files.write(path, rendered.files[name]).unlink)
            if name in rendered.executable:
                path.chmod(path.stat().st_mode | 0o111)
        undo.pop_all()


def requirement() -> str:
    """Workcrib, from where this copy came. A bare name could fetch a stranger's package."""
    installed: Distribution = next(
        each for name in ("workcrib", "workcrib-snippets") for each in distributions(name=name)
    )
    if not (origin := json.loads(installed.read_text("direct_url.json") or "{}")):
        return f"workcrib=={installed.version}"
    url = origin["url"].removesuffix("/servers/snippets")
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return f"workcrib @ {url}"
