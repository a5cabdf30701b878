"""Running other programs: no shell, a time limit, and none of the user's secrets."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from workcrib_core.errors import TimeLimitError, UserError, shortened

_HARMLESS_VARIABLES = {
    *("PATH", "HOME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "XDG_CONFIG_HOME"),
    *("SYSTEMROOT", "PATHEXT", "TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA"),
}
# A repository's own config can name programs for git to run. These outrank it.
_GIT_CONFIG = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.quotePath": "false",
    "color.ui": "never",
    "diff.submodule": "short",
    "log.showSignature": "false",
    "protocol.allow": "never",
}
_GIT_OPTIONS = {
    "diff": ["--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"],
    "log": ["--no-ext-diff", "--no-textconv"],
    "show": ["--no-ext-diff", "--no-textconv"],
    "blame": ["--no-textconv"],
    "status": ["--ignore-submodules=dirty"],
}
_GIT_READS_THE_WORK_TREE = {"diff", "status", "blame", "ls-files"}


def harmless(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name.upper() in _HARMLESS_VARIABLES}


def not_an_option(value: str, argument: str) -> str:
    """A user's value that is safe to put on a command line."""
    if not value or value.startswith("-"):
        raise UserError(f"{argument} ({shortened(value)!r}) cannot be empty or start with a dash.")
    return value


class Programs:
    def __init__(self, env: Mapping[str, str], folder: Path) -> None:
        self.env = harmless(env)
        self.folder = folder

    def find(self, name: str) -> str | None:
        # A relative entry of PATH would find a program in the repository under review.
        folders = filter(os.path.isabs, self.env.get("PATH", os.defpath).split(os.pathsep))
        return shutil.which(name, path=os.pathsep.join(folders))

    def run(
        self,
        command: Sequence[str | Path],
        *,
        cwd: Path | None = None,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        seconds: float = 60,
    ) -> subprocess.CompletedProcess[bytes]:
        name = str(command[0])
        if not (program := self.find(name)):
            raise UserError(f"This needs {name}, which is not on the PATH. Install it.")
        try:
            return subprocess.run(
                [program, *command[1:]],
                cwd=cwd or self.folder,
                env={**self.env, **(env or {})},
                input=stdin,
                capture_output=True,
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise TimeLimitError(f"{name} did not finish in {seconds:g} seconds.") from None

    def git(
        self,
        repository: Path,
        command: str,
        *arguments: str,
        stdin: bytes = b"",
        check: bool = True,
    ) -> bytes:
        """Git's output, without the repository's hooks, diff drivers, filters or fsmonitor.

        Pass users' values through `not_an_option`. Without `check`, a failure gives no bytes.
        """
        config = dict(_GIT_CONFIG)
        if command in _GIT_READS_THE_WORK_TREE:
            names = self.git(
                repository, "config", "-z", "--name-only", "--get-regexp", r"^filter\.", check=False
            )
            config |= dict.fromkeys(filter(None, os.fsdecode(names).split("\0")), "")
        env = {
            "GIT_CONFIG_COUNT": str(len(config)),
            "GIT_OPTIONAL_LOCKS": "0",
            "GIT_ALLOW_PROTOCOL": "",
            "LC_ALL": "C",
        }
        for number, (key, value) in enumerate(config.items()):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        line = ["git", "--no-pager", command, *_GIT_OPTIONS.get(command, ()), *arguments]
        done = self.run(line, cwd=repository, stdin=stdin, env=env)
        if done.returncode and check:
            reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise UserError(f"git {command} failed in {repository}: {shortened(reason, 300)}")
        return b"" if done.returncode else done.stdout


def repository_name(folder: Path) -> str | None:
    """The name of the git repository around `folder`. A worktree has its main checkout's name."""
    for top in (folder, *folder.parents):
        if (marker := top / ".git").is_file():
            main, found, _ = marker.read_text(errors="replace").partition("/.git/worktrees/")
            return Path(main).name if found else top.name
        if marker.is_dir():
            return top.name
    return None
