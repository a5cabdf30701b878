import json
import pickle
from pathlib import PurePosixPath

import pytest

from workcrib_core.errors import UserError
from workcrib_formats import coverage

# In each, line 1 ran, line 2 did not, and one of two branches was taken.
REPORTS = {
    "lcov": "TN:\nSF:shop/a\nDA:1,3\nDA:2,0\nBRDA:1,0,0,3\nBRDA:1,0,1,-\nend_of_record\n",
    "cobertura": """<coverage lines-valid="9"><packages><package><classes><class filename="shop/a">
        <methods><method><lines><line number="7" hits="1"/></lines></method></methods><lines>
        <line number="1" hits="3" condition-coverage="50% (1/2)"/><line number="2" hits="0"/>
        </lines></class></classes></package></packages></coverage>""",
    "jacoco": """<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd"><report>
        <package name="shop"><sourcefile name="a"><line nr="1" ci="4" mb="1" cb="1"/>
        <line nr="2" mi="2" ci="0"/></sourcefile></package></report>""",
    "clover": """<coverage><project><file name="a" path="shop/a"><class name="A"/>
        <line num="7" type="method" count="1"/><line num="2" type="stmt" count="0"/>
        <line num="1" type="cond" truecount="3" falsecount="0"/></file></project></coverage>""",
    "istanbul": """{"shop/a": {"s": {"0": 3, "1": 0}, "b": {"0": [3, 0]},
        "statementMap": {"0": {"start": {"line": 1}}, "1": {"start": {"line": 2}}}}}""",
}


@pytest.mark.parametrize("kind", REPORTS)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-8", "\r")]
)
def test_every_format_gives_the_same_lines_and_branches(kind, encoding, newline):
    report = coverage.parse(REPORTS[kind].replace("\n", newline).encode(encoding))
    assert (report.format, report.unit, report.covered, report.total) == (kind, "lines", 1, 2)
    assert (report.branches_covered, report.branches_total) == (1, 2)
    assert report.files["shop/a"].uncovered == [2]
    assert pickle.loads(pickle.dumps(report)) == report


@pytest.mark.parametrize("kind", REPORTS)
def test_a_report_that_was_cut_off_is_refused(kind):
    with pytest.raises(UserError, match="cut off"):
        coverage.parse(REPORTS[kind][:-14].encode())


def test_two_records_of_one_file_are_merged():
    record = "SF:C:\\app\\cart.ts\nDA:1,{}\nDA:2,{}\nDA:3,0\nBRDA:1,0,0,{}\nend_of_record\n".format
    report = coverage.parse((record(2, 0, 1) + record(0, "7,Zm9vYmFy", 0)).encode())
    assert report.files == {
        "C:\\app\\cart.ts": coverage.FileCoverage(
            "C:\\app\\cart.ts", 2, 3, {1: 2, 2: 7, 3: 0}, 1, 1
        )
    }


def test_go_counts_statements_and_merges_repeated_blocks():
    report = coverage.parse(
        b"mode: set\nm/a.go:1.1,2.9 3 0\nm/a.go:4.1,5.2 2 0\nmode: set\nm/a.go:1.1,2.9 3 1\n"
    )
    assert (report.unit, report.covered, report.total) == ("statements", 3, 5)
    assert report.files["m/a.go"].uncovered == [4, 5]


def test_jacoco_keeps_two_modules_files_of_one_name_apart():
    group = """<group name="{}"><package name="p"><sourcefile name="A.java">
        <line nr="1" ci="{}"/></sourcefile></package></group>""".format
    report = coverage.parse(f"<report>{group('api', 1)}{group('web', 0)}</report>".encode())
    assert (report.covered, report.total) == (1, 2)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no known coverage format"),
        (b"<testsuite/>", "root <testsuite>"),
        (b"<coverage/>", "no line to cover"),
        (b'{"meta": {}, "files": {}}', "not Istanbul"),
        (b'{"a":' * 5000, "damaged"),
        (b"SF:a\nDA:1,many\nend_of_record", "Line 2"),
        (b"mode: set\na.go:1.1,2", "Line 2"),
        (b"mode: set\na.go:1.1,999999999.1 1 1", "spans over"),
        (REPORTS["cobertura"].replace(' hits="3"', "").encode(), "hits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_coverage_is_refused(data, cause):
    with pytest.raises(UserError, match=cause):
        coverage.parse(data)


def matched(spelt, paths, kind="lcov", sources=(), root=None):
    files = {path: coverage.FileCoverage(path, 0, 0) for path in spelt}
    found = coverage.match_paths(coverage.Report(kind, files, list(sources)), paths, root)
    return {path: file.path for path, file in found.items()}


@pytest.mark.parametrize(
    ("kind", "spelt", "sources"),
    [
        ("lcov", "./src/shop/cart.x", []),
        ("lcov", "../src/shop/cart.x", []),
        ("lcov", "/builds/app/src/shop/cart.x", []),
        ("lcov", "C:\\app\\src\\shop\\cart.x", []),
        ("cobertura", "cart.x", ["/builds/app/src/shop"]),
        ("cobertura", "cart.x", ["src/shop/"]),
        ("jacoco", "shop/cart.x", []),
        ("go", "git.example/team/app/v2/src/shop/cart.x", []),
    ],
)
def test_a_record_goes_to_its_own_file_and_to_no_namesake(kind, spelt, sources):
    paths = ["cart.x", "src/shop/cart.x", "src/workshop/cart.x"]
    assert matched([spelt], paths, kind, sources) == {"src/shop/cart.x": spelt}


def test_a_doubtful_match_is_not_made():
    assert matched(["src/a.ts"], ["web/src/a.ts", "api/src/a.ts"]) == {}
    assert matched(["shop/a.py"], ["a.py"]) == {}
    assert matched(["/app/shop/a.py"], ["a.py"], root=PurePosixPath("/app")) == {}


def test_public_reports_have_their_known_totals(samples):
    listed = json.loads((samples / "coverage/expected.json").read_bytes())["files"]
    assert listed
    for name, expected in listed.items():
        report = coverage.read(samples / "coverage" / name)
        assert (report.format, report.covered, report.total, len(report.files)) == tuple(
            expected[key] for key in ("format", "covered", "total", "files")
        ), name
        if "spanned_lines" in expected:
            hits = [each for file in report.files.values() for each in file.lines.values()]
            assert [sum(map(bool, hits)), len(hits)] == expected["spanned_lines"], name
