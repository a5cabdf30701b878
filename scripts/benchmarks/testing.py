"""Mock rows, tests for a large module, and the coverage of a change.

The last is compared with `diff-cover` where that is on the PATH.
"""

import json
import shutil
import subprocess
from functools import partial

from benchmarks.bench import Bench

ROWS = 10_000
FUNCTIONS = 50
FILES, LINES = 500, 200
FIELDS = {"id": "uuid", "first": "firstName", "email": "email", "joined": "date"}


def run(bench: Bench) -> None:
    ours = bench.ours("testing")
    properties = {name: {"type": "string", "format": kind} for name, kind in FIELDS.items()}
    ask = {"jsonSchema": {"properties": properties}, "count": ROWS}
    peer = bench.peer("data-mock-generator")
    bench.compare(
        f"`generate-mock-data`, {ROWS:,} rows",
        partial(ours.call, "generate-mock-data", **ask, outputFilePath="rows.json", overwrite=True),
        partial(peer.call, "generate-json", **ask) if peer else None,
        rounds=3,
    )

    code = "".join(
        f"export function fee{n}(total: number): number {{\n"
        f'  if (total < 0) throw new RangeError("negative");\n'
        f"  return total >= {n + 10} ? 0 : 5;\n}}\n"
        for n in range(FUNCTIONS)
    )
    sides = [side for side in (ours, bench.peer("test-generator")) if side]
    calls = [
        partial(s.call, "generate-unit-tests", code=code, language="typescript") for s in sides
    ]
    bench.compare(f"`generate-unit-tests`, {FUNCTIONS} functions", *calls, rounds=5)

    _change(bench)
    mine = partial(ours.call, "analyze-coverage", reportPath="lcov.info", repoPath=".", base="main")
    theirs = None
    if program := shutil.which("diff-cover"):
        line = [program, "lcov.info", "--compare-branch=main", "-q", "--format=json:theirs.json"]
        theirs = partial(subprocess.run, line, cwd=bench.folder, env=bench.env, check=True)
    work = f"`analyze-coverage`, a change to {FILES} files"
    bench.compare(work, mine, theirs, peer="diff-cover", rounds=3)
    if theirs:
        changed = mine()["structuredContent"]["changed"]
        said = json.loads((bench.folder / "theirs.json").read_text())
        missed = changed["coverable"] - changed["covered"]
        if (changed["coverable"], missed) != (
            said["total_num_lines"],
            said["total_num_violations"],
        ):
            raise RuntimeError(f"diff-cover counts otherwise than {changed}")


def _change(bench: Bench) -> None:
    def git(*arguments: str) -> None:
        who = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
        subprocess.run(["git", *who, *arguments], cwd=bench.folder, env=bench.env, check=True)

    names = [f"part{n}.py" for n in range(FILES)]
    git("init", "-qb", "main")
    for version in (0, 1):
        for name in names:
            lines = (f"x{n} = {version * (n % 7 == 0)}\n" for n in range(LINES))
            (bench.folder / name).write_text("".join(lines))
        git("add", *names)
        git("commit", "-qm", "work")
        git("checkout", "-qB", "topic")
    hits = "".join(f"DA:{n},{n % 3}\n" for n in range(1, LINES, 2))
    (bench.folder / "lcov.info").write_text(
        "".join(f"SF:{n}\n{hits}end_of_record\n" for n in names)
    )
