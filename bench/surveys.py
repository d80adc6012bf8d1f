"""Synthetic surveys with known truth, and the same work in NWAY. Each function can run as a process of its own."""

import sys
from pathlib import Path
from typing import Any

# Standard deviations in arcseconds. Those of the X-ray sources are in a column.
ERRORS = {"optical": 0.1, "infrared": 0.3}
SOURCES_PER_SQUARE_DEGREE = 4000
ROWS_PER_SOURCE = 40


def survey(folder: str, sources: str, seed: str = "0") -> None:
    """Write xray, optical and infrared.parquet. Rows of one object have one id. Of the sources, 85% have a bright counterpart."""
    import numpy as np
    import pandas as pd

    rng, n = np.random.default_rng(int(seed)), int(sources)
    side, objects = (n / SOURCES_PER_SQUARE_DEGREE) ** 0.5, n * ROWS_PER_SOURCE
    ra = 150 + rng.uniform(0, side, objects)
    dec = np.degrees(np.arcsin(rng.uniform(-1, 1, objects) * np.sin(np.radians(side / 2))))
    is_source = np.arange(objects) < n
    exists = ~is_source | (rng.random(objects) < 0.85)
    mag = np.where(is_source, rng.normal(21.5, 1.3, objects), 25 - rng.exponential(1.3, objects))
    infrared = mag - np.where(is_source, 3, 2) + rng.normal(0, 0.7, objects)
    catalogues = {
        "xray": (is_source, rng.uniform(0.8, 2.5, objects), np.zeros(objects)),
        "optical": (exists & (mag < 25), np.full(objects, ERRORS["optical"]), mag),
        "infrared": (exists & (infrared < 21), np.full(objects, ERRORS["infrared"]), infrared),
    }
    for name, (seen, error, magnitude) in catalogues.items():
        east, north = rng.normal(0, error / 3600, (2, objects))
        columns = {"id": np.arange(objects), "ra": ra + east / np.cos(np.radians(dec)), "dec": dec + north}
        frame = pd.DataFrame(columns | {"err": error, "mag": magnitude})[seen]
        frame.sample(frac=1, random_state=1).to_parquet(Path(folder) / f"{name}.parquet", index=False)


def flags(names: list[str], priors: bool) -> list[str]:
    """Skybeam's flags for the sources and these other catalogues."""
    words = ["--probability", "--find", "best1", "--error1", "err:arcsec"]
    for number, name in enumerate(names, 2):
        words += [f"--error{number}", str(ERRORS[name]), *([f"--prior{number}", "mag"] if priors else [])]
    return words


def nway(folder: str, target: str, priors: str, *names: str) -> None:
    """Write NWAY's best tuple for each source, under Skybeam's column names. It is told the true completeness."""
    import numpy as np
    import nwaylib
    import pandas as pd

    frames = {name: pd.read_parquet(Path(folder) / f"{name}.parquet") for name in ("xray", *names)}
    tables: list[dict[str, Any]] = []
    for name, frame in frames.items():
        mags = [frame.mag.to_numpy(copy=True)] if priors == "True" and name != "xray" else []
        tables.append({"name": name, "ra": frame.ra.to_numpy(), "dec": frame.dec.to_numpy(), "error": frame.err.to_numpy(),
                       "area": len(frames["xray"]) / SOURCES_PER_SQUARE_DEGREE,
                       "mags": mags, "magnames": ["mag"] * len(mags), "maghists": [None] * len(mags)})
    found = nwaylib.nway_match(tables, match_radius=10, prior_completeness=0.85, mag_include_radius=2, mag_exclude_radius=8,
                               store_mag_hists=False, logger=nwaylib.NullOutputLogger())
    if "xray" not in found:  # pandas 3 leaves the column that it grouped by in the index alone
        found = found.reset_index("xray")
    best = found[found.match_flag == 1].drop_duplicates("xray")
    ids = {f"id_{number}": np.where(best[name] >= 0, frame.id.to_numpy()[best[name]], -1)
           for number, (name, frame) in enumerate(frames.items(), 1)}
    pd.DataFrame(ids | {"p_any": best.prob_has_match.to_numpy(), "p_i": best.prob_this_match.to_numpy()}).to_parquet(target)


def is_right(path: Path) -> Any:
    """For each row of a result, whether it has a counterpart's rows and no others."""
    import pandas as pd

    ids = pd.read_parquet(path).filter(regex="^id_").fillna(-1)
    partners = ids.drop(columns="id_1")
    same = partners.eq(ids.id_1, axis=0)
    return same.any(axis=1) & (same | (partners == -1)).all(axis=1)


def bands(folder: str, objects: str, per_square_degree: str, seed: str = "0") -> None:
    """Write g, r and i.fits, each of which sees 80% of the objects, with errors of 0.3 arcsec."""
    import numpy as np
    from astropy.table import Table

    rng, n = np.random.default_rng(int(seed)), int(objects)
    ra, dec = rng.uniform(-0.5, 0.5, (2, n)) * (n / float(per_square_degree)) ** 0.5
    for name in "gri":
        seen = rng.permutation(n)[: n * 4 // 5]
        east, north = rng.normal(0, 0.3 / 3600, (2, len(seen)))
        columns = {"id": seen, "ra": (ra[seen] + east) % 360, "dec": dec[seen] + north}
        Table(columns, units={"ra": "deg", "dec": "deg"}).write(Path(folder) / f"{name}.fits")


def stilts_merge(paths: list[Path], target: Path) -> list[str]:
    """The command for STILTS's band merge within 1 arcsec."""
    words = ["stilts", "-Xmx12g", "tmatchn", "multimode=group", "matcher=sky", "params=1", f"nin={len(paths)}", "progress=none"]
    for number, path in enumerate(paths, 1):
        words += [f"in{number}={path}", f"values{number}=ra dec", f"join{number}=always"]
    return [*words, f"out={target}"]


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
