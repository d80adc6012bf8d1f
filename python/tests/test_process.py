"""The life of the Go process."""

import concurrent.futures
import io
import multiprocessing
import os
import pathlib
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import skybeam
from skybeam import _process, _progress

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it looks in /proc")


def own_pairs(n):
    """Each call has an answer of its own, so that no two can be mixed up."""
    ra = np.linspace(30, 300, 1000 + n)
    i, j, _ = skybeam.pairs(ra, ra / 10, ra[::-1], ra[::-1] / 10)
    return bool(np.array_equal(i, range(len(ra))) and np.array_equal(j, i[::-1])), _process.current().pid


def endless(**keywords):
    """Ten thousand million pairs are compared, and no row comes of them."""
    ra = np.random.default_rng(1).uniform(100, 100.001, 100_000)
    crowd = {"ra": ra, "dec": ra[::-1] - 100}
    return skybeam.match(crowd, crowd, radius=60, join="1not2", counts=True, **keywords)


def is_alive(pid):
    try:
        return pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


@pytest.fixture
def once_busy(monkeypatch):
    """Does something, once, when a call first reports its progress."""

    def arrange(action):
        waiting = [action]
        monkeypatch.setattr(_progress.Progress, "show", lambda *_: waiting and waiting.pop()())

    return arrange


@pytest.fixture
def interruptible():
    """A shell starts its background jobs with Ctrl-C ignored, and Python leaves it so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_threads_share_one_process():
    pid = _process.current().pid
    with concurrent.futures.ThreadPoolExecutor(8) as threads:
        assert set(threads.map(own_pairs, range(100))) == {(True, pid)}


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(method):
    pid, stop = _process.current().pid, threading.Event()
    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        meanwhile = thread.submit(lambda: {own_pairs(1) for _ in iter(stop.is_set, True)})
        with multiprocessing.get_context(method).Pool(2) as pool:
            found = pool.map(own_pairs, range(10))
        stop.set()
    assert all(right and theirs != pid for right, theirs in found) and meanwhile.result() == {(True, pid)}


@pytest.mark.parametrize("keywords", [{}, {"output": "out.parquet"}])
def test_ctrl_c(keywords, once_busy, interruptible):
    pid = _process.current().pid
    once_busy(lambda: threading.Timer(0.05, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT]).start())
    with pytest.raises(KeyboardInterrupt):
        endless(**keywords)
    assert os.listdir() == ["scratch"] and own_pairs(1) == (True, pid)


def test_a_crash(once_busy):
    skybeam.index({"ra": [100.0], "dec": [1.0]}, "one.hats")
    one, pid = skybeam.open("one.hats"), _process.current().pid
    once_busy(lambda: os.kill(pid, signal.SIGKILL))
    with pytest.raises(skybeam.CrashError, match="status -9"):
        endless()
    assert len(one.cone(100, 1, 1)) == 1

    idle = _process.current()
    os.kill(idle.pid, signal.SIGKILL)
    wait_until(lambda: not idle.is_running())
    assert own_pairs(1)[0]


@linux_only
def test_it_ends_with_its_parent_even_if_a_fork_lives_on():
    script = """if True:
        import os, sys, skybeam
        skybeam.pairs([100], [1])
        assert not {"pyarrow", "pandas", "astropy"} & set(sys.modules)
        if os.fork():
            print(skybeam._process.current().pid, flush=True)
        sys.stdin.read()
    """
    environment = {**os.environ, "PYTHONPATH": str(pathlib.Path(skybeam.__file__).parent.parent)}
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
    ) as parent:
        pid = int(parent.stdout.readline())
        held = {os.readlink(link) for link in pathlib.Path(f"/proc/{pid}/fd").iterdir()}
        ports = [
            line.split()[9] for kind in pathlib.Path("/proc/net").glob("[tu][cd]p*") for line in kind.read_text().splitlines()[1:]
        ]
        assert not held & {f"socket:[{inode}]" for inode in ports}
        parent.kill()
        wait_until(lambda: not is_alive(pid))


@linux_only
def test_it_follows_the_environment(monkeypatch):
    before = _process.current().pid
    monkeypatch.setenv("AWS_PROFILE", "mine")
    skybeam.info({"ra": [100.0], "dec": [1.0]})
    assert b"AWS_PROFILE=mine" in pathlib.Path(f"/proc/{_process.current(reads_files=False).pid}/environ").read_bytes()
    wait_until(lambda: not is_alive(before))


def test_progress(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def flush(self):
            if "% done" in self.getvalue() and not self.getvalue().endswith("\r"):
                raise KeyboardInterrupt

    monkeypatch.setattr(sys, "stderr", Terminal())
    with pytest.raises(KeyboardInterrupt):
        endless(output="out.parquet")
    assert sys.stderr.getvalue().startswith("\rskybeam: ") and sys.stderr.getvalue().endswith(" \r")
