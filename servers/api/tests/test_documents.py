import json

import pytest

HEAD = "openapi: 3.0.3\ninfo: {title: t, version: '1'}\n"


def answering(schema):
    content = f"{{application/json: {{schema: {schema}}}}}"
    return f"{HEAD}paths:\n  /a:\n    get:\n      responses:\n        200: {{content: {content}}}\n"


def test_the_sample_documents_give_their_operations(crib, samples):
    crib.allow(folder := samples / "openapi")
    for name, expected in json.loads((folder / "expected.json").read_text())["files"].items():
        found = crib.items("extract-endpoints", filePath=folder / name)
        assert sorted(f"{e['method']} {e['path']}" for e in found) == expected["operation_list"]
        page = crib.call("extract-endpoints", filePath=folder / name)
        assert page["formats"] == [f"OpenAPI {expected['version']}"]
        assert len(page.get("webhooks", [])) == expected["webhooks"]
        same = crib.call("compare-openapi", basePath=folder / name, revisionPath=folder / name)
        assert same["total"] == 0


def test_the_sample_pairs_break_as_labelled(crib, samples):
    crib.allow(folder := samples / "openapi")
    for name, expected in json.loads((folder / "expected.json").read_text())["pairs"].items():
        before, after = folder / name / "before.yaml", folder / name / "after.yaml"
        result = crib.call("compare-openapi", basePath=before, revisionPath=after)
        assert (name, bool(result["breaking"])) == (name, expected["breaking"])
        assert result["total"]


def test_an_operation_has_its_line_also_when_found_through_its_folder(crib):
    crib.write("docs/openapi.yaml", answering("{}"))
    crib.write("openapitools.json", "{}")
    expected = [{"method": "GET", "path": "/a", "file": "docs/openapi.yaml", "line": 5}]
    assert crib.items("extract-endpoints", filePath=".") == expected


def test_references_are_relative_to_their_own_file_and_edits_count(crib):
    for side in ("old", "new"):
        crib.write(f"{side}/api.yaml", f"{HEAD}paths:\n  /a: {{$ref: 'parts/a.yaml#/paths/~1a'}}")
        crib.write(f"{side}/parts/a.yaml", answering("{$ref: 'id.yaml'}"))
        crib.write(f"{side}/parts/id.yaml", "type: string")
    paths = {"basePath": "old/api.yaml", "revisionPath": "new/api.yaml"}
    assert crib.call("compare-openapi", **paths)["total"] == 0
    crib.write("new/parts/id.yaml", "type: boolean")
    assert crib.call("compare-openapi", **paths)["breaking"] == 1


def test_a_remote_reference_is_compared_by_its_address_and_never_fetched(crib, serve):
    url, seen = serve()
    old, new = (crib.write(f"{n}.yaml", answering(f"{{$ref: '{url}/{n}'}}")) for n in "ab")
    result = crib.call("compare-openapi", basePath=old, revisionPath=new)
    assert (result["breaking"], seen) == (1, [])
    assert "not fetched" in result["notes"][0]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEAD + "paths:\n  /a: [\n", "line 5"),
        (HEAD + "paths:\n  /a:\n    get: yes\n", "line 5"),
        (HEAD + BOMB, "aliases"),
        (answering("{$ref: '#/a'}") + "a: {$ref: '#/b'}\nb: {$ref: '#/a'}", "circular $ref"),
        (answering("{$ref: '#/nothing'}"), "leads nowhere: #/nothing"),
        (answering("{$ref: '../outside.yaml'}"), "outside the allowed folders"),
        ("services: {}", "not an OpenAPI document"),
        ("", "not an OpenAPI document"),
        ("openapi: 4.0.0", "Give version 2, 3.0 or 3.1"),
    ],
    ids=range(9),
)
def test_a_bad_document_is_a_clear_error(crib, text, words):
    name = crib.write("a.yaml", text)
    assert words in crib.error("compare-openapi", basePath=name, revisionPath=name)
