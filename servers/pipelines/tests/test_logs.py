import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workcrib_core.replies import size
from workcrib_pipelines.logs import excerpts, markup

HUB = {"repo": "acme/shop", "runId": 1}
CHATTER = [f"copied asset {n} to the output folder" for n in range(700)]
EXIT = "##[error]Process completed with exit code 1."


def on_actions(*lines):
    return "\ufeff" + "".join(f"2025-03-14T09:30:00.1234567Z {line}\r\n" for line in lines)


def failures(crib, log, **arguments):
    return crib.call("get-build-logs", filePath=crib.write("job.log", log), **arguments)["failures"]


def shown(found):
    return "\n".join(failure["excerpt"] for failure in found)


@pytest.mark.parametrize(
    "cause",
    [
        "src/cart.c:14:9: error: 'total' undeclared",
        "src/cart.ts(14,9): error TS2304: Cannot find name 'total'.",
        "Cart.cs(14,9): error CS0103: The name 'total' does not exist",
        "error[E0425]: cannot find value `total` in this scope",
        "[ERROR] /w/Cart.java:[14,9] cannot find symbol",
        "e: file:///w/Cart.kt:14:9 Unresolved reference: total",
        "./cart.go:14:9: undefined: total",
        "--- FAIL: TestTotal (0.00s)",
        "E       assert 9 == 10",
        "  ● Cart › adds up",
        "     Failure/Error: expect(cart.total).to eq(10)",
        "1) Shop\\CartTest::testTotal",
        "CartTest > addsUp() FAILED",
        "not ok 3 - adds up",
        "** (CompileError) lib/cart.ex:14: undefined function total/0",
        "  14:9  error  'total' is not defined  no-undef",
        "src/cart.erl:14: function total/0 undefined",
        'File "lib/cart.ml", line 14, characters 9-14:',
        "Can't locate Cart.pm in @INC (you may need to install the Cart module)",
        "Test Failed at /w/test/cart.jl:14",
        "No match for argument: cart-devel",
        "npm error code ERESOLVE",
        "ERROR: No matching distribution found for cart==9",
        "#12 3.456 E: Unable to locate package cart",
        "web-1  | ModuleNotFoundError: No module named 'cart'",
        "│ Error: Unsupported argument",
        "./build.sh: line 3: cartgen: command not found",
        "./test.sh: line 9:  412 Killed                  node test.js",
    ],
)
def test_the_cause_is_found_far_above_the_end(cause):
    decoys = ["✓ reports an error when the cart is missing", "warning: unused import: error"]
    log = markup.read(
        on_actions("##[group]Run make", "##[endgroup]", *decoys, cause, *CHATTER, EXIT)
    )
    first = excerpts.Search(log).failures(7000)[0]
    assert (first.line, first.step) == (5, "Run make")
    assert cause in first.excerpt


def test_spare_room_goes_to_the_step_that_failed_and_not_to_others(crib):
    log = on_actions(
        *("##[group]Run setup", "##[endgroup]", "unpacked the tools", "##[group]Run check"),
        *("##[endgroup]", "the schema is out of date", *CHATTER[:120], EXIT),
    )
    text = shown(failures(crib, log))
    assert "the schema is out of date" in text
    assert "unpacked the tools" not in text


def test_a_failed_test_outranks_what_the_program_logs_and_what_tests_are_named(crib):
    decoys = ["09:30:01 ERROR pay: card refused", "SKIP survives a segmentation fault"]
    log = on_actions("cart_total ... FAILED", *CHATTER, *decoys, *CHATTER[:50], EXIT)
    assert failures(crib, log)[0]["line"] == 1


def test_errors_of_steps_that_passed_and_the_scripts_own_text_rank_below(crib):
    log = on_actions(
        *("##[group]Run try", "##[endgroup]", "a.c:1:1: error: tolerated"),
        *("##[group]Run check", 'echo "error: in the script"', "##[endgroup]"),
        *("the schema is out of date", EXIT),
        *("Post job cleanup.", "fatal: not a git repository"),
    )
    found = failures(crib, log)
    assert found[0]["excerpt"] == f"the schema is out of date\n{EXIT}"
    assert "in the script" not in shown(found)


@pytest.mark.parametrize(
    ("lines", "step"),
    [
        (
            [
                "\x1b[0Ksection_start:1:step_script[collapsed=true]\r\x1b[0KExecuting",
                "\x1b[32;1m$ make check\x1b[0;m",
                "10%\r90%\rthe schema is out of date",
                "\x1b[0Ksection_end:2:step_script\r\x1b[0KRunning after_script",
                "$ cat server.log",
                *CHATTER,
                "\x1b[31;1mERROR: Job failed: exit code 1",
            ],
            "make check",
        ),
        (
            [
                "travis_time:start:0a\r\x1b[0K$ make check\r",
                "$ inner\r",
                "the schema is out of date\r",
                "travis_time:end:0a:start=1,finish=2\r\x1b[0K\r",
                '\x1b[31;1mThe command "make check" exited with 2.\x1b[0m\r',
                "$ make docs\r",
                *CHATTER,
                'The command "make docs" exited with 0.\r',
            ],
            "make check",
        ),
        (
            [
                "[Pipeline] sh",
                "[2025-03-14T09:30:00.123Z] + make check",
                "\x1b[8mha:////AAAA\x1b[0mthe schema is out of date",
                "[Pipeline] { (Declarative: Post Actions)",
                "[Pipeline] sh",
                *CHATTER,
                "[Pipeline] End of Pipeline",
                "ERROR: script returned exit code 2",
            ],
            "sh",
        ),
    ],
    ids=["gitlab", "travis", "jenkins"],
)
def test_a_cause_in_unknown_words_is_found_by_the_step_that_failed(crib, lines, step):
    first = failures(crib, "\n".join(lines))[0]
    assert first["step"] == step
    assert first["excerpt"].split("\n")[3 - first["startLine"]] == "the schema is out of date"


def test_gitlabs_pieces_of_a_line_are_joined_and_later_lines_keep_their_numbers():
    at = "2025-03-14T09:30:00.123456Z"
    text = f"{at} 01O a.c:1: er\n{at} 01O+ror: \n{at} 01O+no\n{at} 01E next\n"
    assert markup.read(text).lines == ["a.c:1: error: no", "", "", "next"]


def test_the_columns_of_gh_run_view_are_dropped():
    text = "test\tRun make\t2025-03-14T09:30:00.1234567Z --- FAIL: TestTotal\n"
    assert markup.read(text).lines == ["--- FAIL: TestTotal"]


def test_a_secret_is_masked_even_where_colours_or_the_cut_would_split_it(crib):
    secret = "gh" + "p_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    log = f"error: {secret[:9]}\x1b[0m{secret[9:]}\nerror: {'x ' * 188}{secret}\n"
    assert secret[4:12] not in shown(failures(crib, log))
    assert secret[4:12] not in shown(failures(crib, log, fromLine=1))


def test_any_part_of_a_log_can_be_read(crib):
    [passage] = failures(crib, "\n".join(CHATTER), fromLine=400)
    assert passage["excerpt"].startswith("copied asset 399 to")
    assert "has 700 lines" in crib.error("get-build-logs", filePath="job.log", fromLine=701)


def test_a_log_without_a_cause_says_so(crib):
    def notes(log):
        return crib.call("get-build-logs", filePath=crib.write("job.log", log))["notes"][0]

    assert "no line that reads like an error" in notes("one\ntwo\n")
    assert "the job passed" in notes("error: expected by the test\nJob succeeded\n")
    assert "the job passed" in notes(on_actions("error: tolerated", "Cleaning up orphan processes"))
    assert "cut off" in notes("one\nJob's log exceeded limit of 4194304 bytes.\n")


def test_what_is_no_log_is_refused(crib):
    assert "empty" in crib.error("get-build-logs", filePath=crib.write("a.log", " \n"))
    assert "unpack" in crib.error(
        "get-build-logs", filePath=crib.write("a.gz", gzip.compress(b"x"))
    )
    assert "not both" in crib.error("get-build-logs", filePath="a.log", runId=1)
    assert "Give runId" in crib.error("get-build-logs")


PIECES = [EXIT, 'error: é"\\', "$ x", "\n", "\n", "\r", "##[group]Run x", "y" * 300, "\x1b[", " "]


@given(st.lists(st.sampled_from(PIECES), max_size=60), st.integers(600, 3000))
def test_excerpts_fit_their_room_and_keep_the_logs_numbers(pieces, room):
    log = markup.read("".join(pieces))
    found = excerpts.Search(log).failures(room)
    assert size(found) <= room + 2
    for failure in found:
        for number, line in enumerate(failure.excerpt.split("\n"), failure.start_line):
            assert log.lines[number - 1].startswith(line.removesuffix("…"))


def test_legs_that_fail_alike_are_shown_once_and_every_failed_job_is_named(crib, github):
    github.run(1)
    for version in ("3.11", "3.12"):
        github.job(1, f"test {version}", log=on_actions(f"E   assert 9 == 10 on {version}", EXIT))
    words = ["lint", "docs", "types", "wheel"]
    for word in words:
        github.job(
            1, word, log=on_actions(*(f"{word}.c:{n}:1: error: {'é' * n}" for n in range(300)))
        )
    github.job(1, "stopped", "cancelled", log="x")
    reply = crib.call("get-build-logs", **HUB)
    assert {each["job"] for each in reply["failures"]} == {"test 3.11", *words[:3]}
    assert "Like test 3.11: test 3.12" in reply["notes"][0]
    assert "1 more job: wheel" in reply["notes"][1]
    assert "leftOut" not in reply


def test_jobs_that_fail_in_different_unknown_words_are_both_shown(crib, github):
    github.run(1)
    for cause in ("the schema is stale", "the changelog lacks an entry"):
        github.job(1, cause[4:10], log=on_actions(cause, EXIT))
    assert len(crib.call("get-build-logs", **HUB)["failures"]) == 2


def test_an_earlier_attempts_job_is_read_by_its_id(crib, github):
    github.run(1, "success", run_attempt=2)
    first = github.job(1, "test", log="error: at first\n")
    github.job(1, "test", "success", attempt=2)
    assert crib.call("get-build-logs", **HUB)["failures"] == []
    assert shown(crib.call("get-build-logs", **HUB, jobId=first)["failures"]) == "error: at first"
    assert "has no job 9" in crib.error("get-build-logs", **HUB, jobId=9)


def test_an_expired_log_is_an_error_unless_another_can_be_read(crib, github):
    github.run(1)
    github.instead[f"{github.job(1, 'old')}/logs"] = [(410, {}, {})] * 2
    assert "The log of job old has expired" in crib.error("get-build-logs", **HUB)
    github.job(1, "new", log="error: here\n")
    reply = crib.call("get-build-logs", **HUB)
    assert (shown(reply["failures"]), "expired" in reply["notes"][0]) == ("error: here", True)


def test_the_cause_is_shown_in_92_percent_of_the_labelled_public_logs(crib, samples):
    crib.allow(folder := samples / "ci-logs")
    expected = json.loads((folder / "expected.json").read_text())
    missed = []
    for name, labels in expected.items():
        found = crib.call("get-build-logs", filePath=folder / name)["failures"]
        lines = {
            each["startLine"] + offset
            for each in found
            for offset, line in enumerate(each["excerpt"].split("\n"))
            if line.strip()
        }
        start, end = labels["failure_lines"][0]
        if not lines & set(range(start, min(end, start + 2) + 1)):
            missed.append(name)
    assert len(missed) <= 0.08 * len(expected), missed
