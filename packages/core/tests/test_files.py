import subprocess

import pytest

from workcrib_core import Call, Model, UserError
from workcrib_core.fields import File, OutputPath
from workcrib_core.programs import not_an_option, repository_name


class Done(Model):
    text: str


@pytest.fixture(autouse=True)
def tools(server):
    @server.reads
    def copy_file(
        call: Call,
        file_path: File,
        output_file_path: OutputPath | None = None,
        overwrite: bool = False,
    ) -> Done:
        """Copy."""
        if output_file_path:
            call.files.write(output_file_path, file_path.read_text(), overwrite=overwrite)
        return Done(text=file_path.read_text())

    @server.reads(runs_code=True)
    def run_code(call: Call) -> Done:
        """Run."""
        return Done(text=call.programs.run(["env"]).stdout.decode())


def test_no_path_or_link_leaves_the_allowed_folders(crib, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (crib.folder / "link").symlink_to(tmp_path)
    for path in (tmp_path / "private.txt", "link/private.txt", "../private.txt", "~/x"):
        assert "workcrib config add roots" in crib.error("copy-file", filePath=path)
    crib.allow(tmp_path)
    assert crib.call("copy-file", filePath="link/private.txt")["text"] == "private"


def test_the_home_folder_is_not_a_default_root_and_workcribs_own_never_is(crib):
    crib.write("a.txt", "a")
    crib.env["HOME"] = str(crib.folder)
    assert "none yet" in crib.error("copy-file", filePath="a.txt")
    crib.allow(crib.folder.parent)
    assert "own folder" in crib.error("copy-file", filePath=crib.context.home / "workcrib.db")


def test_a_write_replaces_nothing_unasked_and_spares_git_and_hosts(crib):
    crib.write("a.txt", "new")
    crib.write("b.txt", "old")
    assert "overwrite" in crib.error("copy-file", filePath="a.txt", outputFilePath="b.txt")
    for name in (".git/hooks/pre-commit", ".mcp.json", ".vscode/mcp.json", ".Cursor/rules"):
        assert "no tool may" in crib.error("copy-file", filePath="a.txt", outputFilePath=name)
    assert (crib.folder / "b.txt").read_text() == "old"
    crib.call("copy-file", filePath="a.txt", outputFilePath="b.txt", overwrite=True)
    assert {p.name: p.read_text() for p in crib.folder.iterdir()} == {
        "a.txt": "new",
        "b.txt": "new",
    }


def test_code_runs_only_once_allowed_and_inherits_no_secret(crib):
    assert "workcrib config set allow_code_execution true" in crib.error("run-code")
    crib.env |= {"WORKCRIB_ALLOW_CODE_EXECUTION": "true", "SOME_TOKEN": "hunter2"}
    seen = crib.call("run-code")["text"]
    assert "PATH=" in seen
    assert "hunter2" not in seen


def test_git_runs_no_program_that_a_repository_names(crib):
    def git(*words):
        identity = ["-c", "user.name=T", "-c", "user.email=t@example.com"]
        subprocess.run(["git", *identity, *words], cwd=crib.folder, check=True, capture_output=True)

    crib.write("a.txt", "one\n")
    crib.write(".gitattributes", "* diff=x filter=x\n")
    for words in (["init"], ["add", "."], ["commit", "-m", "One"], ["worktree", "add", "../other"]):
        git(*words)
    marker = crib.folder.parent / "ran"
    for key in ("core.fsmonitor", "diff.external", "diff.x.textconv", "filter.x.clean"):
        git("config", key, f"touch {marker}; cat")
    crib.write("a.txt", "two\n")

    assert b"+two" in Call(crib.context).programs.git(crib.folder, "diff", "HEAD")
    assert not marker.exists()
    assert repository_name(crib.folder.parent / "other") == "workspace"
    with pytest.raises(UserError, match="dash"):
        not_an_option("--output=x", "base")
