import difflib
import subprocess

import pytest


@pytest.fixture
def diff_of():
    def diff_of(path, old, new, context=3):
        sides = (text.splitlines(keepends=True) for text in (old, new))
        names = (f"a/{path}" if old else "/dev/null", f"b/{path}" if new else "/dev/null")
        return "".join(difflib.unified_diff(*sides, *names, n=context))

    return diff_of


@pytest.fixture
def found(crib):
    """The rule and line of each finding of `analyze-diff`, less the note on missing tests."""

    def found(**arguments):
        findings = crib.items("analyze-diff", **arguments, minSeverity="low")
        return [(each["rule"], each["line"]) for each in findings]

    return found


@pytest.fixture
def git(crib):
    def git(*arguments):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        command = ["git", *who, *arguments]
        subprocess.run(command, cwd=crib.folder, env=crib.env, check=True, capture_output=True)

    git("init", "-b", "main")
    return git


@pytest.fixture
def commit(crib, git):
    def commit(files):
        for name, text in files.items():
            crib.write(name, text)
        git("add", "-A")
        git("commit", "-m", "Change")

    return commit
