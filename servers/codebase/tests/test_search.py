import sys

import pytest

CODE = {
    "cart.py": 'class Cart:\n    def total(self):\n        return open("a", "w")\n# open(x, y)\n',
    "web/cart.ts": "export function total(a: number) {\n  return open(\n    a, 2)\n}\n",
    "main.go": 'package main\n\nfunc Total() {\n\tfmt.Println("a")\n}\n',
    "Cart.java": "class Cart {\n  int total() { return open(1, 2); }\n}\n",
}


def places(crib, pattern, **options):
    found = crib.items("search-code", directory=".", pattern=pattern, **options)
    return [f"{each['file']}:{each['line']}" for each in found]


@pytest.mark.parametrize(
    ("pattern", "options", "expected"),
    [
        ("open(", {}, ["Cart.java:2", "cart.py:3", "cart.py:4", "web/cart.ts:2"]),
        (
            "total(",
            {"fileExtensions": ["GO", "*.ts"], "ignoreCase": True},
            ["main.go:3", "web/cart.ts:1"],
        ),
        ("open(", {"fileExtensions": "java, *.{ts,tsx}"}, ["Cart.java:2", "web/cart.ts:2"]),
        ("open(\n    a", {}, ["web/cart.ts:2"]),
        (r"^\s*return", {"mode": "regex"}, ["cart.py:3", "web/cart.ts:2"]),
        ("^$", {"mode": "regex"}, ["main.go:2"]),
        ("open($A, $B)", {"mode": "syntax"}, ["Cart.java:2", "cart.py:3", "web/cart.ts:2"]),
        ("fmt.Println($$$)", {"mode": "syntax"}, ["main.go:4"]),
        ("def $F($$$): $$$", {"mode": "syntax"}, ["cart.py:2"]),
        ("total", {"mode": "symbol"}, ["Cart.java:2", "cart.py:2", "web/cart.ts:1"]),
        ("Cart.tot*", {"mode": "symbol"}, ["Cart.java:2", "cart.py:2"]),
        ("otal", {"mode": "symbol"}, []),
    ],
)
def test_each_mode_finds_its_own_kind_of_match(crib, files, pattern, options, expected):
    files(CODE)
    assert places(crib, pattern, **options) == expected


def test_ignored_and_binary_files_and_links_that_leave_are_not_searched(crib, files, tmp_path):
    files({".gitignore": "dist/", "dist/a": "pin", "node_modules/a/a.js": "pin", "b": b"pin\0"})
    files({"a.txt": b"\xef\xbb\xbfone\r\npin pin\r\n\xff pin"})
    (tmp_path / "outside.txt").write_text("pin")
    (crib.folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    assert places(crib, "pin$", mode="regex") == ["a.txt:2", "a.txt:3"]
    assert "outside the allowed" in crib.error("search-code", directory="..", pattern="pin")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_is_reported(crib, files):
    files({"caf\udce9.py": "pin", "a.py": "pin"})
    found = crib.call("search-code", directory=".", pattern="pin")
    assert (found["total"], len(found["notAnalyzed"])) == (1, 1)


def test_the_total_is_exact_and_pages_run_across_files(crib, files):
    files({f"{name}.txt": "pin\n" * 90 for name in "abc"})
    page = crib.call("search-code", directory=".", pattern="pin")
    assert (page["total"], page["filesMatched"], len(page["items"])) == (270, 3, 20)
    assert places(crib, "pin") == [f"{name}.txt:{n}" for name in "abc" for n in range(1, 91)]


def test_a_line_counts_once_in_any_case_and_in_the_utf16_that_powershell_writes(crib, files):
    text = "pin pin\r\nPIN é\r\nnone\r\npin É"
    files({"a.ps1": text.encode("utf-16"), "b.txt": text})
    assert places(crib, "pin") == ["a.ps1:1", "a.ps1:4", "b.txt:1", "b.txt:4"]
    assert crib.call("search-code", directory=".", pattern="Pin", ignoreCase=True)["total"] == 6
    assert places(crib, "n é", ignoreCase=True) == ["a.ps1:2", "a.ps1:4", "b.txt:2", "b.txt:4"]


def test_an_edit_counts_at_once(crib, files):
    for text, line in (("pin\nabc", 1), ("abc\npin", 2)):
        files({"a.txt": text})
        assert places(crib, "pin") == [f"a.txt:{line}"]


def test_secrets_are_masked_even_in_the_middle_of_a_key(crib, files):
    body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
    token = "gh" + "p_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    files({"key": f"-----BEGIN {'PRIVATE'} KEY-----\n{body}\n{body}\n", "a.py": f"pin('{token}')"})
    for pattern, secret in (("MIIE", body[10:]), ("pin", token[6:])):
        found = crib.call("search-code", directory=".", pattern=pattern)
        assert found["total"]
        assert secret not in str(found)


def test_a_long_line_is_shown_around_its_match(crib, files):
    files({"min.js": "é;" * 5000 + "pin" + "b;" * 5000})
    [found] = crib.items("search-code", directory="min.js", pattern="pin")
    assert "pin" in found["text"]
    assert len(found["text"]) <= 201


def test_a_pattern_that_backtracks_elsewhere_gets_its_answer(crib, files):
    files({"a.txt": "7" * 40 + "x"})
    assert places(crib, r"^(\d+,?)+;$", mode="regex") == []


def test_bad_patterns_and_other_languages_are_errors_or_named(crib, files):
    files({"a.rs": "fn total() {}"})
    ask = {"directory": ".", "pattern": "total((", "mode": "symbol"}
    assert "no code in a supported language" in crib.error("search-code", **ask)
    files(CODE)
    assert ".rs file" in crib.call("search-code", **ask)["notAnalyzed"][0]
    assert "regex is not valid" in crib.error("search-code", **ask | {"mode": "regex"})
    assert "not one piece of code" in crib.error("search-code", **ask | {"mode": "syntax"})
