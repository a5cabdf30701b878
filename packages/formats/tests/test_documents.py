import json

import pytest

from workcrib_core.errors import UserError
from workcrib_formats import documents
from workcrib_formats.documents import Tagged, load

COMPOSE = """\
x-base: &base
  image: relay:1.4
  restart: no
services:
  relay:
    <<: [*base, {image: other, user: app}]
    user: root
    ports:
      - 2525:25
      - 22:22
    environment: !override
      REGION: NO
    command: !reset null
"""


def test_ports_and_country_codes_stay_text_and_merges_yield_to_own_keys():
    assert load(COMPOSE).data["services"]["relay"] == {
        "image": "relay:1.4",
        "restart": "no",
        "user": "root",
        "ports": ["2525:25", "22:22"],
        "environment": {"REGION": "NO"},
        "command": None,
    }


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *[(text, text) for text in ["on", "2026-03-02", "1_000", "1.2.3", "0b1", "+", "."]],
        *[("", None), ("~", None), ("TRUE", True), ("010", 10), ("0o10", 8), ("0x1F", 31)],
        *[("1e3", 1000.0), ("-.inf", float("-inf")), ("'1'", "1"), ("!!str 1", "1")],
        ("!!int '1'", 1),
        ("!!timestamp 2026-03-02", "2026-03-02"),
    ],
)
def test_scalars_follow_the_core_schema(written, value):
    assert repr(load(f"200: {written}").data) == repr({"200": value})


def test_untyped_scalars_keep_their_spelling():
    assert load("v: 1.10", typed=False).data == {"v": "1.10"}


def test_tags_that_were_asked_for_are_kept():
    document = load(COMPOSE, tags=["!reset", "!override"])
    relay = document.data["services"]["relay"]
    assert relay["command"] == Tagged("!reset", None)
    assert relay["environment"] == Tagged("!override", {"REGION": "NO"})
    assert document.line("services", "relay", "environment", "REGION") == 12


def test_a_path_leads_to_its_line_or_its_nearest_parents():
    line = load(COMPOSE).line
    assert line("services", "relay", "ports", 1) == 10
    assert line("services", "relay", "restart") == 3
    assert line("services", "relay", "absent", 0) == 5
    line = load('\n{"a":\n {"b": [1,\n 2],\n\t"c": 3}}').line
    assert [line(), line("a", "b", 1), line("a", "c", "x"), line("a", "x")] == [2, 4, 5, 2]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yml", "a: 1\nb: 2\na: 3", "repeats the key `a` at line 3"),
        ("a.json", '{"a": {"b": "}"},\n"b": 1,\n"a": 2}', "repeats the key `a` at line 3"),
        ("a.yml", "a:\n  b: 1\n c: 2", "not valid YAML at line 3"),
        ("a.yml", "é: 1\nb: \x07", "not valid YAML at line 2"),
        ("a.yml", "a: 1\nb: {{ name }}", "line 2: a key must be text"),
        ("a.yml", "a: &a [*a]", "no finished anchor `&a`"),
        ("a.yml", "<<: 1", "takes a mapping"),
        ("a.yml", "a: 1\n---\nb: 2", "2 YAML documents; the second starts at line 3"),
        ("a.json", '{"a":\n}', "not valid JSON at line 2"),
    ],
)
def test_a_broken_document_is_refused_with_its_line(name, text, message):
    with pytest.raises(UserError, match=message):
        load(text, name)


def test_an_alias_bomb_is_refused():
    levels = [f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]" for n in range(20)]
    with pytest.raises(UserError, match="expand to more than"):
        load("\n".join(["k0: &k0 x", *levels]))


@pytest.mark.parametrize(
    "text",
    [
        "[" * 200 + "]" * 200,
        "[" * 100_000,
        "a: " + "[" * 100_000,
        "- " * 100_000,
        "k0: &k0 x\n" + "".join(f"k{n + 1}: &k{n + 1} [*k{n}]\n" for n in range(200)),
    ],
    ids=["json", "unclosed json", "flow", "block", "aliases"],
)
def test_deep_nesting_is_refused(text):
    with pytest.raises(UserError, match=r"levels deep|nesting depth"):
        load(text)


def test_empty_documents_do_not_count():
    assert load("# nothing").data is None
    assert load("---\n{a: 1}\n---\n").data == {"a": 1}


def test_real_documents_read_the_same_as_their_json(samples):
    paths = list((samples / "openapi/documents").glob("*.yaml"))
    assert paths
    for path in paths:
        data = documents.read(path).data
        assert "info" in data
        assert load("# as YAML\n" + json.dumps(data, ensure_ascii=False)).data == data
