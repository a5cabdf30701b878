import json

import pytest

FLAWED = """\
import pickle


def load(cursor, name, blob, formula):
    cursor.execute(f"SELECT * FROM users WHERE name = '{name}'")
    total = eval(formula)
    return pickle.loads(blob), total
"""
TOKEN = "gh" + "p_" + "Zk3vQ8rT1mXc7Lw2Hn5Bd9Fy4Js6Pa0Ue8Gi"


def test_injection_eval_and_pickle_are_found_on_their_lines(found, diff_of):
    assert found(diff=diff_of("app.py", "", FLAWED)) == [
        ("py-sql-injection", 5),
        ("py-eval", 6),
        ("py-unsafe-deserialization", 7),
    ]


def test_a_removed_line_that_looks_like_a_header_is_a_line(crib):
    diff = """\
diff --git a/rules.lua b/rules.lua
--- a/rules.lua
+++ b/rules.lua
@@ -1,3 +1,3 @@
 local limit = 5
--- retry twice
+++ attempts
 return limit
"""
    result = crib.call("analyze-diff", diff=diff)
    assert result["stats"] == {"files": 1, "additions": 1, "deletions": 1}
    assert [each["file"] for each in result["notAnalyzed"]] == ["rules.lua"]


def test_a_lockfile_gives_its_password_masked_and_not_its_checksum(crib, diff_of):
    lockfile = """\
{"lockfileVersion": 3, "packages": {"node_modules/tiny": {
  "version": "1.0.0",
  "resolved": "https://builder:not-a-real-password-1@registry.example/tiny-1.0.0.tgz",
  "integrity": "sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="}}}
"""
    for given in (
        {"diff": diff_of("package-lock.json", "", lockfile)},
        {"filePath": crib.write("package-lock.json", lockfile)},
    ):
        result = crib.call("analyze-diff", **given)
        assert [(each["rule"], each["line"]) for each in result["items"]] == [("secret", 3)]
        assert "real-password" not in json.dumps(result)


def test_400_files_give_exact_totals_and_a_way_to_the_rest(crib, diff_of):
    diff = "".join(diff_of(f"data/part-{n:03}.txt", "", "row\n" * 50) for n in range(1, 401))
    result = crib.call("analyze-diff", diff=diff)
    assert result["stats"] == {"files": 400, "additions": 20_000, "deletions": 0}
    assert "10 of 400" in result["notes"][0]
    assert "paths" in result["notes"][0]
    rest = crib.call("analyze-diff", diff=diff, paths="data/part-39*")
    assert [each["file"] for each in rest["notAnalyzed"]][-1] == "data/part-399.txt"
    assert "No changed file matches" in crib.error("analyze-diff", diff=diff, paths="src")


def test_public_diffs_have_the_totals_that_git_counts(crib, samples):
    crib.allow(folder := samples / "diffs")
    listed = json.loads((folder / "expected.json").read_bytes())["files"]
    present = {name: each for name, each in listed.items() if (folder / name).exists()}
    assert present
    for name, expected in present.items():
        if "git_rejects" in expected:
            crib.result("analyze-diff", diffPath=folder / name)  # which fails on a crash
            continue
        result = crib.call("analyze-diff", diffPath=folder / name)
        if b"diff --git" not in (folder / name).read_bytes():  # git passes over these binaries
            result["stats"]["files"] -= sum("Binary" in f["reason"] for f in result["notAnalyzed"])
        assert result["stats"] == {key: expected[key] for key in result["stats"]}, name


def test_a_repository_is_read_whole_and_reported_on_changed_lines_only(crib, commit, found):
    old = "from pickle import loads as read\n\nfirst = eval(input())\n" + "\n" * 30
    commit({"app.py": old})
    crib.write("app.py", old + "second = read(first)\n")
    crib.write("new.js", "debugger;\n")
    assert found(repoPath=".") == [("py-unsafe-deserialization", 34), ("js-debugger", 1)]


def test_a_branch_is_reviewed_from_its_merge_base(git, commit, found):
    commit({"a.py": "x = 1\n"})
    git("branch", "topic")
    commit({"main.js": "debugger;\n"})
    git("switch", "topic")
    commit({"a.py": "x = 1\nbreakpoint()\n"})
    git("switch", "main")
    assert found(repoPath=".", base="main", head="topic") == [("py-debugger", 2)]


def test_a_clean_repository_says_that_nothing_changed(crib, commit):
    commit({"a.py": "x = 1\n"})
    assert "Nothing changed" in crib.call("analyze-diff", repoPath=".")["notes"][0]


def test_the_repository_cannot_configure_ruff_or_stand_in_for_it(crib, commit, found):
    commit({"ruff.toml": 'exclude = ["*"]\n[lint.per-file-ignores]\n"*" = ["ALL"]\n'})
    crib.write("app.py", "eval(input())\n")
    assert found(repoPath=".") == [("py-eval", 1)]
    assert not (crib.folder / ".ruff_cache").exists()


def test_a_file_that_does_not_parse_is_still_read_where_it_can_be(crib, found):
    name = crib.write("a.py", "x = = 1\ny = pickle.loads(x)\n")
    assert found(filePath=name) == [("py-syntax-error", 1), ("py-unsafe-deserialization", 2)]


@pytest.mark.parametrize(
    ("code", "rules"),
    [
        ("""marks = ",".join("?" * n)\nrun(f"SELECT a FROM b WHERE c IN ({marks})")""", []),
        ("""run("SELECT a FROM b WHERE c = %d" % n)""", []),
        ("""run("SELECT a FROM b WHERE c = {c} LIMIT {n}".format(n=int(n), c=quote(c)))""", []),
        ("""run(f"SELECT a FROM b WHERE c = {1 if n else 0}")""", []),
        ("""fail(f"Select a file from the list where size = {n}")""", []),
        ("""run("select a from b where c = '%s'" % n)""", ["py-sql-injection"]),
        ("""run("INSERT INTO b (c) VALUES ({})".format(n))""", ["py-sql-injection"]),
        ("""query += " AND c = '" + n + "'" """, ["py-sql-injection"]),
        ("""run(f"SELECT a FROM {b} WHERE c = {n}")""", ["py-sql-injection"]),
    ],
)
def test_sql_is_told_from_prose_and_values_from_placeholders(crib, code, rules):
    items = crib.items("suggest-improvements", code=code, language="python")
    assert [each["rule"] for each in items if each["severity"] != "low"] == rules


def test_crlf_and_a_lone_cr_do_not_move_line_numbers(found, diff_of):
    diff = diff_of("a.py", "", "x = 'aXb'\r\neval(x)\r\n").replace("X", "\r")
    assert found(diff=diff) == [("py-eval", 2)]


@pytest.mark.parametrize(
    ("code", "is_quiet"),
    [
        ("eval(input())  # noqa: S307", True),
        ("eval(input())  # noqa", True),
        ("eval(input())  # nosec", True),
        ("# workcrib: ignore[py-eval] trusted\neval(input())", True),
        ("# ruff: noqa: S307\n\n\neval(input())", True),
        ("eval(input())  # noqa: E501", False),
        ("x = 1  # nosec\neval(input())", False),
        ("eval(input() + '# nosec')", False),
    ],
)
def test_a_suppression_holds_for_its_rule_and_line(crib, code, is_quiet):
    result = crib.call("analyze-diff", filePath=crib.write("a.py", code))
    assert (result["total"], result.get("suppressed")) == ((0, 1) if is_quiet else (1, None))


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.ts", "// eslint-disable-next-line no-eval\neval(x);"),
        ("a.go", "var c = tls.Config{InsecureSkipVerify: true} //nolint:gosec"),
        ("A.java", 'Cipher.getInstance("DES"); // NOSONAR'),
    ],
)
def test_other_linters_suppressions_are_honoured(crib, name, code):
    result = crib.call("analyze-diff", filePath=crib.write(name, code))
    assert (result["total"], result["suppressed"]) == (0, 1)


def test_a_flaw_in_a_test_weighs_less_but_a_real_token_does_not(crib, diff_of):
    diff = diff_of("tests/test_a.py", "", f"eval(input())\nkey = '{TOKEN}'  # noqa\n")
    result = crib.call("analyze-diff", diff=diff)
    assert result["bySeverity"] == {"critical": 1, "low": 1}
    assert TOKEN[8:] not in json.dumps(result)
    assert crib.call("analyze-diff", diff=diff, minSeverity="medium")["total"] == 1


def test_the_file_with_the_worst_finding_is_the_riskiest(crib, diff_of):
    diff = diff_of("big.js", "", "run();\n" * 300) + diff_of("small.js", "", "eval(x);\n")
    riskiest = crib.call("analyze-diff", diff=diff)["riskiestFiles"]
    assert [each["file"] for each in riskiest] == ["small.js", "big.js"]


def test_generated_code_is_named_as_not_analysed(crib, diff_of):
    diff = diff_of("api.js", "", "// Code generated by a tool. DO NOT EDIT.\neval(x);\n")
    result = crib.call("analyze-diff", diff=diff)
    assert (result["total"], result["notAnalyzed"][0]["file"]) == (0, "api.js")


def test_a_function_that_moved_is_not_removed(found, diff_of):
    function = "def total(cart):\n    return 0\n"
    removal = diff_of("a.py", "x = 1\n" + function, "x = 1\n")
    assert found(diff=removal) == [("removed-public-function", 1)]
    assert found(diff=removal + diff_of("b.py", "", function)) == []


def test_a_removed_method_weighs_less_as_it_may_have_been_an_override(crib, commit):
    kept = "class Cart(dict):\n    size = 0\n"
    commit({"a.py": kept + "    def get(self): ...\n", "b.py": kept + "def total(): ...\n"})
    crib.write("a.py", kept)
    crib.write("b.py", kept)
    findings = crib.items("analyze-diff", repoPath=".")
    assert [(f["file"], f["severity"]) for f in findings] == [("b.py", "medium"), ("a.py", "low")]


def test_a_lockfile_is_missed_only_where_the_repository_has_one(crib, commit, found):
    manifest = '{\n  "dependencies": {\n    "tiny": "^%d.0.0"\n  }\n}\n'
    commit({"a/package.json": manifest % 1, "b/package.json": manifest % 1, "a/yarn.lock": "#\n"})
    crib.write("b/package.json", manifest % 2)
    assert found(repoPath=".") == []
    crib.write("a/package.json", manifest % 2)
    assert found(repoPath=".") == [("stale-lockfile", 3)]
    crib.write("a/yarn.lock", "# new\n")
    assert found(repoPath=".") == []


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("db/1.sql", "-- DROP TABLE a;\nSELECT 'DROP TABLE b';\ndrop table c;\n", [3]),
        ("db/1.sql", "DELETE FROM a WHERE id = 1;\nDELETE FROM b;\nTRUNCATE c;\n", [2, 3]),
        ("db/1.sql", "-- down to business\nDROP TABLE a;\n", [2]),
        ("db/1.down.sql", "DROP TABLE a;\n", []),
        ("db/schema.sql", "DROP TABLE IF EXISTS a;\nCREATE TABLE a(id int);\n", []),
        ("db/migrate/1_a.rb", "def up\n  drop_table :a\nend\ndef down\n  drop_table :b\nend", [2]),
        (
            "alembic/versions/1.py",
            "from alembic import op\ndef upgrade():\n    op.drop_column('a', 'b')\n"
            "def downgrade():\n    op.drop_table('c')\n",
            [3],
        ),
    ],
)
def test_only_a_migration_s_way_up_is_destructive(crib, found, name, text, lines):
    assert found(filePath=crib.write(name, text)) == [("destructive-migration", n) for n in lines]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "exactly one"),
        ({"diff": "x", "repoPath": "."}, "exactly one"),
        ({"diff": "just some words"}, "no unified diff"),
        ({"diff": ""}, "no unified diff"),
        ({"diff": "x", "base": "main"}, "with repoPath"),
        ({"repoPath": ".", "base": "--output=x"}, "dash"),
        ({"repoPath": ".", "head": "nowhere"}, "names no commit"),
        ({"filePath": "logo.png"}, "binary"),
        ({"repoPath": ".."}, "outside the allowed"),
    ],
)
def test_bad_input_is_a_clear_error(crib, commit, arguments, words):
    commit({"logo.png": b"\x89PNG\r\n\x1a\n\0\0"})
    assert words in crib.error("analyze-diff", **arguments)


def test_the_full_review_leads_through_change_tests_style_and_a_report(crib):
    text = crib.prompt("full-code-review", filePath="app.py", language="python")
    steps = ["analyze-diff", "generate-unit-tests", "suggest-improvements", "report"]
    assert sorted(steps, key=text.index) == steps


def test_code_to_review_cannot_close_its_own_fence(crib):
    assert crib.prompt("review-code", code="a\n```\nb").endswith("````\na\n```\nb\n````")
