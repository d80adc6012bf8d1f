"""A pair of pipes to the Go process, which carry one call at a time. The other side is internal/front/bridge."""

import contextlib
import ctypes
import functools
import io
import json
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]


_LARGE = 128 << 10


@functools.cache
def _vmsplice() -> Any:
    function = ctypes.CDLL(None).vmsplice
    function.argtypes, function.restype = [ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_uint], ctypes.c_ssize_t
    return function


def _lend(pipe: int, array: NDArray[Any]) -> int:
    """Put an array's own pages in a pipe of Linux, which spares a copy. Return how many of its bytes the pipe took."""
    taken = 0
    while taken < array.nbytes:
        more = _vmsplice()(pipe, (ctypes.c_size_t * 2)(array.ctypes.data + taken, array.nbytes - taken), 1, 0)
        if more <= 0:
            break
        taken += more
    return taken


class Connection:
    """Carries blobs, each of which is its length in eight bytes and then its content. A message is a blob of JSON."""

    def __init__(self, reading: int, writing: int) -> None:
        if sys.platform == "linux":
            import fcntl

            for pipe in (reading, writing):
                with contextlib.suppress(OSError):  # a pipe of the usual size is only slower
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)
        self._reader = io.BufferedReader(io.FileIO(reading, "r"))
        self._writer = io.BufferedWriter(io.FileIO(writing, "w"))
        # The pipe refers to these arrays until they are read, which they have been when a message comes.
        self._lent: list[NDArray[Any]] = []

    def write(self, blob: Any) -> None:
        size = memoryview(blob).nbytes
        self._writer.write(size.to_bytes(8, "little"))
        if size < _LARGE or not isinstance(blob, np.ndarray) or sys.platform != "linux":
            self._writer.write(blob)
            return
        self._writer.flush()
        self._lent.append(blob)
        self._writer.write(blob.view(np.uint8).data[_lend(self._writer.fileno(), blob) :])

    def send(self, message: object) -> None:
        self.write(json.dumps(message).encode())
        self.flush()

    def flush(self) -> None:
        self._writer.flush()

    def read(self) -> Bytes:
        length = self._reader.read(8)
        blob = np.empty(int.from_bytes(length, "little"), np.uint8)
        if len(length) < 8 or self._reader.readinto(blob.data) < len(blob):
            raise EOFError
        return blob

    def receive(self) -> Any:
        message = json.loads(self.read().tobytes())
        self._lent.clear()
        return message

    def cancel(self) -> None:
        """Stop the call, and wait until it has removed its temporary files. A second Ctrl-C ends the wait."""
        try:
            self._writer.raw.close()
            while self._reader.read1():
                pass
        finally:
            self.close()

    def close(self) -> None:
        """Drop what is buffered, too: after a fork, that is the parent's to send."""
        self._writer.raw.close()
        self._reader.raw.close()
