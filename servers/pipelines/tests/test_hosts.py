"""Which host is asked, with which token, and what its refusals come to."""

import subprocess
from dataclasses import replace

import pytest

from workcrib_core import Call, UserError
from workcrib_core.access import Caller
from workcrib_pipelines.services import hosts

REPO = "acme/shop"


def add_remote(crib, url, name="origin"):
    subprocess.run(["git", "init", "-q", crib.folder], check=True)
    subprocess.run(["git", "-C", crib.folder, "remote", "add", name, url], check=True)


def located(crib, repo=None):
    """Only works out the address. Nothing is sent."""
    host, path = hosts.locate(Call(crib.context), repo)
    return f"{host.api} {path}"


@pytest.mark.parametrize(
    ("remote", "expected"),
    [
        ("git@github.com:acme/shop.git", "https://api.github.com/ acme/shop"),
        ("https://me:pw@GitHub.com/acme/shop.js/", "https://api.github.com/ acme/shop.js"),
        ("ssh://git@ssh.github.com:443/acme/shop", "https://api.github.com/ acme/shop"),
        ("git@gitlab.com:acme/web/shop.git", "https://gitlab.com/api/v4/ acme/web/shop"),
    ],
)
def test_the_repository_comes_from_the_git_remote(crib, remote, expected):
    add_remote(crib, "git@github.com:other/fork.git", "a-fork")
    add_remote(crib, remote)
    assert located(crib) == expected


@pytest.mark.parametrize(
    ("setting", "repo", "expected"),
    [
        ("GITHUB_URL=https://git.example", "acme/shop", "https://git.example/api/v3/ acme/shop"),
        ("GITHUB_URL=https://t.ghe.com", "git@t.ghe.com:a/b", "https://api.t.ghe.com/ a/b"),
        ("GITHUB_URL=", "github.com/a/b/actions/runs/7", "https://api.github.com/ a/b"),
        ("GITLAB_TOKEN=x", "a/b", "https://gitlab.com/api/v4/ a/b"),
        (
            "GITLAB_URL=https://git.example/lab",
            "https://git.example/lab/a/b/c/-/pipelines/7",
            "https://git.example/lab/api/v4/ a/b/c",
        ),
    ],
)
def test_self_managed_hosts_and_pasted_addresses(crib, setting, repo, expected):
    name, _, value = setting.partition("=")
    crib.env[f"WORKCRIB_{name}"] = value
    assert located(crib, repo) == expected


@pytest.mark.parametrize(
    "repo",
    [
        "https://other.example/acme/shop",
        "https://github.com.other.example/acme/shop",
        "https://github.com@other.example/acme/shop",
        "acme/..",
        "acme/shop?x=1",
        "acme/shop/../../user",
        "gitlab:../../users",
        "shop",
    ],
)
def test_no_argument_names_another_host_or_path(crib, repo):
    with pytest.raises(UserError, match=r"not a configured CI host|not a repository"):
        located(crib, repo)


def test_an_unknown_remote_is_refused_without_its_password(crib, github):
    assert "no git remote" in crib.error("list-pipelines")
    add_remote(crib, "https://me:hunter2@git.example/acme/shop.git")
    message = crib.error("list-pipelines")
    assert "workcrib config set gitlab_url https://git.example/api/v4" in message
    assert "hunter2" not in message
    assert github.requests == []


def test_each_token_goes_to_its_own_host_and_not_to_storage(crib, github, gitlab):
    add_remote(crib, f"{gitlab.url}/acme/web/shop.git")
    github.run(1)
    github.job(1, "test", log="error: for-github-only was refused\n")
    reply = crib.call("get-build-logs", runId=1, repo=f"github:{REPO}")
    crib.call("list-pipelines")
    assert "for-github-only" not in str(reply)
    assert {each.headers["Authorization"] for each in github.requests} == {"Bearer for-github-only"}
    assert {each.headers["PRIVATE-TOKEN"] for each in gitlab.requests} == {"for-gitlab-only"}
    assert "github-only" not in str(gitlab.requests[0].headers) + str(github.downloads[0].headers)


def test_without_a_setting_the_token_is_ghs_or_none(crib, services):
    github, _ = services
    crib.call("list-pipelines", repo=REPO)
    assert "Authorization" not in github.requests[-1].headers
    (gh := crib.folder.parent / "bin" / "gh").write_text('#!/bin/sh\necho "of-$4"\n')
    gh.chmod(0o755)
    crib.call("list-pipelines", repo=REPO)
    assert github.requests[-1].headers["Authorization"] == "Bearer of-127.0.0.1"


def test_a_team_caller_gets_neither_the_login_nor_the_remote_of_the_server(crib, services):
    github, _ = services
    (gh := crib.folder.parent / "bin" / "gh").write_text("#!/bin/sh\necho of-the-server\n")
    gh.chmod(0o755)
    add_remote(crib, f"{github.url}/{REPO}.git")
    crib.env["WORKCRIB_TEAM_ROOTS"] = str(crib.folder)
    crib.context = replace(crib.context, caller=Caller("ana", "admin"))
    assert "A team server has no git remote" in crib.error("list-pipelines")
    crib.call("list-pipelines", repo=f"github:{REPO}")
    assert [each.headers["Authorization"] for each in github.requests] == [None]
    crib.env["WORKCRIB_GITHUB_TOKEN"] = "of-the-team"
    crib.call("list-pipelines", repo=f"github:{REPO}")
    assert github.requests[-1].headers["Authorization"] == "Bearer of-the-team"


def test_a_renamed_repository_is_followed_and_another_host_is_not(crib, github):
    github.run(1)
    github.instead["/old/actions/runs"] = [
        (301, b"", {"Location": f"/repos/{REPO}/actions/runs?per_page=100&page=1"}),
        (302, b"", {"Location": f"{github.storage_url}/jobs/1"}),
    ]
    assert crib.call("list-pipelines", repo="acme/old")["total"] == 1
    assert "not followed" in crib.error("list-pipelines", repo="acme/old")
    assert github.downloads == []


def test_an_unchanged_answer_is_not_sent_again_but_a_rerun_is_noticed(crib, github):
    github.run(1)
    first = crib.call("list-pipelines", repo=REPO)
    assert crib.call("list-pipelines", repo=REPO) == first
    github.run(1, "success", run_attempt=2)
    assert crib.call("list-pipelines", repo=REPO)["items"][0]["attempt"] == 2
    crib.env["WORKCRIB_GITHUB_TOKEN"] = "another"
    crib.call("list-pipelines", repo=REPO)
    assert github.statuses == [200, 304, 200, 200]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ((404, {}, {}), "did not find the runs of acme/shop"),
        ((401, {}, {}), "refused the token"),
        ((403, {"message": "SAML is enforced"}, {}), "(403): SAML is enforced"),
        ((429, b"", {"Retry-After": "90"}), "Try again in 90 seconds"),
        ((403, {"message": "a secondary rate limit"}, {}), "Try again in a minute"),
        (
            (403, {}, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1741946400"}),
            "after 2025-03-14T10:00:00",
        ),
        ((500, b"", {}), "answered 500"),
        ((200, b"<html>Sign in</html>", {}), "other than JSON"),
        ((200, {"workflow_runs": [{}], "total_count": 1}, {}), "not what GitHub's API gives"),
    ],
)
def test_a_refusal_says_why(crib, github, answer, expected):
    github.instead["/runs"] = [answer]
    assert expected in crib.error("list-pipelines", repo=REPO)


def test_a_short_rate_limit_is_waited_out(crib, github):
    github.instead["/runs"] = [(429, b"", {"Retry-After": "0"})]
    assert crib.call("list-pipelines", repo=REPO)["total"] == 0
