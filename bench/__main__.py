"""Run suites of workloads, and print a Markdown table for each. A suite is a module here with run(bench)."""

import argparse
import importlib
import tempfile
from pathlib import Path

from bench.harness import ROOT, Bench, describe_machine


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("suites", nargs="*", default=["match"])
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the rows of every workload")
    parser.add_argument("--repeats", type=int, default=5, help="runs of each quick command; the median counts")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="run only the workloads whose name has this text")
    args = parser.parse_args()

    print(describe_machine())
    (ROOT / "build").mkdir(exist_ok=True)
    for suite in args.suites:
        module = importlib.import_module(f"bench.{suite}")
        print(f"\n## {suite}\n", flush=True)
        with tempfile.TemporaryDirectory(dir=ROOT / "build", prefix="bench-") as work:
            module.run(Bench(Path(work), args.scale, args.repeats, args.seed, args.only))


main()
