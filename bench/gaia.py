"""A user's list, and a survey as wide as Gaia DR3 and sorted by position as Gaia is: python -m bench.gaia A B FOLDER.

A and B are from `skybeam synth`. FOLDER gets a.parquet, and the survey as b.parquet, zstd.parquet and csv/*.csv.gz.
"""

import gzip
import sys
from pathlib import Path
from typing import Any

import healpy
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from bench.tools import read

# Beside its id, position and designation, Gaia has so many columns of each type. Some are null for all but bright stars.
COLUMNS = [
    ("float32", 0.0, 50), ("float32", 0.7, 21), ("float32", 0.9, 22), ("float64", 0.0, 10), ("constant", 0.0, 2),
    ("int64", 0.0, 1), ("int16", 0.0, 21), ("int16", 0.9, 7), ("bool", 0.0, 11), ("bool", 0.7, 1), ("word", 0.0, 1),
    ("word", 0.7, 1),
]  # fmt: skip
FILES, GROUP_ROWS = 8, 250_000


def values(random: np.random.Generator, kind: str, rows: int) -> Any:
    match kind:
        case "constant":
            return np.full(rows, 2016.0)
        case "int64":
            return random.permutation(rows) * 1800
        case "int16":
            return random.poisson(40, rows).astype(kind)
        case "bool":
            return random.random(rows) < 0.05
        case "word":
            return np.where(random.random(rows) < 0.01, "VARIABLE", "NOT_AVAILABLE")
    return random.lognormal(size=rows).astype(kind)


def survey(path: str) -> Any:
    table, random = read(path), np.random.default_rng(1)
    cells = healpy.ang2pix(4096, table["ra"].to_numpy(), table["dec"].to_numpy(), nest=True, lonlat=True)
    table = table.take(np.argsort(cells))
    table = table.append_column("designation", pc.binary_join_element_wise("Gaia DR3 ", table["id"].cast(pa.string()), ""))
    for kind, nulls, count in COLUMNS:
        for _ in range(count):
            column = pa.array(values(random, kind, len(table)), mask=random.random(len(table)) < nulls)
            table = table.append_column(f"c{table.num_columns}", [column])
    return table


def main(a: str, b: str, folder: Path) -> None:
    (folder / "csv").mkdir(parents=True)
    pyarrow.parquet.write_table(read(a), folder / "a.parquet")
    table = survey(b)
    for name, codec in (("b", "snappy"), ("zstd", "zstd")):
        pyarrow.parquet.write_table(table, folder / f"{name}.parquet", row_group_size=GROUP_ROWS, compression=codec)
    step = len(table) // FILES + 1
    for i in range(FILES):
        with gzip.open(folder / "csv" / f"{i}.csv.gz", "wb", compresslevel=3) as file:
            pyarrow.csv.write_csv(table.slice(i * step, step), file, pyarrow.csv.WriteOptions(quoting_style="none"))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
