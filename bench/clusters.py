"""Jobs on two-node Flink and Spark clusters on this machine, against the local runner. It needs what make test-cluster does."""

import json
import os
import subprocess
import sys

from bench.harness import ROOT, SKYBEAM, Bench, Command, check_same_pairs, header, row


def run(bench: Bench) -> None:
    master, engine = os.environ.get("SKYBEAM_MASTER"), bench.only
    if not master:
        # A cluster has a network of its own, so this suite starts again inside it.
        for engine in filter(bench.wants, ("flink", "spark")):
            flags = map(str, ["--scale", bench.scale, "--repeats", bench.repeats, "--seed", bench.seed, "--only", engine])
            again = [sys.executable, "-m", "bench", "clusters", *flags]
            subprocess.run(["go", "run", "./bench/withcluster", engine, *again], cwd=ROOT, check=True)
        return

    def match(rows: tuple[float, float], name: str, *flags: object) -> Command:
        return [SKYBEAM, "match", *bench.sky(*rows), "-o", bench.work / f"{name}.parquet", "--memory", "1GiB", *flags]

    cluster, large = ("--runner", engine, "--master", master), (2e7, 9.4e7)
    commands = {
        "local": match(large, "local", "--summary", bench.work / "local.json"),
        engine: match(large, engine, *cluster),
        "empty job": match((1, 1), "empty job", *cluster),
    }
    jobs = {name: (command, bench.work / f"{name}.parquet") for name, command in commands.items()}
    bench.race({"warm-up": jobs["empty job"]})
    times = bench.race(jobs)
    check_same_pairs(jobs["local"][1], jobs[engine][1])
    spilled = json.loads((bench.work / "local.json").read_text())["spilled_bytes"]
    header("2e7 x 9.4e7, `--memory 1GiB`", *times, "Spilled locally")
    row("time", *(f"{timing.seconds:.3g} s" for timing in times.values()), f"{spilled / 1e6:.0f} MB")
