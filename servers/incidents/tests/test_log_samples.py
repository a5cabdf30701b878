import json
from collections import Counter

SPELLINGS = {
    "trace": "trace 10",
    "debug": "debug 20",
    "info": "info i 30 log statement",
    "warn": "warn warning w 40",
    "error": "error e 50 55",
    "fatal": "critical emergency 60",
    "unknown": "none",
}
LEVEL = {word: level for level, words in SPELLINGS.items() for word in words.split()}


def test_real_logs_give_their_expected_figures(crib, samples):
    crib.allow(samples)
    for name, expected in json.loads((samples / "logs/expected.json").read_text())["files"].items():
        found = crib.call("analyze-log-file", filePath=samples / "logs" / name)
        found |= {"records": found["entries"], "stack_traces": found["stackTraces"]}
        for key in {"lines", "records", "stack_traces", "statuses", "services"} & set(expected):
            assert found[key] == expected[key], (name, key)
        if "levels" in expected:
            levels = Counter()
            for word, count in expected["levels"].items():
                levels[LEVEL[word.lower()]] += count
            assert found["levels"] == levels, name
        patterns = crib.call("find-error-patterns", filePath=samples / "logs" / name)
        assert patterns["errors"] == found["errors"], name
