import subprocess

import pytest


@pytest.fixture
def git(crib):
    def run(*arguments, author="first", day="2025-01-01"):
        who = {"NAME": author, "EMAIL": f"{author}@team.example", "DATE": f"{day}T12:00:00Z"}
        env = {f"GIT_{role}_{k}": v for role in ("AUTHOR", "COMMITTER") for k, v in who.items()}
        subprocess.run(["git", *arguments], cwd=crib.folder, env=crib.env | env, check=True)

    return run


@pytest.fixture
def history(git, files):
    def commit(changes, author, day):
        files(changes)
        git("add", "-A")
        git("commit", "-qm", f"Work of {day}", author=author, day=day)

    git("init", "-q")
    commit({"old.py": "a\n" * 20, "docs/é x.md": "1", "uv.lock": "1"}, "first", "2025-01-01")
    commit({"old.py": "a\n" * 21, "docs/é x.md": "2", "uv.lock": "2"}, "alias", "2025-02-01")
    git("mv", "old.py", "new.py")
    commit({"uv.lock": "3"}, "second", "2025-03-01")
    commit({"old.py": "new", ".mailmap": "first <alias@team.example>"}, "second", "2025-04-01")
    commit({"new.py": "a\n" * 22}, "first", "2025-05-01")


@pytest.mark.usefixtures("history")
def test_history_follows_renames_and_the_mailmap(crib):
    found = crib.call("track-changes", directory=".")
    assert [(each["file"], each["commits"]) for each in found["hotspots"]] == [
        *(("new.py", 4), ("docs/é x.md", 2), (".mailmap", 1), ("old.py", 1))
    ]
    assert [(o["name"], o["share"]) for o in found["owners"]] == [("first", 0.6), ("second", 0.4)]
    assert found["changeTogether"] == [
        {"files": ["docs/é x.md", "new.py"], "commits": 2, "share": 0.5}
    ]


@pytest.mark.usefixtures("history")
def test_a_module_a_date_or_a_subfolder_narrows_it(crib):
    assert crib.call("track-changes", directory=".", since="2025-03-01")["commits"] == 3
    module = crib.call("track-changes", directory=".", modulePath="./docs/")
    assert (module["commits"], len(module["changeTogether"])) == (2, 1)
    assert crib.call("track-changes", directory="docs")["hotspots"][0]["file"] == "é x.md"
    assert "Did you mean new.py" in crib.error("track-changes", directory=".", modulePath="nev.py")


def test_no_repository_and_no_commit_are_errors(crib, git):
    assert "not a git repository" in crib.error("track-changes", directory=".")
    git("init", "-q")
    assert "no commit yet" in crib.error("track-changes", directory=".")
