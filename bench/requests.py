"""Cones and small matches through package catalog, on a warm index, against PostgreSQL with Q3C."""

import json
import os
import re
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from bench.harness import ROOT, SKYBEAM, Bench, header, measure, python, row

Q3C = ROOT.parent / "shared" / "peers" / "q3c.sh"
UPLOADS = (1000, 100_000)
PREPARED, AS_IN_ITS_MANUAL = "prepared q3c_join", "q3c_radial_query"


def first_rows(bench: Bench, source: Path, rows: int) -> Path:
    target = bench.work / f"{source.stem}{rows}.csv"
    measure(python("tools", "head", source, target, rows))
    return target


@dataclass(frozen=True)
class Q3CTimes:
    """Cones a second by form and workload, as in ("prepared q3c_join", "5 arcsec, 8 clients"); seconds and pairs by upload."""

    cones: dict[tuple[str, str], float]
    uploads: dict[int, tuple[float, int]]


def time_q3c(a: Path, b: Path) -> Q3CTimes:
    environment = {**os.environ, "PYTHON": sys.executable}
    text = subprocess.check_output(["bash", Q3C, a, b], env=environment, stderr=subprocess.STDOUT, text=True)
    rates = re.findall(r"(prepared q3c_join|q3c_radial_query), (.*?clients).*?tps = ([\d.]+)", text, re.DOTALL)
    uploads = {}
    for rows in UPLOADS:
        runs = re.findall(rf"upload and join {rows} rows\n\s*([\d.]+) s\n.*\n\s*(\d+) pairs", text)
        uploads[rows] = statistics.median(float(took) for took, _ in runs), int(runs[0][1])
    return Q3CTimes({(form, name): float(rate) for form, name, rate in rates}, uploads)


def check_pairs(ours: int, theirs: int) -> None:
    if ours != theirs:
        raise RuntimeError(f"Skybeam found {ours} pairs, and Q3C {theirs}")


def run(bench: Bench) -> None:
    a, b = bench.sky(2e6, 9.4e6)
    index, program = bench.work / "b.hats", bench.work / "catalog"
    measure([SKYBEAM, "index", b, "-o", index])
    measure(["go", "build", "-o", program, "./bench/catalog"])
    uploads = [first_rows(bench, a, rows) for rows in UPLOADS]
    ours = json.loads(subprocess.check_output([program, index, first_rows(bench, b, 100_000), *uploads]))
    theirs = time_q3c(a, b)

    header("Request to 9.4e6 rows", "Skybeam", "Q3C", "Lead")
    for (form, name), rate in theirs.cones.items():
        if form == PREPARED:
            workload = f"cones of {name}".replace("1 clients", "1 client")
            row(workload, f"{ours[name]:,.0f} a second", f"{rate:,.0f} a second", f"{ours[name] / rate:.1f}x")
    for rows, upload in zip(UPLOADS, uploads, strict=True):
        (seconds, pairs), match = theirs.uploads[rows], ours[str(upload)]
        check_pairs(match["pairs"], pairs)
        lead = seconds / match["seconds"]
        row(f"match of {rows:,} rows", f"{match['seconds'] * 1e3:.3g} ms", f"{seconds * 1e3:.3g} ms", f"{lead:.1f}x")
