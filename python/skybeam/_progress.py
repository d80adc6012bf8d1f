"""One line on standard error that follows a long call."""

import sys
import time
from typing import Any


class Progress:
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._start = time.monotonic()
        self._width = 0

    def show(self, news: dict[str, Any]) -> None:
        if self._quiet or sys.stderr is None:
            return
        if news["address"]:
            self.clear()
            print("Follow the job at", news["address"], file=sys.stderr)
        seconds = time.monotonic() - self._start
        if seconds < 1 or not (sys.stderr.isatty() or "ipykernel" in sys.modules):
            return
        job = news["job"]
        line = f"skybeam: {job['Stage']}, {job['Done']:.0%} done" if job else "skybeam: working"
        line = f"{line}, {seconds:.0f} s".ljust(self._width)
        self._width = len(line)
        print("\r" + line, end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width:
            print("\r" + " " * self._width + "\r", end="", file=sys.stderr, flush=True)
        self._width = 0
