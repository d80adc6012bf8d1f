"""The job and the experiments of Zhao et al. 2010, whose plots go to docs/.

Stage 1 is `skybeam index`, and stage 2 is `skybeam match` on two indexes.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from bench.harness import ROOT, SKYBEAM, Bench, Command, check_same_pairs, header, measure, python, remove, row
from bench.hats import index, summary_of

MEMORY = ("--memory", "6GiB")  # peak memory stays under 1.25 times this
ORDERS = range(5, 14)
# The paper copies a ring of order-13 cells around each block. Skybeam's ring is the same at this radius.
RING_RADIUS = "17arcsec"

Series = Mapping[str, Sequence[float]]


def match(a: Path, b: Path, out: Path, *flags: object) -> Command:
    """Writes ids and distances, as the paper does."""
    return [SKYBEAM, "match", a, b, "-o", f"{out}/", "--columns1", "id", "--columns2", "id", *flags]


def whole_job(bench: Bench) -> None:
    raw, out = bench.work / "job", bench.work / "job-pairs"
    rows = [int(n * bench.scale) for n in (1e8, 4.7e8)]
    made = summary_of(bench, [SKYBEAM, "synth", raw, "--rows1", rows[0], "--rows2", rows[1], "--footprint", 0.25, *MEMORY])
    header(f"{rows[0]:.2g} on a quarter of the sky x {rows[1]:.2g}", "Time", "Peak memory", "Result")

    def stage(name: str, command: Command, result: str) -> None:
        os.sync()
        done = summary_of(bench, [*command, *MEMORY])
        row(name, f"{done['seconds']:.3g} s", f"{done['peak_mib'] / 1024:.2f} GiB", result.format(**done))

    for name in "ba":  # the larger first, so that its raw file is gone before the disk is at its fullest
        stage(f"stage 1, {name.upper()}", index(raw / f"{name}.parquet", raw / name), "{leaves:,} leaves, {bytes:,} bytes")
        remove(raw / f"{name}.parquet")
    # At 2 arcsec, a counterpart that was moved by 0.3 arcsec on each axis is missed twice in 1e10.
    stage("stage 2, 2 arcsec", match(raw / "a", raw / "b", out, "--radius", 2, "--columns1", "counterpart"), "{pairs:,} pairs")
    measure(python("paper", out, made["counterparts"]))
    row("known counterparts", "", "", f"all {made['counterparts']:,} found")
    remove(raw)
    remove(out)


def check_counterparts(pairs: str, known: int) -> None:
    import duckdb

    query = "select count(*) from read_parquet(?) where counterpart = id_2"
    [(found,)] = duckdb.execute(query, [f"{pairs}/*.parquet"]).fetchall()
    if found != known:
        raise SystemExit(f"{found} of {known} counterparts were found")


def indexed_sky(bench: Bench) -> tuple[Path, Path]:
    a, b = bench.sky(2e6, 9.4e6, "--sky", "uniform")
    for raw in (a, b):
        measure(index(raw, raw.with_suffix(".hats"), "--margin", RING_RADIUS, "--if-changed"))
    return a.with_suffix(".hats"), b.with_suffix(".hats")


def against_order(bench: Bench) -> None:
    (a, b), usual, out = indexed_sky(bench), bench.work / "usual", bench.work / "fixed"
    rows_b = int(9.4e6 * bench.scale)
    automatic = bench.race({"": (match(a, b, usual, "--radius", RING_RADIUS), usual)})[""]
    header("Order", "Stage 2", "Comparisons", "B with its copies", "The paper's formula")
    seconds, measured, formula = [], [], []
    for order in ORDERS:
        command = match(a, b, out, "--radius", RING_RADIUS, "--order", order)
        remove(out)
        done = summary_of(bench, command)
        check_same_pairs(usual, out)
        seconds.append(bench.race({"": (command, out)})[""].seconds)
        measured.append(1 + done["cell_copies"] / rows_b)
        formula.append(1 + 2.0 ** (order - 11) + 4.0 ** (order - 12))
        row(order, f"{seconds[-1]:.3g} s", f"{done['comparisons']:.3g}", f"{measured[-1]:.4f}", f"{formula[-1]:.4f}")
    row("not fixed", f"{automatic.seconds:.3g} s", "", "", "")
    plot("paper-order", "HEALPix order of the cells", ORDERS, {
        "Stage 2 (s)": {"--order": seconds, "without --order": [automatic.seconds] * len(ORDERS)},
        "Storage of B, with copies (times its own)": {"measured": measured, "the paper's formula": formula},
    })


def plot(name: str, across: str, xs: Sequence[int], panels: Mapping[str, Series]) -> None:
    """Draw a panel for each quantity: what was measured as points, and what it is compared with as a dashed line."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for i, (quantity, series) in enumerate(panels.items()):
        axes = figure.add_subplot(1, len(panels), i + 1)
        for (label, ys), style in zip(series.items(), ("o-", "--"), strict=True):
            axes.plot(xs, ys, style, label=label)
        axes.set(xlabel=across, title=quantity, xticks=xs, ylim=(0, None))
        axes.legend()
    figure.savefig(ROOT / "docs" / f"{name}.png", dpi=110)


def run(bench: Bench) -> None:
    bench = replace(bench, repeats=min(bench.repeats, 3))
    for name, workload in (("job", whole_job), ("experiment: order", against_order)):
        if bench.wants(name):
            workload(bench)
            print()


if __name__ == "__main__":
    import sys

    check_counterparts(sys.argv[1], int(sys.argv[2]))
