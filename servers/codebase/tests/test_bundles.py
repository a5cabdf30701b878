import pytest


def sizes(crib, path, **options):
    return [(e["name"], e["bytes"]) for e in crib.items("analyze-bundle", filePath=path, **options)]


def test_a_metafile_counts_what_reached_the_output(crib, files):
    inputs = {
        "src/a.js": 10,
        "node_modules/@s/p/a.js": 30,
        "node_modules/q/node_modules/@s/p/a.js": 50,
    }
    output = {"bytes": 95, "inputs": {name: {"bytesInOutput": n} for name, n in inputs.items()}}
    files({"meta.json": {"outputs": {"a.js": output, "a.js.map": {"bytes": 900, "inputs": {}}}}})
    assert sizes(crib, "meta.json") == [("@s/p", 80), ("src/a.js", 10), ("(bundler's code)", 5)]
    found = crib.call("analyze-bundle", filePath="meta.json", groupBy="module")
    assert (found["totalBytes"], found["total"], found["items"][0]["share"]) == (95, 4, 0.526)
    assert found["duplicates"] == {
        "@s/p": ["node_modules/@s/p", "node_modules/q/node_modules/@s/p"]
    }


def test_webpack_modules_count_once_and_dropped_ones_not_at_all(crib, files):
    joined = [
        {"name": "./a.js", "size": 5, "chunks": []},
        {"name": "./b.js", "size": 7, "chunks": []},
    ]
    modules = [
        {"name": "./a.js + 1 modules", "size": 12, "chunks": [1], "modules": joined},
        {"name": "./dropped.js", "size": 99, "chunks": []},
        {"name": "./node_modules/css-loader/a.js!./c.css", "size": 3, "chunks": [1]},
        *joined,
    ]
    files({"stats.json": {"children": [{"modules": modules}]}})
    assert sizes(crib, "stats.json") == [("b.js", 7), ("a.js", 5), ("c.css", 3)]


def test_a_source_map_is_measured_in_bytes_of_the_generated_file(crib, files):
    # a.js has columns 0 to 3 of line 1, and b.js the rest of it and line 2 from column 1.
    files({"out.js.map": {"version": 3, "sources": ["a.js", "b.js"], "mappings": "AAAA,ICAA;CAAA"}})
    assert "too low" in crib.call("analyze-bundle", filePath="out.js.map")["note"]
    files({"out.js": "😀é;bb\n bbb"})
    assert sizes(crib, "out.js.map") == [("a.js", 7), ("b.js", 5), ("(unmapped)", 2)]


@pytest.mark.parametrize(
    "content",
    ["let a", "[]", "7", {"name": "a"}, {"modules": []}, {"sources": [], "mappings": "!"}],
)
def test_anything_else_is_refused_with_what_to_give(crib, files, content):
    files({"a.json": content})
    assert "esbuild metafile" in crib.error("analyze-bundle", filePath="a.json")
