"""Cones and small matches through package catalog, on a warm index, against PostgreSQL with Q3C."""

import json
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

from bench.harness import ROOT, SKYBEAM, Bench, header, measure, python, row

Q3C = ROOT.parent / "shared" / "peers" / "q3c.sh"
UPLOADS = (1000, 100_000)


def first_rows(bench: Bench, source: Path, rows: int) -> Path:
    target = bench.work / f"{source.stem}{rows}.csv"
    measure(python("tools", "head", source, target, rows))
    return target


def run(bench: Bench) -> None:
    a, b = bench.sky(2e6, 9.4e6)
    index, program = bench.work / "b.hats", bench.work / "catalog"
    measure([SKYBEAM, "index", b, "-o", index])
    measure(["go", "build", "-o", program, "./bench/catalog"])
    uploads = [first_rows(bench, a, rows) for rows in UPLOADS]
    ours = json.loads(subprocess.check_output([program, index, first_rows(bench, b, 100_000), *uploads]))
    environment = {**os.environ, "PYTHON": sys.executable}
    theirs = subprocess.check_output(["bash", Q3C, a, b], env=environment, stderr=subprocess.STDOUT, text=True)

    header("Request to 9.4e6 rows", "Skybeam", "Q3C", "Lead")
    for name, tps in re.findall(r"prepared q3c_join, (.*?clients).*?tps = ([\d.]+)", theirs, re.DOTALL):
        workload = f"cones of {name}".replace("1 clients", "1 client")
        row(workload, f"{ours[name]:,.0f} a second", f"{float(tps):,.0f} a second", f"{ours[name] / float(tps):.1f}x")
    for rows, upload in zip(UPLOADS, uploads, strict=True):
        runs = re.findall(rf"upload and join {rows} rows\n\s*([\d.]+) s\n.*\n\s*(\d+) pairs", theirs)
        seconds, match = statistics.median(float(took) for took, _ in runs), ours[str(upload)]
        if match["pairs"] != int(runs[0][1]):
            raise RuntimeError(f"Skybeam found {match['pairs']} pairs, and Q3C {runs[0][1]}")
        lead = seconds / match["seconds"]
        row(f"match of {rows:,} rows", f"{match['seconds'] * 1e3:.3g} ms", f"{seconds * 1e3:.3g} ms", f"{lead:.1f}x")
