"""All pairs within a radius, against DuckDB, SciPy and astropy."""

from dataclasses import dataclass
from pathlib import Path

from bench.harness import SKYBEAM, Bench, check_same_pairs, header, measure, python, row

PEERS = ("DuckDB", "SciPy", "astropy")


@dataclass(frozen=True)
class Workload:
    name: str
    rows: tuple[float, float] = (2e6, 9.4e6)
    sky: tuple[str, ...] = ()
    extension: str = "parquet"
    arrangement: str = ""
    #: The files of bench.gaia that are B, in place of the sky's.
    gaia: str = ""
    radius: float = 1
    flags: tuple[str, ...] = ()
    peers: tuple[str, ...] = PEERS[:1]


WORKLOADS = [
    Workload("1e4 x 5e4", rows=(1e4, 5e4), peers=PEERS),
    Workload("2e6 x 9.4e6", peers=PEERS),
    Workload("the same, `--keep-order=false`", flags=("--keep-order=false",)),
    Workload("the same, from CSV", extension="csv"),
    Workload("the same, 30 arcsec", radius=30, peers=PEERS[:2]),
    Workload("the same, `--memory 512MiB`", flags=("--memory", "512MiB")),
    Workload("the same, `--workers 1`", flags=("--workers", "1")),
    Workload("the same, `--runner prism`", flags=("--runner", "prism")),
    Workload("1e6 x 4.7e6, 23 columns", rows=(1e6, 4.7e6), sky=("--wide",)),
    Workload("2e5 x 9.4e5, 150 columns", rows=(2e5, 9.4e5), arrangement="150"),
    Workload("1e5 x 1e6 as wide as Gaia", gaia="b.parquet"),
    Workload("the same Gaia, with zstd", gaia="zstd.parquet"),
    Workload("the same Gaia, from `.csv.gz`", gaia="csv/*.csv.gz"),
    Workload("1e6 x 4.7e6, one deep field", rows=(1e6, 4.7e6), sky=("--sky", "field"), peers=PEERS[:2]),
]


def as_pyarrow_writes(path: Path, arrangement: str = "") -> Path:
    """Keeps Skybeam from being timed on Parquet files of its own making."""
    if path.suffix != ".parquet":
        return path
    rewritten = path.with_name(f"pyarrow-{arrangement}-{path.name}")
    if not rewritten.exists():
        measure(python("tools", "rewrite", path, rewritten, arrangement))
    return rewritten / "*.parquet" if rewritten.is_dir() else rewritten


def compare(bench: Bench, workloads: list[Workload]) -> None:
    header("Workload", "Skybeam", *PEERS, "Against the fastest")
    for w in (w for w in workloads if bench.wants(w.name)):
        if w.gaia:
            a, b = bench.gaia() / "a.parquet", bench.gaia() / w.gaia
        else:
            a, b = (as_pyarrow_writes(path, w.arrangement) for path in bench.sky(*w.rows, *w.sky, extension=w.extension))
        outputs = {name: bench.work / f"{name}.parquet" for name in ("Skybeam", *w.peers)}
        commands = {name: python("peers", name, a, b, outputs[name], w.radius) for name in w.peers}
        commands["Skybeam"] = [SKYBEAM, "match", a, b, "-o", outputs["Skybeam"], "--radius", w.radius, *w.flags]
        times = bench.race({name: (commands[name], output) for name, output in outputs.items()})
        check_same_pairs(*outputs.values())
        lead = min(times[name].seconds for name in w.peers) / times["Skybeam"].seconds
        row(w.name, times["Skybeam"], *(times.get(name, "") for name in PEERS), f"{lead:.1f}x")


def run(bench: Bench) -> None:
    compare(bench, WORKLOADS)
