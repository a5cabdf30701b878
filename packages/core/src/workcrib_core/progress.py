"""Progress reports, which are also where long work notices that it was cancelled."""

import threading
import time
from collections.abc import Callable

from workcrib_core.errors import CancelledError

Listener = Callable[[float, float | None, str | None], object]


class Progress:
    def __init__(self, listener: Listener | None = None) -> None:
        self.listener = listener
        self.cancelled = threading.Event()
        self._told_at = 0.0

    def __call__(self, done: float, total: float | None = None, message: str | None = None) -> None:
        """Cheap enough to call often: the listener hears of it ten times a second at most."""
        self.check()
        if self.listener and (time.monotonic() - self._told_at > 0.1 or done == total):
            self._told_at = time.monotonic()
            self.listener(done, total, message)

    def check(self) -> None:
        if self.cancelled.is_set():
            raise CancelledError


to_parent = Progress()  # a worker process points this at the call that it works for
