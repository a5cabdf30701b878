import json

HUB = {"repo": "acme/shop"}
LAB = {"repo": "gitlab:acme/web/shop"}
RERUNS = """<testsuite name="shop.CartTest" tests="3">
<testcase classname="shop.CartTest" name="adds"><flakyFailure message="2 != 3"/></testcase>
<testcase classname="shop.CartTest" name="saves"><flakyError message="timed out"/></testcase>
<testcase classname="shop.CartTest" name="totals">
  <failure message="9 != 10"/><rerunFailure message="9 != 10"/></testcase>
</testsuite>"""


def flaky(crib, **arguments):
    return [(each["kind"], each["name"]) for each in crib.items("get-flaky-tests", **arguments)]


def test_a_first_try_that_was_an_error_is_flaky_and_a_failed_rerun_is_not(crib):
    report = crib.call("get-test-report", filePath=crib.write("out/a.xml", RERUNS))
    assert (report["tests"], report["failed"], report["flaky"]) == (3, 1, 2)
    assert [(each["name"], each["attempts"]) for each in report["items"]] == [("totals", 2)]
    assert flaky(crib, directory="out") == [("test", "adds"), ("test", "saves")]


def test_every_public_report_has_its_expected_totals_and_failures(crib, samples):
    crib.allow(folder := samples / "junit")
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        if not expected["well_formed"]:
            assert "not well-formed" in crib.error("get-test-report", filePath=folder / name)
            continue
        report = crib.call("get-test-report", filePath=folder / name)
        for key in ("tests", "passed", "skipped", "flaky"):
            assert report[key] == expected[key], name
        assert report["failed"] == report["total"] == expected["failures"] + expected["errors"]
        assert round(report["seconds"], 2) == round(expected["case_seconds"], 2), name
        failing = {each["name"] for each in crib.items("get-test-report", filePath=folder / name)}
        assert failing >= {test for _, test in expected.get("failing", ())}, name


def test_a_failure_is_quoted_without_secrets(crib):
    url = "postgres://app:" + "s3cr3tpw9@db.example/shop"
    case = f'<testcase name="t"><error message="{url}">at {url}</error></testcase>'
    xml = f"<testsuite>{case}</testsuite>"
    assert "s3cr3tpw9" not in str(crib.call("get-test-report", filePath=crib.write("a.xml", xml)))


def test_a_runs_report_counts_each_artifacts_latest_upload(crib, github, junit):
    github.run(1, run_attempt=2)
    github.artifact(1, "junit-attempt-1", {"a.xml": junit(adds="failure", saves="failure")})
    github.artifact(
        1, "junit-attempt-2", {"a.xml": junit(adds="pass", saves="error"), "pom.xml": "<p/>"}
    )
    github.artifact(1, "linux", {"deep/b.xml": junit(pays="skipped")})
    github.artifact(1, "old-tests", {}, expired=True)
    github.artifact(1, "image", {}, size_in_bytes=10**9)
    report = crib.call("get-test-report", **HUB, runId=1)
    assert [report[key] for key in ("tests", "failed", "skipped", "seconds")] == [3, 1, 1, 4.5]
    assert ("expired" in report["notes"][0], "image" in report["notes"][1]) == (True, True)
    assert crib.call("get-test-report", **HUB, runId=1, artifact="Linux")["tests"] == 1


def test_a_run_without_sound_results_is_an_error(crib, github, junit):
    github.run(1)
    assert "no JUnit results" in crib.error("get-test-report", **HUB, runId=1)
    github.artifact(1, "junit", {"a.xml": junit(adds="pass")[:-9]})
    assert "junit/a.xml is not well-formed" in crib.error("get-test-report", **HUB, runId=1)
    github.artifact(1, "junit", b"PK cut")
    assert "damaged" in crib.error("get-test-report", **HUB, runId=1)
    assert "left out" in crib.call("get-flaky-tests", **HUB)["notes"][1]


def test_gitlabs_report_is_counted_from_its_cases(crib, gitlab):
    gitlab.run(1)
    cases = [
        {"status": "success", "name": "adds", "execution_time": 2, "system_output": None},
        {"status": "failed", "name": "saves", "classname": "Cart", "system_output": "2 != 3\nat x"},
        {"status": "error", "name": "pays", "execution_time": None},
    ]
    gitlab.reports[1] = [{"name": "rspec", "total_count": 99, "test_cases": cases}]
    report = crib.call("get-test-report", **LAB, runId=1)
    assert (report["tests"], report["failed"], report["items"][0]["message"]) == (3, 2, "2 != 3")


def test_gitlabs_output_of_a_test_may_be_an_object_or_a_list(crib, gitlab):
    gitlab.run(1)
    outputs = [{"type": "AssertionError", "message": "2 != 3"}, ["no cart", {"message": "again"}]]
    cases = [{"status": "failed", "name": "adds", "system_output": each} for each in outputs]
    gitlab.reports[1] = [{"name": "rspec", "test_cases": cases}]
    details = [each["details"] for each in crib.items("get-test-report", **LAB, runId=1)]
    assert details == ["2 != 3\nAssertionError", "no cart\nagain"]


def test_a_child_pipelines_tests_count_once(crib, gitlab):
    gitlab.run(1)
    gitlab.job(1, "web", downstream_pipeline={"id": 2, "project_id": 7})
    gitlab.job(2, "jest")
    own = {"name": "rspec", "test_cases": [{"status": "success", "name": "adds"}]}
    gitlab.reports[2] = [{"name": "jest", "test_cases": [{"status": "failed", "name": "saves"}]}]
    for suites in ([own], [own, *gitlab.reports[2]]):
        gitlab.reports[1] = suites
        report = crib.call("get-test-report", **LAB, runId=1)
        assert (report["tests"], report["failed"]) == (2, 1)


def test_failing_and_passing_on_one_commit_is_flaky(crib, github, junit):
    github.run(1, "success", run_attempt=2)
    for attempt, outcome in ((1, "failure"), (2, "success")):
        github.job(1, "test", outcome, attempt=attempt)
        github.job(1, "lint", "success", attempt=attempt)
    github.artifact(1, "junit", {"a.xml": junit(adds="failure", saves="pass")})
    github.artifact(1, "junit", {"a.xml": junit(adds="pass", saves="pass")})
    test, job = crib.items("get-flaky-tests", **HUB)
    assert (test["name"], job["kind"], job["name"]) == ("adds", "job", "test")
    assert test["evidence"] == [
        "failed in artifact 1 (junit) of run 1 and passed in artifact 2 (junit) of run 1, "
        "on commit a1b2c3d"
    ]


def test_a_fix_another_platform_or_a_merge_is_no_evidence(crib, github, junit):
    def run(id, outcome, **fields):
        github.run(id, outcome, **fields)
        github.job(id, "test", outcome)
        github.artifact(id, "junit", {"a.xml": junit(adds=outcome.replace("success", "pass"))})

    run(1, "failure", head_sha="b" * 40)
    run(2, "success")
    run(3, "failure", event="pull_request")
    run(5, "failure", event="issue_comment")
    run(6, "success", event="issue_comment")
    github.artifact(2, "junit-windows", {"a.xml": junit(adds="failure")})
    assert flaky(crib, **HUB) == []
    run(7, "failure")
    assert flaky(crib, **HUB) == [("test", "adds"), ("job", "test")]
    assert flaky(crib, **HUB, runs=2) == []


def test_a_retried_job_on_gitlab_is_compared_with_its_retry(crib, gitlab, junit):
    gitlab.run(1, "success")
    gitlab.job(1, "rspec", files={"r.xml": junit(adds="failure")}, retried=True)
    gitlab.job(1, "rspec", "success", files={"r.xml": junit(adds="pass")})
    assert flaky(crib, **LAB) == [("test", "adds"), ("job", "rspec")]


def test_saved_reports_are_compared_only_where_the_commit_is_known(crib, junit):
    crib.write("out/20250313/a.xml", junit(adds="failure"))
    crib.write("out/20250314/a.xml", junit(adds="pass"))
    reply = crib.call("get-flaky-tests", directory="out")
    assert (reply["total"], "a fix would explain" in reply["notes"][0]) == (0, True)
    assert flaky(crib, directory="out", sameCommit=True) == [("test", "adds")]

    crib.write("by/1a2b3c4/1.xml", junit(adds="failure", saves="failure"))
    crib.write("by/1a2b3c4/windows.xml", junit(saves="pass"))
    crib.write("by/9f8e7d6/1.xml", junit(adds="pass", saves="pass"))
    assert flaky(crib, directory="by") == []
    named = '<properties><property name="git.commit" value="1a2b3c4d5e"/></properties><testcase'
    crib.write("by/again.xml", junit(adds="pass").replace("<testcase", named))
    assert flaky(crib, directory="by") == [("test", "adds")]


def test_a_retry_written_as_a_second_case_is_told_from_two_tests_of_one_name(crib):
    retry = '<testcase name="a"><failure/></testcase><testcase name="a"/>'
    crib.write("gradle/r.xml", f"<testsuite>{retry}</testsuite>")
    crib.write("mocha/r.xml", f"<testsuite>{retry}" + '<testcase name="b"/>' * 2 + "</testsuite>")
    assert flaky(crib, directory="gradle") == [("test", "a")]
    assert flaky(crib, directory="mocha") == []
