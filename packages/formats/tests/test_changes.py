import os
import subprocess

import pytest

from workcrib_core.errors import UserError
from workcrib_core.programs import Programs
from workcrib_formats import changes


class Repository:
    def __init__(self, top):
        self.top = top
        self.env = {"PATH": os.environ["PATH"]}
        top.mkdir()
        self.git("init", "-b", "main")

    def git(self, *arguments):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        command = ["git", *who, *arguments]
        subprocess.run(command, cwd=self.top, env=self.env, check=True, capture_output=True)

    def write(self, name, text):
        (self.top / name).parent.mkdir(exist_ok=True)
        (self.top / name).write_bytes(text.encode())

    def commit(self, name, text):
        self.write(name, text)
        self.git("add", name)
        self.git("commit", "-m", name)

    def read(self, base=None, head=None, under="."):
        return changes.read(Programs(self.env, self.top), self.top / under, base, head)

    def counts(self, *ends, **where):
        return {f.path: (f.additions, f.deletions) for f in self.read(*ends, **where).files}


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "repo")


@pytest.fixture
def forked(repo):
    repo.commit("a.txt", "one\n")
    repo.git("branch", "topic")
    repo.commit("later-on-main.txt", "x\n")
    repo.git("switch", "topic")
    repo.commit("a.txt", "one\ntwo\n")
    repo.write("draft.txt", "d\n")
    return repo


def test_uncommitted_work_is_staged_unstaged_and_untracked(repo):
    repo.commit("a.txt", "one\n")
    repo.commit(".gitignore", "*.log\n")
    assert repo.counts() == {}
    for name, text in {"a.txt": "1\n", "b.txt": "b\n", "é c.txt": "c\r\nd", "x.log": "x"}.items():
        repo.write(name, text)
    repo.git("add", "b.txt")
    repo.git("config", "diff.noprefix", "true")
    assert repo.counts() == {"a.txt": (1, 1), "b.txt": (1, 0), "é c.txt": (2, 0)}
    assert repo.read().new_texts(["é c.txt", "gone"]) == {"é c.txt": "c\nd"}


def test_a_repository_without_commits_is_all_new(repo):
    repo.write("a.txt", "one\n")
    assert repo.counts() == {"a.txt": (1, 0)}


@pytest.mark.parametrize("ends", [("main", "topic"), ("main..topic",), ("main...",)])
def test_a_range_follows_the_merge_base(forked, ends):
    assert forked.counts(*ends) == {"a.txt": (1, 0)}


def test_a_base_alone_includes_uncommitted_work(forked):
    assert forked.counts("main") == {"a.txt": (1, 0), "draft.txt": (1, 0)}


def test_a_head_alone_is_that_commit(forked):
    assert forked.counts(None, "main") == {"later-on-main.txt": (1, 0)}
    assert forked.counts(None, "main~") == {"a.txt": (1, 0)}


def test_texts_come_from_the_commits_and_not_the_work_tree(forked):
    forked.write("a.txt", "edited\n")
    change = forked.read("main", "topic")
    assert change.new_texts(["no such file", "a.txt"]) == {"a.txt": "one\ntwo\n"}
    assert change.old_texts(["a.txt"]) == {"a.txt": "one\n"}


def test_a_subfolder_shows_only_its_own_files(forked):
    forked.write("sub/new.txt", "n\n")
    assert forked.counts("main", under="sub") == {"sub/new.txt": (1, 0)}


def test_a_link_is_never_followed(repo, tmp_path):
    (tmp_path / "outside.txt").write_text("private\n")
    (repo.top / "link.txt").symlink_to("../outside.txt")
    change = repo.read()
    assert change.files[0].added() == [(1, "../outside.txt")]
    assert change.new_texts(["link.txt", "../outside.txt"]) == {}


@pytest.mark.parametrize(
    ("ends", "words"),
    [
        (("--output=x",), "start with a dash"),
        (("main..--output=x",), "start with a dash"),
        ((None, "-p"), "start with a dash"),
        (("mian",), "names no commit"),
        (("^main",), "names no commit"),
    ],
)
def test_a_bad_ref_is_refused(forked, ends, words):
    with pytest.raises(UserError, match=words):
        forked.read(*ends)


def test_a_folder_that_is_no_repository_is_refused(repo):
    with pytest.raises(UserError, match="not a git repository"):
        repo.read(under="..")
