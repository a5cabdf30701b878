"""Search in a large public repository, and the import graph of 2,000 files.

The search needs `python-sdk` under `--inputs`: a checkout of modelcontextprotocol/python-sdk.
"""

import random
import time
from functools import partial

from benchmarks.bench import Bench

COUNT = 2_000
# Tech-MCP stops reading at its 20th match and gives no total. Workcrib always counts them all.
SEARCHES = {
    "a rare word": "WindowsProactorEventLoopPolicy",
    "a common word, at which the peer stops early,": "ClientSession",
}


def run(bench: Bench) -> None:
    ours, peer = bench.ours("codebase"), bench.peer("codebase-knowledge")

    if bench.inputs and (sdk := bench.inputs / "python-sdk").is_dir():
        for kind, pattern in SEARCHES.items():
            # With the extensions given, both read the same files.
            asked = {"directory": str(sdk), "pattern": pattern, "fileExtensions": [".py", ".md"]}
            calls = [partial(side.call, "search-code", **asked) for side in (ours, peer) if side]
            bench.compare(f"`search-code`, {kind} in the MCP Python SDK", *calls, target="2x")

    chance = random.Random(1)
    body = "export function f{0}(a: number[]) {{\n  return a.map((x) => x * {0}).length\n}}\n"
    for n in range(COUNT):
        others = chance.sample(range(n), min(n, 5))
        lines = [f"import {{ f0 as g{m} }} from '../p{m // 40}/m{m}.js'\n" for m in others]
        path = bench.folder / f"p{n // 40}" / f"m{n}.ts"
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join([*lines, *map(body.format, range(40))]))

    calls = [
        partial(s.call, "dependency-graph", directory=str(bench.folder)) for s in (ours, peer) if s
    ]
    firsts = []
    for call in calls:
        start = time.perf_counter()
        call()
        firsts.append((time.perf_counter() - start) * 1000)
    work = f"`dependency-graph`, {COUNT:,} files"
    bench.record(f"{work}, first", firsts[0], next(iter(firsts[1:]), None), "ms", target="2 s")
    bench.compare(f"{work}, repeated", *calls, target="200 ms", rounds=7)
