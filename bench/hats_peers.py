"""The HATS tools: python -m bench.hats_peers import TABLE OUT, match A B OUT, or acid A B OUT. Each uses every core."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any


def import_table(client: Any, table: str, out: str) -> None:
    from hats_import import CollectionArguments, pipeline_with_client

    arguments = CollectionArguments(output_path=Path(out).parent, output_artifact_name=Path(out).name, progress_bar=False)
    arguments = arguments.catalog(input_file_list=[table], file_reader="parquet", ra_column="ra", dec_column="dec")
    pipeline_with_client(arguments.add_margin(margin_threshold=5.0, is_default=True), client)


def match(_: Any, a: str, b: str, out: str) -> None:
    import lsdb

    left, right = lsdb.open_catalog(a), lsdb.open_catalog(b)
    left.crossmatch(right, radius_arcsec=1, suffixes=("_1", "_2"), suffix_method="all_columns").write_catalog(out)


def with_acid(a: str, b: str, out: str) -> None:
    import acid
    import astropy.units as u

    acid.init(str(Path(out).parent), workers=os.cpu_count())
    pairs = acid.open(a).crossmatch(acid.open(b), radius=1 * u.arcsec)
    pairs.to_pandas().rename(columns={"id": "id_1", "id_b_hats": "id_2"}).to_parquet(out)


def with_dask(work: Callable[..., None], *paths: str) -> None:
    from dask import distributed

    dask: Any = distributed
    with dask.Client(host="127.0.0.1", dashboard_address=None, threads_per_worker=1) as local:
        work(local, *paths)


if __name__ == "__main__":
    if sys.argv[1] == "acid":
        with_acid(*sys.argv[2:])
    else:
        with_dask(import_table if sys.argv[1] == "import" else match, *sys.argv[2:])
