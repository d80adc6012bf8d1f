"""Time against the number of workers, beside DuckDB on all the cores."""

import os

from bench.harness import SKYBEAM, Bench, Command, check_same_pairs, header, python, row


def worker_counts() -> list[int]:
    cores = os.cpu_count() or 1
    return sorted({min(2**n, cores) for n in range(cores.bit_length() + 1)})


def run(bench: Bench) -> None:
    counts = worker_counts()
    header("`--workers`", *map(str, counts), "DuckDB")
    for name, rows in (("2e6 x 9.4e6", (2e6, 9.4e6)), ("2e7 x 9.4e7", (2e7, 9.4e7))):
        a, b = bench.sky(*rows)
        ours, theirs = bench.work / "ours.parquet", bench.work / "theirs.parquet"
        match: Command = [SKYBEAM, "match", a, b, "-o", ours, "--workers"]
        times = bench.race({
            **{str(n): ([*match, n], ours) for n in counts},
            "DuckDB": (python("peers", "DuckDB", a, b, theirs, 1), theirs),
        })
        check_same_pairs(ours, theirs)
        speeds = [f"{times[str(n)].seconds:.3g} s, {times['1'].seconds / times[str(n)].seconds:.2f}x" for n in counts]
        row(name, *speeds, f"{times['DuckDB'].seconds:.3g} s")
