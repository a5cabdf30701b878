import json
import random
from statistics import mean, stdev

import pytest


def go(**benchmarks):
    return "".join(
        f"Benchmark{name}-8 \t 1000 \t {time} ns/op \t 0 B/op\n"
        for name, times in benchmarks.items()
        for time in times
    )


def hyperfine(**commands):
    results = [
        {"command": name, "mean": mean(times), "stddev": stdev(times), "times": times}
        for name, times in commands.items()
    ]
    return json.dumps({"results": results})


@pytest.fixture
def compare(crib):
    def compare(old, new, **more):
        paths = {"baselinePath": crib.write("old", old), "candidatePath": crib.write("new", new)}
        return {each["name"]: each for each in crib.items("benchmark-compare", **paths, **more)}

    return compare


def test_each_benchmark_gets_its_verdict_and_the_slower_come_first(compare):
    steady = [99, 100, 100, 100, 101]
    rows = compare(
        go(Gone=steady, Same=steady, Fast=steady, Slow=steady, Once=[100]),
        go(
            New=steady,
            Same=[70, 90, 110, 130, 150],
            Fast=[49, 50, 51],
            Slow=[119, 120, 120, 121, 900],
            Once=[200],
        ),
    )
    assert [(row["verdict"], row["ratio"]) for row in rows.values()] == [
        ("slower", 1.2),
        ("faster", 0.5),
        ("noise", 1.1),
        ("inconclusive", 2),
        ("added", None),
        ("removed", None),
    ]


def test_the_interval_is_welch_s(compare):
    # Each mean has a relative error of 0.1/√3. With 4 degrees of freedom: exp(2.776 × 0.08165).
    [row] = compare(hyperfine(old=[0.9, 1, 1.1]), hyperfine(new=[1.8, 2, 2.2])).values()
    assert row["name"] == "old → new"
    assert row["interval"] == pytest.approx([2 / 1.2544, 2 * 1.2544], rel=1e-3)


def test_a_sure_change_below_the_threshold_is_noise(compare):
    old, new = (hyperfine(a=[time, time + 1e-6] * 10) for time in (1, 1.01))
    assert compare(old, new)["a"]["verdict"] == "noise"
    assert compare(old, new, threshold=0.5)["a"]["verdict"] == "slower"


@pytest.mark.parametrize("write", [go, hyperfine])
def test_pure_noise_is_seldom_called_a_change(compare, write):
    chance = random.Random(1)
    sides = [
        {f"B{n}": [chance.gauss(100, 10) for _ in range(10)] for n in range(300)} for _ in "ab"
    ]
    rows = compare(*(write(**side) for side in sides)).values()
    assert sum(row["verdict"] != "noise" for row in rows) <= 300 * 0.07


def test_go_benchmarks_of_one_name_in_two_packages_stay_apart(compare):
    text = "pkg: a\n" + go(Get=[1, 2]) + "pkg: b\n" + go(Get=[50, 60])
    assert set(compare(text, text)) == {"a.BenchmarkGet-8", "b.BenchmarkGet-8"}


@pytest.mark.parametrize(
    ("new", "words"),
    [
        ("PASS\n", "no benchmark results"),
        ('{"benchmarks": [{"na', "cut off"),
        (hyperfine(a=[1, 2]), "one tool"),
        (go(Other=[1]), "No benchmark is in both"),
    ],
)
def test_results_that_cannot_be_compared_are_refused(crib, new, words):
    paths = {"baselinePath": crib.write("a", go(Get=[1])), "candidatePath": crib.write("b", new)}
    assert words in crib.error("benchmark-compare", **paths)


def test_public_results_have_their_known_times(crib, samples):
    crib.allow(folder := samples / "profiles")
    checked = 0
    for name, expected in json.loads((folder / "expected.json").read_bytes())["files"].items():
        medians = {key: ns / 1e9 for key, ns in expected.get("median_ns_per_op", {}).items()}
        if times := expected.get("mean_seconds") or medians:
            path = folder / name
            rows = crib.items("benchmark-compare", baselinePath=path, candidatePath=path)
            got = {row["name"]: row["baselineSeconds"] for row in rows}
            assert got == pytest.approx(times, rel=1e-5), name
            checked += 1
    assert checked


def test_benchstat_s_example_has_one_change_and_one_that_is_noise(crib, samples):
    crib.allow(folder := samples / "profiles" / "go-bench")
    paths = {"baselinePath": folder / "old.txt", "candidatePath": folder / "new.txt"}
    rows = crib.items("benchmark-compare", **paths)
    assert [(row["verdict"], row["ratio"]) for row in rows] == [("faster", 0.828), ("noise", 1.001)]
