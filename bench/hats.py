"""Indexing against hats-import, the indexed match against LSDB, ACID and DuckDB, and look-ups in a large index."""

import json
import re
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from bench.harness import SKYBEAM, Bench, Command, check_same_pairs, header, measure, python, remove, row
from bench.match import as_pyarrow_writes


def index(source: Path, target: Path, *flags: object) -> Command:
    return [SKYBEAM, "index", source, "-o", target, *flags]


def summary_of(bench: Bench, command: Command) -> dict[str, float]:
    """Run a job once, and return its summary with its time and peak memory."""
    path = bench.work / "summary.json"
    timing = measure([*command, "--summary", path])
    return {**json.loads(path.read_text()), "seconds": timing.seconds, "peak_mib": timing.peak_mib}


def against_peers(bench: Bench) -> None:
    raw_a, raw_b = map(as_pyarrow_writes, bench.sky(2e6, 9.4e6))
    a, b, theirs, ours = (bench.work / name for name in ("a.hats", "b.hats", "theirs", "ours.parquet"))
    header("2e6 x 9.4e6", "Skybeam, indexed", "Peer", "Lead")

    def compare(name: str, peer: str, commands: tuple[Command, Command], outputs: tuple[Path, Path]) -> None:
        times = bench.race({"Skybeam": (commands[0], outputs[0]), peer: (commands[1], outputs[1])})
        row(name, times["Skybeam"], f"{peer}: {times[peer]}", f"{times[peer].seconds / times['Skybeam'].seconds:.1f}x")

    compare("index B", "hats-import", (index(raw_b, b), python("hats_peers", "import", raw_b, theirs)), (b, theirs))
    measure(index(raw_a, a))
    match = [SKYBEAM, "match", a, b, "-o", ours]
    compare("nearest", "LSDB", ([*match, "--find", "best1"], python("hats_peers", "match", a, b, theirs)), (ours, theirs))
    check_same_pairs(ours, next(theirs.rglob("dataset")))
    acid = bench.work / "acid.parquet"
    compare("nearest", "ACID", ([*match, "--find", "best1"], python("hats_peers", "acid", a, b, acid)), (ours, acid))
    check_same_pairs(ours, acid)
    duckdb = bench.work / "duckdb.parquet"
    compare("all pairs", "DuckDB, raw", (match, python("peers", "DuckDB", raw_a, raw_b, duckdb, 1)), (ours, duckdb))
    check_same_pairs(ours, duckdb)


class RangeServer(ThreadingHTTPServer):
    """Serves a folder's files by ranges on loopback, with no listing, and counts the bytes."""

    request_queue_size = 64

    def __init__(self, root: Path) -> None:
        super().__init__(("127.0.0.1", 0), RangeHandler)
        self.root, self.sent = root, list[int]()

    def handle_error(self, *_: object) -> None:
        """A client that ends resets its idle connections. Any real fault fails the client."""


class RangeHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: RangeServer

    def do_GET(self) -> None:
        path, wanted = self.server.root / self.path.lstrip("/"), re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"] or "")
        if not wanted or ".." in path.parts or not path.is_file():
            self.send_error(404)
            return
        size = path.stat().st_size
        first, last = int(wanted[1]), min(int(wanted[2]), size - 1)
        self.send_response(206)
        self.send_header("Content-Range", f"bytes {first}-{last}/{size}")
        self.send_header("Content-Length", str(last + 1 - first))
        self.end_headers()
        with path.open("rb") as file:
            self.server.sent.append(self.connection.sendfile(file, first, last + 1 - first))

    def log_message(self, *_: object) -> None:
        pass


def bytes_read_locally() -> int:
    """Linux adds a child's reads to its parent's when it ends."""
    return int(Path("/proc/self/io").read_text().split()[1])


def look_ups(bench: Bench) -> None:
    raw, indexed, out = bench.work / "large", bench.work / "large.hats", bench.work / "found.parquet"
    measure([SKYBEAM, "synth", raw, "--rows1", 100, "--rows2", int(1e8 * bench.scale), "--seed", bench.seed])
    size = summary_of(bench, index(raw / "b.parquet", indexed))["bytes"]
    remove(raw / "b.parquet")
    header(f"{1e8 * bench.scale:.2g} rows, {size / 2**30:.2f} GiB", "Time", "Of the time of all", "Of the bytes")

    def from_place(place: str, path: object, bytes_read: Callable[[], int]) -> None:
        jobs: dict[str, Command] = {
            "all rows": ["cone", path, 0, 0, "180deg", "--where1", "id < 0"],  # reads every column, and writes nothing
            "a cone of 1 degree": ["cone", path, 120, -30, "1deg"],
            "100 scattered targets": ["match", raw / "a.parquet", path],
        }
        whole = 0.0
        for name, job in jobs.items():
            command = [SKYBEAM, *job, "-o", out, "--overwrite"]
            before = bytes_read()
            timing = measure(command)
            share = (bytes_read() - before) / size
            if timing.seconds < 5:
                timing = bench.race({name: (command, out)})[name]
            whole = whole or timing.seconds
            row(f"{name}, {place}", timing, f"1/{whole / timing.seconds:.0f}", f"{share:.2%}")

    if Path("/proc/self/io").exists():
        from_place("on disk", indexed, bytes_read_locally)
    with RangeServer(bench.work) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        from_place("on the web", f"http://127.0.0.1:{server.server_port}/{indexed.name}", lambda: sum(server.sent))
        server.shutdown()


def run(bench: Bench) -> None:
    for name, workload in (("peers", against_peers), ("look-ups", look_ups)):
        if bench.wants(name):
            workload(bench)
            print()
