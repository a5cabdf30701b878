"""A small read through the shared process, while another connection analyses a 100 MB log."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.bench import Bench


def run(bench: Bench) -> None:
    chance = random.Random(1)
    with (bench.folder / "big.log").open("w") as log:
        while log.tell() < 100_000_000:
            level, number = chance.choice(["INFO", "INFO", "WARN", "ERROR"]), chance.getrandbits(30)
            log.write(
                f"2025-03-03 09:00:01,120 {level} shop: order {number} took {number % 999} ms\n"
            )
    bench.env["WORKCRIB_SHARED_PROCESS"] = "on"
    sprint, incidents = bench.ours("sprint"), bench.ours("incidents")
    sprint.call("create-story", title="One")
    sprint.call("get-backlog")
    times = []
    with ThreadPoolExecutor(1) as pool:
        heavy = pool.submit(incidents.call, "analyze-log-file", filePath="big.log")
        while not heavy.done():
            start = time.perf_counter()
            sprint.call("get-backlog")
            times.append((time.perf_counter() - start) * 1000)
        heavy.result()
    p99 = sorted(times)[len(times) * 99 // 100]
    bench.record(
        "A small read while a 100 MB log is analysed: p99", p99, None, "ms", target="50 ms"
    )
