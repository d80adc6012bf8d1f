"""Time and peak memory as the rows grow tenfold, within a fixed budget."""

from bench.harness import SKYBEAM, Bench, header, row
from bench.match import as_pyarrow_writes


def run(bench: Bench) -> None:
    header("Rows", "`--memory 1GiB`", "Against the row above")
    before = None
    for name, rows in (("2e6 x 9.4e6", (2e6, 9.4e6)), ("2e7 x 9.4e7", (2e7, 9.4e7))):
        a, b = map(as_pyarrow_writes, bench.sky(*rows))
        out = bench.work / "out.parquet"
        timing = bench.race({name: ([SKYBEAM, "match", a, b, "-o", out, "--memory", "1GiB"], out)})[name]
        row(name, timing, f"{timing.seconds / before:.1f}x" if before else "")
        before = timing.seconds
