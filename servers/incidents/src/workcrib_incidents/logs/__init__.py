"""Reads logs in bulk: bytes to lines (`reading`), to `entries`, to `groups`.

Work on each line is done by Polars. Python sees only the distinct messages of each batch.
"""

import os

from workcrib_core import lazy_submodules

# Each thread holds a block and its own compiled patterns, so memory would grow with the machine.
THREADS = min(os.cpu_count() or 1, 2)
os.environ.setdefault("POLARS_MAX_THREADS", str(THREADS))
os.environ.setdefault("POLARS_ENGINE_AFFINITY", "in-memory")  # a batch is small already
# Threads reuse what the others free, and the rest soon goes back to the system.
os.environ.setdefault("_RJEM_MALLOC_CONF", "narenas:1,dirty_decay_ms:30,muzzy_decay_ms:0")

__getattr__ = lazy_submodules(__name__)
