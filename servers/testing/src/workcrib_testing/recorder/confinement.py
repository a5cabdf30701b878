"""Keeps made-up inputs from doing harm. It guards against accidents, not against hostile code.

A call that reaches for a file, a program or the network is stopped, and never becomes a test: the
test would do the same later, in the user's own folder.
"""

import ctypes
import errno
import faulthandler
import os
import signal
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

MEMORY = 2 << 30
CALL_SECONDS = 0.15

_FILES, _PROGRAMS, _NETWORK = "uses files", "starts or signals programs", "uses the network"
_CHANGES = "remove rmdir rename mkdir link symlink truncate chmod chown chflags utime setxattr"
_EVENTS = {
    **{f"os.{name}": _FILES for name in [*_CHANGES.split(), "removexattr", "chdir"]},
    **dict.fromkeys(["shutil.rmtree", "sqlite3.connect", "tempfile.mkstemp"], _FILES),
    **{f"os.{n}": _PROGRAMS for n in ("system", "exec", "fork", "forkpty", "posix_spawn", "spawn")},
    **dict.fromkeys(["subprocess.Popen", "os.startfile", "_winapi.CreateProcess"], _PROGRAMS),
    **dict.fromkeys(
        ["os.kill", "os.killpg", "webbrowser.open", "_posixsubprocess.fork_exec"], _PROGRAMS
    ),
    **{f"socket.{n}": _NETWORK for n in ("connect", "bind", "sendto", "sendmsg", "getaddrinfo")},
    **{f"socket.{n}": _NETWORK for n in ("gethostbyname", "gethostbyaddr", "getnameinfo")},
    **{
        f"winreg.{n}": "uses the registry"
        for n in ("SetValue", "CreateKey", "DeleteKey", "DeleteValue")
    },
    "builtins.input": "waits for input",
}
_DURING_CALLS = {"_thread.start_new_thread", "_thread.start_joinable_thread"}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# Built-in functions whose answer differs by time or place, and which raise no audit event.
_CHANGING = {
    **dict.fromkeys(
        ["time", "time_ns", "monotonic", "perf_counter", "localtime"], "reads the clock"
    ),
    **dict.fromkeys(
        ["datetime.now", "datetime.utcnow", "datetime.today", "date.today"], "reads the clock"
    ),
    **dict.fromkeys(["Random.random", "Random.getrandbits", "urandom"], "is random"),
    **dict.fromkeys(["stat", "lstat", "access", "getcwd", "readlink", "_path_exists"], _FILES),
    **dict.fromkeys(["_path_isdir", "_path_isfile"], _FILES),
    **dict.fromkeys(["getpid", "gethostname", "uname", "getuid"], "depends on the machine"),
}
# What these do with files, the clock or the environment does not reach a result.
_BYSTANDERS = {"importlib", "_frozen_importlib", "logging", "gettext", "linecache", "warnings"}
_BYSTANDERS |= {"coverage", "zoneinfo", "_frozen_importlib_external", "zipimport"}
_LOOKUP = type(os.environ).__getitem__.__code__


class Stopped(BaseException):
    """Not an Exception, so that the code under test does not swallow it."""


class Confinement:
    def __init__(self, scratch: Path, private: Path) -> None:
        self.scratch, self.private = scratch.resolve(), private
        self.in_call = False
        self.reason: str | None = None  # why the last call cannot be a test
        self._armed_at = 0.0
        _limit_resources()
        _landlock(self.scratch)
        self._errno = _errno()
        sys.addaudithook(self._audit)
        sleep = time.sleep
        time.sleep = lambda seconds: self.stop("sleeps") if self.in_call else sleep(seconds)
        if hasattr(signal, "setitimer"):
            for alarm in (signal.SIGALRM, signal.SIGVTALRM):
                signal.signal(alarm, lambda *_: self.in_call and self.stop("takes too long"))

    def stop(self, reason: str) -> NoReturn:
        self.reason = self.reason or reason
        raise Stopped(reason)

    def _audit(self, event: str, given: tuple[Any, ...]) -> None:
        if event in _EVENTS:
            in_memory = event == "sqlite3.connect" and given[0] == ":memory:"
            own = event in ("os.mkdir", "sqlite3.connect", "tempfile.mkstemp") and self._is_scratch(
                given[0]
            )
            if not (in_memory or own):
                self.stop(_EVENTS[event])
        elif event in _DURING_CALLS and self.in_call:
            self.stop("starts threads")
        elif event == "ctypes.dlsym" and self.in_call and not _is_bystander(sys._getframe(1)):
            self.stop("calls C through ctypes")
        elif event in ("open", "os.listdir", "os.scandir") and not isinstance(given[0], int):
            path = Path(os.fsdecode(given[0] or "."))
            writes = event == "open" and given[2] & _WRITING and str(path) != os.devnull
            if (writes and not self._is_scratch(path)) or path.is_relative_to(self.private):
                self.stop(_FILES)
            if self.in_call and not _is_bystander(sys._getframe(1)):
                self.stop(_FILES)

    def _is_scratch(self, path: Any) -> bool:
        """A module may set up a log or a folder there while it is imported."""
        return not self.in_call and Path(os.fsdecode(path)).resolve().is_relative_to(self.scratch)

    @contextmanager
    def call(self, *, watch: bool = False) -> Iterator[None]:
        """Afterwards `reason` says whether it was stopped. `watch` is slow, and notices more."""
        if (now := time.monotonic()) - self._armed_at > 0.2:
            # A loop inside C code heeds no signal. This ends the process, and a new one goes on.
            faulthandler.dump_traceback_later(4, exit=True)
            self._armed_at = now
        self.reason, self.in_call = None, True
        _set_timers(5 if watch else 1)
        self._errno.value = 0
        try:
            sys.setprofile(self._watch if watch else None)
            yield
        except (Stopped, MemoryError, RecursionError, KeyboardInterrupt, GeneratorExit):
            self.reason = self.reason or "runs out of memory or stack"
        finally:
            self.in_call = False
            sys.setprofile(None)
            if self._errno.value == errno.EACCES:
                self.reason = self.reason or _FILES
            _set_timers(0)

    def _watch(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call":
            name = getattr(function, "__qualname__", "").replace("SystemRandom", "Random")
            reason = _CHANGING.get(name)
        # Reading `f_code` raises an audit event, which is too slow for every frame.
        elif frame.f_globals is vars(os) and frame.f_code is _LOOKUP:
            reason = "reads the environment"
        else:
            return
        if reason and not frame.f_globals.get("__name__", "").startswith("asyncio"):
            self.reason = self.reason or (None if _is_bystander(frame) else reason)


def _is_bystander(frame: FrameType | None) -> bool:
    while frame:
        name = frame.f_globals.get("__name__", "")
        if name.partition(".")[0] in _BYSTANDERS or name == "asyncio.coroutines":
            return True
        frame = frame.f_back
    return False


def _set_timers(scale: float) -> None:
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_VIRTUAL, CALL_SECONDS * scale, CALL_SECONDS * bool(scale))
        signal.setitimer(signal.ITIMER_REAL, 2 * bool(scale))


def _limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_DATA: MEMORY, resource.RLIMIT_FSIZE: 1 << 28}
        for kind, most in {**limits, resource.RLIMIT_CORE: 0}.items():
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (most, most))


def _errno() -> ctypes.c_int:
    """C's own `errno`, which shows that Landlock refused something that the code kept quiet."""
    if sys.platform != "linux":
        return ctypes.c_int()
    location = ctypes.CDLL(None)["__errno_location"]
    location.restype = ctypes.c_void_p
    return ctypes.c_int.from_address(location())


def _landlock(scratch: Path) -> None:
    """Where Linux offers it, the kernel also refuses writes and connections made by C code."""
    if sys.platform != "linux":
        return
    libc = ctypes.CDLL(None)
    create_ruleset, add_rule, restrict_self, no_new_privileges = 444, 445, 446, 38
    if (version := libc.syscall(create_ruleset, None, ctypes.c_size_t(0), 1)) < 1:
        return
    # Writing a file, and bits 4 to 12: removing and making entries. Then linking, and truncating.
    write_file = 1 << 1
    changes = write_file | 0x1FF0 | (version >= 2) << 13 | (version >= 3) << 14
    handled = struct.pack("QQ", changes, 0b11 if version >= 4 else 0)  # TCP's bind and connect
    rules = libc.syscall(create_ruleset, handled, ctypes.c_size_t(len(handled)), 0)
    for path, rights in ((str(scratch), changes), (os.devnull, write_file)):
        libc.syscall(add_rule, rules, 1, struct.pack("=Qi", rights, os.open(path, os.O_PATH)), 0)
    libc.prctl(no_new_privileges, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    libc.syscall(restrict_self, rules, 0)
