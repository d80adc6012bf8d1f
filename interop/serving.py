"""A running service, for the tests of its clients and of its page."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@contextmanager
def serving(folder, *args):
    """Yields the address of skybeam serve, which must then stop cleanly."""
    command = [ROOT / "bin" / "skybeam", "serve", "--listen", "127.0.0.1:0", "--folder", folder / "served", *map(str, args)]
    with (folder / "log").open("w+") as log, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()
        assert server.wait() == 0 and "level=ERROR" not in (folder / "log").read_text()
