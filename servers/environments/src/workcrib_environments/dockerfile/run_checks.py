"""The rules for what a RUN runs."""

import re
from collections.abc import Iterator
from itertools import pairwise

from workcrib_environments.dockerfile.instructions import Instruction
from workcrib_environments.dockerfile.stages import Stage

_APT = ("apt-get", "apt")
_RPM = ("yum", "dnf", "microdnf")


def broken(run: Instruction, has_pipefail: bool) -> Iterator[tuple[str, str]]:
    """Each rule that it breaks, with the detail for the message."""
    is_answered = any(each.program == "yes" for each in run.commands)
    has_pipefail = has_pipefail or any("pipefail" in each.arguments for each in run.commands)
    for command in run.commands:
        program = command.program
        if command.by_sudo:
            yield "sudo", ""
        if program == "apt":
            yield "apt-command", ""
        if program in (*_APT, *_RPM, "zypper") and command.has("install"):
            options = " ".join(command.arguments)
            agrees = command.has("-y") or re.search(
                r"(?i)--yes|assume-?yes|-qq|-q=?2|--non-interactive|\$", options
            )
            if not agrees and not is_answered:
                yield "install-prompts", f"{program} install"
        if (program == "curl" and command.has("-k", "--insecure")) or command.has(
            "--no-check-certificate"
        ):
            yield "unverified-tls", program
        if program == "chmod" and command.has("777", "0777"):
            yield "world-writable", ""
    for first, second in pairwise(run.commands):
        if first.is_piped and first.program in ("curl", "wget"):
            if re.fullmatch(r"(?:ba|a|da|z)?sh|python3?", second.program) and not second.has(
                "-c", "-m"
            ):
                yield "piped-download", ""
            if not has_pipefail:
                yield "no-pipefail", first.program


def stale_updates(runs: list[Instruction]) -> Iterator[Instruction]:
    """Those that only update apt's index, on which a later one's install relies."""
    is_relied_on = False
    for run in reversed(runs):
        if not _uses_apt(run, "update"):
            is_relied_on = is_relied_on or _uses_apt(run, "install")
            continue
        if is_relied_on and not _uses_apt(run, "install", "upgrade", "dist-upgrade", "build-dep"):
            yield run
        is_relied_on = False


def wasteful(run: Instruction, stage: Stage) -> Iterator[tuple[str, str]]:
    """The rules about size, which matter only for layers that are shipped."""
    mounts = " ".join(run.flag("mount"))
    removed = " ".join(
        word for each in run.commands if each.program == "rm" for word in each.arguments
    )
    gone = f"{mounts} {removed}"
    cleans = "/var/cache" in gone or any("clean" in each.arguments for each in run.commands)
    if (
        _uses_apt(run, "update")
        and "/var/lib/apt" not in gone
        and not _uses_apt(run, "dist-clean", "distclean")
    ):
        yield "apt-lists", ""
    for command in run.commands:
        program = command.program
        if (
            program in _APT
            and command.has("install")
            and not re.search(r"(?i)install-recommends|\$", " ".join(command.arguments))
        ):
            yield "recommended-packages", ""
        if (
            program == "apk"
            and command.has("add")
            and not command.has("--no-cache")
            and "/apk" not in gone
        ):
            yield "apk-cache", ""
        if (
            program == "pip"
            and command.has("install")
            and not command.has("--no-cache-dir", "--no-cache")
        ):
            is_off = "PIP_NO_CACHE_DIR" in stage.variables or "PIP_NO_CACHE_DIR" in run.text
            if not is_off and "cache" not in gone:
                yield "pip-cache", ""
        if program in _RPM and command.has("install") and not cleans:
            yield "rpm-cache", program


def installs_dependencies(run: Instruction) -> str | None:
    """The program, if it installs what a manifest lists and needs no source for that."""
    for each in run.commands:
        words = [word for word in each.arguments if not word.startswith("-")]
        if (
            (each.program in ("npm", "yarn", "pnpm", "bundle") and words in (["ci"], ["install"]))
            or (each.program == "pip" and each.has("install") and "-r" in each.arguments)
            or (each.program == "go" and words == ["mod", "download"])
        ):
            return each.program
    return None


def _uses_apt(run: Instruction, *actions: str) -> bool:
    return any(each.program in _APT and each.has(*actions) for each in run.commands)
