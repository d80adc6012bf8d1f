"""Cones and uploads through HTTP, as CSV, against PostgreSQL with Q3C. It needs wrk and curl."""

import csv
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.harness import ROOT, SKYBEAM, Bench, header, measure, ms, row
from bench.requests import AS_IN_ITS_MANUAL, PREPARED, UPLOADS, Q3CTimes, check_pairs, first_rows, time_q3c

CLIENTS = 8


@contextmanager
def serving(bench: Bench, raw: Path, *flags: str) -> Iterator[str]:
    index = bench.work / "b.hats"
    measure([SKYBEAM, "index", raw, "-o", index, "--overwrite"])
    command = [str(SKYBEAM), "serve", str(index), "--listen", "127.0.0.1:0", "--folder", str(bench.work / "served"), *flags]
    log = (bench.work / "log").open("w")
    with log, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as server:
        try:
            yield next(iter(server.stdout or ())).split()[-1]
        finally:
            server.terminate()


def time_cones(bench: Bench, url: str, centres: Path, arcsec: int) -> list[float]:
    """Cones a second, and the median and 99th percentile of their seconds, after a first run that fills the cache."""
    paths = bench.work / "paths.txt"
    with centres.open() as file:
        lines = (f"/scs/b?RA={c['ra']}&DEC={c['dec']}&SR={arcsec / 3600}&RESPONSEFORMAT=csv\n" for c in csv.DictReader(file))
        paths.write_text("".join(lines))
    for seconds in (3, 8):
        load = ["wrk", "-t1", f"-c{CLIENTS}", f"-d{seconds}", "-s", str(ROOT / "bench" / "cones.lua"), url, "--", str(paths)]
        rate, median, slow, failed = map(float, subprocess.check_output(load, text=True).splitlines()[-1].split())
        if failed:
            raise RuntimeError(f"{failed:.0f} cones failed")
    return [rate, median / 1e6, slow / 1e6]


def time_upload(bench: Bench, url: str, upload: Path, runs: int) -> tuple[list[float], int]:
    """The seconds from each connection to the end of its reply, in ascending order, and the pairs."""
    out = bench.work / "out.csv"
    form = ["-F", f"cat1=@{upload}", "-F", "cat2=b", "-F", "RESPONSEFORMAT=csv"]
    curl = ["curl", "-sf", f"{url}/xmatch/api/v1/sync", *form, "-o", str(out), "-w", "%{time_total}"]
    seconds = [float(subprocess.check_output(curl)) for _ in range(runs + 1)]
    return sorted(seconds[1:]), out.read_bytes().count(b"\n") - 1


def compare(bench: Bench, title: str, files: tuple[Path, Path], centres: Path, form: str | None, *flags: str) -> None:
    """Print a table for one catalogue. Q3C is timed on it if the form of its cones is given."""
    a, b = files
    with serving(bench, b, *flags) as url:
        cones = {arcsec: time_cones(bench, url, centres, arcsec) for arcsec in (5, 300)}
        uploads = {rows: time_upload(bench, url, first_rows(bench, a, rows), 100 if rows < 1e4 else 5) for rows in UPLOADS}
    theirs = time_q3c(a, b) if form else Q3CTimes({}, {})
    header(title, "Skybeam", "Median", "99th percentile", *(["Q3C", "Lead"] if form else []))
    for arcsec, (rate, median, slow) in cones.items():
        peer = theirs.cones.get((form or "", f"{arcsec} arcsec, {CLIENTS} clients"))
        against = [f"{peer:,.0f} a second", f"{rate / peer:.1f}x"] if peer else []
        row(f"cones of {arcsec} arcsec", f"{rate:,.0f} a second", ms(median), ms(slow), *against)
    for rows, (seconds, pairs) in uploads.items():
        median, against = statistics.median(seconds), []
        if form:
            check_pairs(pairs, theirs.uploads[rows][1])
            against = [ms(theirs.uploads[rows][0]), f"{theirs.uploads[rows][0] / median:.1f}x"]
        row(f"upload of {rows:,} rows", "", ms(median), ms(seconds[len(seconds) * 99 // 100]), *against)
    print()


def run(bench: Bench) -> None:
    for title, rows, form, flags in (
        ("9.4e6 rows", 9.4e6, PREPARED, []),
        ("1e8 rows, `--memory 1GiB`", 1e8, AS_IN_ITS_MANUAL, ["--memory", "1GiB"]),
    ):
        if bench.wants(title):
            a, b = bench.sky(2e6, rows)
            compare(bench, title, (a, b), first_rows(bench, b, 100_000), form, *flags)
    if bench.wants("Gaia"):
        gaia = bench.gaia()
        a = gaia / "a.parquet"  # its rows are in no order, and most are beside one of the survey's
        compare(bench, "1e6 rows as wide as Gaia", (a, gaia / "b.parquet"), first_rows(bench, a, 100_000), None)
