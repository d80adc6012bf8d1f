"""The nearest row at any distance against astropy, and how such searches grow."""

from bench.harness import SKYBEAM, Bench, Command, check_same_pairs, header, python, row
from bench.match import Workload, as_pyarrow_writes

ANYWHERE = ("--find", "best1", "--radius", "180deg")
WORKLOADS = [
    Workload("1e4 x 5e4", rows=(1e4, 5e4)),
    Workload("2e6 x 9.4e6"),
    Workload("the same, `--memory 512MiB`", flags=("--memory", "512MiB")),
    Workload("1e6 x 4.7e6, one deep field", rows=(1e6, 4.7e6), sky=("--sky", "field")),
    Workload("2e5 x 9.4e5, on opposite halves of the sky", rows=(2e5, 9.4e5), arrangement="halves"),
]
GROWING = [
    Workload("2e5 x 9.4e5", rows=(2e5, 9.4e5)),
    Workload("2e5 x 9.4e5, on opposite halves of the sky", rows=(2e5, 9.4e5), arrangement="halves"),
    Workload("100 x 1e5, `--neighbours 10000`", rows=(100, 1e5), flags=("--neighbours", "10000")),
]


def run(bench: Bench) -> None:
    ours, theirs = bench.work / "ours.parquet", bench.work / "theirs.parquet"

    def inputs(w: Workload, times: int = 1) -> list[object]:
        return [as_pyarrow_writes(path, w.arrangement) for path in bench.sky(w.rows[0] * times, w.rows[1] * times, *w.sky)]

    def match(w: Workload, times: int = 1) -> Command:
        return [SKYBEAM, "match", *inputs(w, times), "-o", ours, *ANYWHERE, *w.flags]

    header("Workload", "Skybeam", "astropy", "Lead")
    for w in (w for w in WORKLOADS if bench.wants(w.name)):
        times = bench.race({"ours": (match(w), ours), "astropy": (python("peers", "nearest", *inputs(w), theirs, 0), theirs)})
        check_same_pairs(ours, theirs)
        row(w.name, *times.values(), f"{times['astropy'].seconds / times['ours'].seconds:.1f}x")
    print()
    header("Workload", "Skybeam", "With ten times the rows", "Growth")
    for w in (w for w in GROWING if bench.wants(w.name)):
        times = bench.race({"small": (match(w), ours), "large": (match(w, 10), ours)})
        row(w.name, *times.values(), f"{times['large'].seconds / times['small'].seconds:.1f}x")
