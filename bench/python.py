"""The Python package beside pykdtree, SciPy and astropy, all warm and in one process."""

import compileall
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from astropy.coordinates import SkyCoord
from numpy.typing import NDArray
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree

from bench.harness import ROOT, SKYBEAM, Bench, header, measure, ms, row

sys.path.insert(0, str(ROOT / "python"))
import skybeam  # noqa: E402

Floats = NDArray[np.float64]
CHORD = 2 * np.sin(np.radians(1 / 3600) / 2)
FIRST_CALL = """
import pyarrow, sys, time
sys.path.insert(0, sys.argv[1])
start = time.perf_counter()
import skybeam
skybeam.pairs([100.0], [1.0], [100.0], [1.0])
print(time.perf_counter() - start)
"""


def vectors(ra: Floats, dec: Floats) -> Floats:
    ra, dec = np.radians(ra), np.radians(dec)
    cos = np.cos(dec)
    return np.column_stack([cos * np.cos(ra), cos * np.sin(ra), np.sin(dec)])


# Each of these returns the nearest partner within 1 arcsec of each row of A that has one.


def with_pykdtree(ra1: Floats, dec1: Floats, ra2: Floats, dec2: Floats) -> Any:
    chords, j = KDTree(vectors(ra2, dec2)).query(vectors(ra1, dec1), distance_upper_bound=CHORD)
    return j[chords <= CHORD]


def with_scipy(ra1: Floats, dec1: Floats, ra2: Floats, dec2: Floats) -> Any:
    tree = cKDTree(vectors(ra2, dec2), balanced_tree=False, compact_nodes=False)
    chords, j = tree.query(vectors(ra1, dec1), distance_upper_bound=CHORD, workers=-1)
    return j[chords <= CHORD]


def with_astropy(ra1: Floats, dec1: Floats, ra2: Floats, dec2: Floats) -> Any:
    j, sep, _ = SkyCoord(ra1, dec1, unit="deg").match_to_catalog_sky(SkyCoord(ra2, dec2, unit="deg"))
    return j[sep.arcsec <= 1]


def frames_with_astropy(a: Any, b: Any) -> Any:
    first, second = (SkyCoord(frame.ra.to_numpy(), frame.dec.to_numpy(), unit="deg") for frame in (a, b))
    j, sep, _ = first.match_to_catalog_sky(second)
    near = sep.arcsec <= 1
    left = a[near].add_suffix("_1")
    return pd.concat([left, b.iloc[j[near]].add_suffix("_2").set_axis(left.index)], axis=1).assign(sep_arcsec=sep.arcsec[near])


def race(bench: Bench, workload: str, ways: Mapping[str, Callable[[], Any]]) -> None:
    """Each way must give the same array. One that is quick runs once to warm up, and then for about a second."""
    seconds, answers = {}, []
    for name, way in ways.items():
        times: list[float] = []
        while sum(times) < 10 and (len(times) <= bench.repeats or sum(times) < 1):
            start = time.perf_counter()
            answer = way()
            times.append(time.perf_counter() - start)
        seconds[name] = statistics.median(times[1:] or times)
        answers.append(answer)
    if not all(np.array_equal(answers[0], answer) for answer in answers):
        raise RuntimeError(f"the answers to {workload} differ")
    cells = [ms(seconds[name]) if name in seconds else "" for name in ("Skybeam", "pykdtree", "SciPy", "astropy")]
    ours = seconds.pop("Skybeam")
    row(workload, *cells, f"{min(seconds.values()) / ours:.2g}x")


def arrays(bench: Bench, workload: str, rows: tuple[float, float]) -> None:
    a, b = (pd.read_parquet(path, columns=["ra", "dec"]) for path in bench.sky(*rows))
    p = [frame[name].to_numpy().copy() for frame in (a, b) for name in ("ra", "dec")]
    ways = {
        "Skybeam": lambda: skybeam.pairs(p[0], p[1], p[2], p[3], 1, find="best1").j,
        "pykdtree": lambda: with_pykdtree(*p),
        "SciPy": lambda: with_scipy(*p),
        "astropy": lambda: with_astropy(*p),
    }
    race(bench, workload, ways)


def nearest(bench: Bench, workload: str, rows: tuple[float, float]) -> None:
    a, b = (SkyCoord(f.ra.to_numpy(), f.dec.to_numpy(), unit="deg") for f in map(pd.read_parquet, bench.sky(*rows)))
    ways = {"Skybeam": lambda: skybeam.match_to_catalog_sky(a, b)[0], "astropy": lambda: a.match_to_catalog_sky(b.copy())[0]}
    race(bench, workload, ways)


def frames(bench: Bench, workload: str, rows: tuple[float, float]) -> None:
    a, b = map(pd.read_parquet, bench.sky(*rows, "--wide"))
    ways = {
        "Skybeam": lambda: skybeam.match(a, b, find="best1", quiet=True).id_2,
        "astropy": lambda: frames_with_astropy(a, b).id_2,
    }
    race(bench, workload, ways)


def run(bench: Bench) -> None:
    header("Workload", "Skybeam", "pykdtree", "SciPy", "astropy", "Against the fastest")
    small, large = (1e4, 5e4), (2e6, 9.4e6)
    for workload, work, rows in [
        ("arrays, 100 x 100", arrays, (100 / bench.scale, 100 / bench.scale)),
        ("arrays, 1e4 x 5e4", arrays, small),
        ("arrays, 2e6 x 9.4e6", arrays, large),
        ("DataFrames of 23 columns, 1e4 x 5e4", frames, small),
        ("DataFrames of 23 columns, 2e6 x 9.4e6", frames, large),
        ("match_to_catalog_sky, 1e4 x 5e4", nearest, small),
        ("match_to_catalog_sky, 2e6 x 9.4e6", nearest, large),
    ]:
        if bench.wants(workload):
            work(bench, workload, rows)
    if bench.wants("first call"):
        compileall.compile_dir(ROOT / "python" / "skybeam", quiet=1)  # as pip does
        turns = range(3 * bench.repeats)
        first = statistics.median(
            float(subprocess.check_output([sys.executable, "-c", FIRST_CALL, ROOT / "python"])) for _ in turns
        )
        version = statistics.median(measure([SKYBEAM, "--version"]).seconds for _ in turns)
        print(f"\nThe import and the first call take {first * 1e3:.3g} ms, and `skybeam --version` takes {version * 1e3:.3g} ms.")
