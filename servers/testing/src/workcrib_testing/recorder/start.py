"""The recorder's script: `python start.py JOB.json`. It appends its findings to a journal."""

import faulthandler
import importlib.util
import json
import os
import sys
import warnings
from importlib import import_module
from pathlib import Path
from types import ModuleType


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text("utf-8"))
    # Only these two packages are lent, so that all else comes from the user's environment.
    sys.path[:] = [each for each in sys.path if Path(each) != Path(__file__).parent]
    package = sys.modules["workcrib_testing"] = ModuleType("workcrib_testing")
    package.__path__ = [str(Path(__file__).parents[1])]
    warnings.simplefilter("ignore")
    if job["phase"] == "measure":
        spec = importlib.util.spec_from_file_location("coverage", job["coverage"])
        assert spec
        assert spec.loader
        sys.modules["coverage"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["coverage"])
    phases = import_module("workcrib_testing.recorder.phases")
    sys.argv[1:] = []
    quiet = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(quiet, stream)
    faulthandler.dump_traceback_later(60, exit=True)
    with Path(job["journal"]).open("a", encoding="utf-8") as journal:
        for entry in phases.run(job):
            print(json.dumps(entry), file=journal, flush=True)
    os._exit(0)  # whatever threads or exit handlers the module left


if __name__ == "__main__":
    main()
