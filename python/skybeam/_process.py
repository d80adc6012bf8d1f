"""The Go process behind the package: finding it, starting it, and keeping it apart from a fork's."""

import contextlib
import os
import socket
import struct
import subprocess
import sys
import threading
import weakref
from collections.abc import Iterator
from typing import Any

from skybeam._connection import Connection
from skybeam._errors import CrashError, MissingFileError


def program() -> str:
    """Return the command that was installed with the package, which need not be on the path."""
    names = ["Scripts/skybeam.exe", "bin/skybeam.exe"] if sys.platform == "win32" else ["bin/skybeam"]
    folder = os.path.dirname(os.path.abspath(__file__))
    for _ in range(4):  # up from lib/python3.x/site-packages, or from a clone's python folder
        folder = os.path.dirname(folder)
        for name in names:
            if os.path.isfile(os.path.join(folder, name)):
                return os.path.join(folder, name)
    raise MissingFileError("the skybeam program is not beside the package; install the package again, or in a clone run make")


def _surroundings() -> tuple[str, dict[str, str]]:
    return os.getcwd(), os.environ.copy()


def _end(child: "subprocess.Popen[bytes]", control: Any, idle: list[Connection]) -> None:
    control.close()
    for connection in idle:
        connection.close()
    with contextlib.suppress(subprocess.TimeoutExpired):  # it is still clearing up, and ends by itself
        child.wait(timeout=5)


class Process:
    """Ends when nothing refers to it any more, or with this process."""

    def __init__(self) -> None:
        self.surroundings = _surroundings()
        command = [program(), "bridge"]
        # It is kept out of the group that gets Ctrl-C, which cancels only the call.
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
            self._child = subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, creationflags=flags)
            self._control: Any = self._child.stdin
        else:
            self._control, theirs = socket.socketpair()
            with theirs:
                self._child = subprocess.Popen(command, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, start_new_session=True)
        self._idle: list[Connection] = []
        self._connections: weakref.WeakSet[Connection] = weakref.WeakSet()
        self._finalizer = weakref.finalize(self, _end, self._child, self._control, self._idle)
        _processes.add(self)

    @property
    def pid(self) -> int:
        return self._child.pid

    def is_running(self) -> bool:
        return self._child.poll() is None

    def _connect(self) -> Connection:
        (their_reading, writing), (reading, their_writing) = os.pipe(), os.pipe()
        connection = Connection(reading, writing)
        self._connections.add(connection)
        try:
            if sys.platform == "win32":
                import msvcrt
                from multiprocessing.reduction import duplicate

                handles = [duplicate(msvcrt.get_osfhandle(pipe), self._child._handle) for pipe in (their_reading, their_writing)]
                self._control.write(struct.pack("<2Q", *handles))
            else:
                socket.send_fds(self._control, [b"\0"], [their_reading, their_writing])
        finally:
            os.close(their_reading)
            os.close(their_writing)
        return connection

    @contextlib.contextmanager
    def connection(self) -> Iterator[Connection]:
        """Lend a connection for one call. Any exception, such as that of Ctrl-C, cancels the call."""
        try:
            with _lock:
                connection = self._idle.pop() if self._idle else self._connect()
            try:
                yield connection
            except BaseException:
                connection.cancel()
                raise
        except (EOFError, ConnectionError):
            raise self._crash() from None
        self._idle.append(connection)

    def _crash(self) -> CrashError:
        self._finalizer()
        self._child.kill()
        status = self._child.wait()
        cause = ", which is how the system ends one that takes too much memory" if status == -9 else ""
        return CrashError(f"Skybeam's process ended with status {status}{cause}; the next call starts another")

    def disown(self) -> None:
        """Let go of what a fork inherited, so that the process ends with its own parent."""
        self._finalizer.detach()
        self._child.returncode = 0
        self._control.close()
        for connection in self._connections:
            connection.close()


_lock = threading.RLock()
_processes: "weakref.WeakSet[Process]" = weakref.WeakSet()
_current: Process | None = None


def current(reads_files: bool = True) -> Process:
    """Return a running process. For files it must have today's working folder, and today's credentials in its environment."""
    global _current
    with _lock:
        if _current is None or not _current.is_running() or (reads_files and _current.surroundings != _surroundings()):
            _current = Process()
        return _current


def _after_fork() -> None:
    global _lock
    _lock = threading.RLock()
    for process in _processes:
        process.disown()


if sys.platform != "win32":
    os.register_at_fork(before=lambda: _lock.acquire(), after_in_parent=lambda: _lock.release(), after_in_child=_after_fork)
