"""Searching 50,000 snippets. The common word is in about half, and the rare one in five."""

import json
import random
from functools import partial
from itertools import accumulate

from benchmarks.bench import Bench

COUNT = 50_000
RARE = "quaternion"
COMMON = "parse request token cache retry stream buffer client config format"


def run(bench: Bench) -> None:
    chance = random.Random(1)
    made_up = ("".join(chance.choices("abcdefghiklmnoprstuw", k=7)) for _ in range(5000))
    vocabulary = [*COMMON.split(), *made_up]
    weights = list(accumulate(1 / (rank + 4) for rank in range(len(vocabulary))))  # as in text

    def words(count: int, between: str = " ") -> str:
        return between.join(chance.choices(vocabulary, cum_weights=weights, k=count))

    def code(number: int) -> str:
        lines = [f"    {words(1)} = {words(2, '_')}({words(2, ', ')})" for _ in range(3)]
        return "\n".join(
            [f"def {words(2, '_')}():", *lines, f"    # {RARE}" * (number % 10_000 == 0)]
        )

    snippets = {f"{words(3)} {n}": (code(n), words(6), [words(1)]) for n in range(COUNT)}
    document = {
        title: {"body": body, "description": about, "workcrib": {"tags": tags}}
        for title, (body, about, tags) in snippets.items()
    }
    (bench.folder / "python.json").write_text(json.dumps(document))
    ours = bench.ours("snippets")
    ours.call("import-snippets", filePath="python.json")
    if peer := bench.peer("snippet-manager"):
        for title, (body, about, tags) in snippets.items():
            fields = {"title": title, "code": body, "description": about, "tags": tags}
            peer.call("save-snippet", language="python", **fields)

    for what, arguments, target in (
        ("a common word", {"keyword": "parse"}, "5x"),
        ("a rare word", {"keyword": RARE}, "2x"),
        ("a word and a tag", {"keyword": "parse", "tag": "cache"}, ""),
    ):
        calls = [partial(s.call, "search-snippets", **arguments) for s in (ours, peer) if s]
        bench.compare(f"`search-snippets`, {what} in {COUNT:,}", *calls, target=target, rounds=9)
