"""The summary's false share and missed pairs, against shifted catalogues and the truth."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import cKDTree

from bench.harness import ROOT, SKYBEAM, Bench, header, measure, row

Floats = NDArray[np.float64]

# The two files, the radii to try, the shift, and the radius that holds the true pairs, all in arcseconds.
REAL = {
    "3FHL, 3FGL": ("fermi_allsky/3fhl.fit.gz", "fermi_allsky/3fgl.fit.gz", (1, 30, 120, 360, 1200, 7200), 14400, 1500),
    "Gaia, 2MASS": ("ngc188_gaia_2mass/gaia.fits", "ngc188_gaia_2mass/2mass.ecsv", (0.03, 0.1, 0.3, 1, 3, 30), 60, 4),
    "Gaia, CatWISE": ("gaia_catwise/gaia/gaia_cone", "gaia_catwise/catwise/catwise_cone", (0.03, 0.1, 0.3, 1, 3, 30), 60, 4),
    "SDSS, 2MASS": ("sdss_2mass_votable/sdss_dr9.vot", "sdss_2mass_votable/2mass_psc.vot", (0.03, 0.1, 0.3, 1, 3, 10), 30, 1.5),
    "CDF-S, repeated": ("cdfs_sexagesimal/detections.fits", "cdfs_sexagesimal/master.fits", (0.1, 0.3, 1, 2, 5, 20), 60, 8),
    "2MASS, SDSS in HCG 7": ("hcg7_sdss_2mass/2mass.tbl", "hcg7_sdss_2mass/sdss.dat", (0.05, 0.2, 1, 5, 15), 40, 1.5),
    "DELVE, Pan-STARRS": ("ps1_delve/delve_small", "ps1_delve/ps1_small", (0.02, 0.1, 0.3, 1, 5), 20, 1.5),
}
# The rows of each catalogue, and the shift.
SYNTHETIC = {"galaxy": (2e5, 9e5, 60), "uniform": (2e3, 3e6, 600), "field": (2e5, 9e5, 60), "pole": (1e5, 5e5, 120)}


def vectors(positions: Floats) -> Floats:
    ra, dec = np.radians(positions.T)
    return np.column_stack([np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)])


def chords(arcsec: Sequence[float]) -> Floats:
    return 2 * np.sin(np.radians(np.asarray(arcsec, dtype=np.float64) / 3600) / 2)


def shifted(positions: Floats, shift: float) -> Iterator[Floats]:
    """The positions as vectors, moved by one to two times the shift in each of 16 directions."""
    for i in range(16):
        east, north = np.array([np.sin(i * np.pi / 8), np.cos(i * np.pi / 8)]) * shift * (1 + i % 4 / 4) / 3600
        yield vectors(positions + np.column_stack([east / np.cos(np.radians(positions[:, 1])), np.full(len(positions), north)]))


def positions_of(bench: Bench, path: Path) -> Floats:
    """Lets Skybeam read the file: an outer join with no rows gives each row's position."""
    nothing, out = bench.work / "nothing.csv", bench.work / "positions.parquet"
    nothing.write_text("ra,dec\n")
    measure([SKYBEAM, "match", path, nothing, "--join", "outer", "-o", out, "--overwrite"])
    return np.asarray(pd.read_parquet(out, columns=["match_ra", "match_dec"]).dropna(), dtype=np.float64)


def chance_pairs(a: Floats, b: cKDTree, radii: Sequence[float], shift: float) -> Floats:
    """The mean pairs of shifted catalogues. Where they are too few to count, those of a wider radius are scaled by area."""
    limits = chords([*radii, shift / 2])
    *counts, wide = np.mean([cKDTree(moved).count_neighbors(b, limits) for moved in shifted(a, shift)], axis=0)
    return np.asarray(np.where(np.array(counts) > 20, counts, wide * (np.array(radii) / (shift / 2)) ** 2))


def partners_beyond(a: Floats, b: cKDTree, radii: Sequence[float], shift: float, furthest: float) -> Floats:
    """The rows of A whose true partner lies beyond each radius, from how many have none in reach (Fleuren et al. 2012)."""
    def blank(rows: Floats) -> Floats:
        return np.asarray((b.query(rows)[0][:, None] > chords([*np.minimum(radii, furthest), furthest])).mean(axis=0))

    partnered = len(a) * (1 - blank(vectors(a)) / np.mean([blank(moved) for moved in shifted(a, shift)], axis=0))
    return np.asarray(np.maximum(partnered[-1] - partnered[:-1], 0))


def compare(bench: Bench, name: str, paths: Sequence[Path], radii: Sequence[float], chance: Floats, missed: Floats) -> None:
    summary, ratios, cells = bench.work / "summary.json", [], []
    for radius, by_chance, truth in zip(radii, chance, missed, strict=True):
        measure([SKYBEAM, "match", *paths, "--radius", radius, "--join", "1not2", "--summary", summary])
        found = json.loads(summary.read_text())
        if found["pairs"]:
            ratios.append(found["false_share"] / min(by_chance / found["pairs"], 1))
        cells.append(f"{radius}: {found['missed_pairs']:,} ({truth:,.0f})")
    row(name, f"{min(ratios):.2f} to {max(ratios):.2f}", "; ".join(cells))


def run(bench: Bench) -> None:
    header("Catalogues", "False share, over that of shifted catalogues", "Radius in arcsec: missed pairs (the truth)")
    for sky, (rows_a, rows_b, shift) in SYNTHETIC.items():
        paths, radii = bench.sky(rows_a, rows_b, "--sky", sky), (0.02, 0.3, 0.6, 1, 3, 20)
        a, b = (pd.read_parquet(path) for path in paths)
        true = a.merge(b, left_on="counterpart", right_on="id")
        ends = [vectors(true[[f"ra_{side}", f"dec_{side}"]].to_numpy()) for side in "xy"]
        distances = np.linalg.norm(ends[0] - ends[1], axis=1)
        chance = chance_pairs(a[["ra", "dec"]].to_numpy(), cKDTree(vectors(b[["ra", "dec"]].to_numpy())), radii, shift)
        compare(bench, f"synthetic {sky}", paths, radii, chance, (distances[:, None] > chords(radii)).sum(axis=0))
    folder = ROOT.parent / "shared" / "data" / "catalogs" / "pairs"
    for name, (first, second, tried, shift, furthest) in REAL.items() if folder.is_dir() else ():
        files = [folder / first, folder / second]
        rows, tree = positions_of(bench, files[0]), cKDTree(vectors(positions_of(bench, files[1])))
        missed = partners_beyond(rows, tree, tried, shift, furthest)
        compare(bench, name, files, tried, chance_pairs(rows, tree, tried, shift), missed)
