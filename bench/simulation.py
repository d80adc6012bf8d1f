"""The requests and bytes of a match as 10 and as 100 workers, and the estimate for 2e9 x 2e9 rows that follows from them."""

import subprocess

from bench.harness import ROOT, Bench


def run(bench: Bench) -> None:
    command = ["go", "run", "-tags", "disable_grpc_modules", "./bench/simulation", "-scale", str(bench.scale)]
    subprocess.run(command, cwd=ROOT, check=True)
