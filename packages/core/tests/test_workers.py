import operator
import os
import re
import threading
from functools import partial

import pytest

from workcrib_core import UserError, workers
from workcrib_core.errors import CancelledError, TimeLimitError
from workcrib_core.progress import Progress

ENDLESS = partial(re.match, r"(\d+,?)+;", "7" * 60)


def run(job, seconds=30, progress=None):
    return workers.run(job, seconds=seconds, progress=progress or Progress())


def test_a_stuck_job_is_stopped_and_the_next_one_runs():
    with pytest.raises(TimeLimitError):
        run(ENDLESS, seconds=0.2)
    assert run(os.getpid) == run(os.getpid) != os.getpid()


def test_cancelling_ends_the_job():
    progress = Progress()
    threading.Timer(0.2, progress.cancelled.set).start()
    with pytest.raises(CancelledError):
        run(ENDLESS, progress=progress)


def test_a_crash_or_a_greedy_job_is_a_clear_error():
    with pytest.raises(UserError, match="crashed"):
        run(partial(os._exit, 1))
    with pytest.raises(UserError, match="GiB of memory"):
        run(partial(operator.mul, b"x", workers.MEMORY_LIMIT))


def test_a_stray_print_does_no_harm():
    assert run(partial(print, "noise")) is None
