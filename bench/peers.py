"""The cross-match in other tools: python -m bench.peers PEER A B OUT.parquet RADIUS_ARCSEC.

Each imports only what it needs, so that its start-up time is its own.
"""

import math
import sys
from collections.abc import Callable
from typing import Any

Table = Any
Pairs = tuple[Any, Any, Any]  # rows of A, rows of B, arcseconds


def with_duckdb(a: str, b: str, out: str, radius: float) -> None:
    """A hash join on cubes of space: each row of A is listed under every cube that its ball touches."""
    import duckdb

    chord = 2 * math.sin(math.radians(radius / 3600) / 2)
    # Large cubes make few copies of A, and small ones few candidates. Twenty bits number the cubes on an axis.
    cubes = min(1 / (chord * (32 if radius <= 2 else 4)), 2**18)

    def load(path: str, side: int) -> str:
        return f"""(select columns(*) as '\\0_{side}', sin(radians(dec)) as w{side},
                    cos(radians(dec)) * cos(radians(ra)) as u{side}, cos(radians(dec)) * sin(radians(ra)) as v{side}
                    from '{path}')"""

    def cube(coordinate: str) -> str:
        return f"floor(({coordinate} + 2) * {cubes})::bigint"

    left = load(a, 1)
    for axis in "uvw":
        touched = f"generate_series({cube(f'{axis}1 - {chord}')}, {cube(f'{axis}1 + {chord}')})"
        left = f"(select *, unnest({touched}) as cube_{axis} from {left})"
    duckdb.execute(f"""copy (
        select * exclude (u1, v1, w1, u2, v2, w2, cube_u, cube_v, cube_w, chord), 7200 * degrees(asin(chord / 2)) as sep_arcsec
        from (select *, sqrt((u1 - u2)^2 + (v1 - v2)^2 + (w1 - w2)^2) as chord from {load(b, 2)} join {left}
              on (cube_u << 40) + (cube_v << 20) + cube_w = ({cube("u2")} << 40) + ({cube("v2")} << 20) + {cube("w2")})
        where chord <= {chord}) to '{out}'""")


def scipy_pairs(a: Table, b: Table, radius: float) -> Pairs:
    import numpy as np
    from scipy.spatial import KDTree

    def tree(table: Table) -> Any:
        lon, lat = (np.deg2rad(table[name].to_numpy()) for name in ("ra", "dec"))
        ring = np.cos(lat)
        points = np.stack([ring * np.cos(lon), ring * np.sin(lon), np.sin(lat)], axis=1)
        return KDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)

    near = tree(a).sparse_distance_matrix(tree(b), 2 * np.sin(np.deg2rad(radius / 7200)), output_type="ndarray")
    return near["i"].copy(), near["j"].copy(), 7200 * np.rad2deg(np.arcsin(near["v"] / 2))


def astropy_pairs(a: Table, b: Table, radius: float) -> Pairs:
    from astropy.coordinates import Angle, SkyCoord, search_around_sky

    left, right = (SkyCoord(table["ra"].to_numpy(), table["dec"].to_numpy(), unit="deg") for table in (a, b))
    found = search_around_sky(left, right, Angle(radius, "arcsec"))
    return found[0], found[1], found[2].arcsec


def astropy_nearest(a: Table, b: Table, _: float) -> Pairs:
    import numpy as np
    from astropy.coordinates import SkyCoord

    left, right = (SkyCoord(table["ra"].to_numpy(), table["dec"].to_numpy(), unit="deg") for table in (a, b))
    found = left.match_to_catalog_sky(right)
    return np.arange(len(left)), found[0], found[1].arcsec


def with_arrow(find: Callable[[Table, Table, float], Pairs], a: str, b: str, out: str, radius: float) -> None:
    import pyarrow.csv
    import pyarrow.parquet

    tables = [pyarrow.csv.read_csv(path) if path.endswith(".csv") else pyarrow.parquet.read_table(path) for path in (a, b)]
    *rows, separations = find(tables[0], tables[1], radius)
    joined = {f"{name}_{side + 1}": tables[side][name].take(rows[side]) for side in (0, 1) for name in tables[side].column_names}
    pyarrow.parquet.write_table(pyarrow.table(joined | {"sep_arcsec": separations}), out)


if __name__ == "__main__":
    peer, first, second, output, arcsec = sys.argv[1:]
    if peer == "DuckDB":
        with_duckdb(first, second, output, float(arcsec))
    else:
        finds = {"SciPy": scipy_pairs, "astropy": astropy_pairs, "nearest": astropy_nearest}
        with_arrow(finds[peer], first, second, output, float(arcsec))
