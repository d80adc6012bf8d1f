"""A pair of pipes to the Go process, which carry one call at a time. The other side is internal/front/bridge."""

import contextlib
import io
import json
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]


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

    def write(self, blob: Any) -> None:
        self._writer.write(memoryview(blob).nbytes.to_bytes(8, "little"))
        self._writer.write(blob)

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
        return json.loads(self.read().tobytes())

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
