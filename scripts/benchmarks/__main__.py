"""The benchmark's command line."""

import argparse
import os
import pkgutil
import platform
import re
import subprocess
import sys
import traceback
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import benchmarks
from benchmarks.bench import Bench

PAGE = Path("docs/benchmarks.md")
HEAD = "| Work | Workcrib | Peer | Peer ÷ Workcrib | Target |\n|---|--:|--:|--:|---|"


def install(scratch: Path) -> Path:
    """Install the built wheel as a user would, and return the folder of its commands."""
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", scratch], check=True)
    subprocess.run(["uv", "venv", "--quiet", "-p", sys.executable, scratch / "venv"], check=True)
    options = ["--quiet", "--compile-bytecode", "--python", str(scratch / "venv")]
    subprocess.run(["uv", "pip", "install", *options, *scratch.glob("*.whl")], check=True)
    return scratch / "venv" / "bin"


def main() -> None:
    names = [each.name for each in pkgutil.iter_modules(benchmarks.__path__) if each.name[0] != "_"]
    groups = {n: m.run for n in names if hasattr(m := import_module(f"benchmarks.{n}"), "run")}
    parser = argparse.ArgumentParser(prog="scripts/benchmark")
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(groups)}; default: all")
    parser.add_argument("--peer", type=Path, help="a checkout of Tech-MCP that already runs")
    parser.add_argument("--inputs", type=Path, help="a folder of public inputs; see the docs")
    parser.add_argument("--editable", action="store_true", help="time the checkout, not the wheel")
    parser.add_argument("--write", action="store_true", help=f"put the table in {PAGE}")
    options = parser.parse_args()
    peer, inputs = (path and path.resolve() for path in (options.peer, options.inputs))

    lines, failed = [HEAD], []
    with TemporaryDirectory() as top:
        commands = Path(sys.executable).parent if options.editable else install(Path(top))
        print(HEAD)
        for name in options.groups or groups:
            (scratch := Path(top, name)).mkdir()
            with Bench(scratch, commands, peer, inputs) as bench:
                try:
                    groups[name](bench)
                except Exception:  # the other groups' minutes are not lost with it
                    traceback.print_exc()
                    failed.append(name)
            lines += [f"| **{name}** | | | | |", *(row.markdown() for row in bench.rows)]
    if options.write:
        machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
        table = "\n".join(
            [*lines, "", f"Measured on {machine}, Python {platform.python_version()}."]
        )
        marked = r"(?s)(?<=<!-- table -->\n).*(?=\n<!-- end -->)"
        PAGE.write_text(re.sub(marked, lambda _: table, PAGE.read_text("utf-8")), "utf-8")
    if failed:
        sys.exit(f"Not finished: {', '.join(failed)}")


main()
