"""Work on large tables, run as a process of its own so that the harness stays small."""

import sys
from itertools import pairwise
from pathlib import Path
from typing import Any


def same(columns: str, *outputs: str) -> None:
    import duckdb

    digests = {}
    for output in outputs:
        files = f"{output}/**/*.parquet" if Path(output).is_dir() else output
        digests[output] = duckdb.execute(f"select count(*), sum(hash({columns})) from '{files}'").fetchone()
    if len(set(digests.values())) != 1:
        sys.exit(f"the outputs differ; their rows and digests are {digests}")


def cone(source: str, target: str, ra: str, dec: str, degrees: str) -> None:
    import duckdb

    haversine = f"sin(radians(dec - {dec}) / 2)^2 + cos(radians(dec)) * cos(radians({dec})) * sin(radians(ra - {ra}) / 2)^2"
    duckdb.execute(f"""copy (select *, 7200 * degrees(asin(sqrt({haversine}))) as sep_arcsec from '{source}'
        where dec between {dec} - {degrees} and {dec} + {degrees} and sep_arcsec <= 3600 * {degrees}) to '{target}'""")


def head(source: str, target: str, rows: str) -> None:
    import duckdb

    duckdb.read_parquet(source).limit(int(rows)).write_csv(target)


def read(source: str) -> Any:
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(source)
    return table.select([name for name in table.column_names if name != "counterpart"]).replace_schema_metadata()


def rewrite(source: str, target: str, arrangement: str = "") -> None:
    """Write a catalogue as pyarrow does by default, which is how most Parquet files are made."""
    import numpy as np
    import pyarrow.parquet

    table = read(source)
    if arrangement == "sorted":
        table = table.sort_by("dec")
    elif arrangement == "halves":
        half = table["ra"].to_numpy() / 2 + (180 if Path(source).stem == "b" else 0)
        table = table.set_column(table.column_names.index("ra"), "ra", [half])
    elif arrangement == "150":
        for i in range(147):
            table = table.append_column(f"c{i}", [np.random.default_rng(i).random(len(table), dtype=np.float32)])
    if arrangement != "files":
        pyarrow.parquet.write_table(table, target)
        return
    Path(target).mkdir()
    for i, (start, end) in enumerate(pairwise(np.linspace(0, len(table), 3001, dtype=int))):
        pyarrow.parquet.write_table(table[start:end], f"{target}/{i:04}.parquet")


def astrometry(source: str, target: str) -> None:
    import numpy as np
    from astropy.table import Table

    table = Table.from_pandas(read(source).to_pandas())
    random = np.random.default_rng(len(table))
    table["err"] = random.lognormal(np.log(0.4), 0.4, len(table)).astype(np.float32)
    table["err"][:: len(table) // 20 + 1] = 100  # a few are huge
    table["err"].unit = "arcsec"
    if Path(source).stem == "a":
        table["pmra"], table["pmdec"] = random.normal(0, 8, (2, len(table))).astype(np.float32)
        table["pmra"].unit = table["pmdec"].unit = "mas/yr"
    else:
        table["year"] = random.uniform(1998, 2001, len(table)).astype(np.float32)
    table.write(target)


def from_fits(source: str, target: str) -> None:
    from astropy.table import Table

    Table.read(source)[["id_1", "id_2"]].to_pandas().to_parquet(target)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
