"""What surrounds the main job: its outputs, the Go API, a cone of a raw file, and its reading and writing alone."""

from pathlib import Path

from bench.harness import ROOT, SKYBEAM, Bench, Command, check_same_pairs, header, measure, python, row
from bench.match import as_pyarrow_writes

OUTPUTS = ["out.parquet", "out/", "out.hats", "out.fits", "out.csv", "out.ecsv", "out.vot"]


def run(bench: Bench) -> None:
    a, b = map(as_pyarrow_writes, bench.sky(2e6, 9.4e6))
    header("2e6 x 9.4e6", "Skybeam", "DuckDB", "Lead")

    def compare(name: str, ours: tuple[Command, Path], theirs: tuple[Command, Path], columns: str = "") -> None:
        times = bench.race({"Skybeam": ours, "DuckDB": theirs})
        if columns:
            check_same_pairs(ours[1], theirs[1], columns=columns)
        row(name, *times.values(), f"{times['DuckDB'].seconds / times['Skybeam'].seconds:.1f}x")

    def duckdb(extension: str) -> tuple[Command, Path]:
        return python("peers", "DuckDB", a, b, bench.work / f"duckdb.{extension}", 1), bench.work / f"duckdb.{extension}"

    for name in filter(bench.wants, OUTPUTS):
        # DuckDB writes the nearest format that it has.
        peer = duckdb("csv" if name.endswith(("csv", "vot")) else "parquet")
        checked = "id_1, id_2" if name.endswith((".parquet", "/", ".csv")) else ""
        compare(f"`-o {name}`", ([SKYBEAM, "match", a, b, "-o", f"{bench.work}/{name}"], bench.work / name), peer, checked)

    out, theirs = bench.work / "ours.parquet", bench.work / "duckdb.parquet"
    if bench.wants("Go API"):
        measure(["go", "build", "-o", bench.work / "api", ROOT / "bench" / "api"])
        compare("Go API", ([bench.work / "api", a, b, out], out), duckdb("parquet"), "id_1, id_2")
    if bench.wants("cone"):
        cone = [SKYBEAM, "cone", b, 120, -30, "5deg", "-o", out]
        compare("`cone` of raw B, 5 degrees", (cone, out), (python("tools", "cone", b, theirs, 120, -30, 5), theirs), "id")
    if bench.wants("alone"):
        print()
        input_and_output_alone(bench, a, b)


def input_and_output_alone(bench: Bench, a: Path, b: Path) -> None:
    pairs, out = bench.work / "pairs.parquet", bench.work / "alone.parquet"

    def read(path: Path) -> Command:
        return [SKYBEAM, "cone", path, 0, 0, "180deg", "--where1", "id < 0", "-o", out]  # decodes every column, and keeps no row

    times = bench.race({
        "the match": ([SKYBEAM, "match", a, b, "-o", pairs], pairs),
        "reading A": (read(a), out),
        "reading B": (read(b), out),
        "copying the output, with fsync": (["dd", f"if={pairs}", f"of={out}", "bs=1048576", "conv=fsync"], out),
    })
    header("Alone", "Time", "Of the match")
    for name, timing in times.items():
        row(name, f"{timing.seconds:.3g} s", f"{timing.seconds / times['the match'].seconds:.0%}")
