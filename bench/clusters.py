"""A large job on a two-node Flink cluster on this machine, against the local runner. It needs what make test-cluster does."""

import json
import os
import subprocess
import sys

from bench.harness import ROOT, SKYBEAM, Bench, Command, check_same_pairs, header, row


def run(bench: Bench) -> None:
    master = os.environ.get("SKYBEAM_FLINK")
    if not master:
        # The cluster has a network of its own, so this suite starts again inside it.
        again = [sys.executable, "-m", "bench", "clusters", *map(str, ["--scale", bench.scale, "--repeats", bench.repeats])]
        subprocess.run(["go", "run", "./bench/withflink", *again], cwd=ROOT, check=True)
        return

    def match(rows: tuple[float, float], name: str, *flags: object) -> Command:
        return [SKYBEAM, "match", *bench.sky(*rows), "-o", bench.work / f"{name}.parquet", "--memory", "1GiB", *flags]

    flink, large = ("--runner", "flink", "--master", master), (2e7, 9.4e7)
    commands = {
        "Flink, empty job": match((1, 1), "empty", *flink),
        "local": match(large, "local", "--summary", bench.work / "local.json"),
        "Flink": match(large, "flink", *flink),
    }
    outputs = [bench.work / f"{name}.parquet" for name in ("empty", "local", "flink")]
    bench.race({"warm-up": (commands["Flink, empty job"], outputs[0])})
    times = bench.race({name: (command, out) for (name, command), out in zip(commands.items(), outputs, strict=True)})
    check_same_pairs(*outputs[1:])
    spilled = json.loads((bench.work / "local.json").read_text())["spilled_bytes"]
    header("2e7 x 9.4e7, `--memory 1GiB`", *times, "Spilled locally")
    row("time", *(f"{timing.seconds:.3g} s" for timing in times.values()), f"{spilled / 1e6:.0f} MB")
