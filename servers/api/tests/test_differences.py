import pytest


@pytest.fixture
def differences(crib):
    def between(first, second, **more):
        result = crib.call(
            "compare-responses", first={"body": first}, second={"body": second}, **more
        )
        return [tuple(each.values()) for each in result["differences"]]

    return between


def test_json_differs_by_path_whatever_the_order_of_its_keys(differences):
    first = {"same": 1, "flag": True, "gone": None, "items": [{"id": 1}, {"id": 2, "n": 1}]}
    second = '{"items": [{"id": 0}, {"id": 1}, {"id": 2, "n": 2}], "flag": 1, "same": 1.0}'
    assert differences(first, second) == [
        ("body.flag", "type", "true", "1"),
        ("body.gone", "removed", "null"),
        ("body.items[0]", "added", '{"id": 0}'),
        ("body.items[1].n", "changed", "1", "2"),
    ]


@pytest.mark.parametrize(
    "ignore", ["at", "items[*].at", "$.items[].at", "body.items", "items.*.at"]
)
def test_ignore_takes_keys_and_paths(differences, ignore):
    first, second = ({"items": [{"at": n}], "format": n} for n in (1, 2))
    assert differences(first, second, ignore=[ignore]) == [("body.format", "changed", "1", "2")]


def test_text_differs_by_line_and_secrets_differ_unseen(differences):
    assert differences("a\nb\n", "a\nnew\nb\n") == [("body.line 2", "added", '"new"')]
    assert differences({"password": "one"}, {"password": "two"}) == [
        ("body.password", "changed", '"[redacted]"', '"[redacted]"')
    ]
    assert len(differences("a\npassword=hush-one\n", "a\npassword=hush-two\n")) == 1


def test_live_responses_differ_in_status_and_lasting_headers(crib, serve):
    old, _ = serve(lambda _: (200, {"a": 1}, {"X-Request-Id": "1", "X-Plan": "a"}))
    new, _ = serve(lambda _: (201, {"a": 1}, {"X-Request-Id": "2", "X-Plan": "b"}))
    result = crib.call("compare-responses", first={"url": old}, second={"url": new})
    assert [each["path"] for each in result["differences"]] == ["status", "headers.x-plan"]
    saved = {"filePath": crib.write("a.json", '{"a": 1}'.encode("utf-16"))}
    assert crib.call("compare-responses", first=saved, second={"url": new})["identical"]


def test_the_total_is_exact_when_the_list_is_cut(crib):
    sides = {"first": {"body": [0] * 5000}, "second": {"body": [1] * 5000}}
    result = crib.call("compare-responses", **sides)
    assert result["total"] == 5000
    assert "differences shows" in result["leftOut"]
