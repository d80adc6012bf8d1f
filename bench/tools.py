"""Work on large tables, run as a process of its own so that the harness stays small."""

import sys
from pathlib import Path


def same(columns: str, *outputs: str) -> None:
    import duckdb

    digests = {}
    for output in outputs:
        files = f"{output}/**/*.parquet" if Path(output).is_dir() else output
        digests[output] = duckdb.execute(f"select count(*), sum(hash({columns})) from read_parquet(?)", [files]).fetchone()
    if len(set(digests.values())) != 1:
        sys.exit(f"the outputs differ; their rows and digests are {digests}")


def rewrite(source: str, target: str) -> None:
    """Write a catalogue as pyarrow does by default, which is how most Parquet files are made."""
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(source)
    pyarrow.parquet.write_table(table.select([name for name in table.column_names if name != "counterpart"]), target)


if __name__ == "__main__":
    if sys.argv[1] == "same":
        same(*sys.argv[2:])
    else:
        rewrite(*sys.argv[2:])
