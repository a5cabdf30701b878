import cProfile
import json
import marshal
import pstats

import pytest


def shares(crib, name, content):
    hot = crib.call("find-bottlenecks", profilePath=crib.write(name, content))["hot"]
    return {each["name"]: (each["selfShare"], each["totalShare"]) for each in hot}


def test_recursion_counts_once_in_a_total(crib):
    folded = "main;walk;walk 6\nmain;walk (a.py:3);read (a.py:9) 1\nmain;read (a.py:10) 2\nmain 1\n"
    assert shares(crib, "a.txt", folded) == {
        "walk": (0.6, 0.6),
        "read": (0.3, 0.3),
        "main": (0.1, 1),
    }


def test_speedscope_s_threads_add_up_whatever_their_units(crib):
    events = [("O", 0, 0), ("O", 1, 1), ("C", 1, 2), ("C", 0, 2)]
    profiles = [
        {"type": "sampled", "unit": "milliseconds", "samples": [[0, 1]], "weights": [2000]},
        {
            "type": "evented",
            "unit": "seconds",
            "events": [{"type": kind, "frame": frame, "at": at} for kind, frame, at in events],
        },
    ]
    document = {"shared": {"frames": [{"name": "a"}, {"name": "b"}]}, "profiles": profiles}
    assert shares(crib, "a.json", json.dumps(document)) == {"b": (0.75, 0.75), "a": (0.25, 1)}


def test_a_cpuprofile_gives_lines_that_count_from_one(crib):
    nodes = [
        {"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]},
        {"id": 2, "callFrame": {"functionName": "a", "url": "file:///a.js", "lineNumber": 0}},
    ]
    name = crib.write("a.cpuprofile", json.dumps({"nodes": nodes, "samples": [2, 2]}))
    [finding] = crib.items("find-bottlenecks", profilePath=name)
    assert (finding["file"], finding["line"], finding["severity"]) == ("/a.js", 1, "high")


def test_a_real_cprofile_run_reads_as_pstats_reads_it(crib):
    with cProfile.Profile() as profile:
        json.dumps([{"n": n} for n in range(2000)], indent=1, default=str)
    profile.dump_stats(path := crib.folder / "run.prof")
    stats = pstats.Stats(str(path))
    (_, _, name), (_, calls, own, *_) = max(stats.stats.items(), key=lambda item: item[1][2])
    top = crib.call("find-bottlenecks", profilePath=path)["hot"][0]
    assert (top["name"], top["calls"]) == (name, calls)
    assert top["selfShare"] == pytest.approx(own / stats.total_tt, abs=1e-4)


STATS = {("a.py", 1, "f"): (1, 2**40, 0.5, 0.5, {})}


def test_a_count_of_calls_may_be_very_large(crib):
    name = crib.write("a.prof", marshal.dumps(STATS))
    assert crib.call("find-bottlenecks", profilePath=name)["hot"][0]["calls"] == 2**40


@pytest.mark.parametrize(
    "content",
    [
        marshal.dumps({("a.py", 1, "f"): (1, 1, 0.5, 0.5, compile("1", "a.py", "eval"))}),
        marshal.dumps(STATS)[:-9],
        marshal.dumps({}),
        b"",
        b"some words\nand more words\nat 5\n",
        b'{"nodes": [{"id": 1, "callFrame": {"functionName": "a"}, "children": [1]}]}',
        b'{"nodes": [{"id": 1, "callFr',
        b'{"results": []}',
        b"\x1f\x8b\x08",
    ],
    ids=range(9),
)
def test_what_is_no_whole_profile_is_refused(crib, content):
    assert "speedscope" in crib.error("find-bottlenecks", profilePath=crib.write("a", content))


def test_public_profiles_have_their_known_hot_functions(crib, samples):
    crib.allow(folder := samples / "profiles")
    checked = 0
    for name, expected in json.loads((folder / "expected.json").read_bytes())["files"].items():
        parts = expected.get("profiles", [expected])
        if not (top := parts[0].get("top_self") or parts[0].get("top_self_samples")):
            continue
        whole = next(parts[0][k] for k in ("total", "samples", "total_seconds") if k in parts[0])
        if expected["format"] == "pstats":
            top = [(label.partition("(")[2][:-1], own) for label, own in top]
        hot = crib.call("find-bottlenecks", profilePath=folder / name)["hot"][: len(top)]
        assert {each["name"]: each["selfShare"] for each in hot} == pytest.approx(
            {function: own / whole for function, own in top}, abs=1e-4
        ), name
        checked += 1
    assert checked
