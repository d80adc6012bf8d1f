"""Every kind of input, in every mode, gives the command's rows."""

import functools
import http.server
import itertools
import pathlib
import threading

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from astropy.table import MaskedColumn, QTable, Table

import skybeam

pytestmark = pytest.mark.filterwarnings("ignore::skybeam.Hint")


def to_astropy(table, cls=Table):
    columns = {}
    for name in table.column_names:
        values = table[name].drop_null().to_numpy()
        values, mask = values.astype(str) if values.dtype == object else values, table[name].is_null().to_numpy()
        padded = np.zeros(len(mask), values.dtype)
        padded[~mask] = values
        columns[name] = MaskedColumn(padded, mask=mask) if mask.any() else padded
    made = Table(columns)
    made["ra"].unit = made["dec"].unit = "deg"
    return cls(made)


# Each makes an input from a table and the file that it is in, and has the type of the result.
KINDS = {
    "pandas": (lambda t, path: t.to_pandas(types_mapper={pa.int16(): pd.Int16Dtype()}.get), pd.DataFrame),
    "pandas on arrow": (lambda t, path: t.to_pandas(types_mapper=pd.ArrowDtype), pd.DataFrame),
    "astropy": (lambda t, path: to_astropy(t), Table),
    "qtable": (lambda t, path: to_astropy(t, QTable), QTable),
    "polars": (lambda t, path: pl.from_arrow(t), pl.DataFrame),
    "arrow": (lambda t, path: pa.Table.from_batches(t.to_batches(37), t.schema), pa.Table),
    "stream": (lambda t, path: duckdb.read_parquet(path), pa.Table),
    "path": (lambda t, path: pathlib.Path(path), None),
    "open": (lambda t, path: skybeam.open(path), None),
}

MODES = [
    {},
    *({"find": find, "radius": 1.5} for find in ("best1", "best2", "mutual", "best")),
    *({"join": join, "find": "best"} for join in ("left", "right", "outer", "1not2", "2not1", "1xor2")),
    {"neighbours": 3, "radius": "0.1arcmin", "counts": True, "suffixes": ["", "_b"]},
    {"error1": "err:arcsec", "error2": 0.3, "sigma": 2.5, "join": "left"},
    {"error1": "err:arcsec", "error2": "err:arcsec", "probability": True},
    {"where1": "mag < 17 and good_a", "where2": "kind == 'star' or flag_b > 1", "columns1": ["KIND", "id"], "columns2": "id,ra"},
    {"pm1": "mu_ra_a,mu_dec_a:mas/yr", "epoch1": 2016, "epoch2": "seen_b", "find": "best1"},
    {"where": "abs(a.mag - b.mag) < 3 and a.kind == b.kind", "score": "sep_arcsec + abs(a.flag_a)", "find": "best1", "radius": 3},
    {"radius1": "2 * err:arcsec", "radius2": "err:arcsec", "join": "left"},
    {"error1": "err:arcsec", "error2": 0.3, "probability": True, "prior2": ["mag", "flag_b"]},
    {"radius": "10kpc", "redshift2": "err"},
    {"radius": "auto", "find": "best"},
    {"cone": (0, 90, "1deg"), "join": "outer"},
    {"runner": "direct", "block_rows": 50, "join": "outer", "where2": "mag > 12", "columns1": ["mag", "id", "seen_a"]},
]


def values(table):
    """Returns each column as a list, with None for what is missing."""
    if isinstance(table, Table):
        found = {}
        for name, column in table.columns.items():
            plain = np.asarray(getattr(column, "unmasked", column))
            missing = np.broadcast_to(getattr(column, "mask", False), plain.shape)
            found[name] = [None if gap else value for value, gap in zip(plain.tolist(), missing, strict=True)]
        return found
    return (pa.Table.from_pandas(table, preserve_index=False) if isinstance(table, pd.DataFrame) else pa.table(table)).to_pydict()


def assert_same(result, expected):
    got, wanted = values(result), values(expected)
    assert list(got) == list(wanted)
    for name in wanted:
        assert got[name] == wanted[name], name


def inputs(kinds, tables):
    return [KINDS[kind][0](table, f"{letter}.parquet") for kind, table, letter in zip(kinds, tables, "abcd", strict=False)]


@pytest.mark.parametrize("seed", range(len(MODES)))
def test_match(seed, sky, command):
    tables, mode, names = sky(seed, 150, 200), MODES[seed], list(KINDS)
    expected = command("match", "a.parquet", "b.parquet", **mode)
    assert len(expected) > 5
    for place, first in enumerate(names):  # the seeds between them make every pair of kinds
        second = names[(place + seed) % len(names)]
        result = skybeam.match(*inputs([first, second], tables), **mode)
        assert type(result) is (KINDS[first][1] or KINDS[second][1] or pa.Table)
        assert_same(result, expected)


@pytest.mark.parametrize("sizes", [(0, 40), (40, 0), (0, 0), (1, 1)])
@pytest.mark.parametrize("join", ["inner", "outer"])
def test_empty_and_tiny(sizes, join, sky, command):
    tables = sky(1, *sizes)
    expected = command("match", "a.parquet", "b.parquet", join=join)
    for kinds in [(kind, kind) for kind in KINDS] + [("pandas", "astropy"), ("qtable", "polars")]:
        assert_same(skybeam.match(*inputs(kinds, tables), join=join), expected)


def test_self_three_groups_merges_cones_and_reading(sky, command):
    tables = sky(2, 200, 150, 100)
    calls = [
        (skybeam.match, 1, (), {"radius": 2}),
        (skybeam.match, 1, (), {"find": "best1", "radius": 3, "join": "left", "block_rows": 40}),
        (skybeam.match, 3, (), {"join": "left", "where3": "mag > 11"}),
        (skybeam.match, 3, (), {"error1": "err:arcsec", "error2": 0.3, "error3": 0.3, "probability": True, "prior3": "mag"}),
        (skybeam.group, 1, (), {"radius": 2}),
        (skybeam.group, 1, (), {"radius": 2, "keep": "min:mag", "columns1": "id"}),
        (skybeam.group, 1, (), {"radius": 2, "keep": "singles", "block_rows": 40}),
        (skybeam.group, 1, (), {"keep": "mean", "aggregate": ["mean(mag)", "max(seen_a)", "min(flag_a)"], "id": "id"}),
        (skybeam.group, 1, (), {"keep": "mean", "aggregate": "max(mag)", "id": "kind", "block_rows": 40}),
        (skybeam.group, 1, (), {"where": "abs(a.mag - b.mag) < 3", "aggregate": "std(mag),max(err)", "id": "kind", "radius": 2}),
        (skybeam.merge, 3, (), {"suffixes": ["_g", "_r", "_i"]}),
        (skybeam.merge, 2, (), {"error1": "err:arcsec", "error2": 0.2, "block_rows": 40, "columns2": "id"}),
        (skybeam.cone, 1, (0, 0, "10arcsec"), {"where1": "good_a"}),
        (skybeam.cone, 1, (0, 90, 10), {"runner": "direct"}),
    ]
    for function, n, words, keywords in calls:
        expected = command(function.__name__, *[f"{letter}.parquet" for letter in "abc"[:n]], *words, **keywords)
        assert len(expected) > 5
        for kind in KINDS:
            assert_same(function(*inputs([kind] * n, tables), *words, **keywords), expected)
    for kind, into in zip(KINDS, itertools.cycle(["astropy", "arrow", "polars", "qtable", "pandas"])):
        assert_same(skybeam.read(*inputs([kind], tables), into=into), tables[0])


def test_names_from_an_earlier_result(sky, command):
    tables = sky(3, 100, 100, 100)
    first = skybeam.match(*inputs(["pandas"] * 2, tables), join="outer")
    command("match", "a.parquet", "b.parquet", join="outer")
    pathlib.Path("command.parquet").rename("first.parquet")
    assert_same(skybeam.match(first, tables[2], join="outer"), command("match", "first.parquet", "c.parquet", join="outer"))
    assert_same(skybeam.match(tables[2], first), command("match", "c.parquet", "first.parquet"))
    assert_same(skybeam.cone(first, 0, 0, 10), command("cone", "first.parquet", 0, 0, 10))


def test_tables_of_many_fetches(sky, command):
    tables, mode = (
        sky(4, 140_000, 300_000),
        {"where2": "kind != 'star'", "find": "best1", "columns1": "id", "columns2": "id,kind"},
    )
    expected = command("match", "a.parquet", "b.parquet", **mode)
    result = skybeam.match(tables[0].to_pandas(), pl.from_arrow(tables[1]), **mode, into="arrow")
    assert result.cast(expected.schema).equals(expected)


def test_a_result_past_the_budget_becomes_a_job(sky, command):
    tables, mode = sky(5, 3000, 3000), {"radius": 30, "columns1": "id", "columns2": "id"}
    result, expected = skybeam.match(*tables, **mode, memory="16MiB"), command("match", "a.parquet", "b.parquet", **mode)
    assert skybeam.summary(result).spilled_bytes > 0
    assert result.cast(expected.schema).equals(expected)
    i, j, sep = skybeam.pairs(*(t[name] for t in tables for name in ("ra", "dec")), 30, memory="16MiB")
    assert np.array_equal(tables[1]["id"].take(j), expected["id_2"]) and np.array_equal(sep, expected["sep_arcsec"])


@pytest.mark.parametrize("runner", ["direct", "prism"])
def test_output_is_the_job(runner, sky, command):
    tables = sky(6, 150, 200)
    expected = command("match", "a.parquet", "b.parquet", join="outer")
    for kinds in [("pandas", "astropy"), ("polars", "open"), ("qtable", "stream")][: 3 if runner == "direct" else 1]:
        summary = skybeam.match(*inputs(kinds, tables), join="outer", output="out.parquet", overwrite=True, runner=runner)
        assert_same(pq.read_table("out.parquet"), expected)
        assert summary.rows_written == len(expected) and summary.inputs[0]["path"] == "table A" and "out.parquet" in str(summary)
    assert not list(pathlib.Path().glob(".*"))


def test_other_paths_and_urls(sky, command, tmp_path):
    a, b = sky(7, 150, 200)
    expected = command("match", "a.parquet", "b.parquet")
    assert skybeam.index(b.to_pandas(), "b.hats").rows == len(b)
    (tmp_path / "parts").mkdir()
    pq.write_table(b[:90], "parts/1.parquet")
    pq.write_table(b[90:], "parts/2.parquet")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/b.parquet"
        for second in ("parts", "parts/*.parquet", url, skybeam.open(url)):
            assert_same(skybeam.match(a, second), expected)
        server.shutdown()
    for second in ("b.hats", skybeam.open("b.hats")):
        assert_same(skybeam.match(a, second, columns2=["id"]), command("match", "a.parquet", "b.hats", columns2="id"))


def test_text_files_are_read_with_their_types():
    pathlib.Path("list.csv").write_text("name,ra,dec,id,mag\nx,10:00:00,-00:30:00,9007199254740993,1.5\ny,,,,\n")
    assert skybeam.read("list.csv").to_pylist() == [
        {"name": "x", "ra": "10:00:00", "dec": "-00:30:00", "id": 9007199254740993, "mag": 1.5},
        {"name": "y", "ra": None, "dec": None, "id": None, "mag": None},
    ]
    frame = skybeam.read("list.csv", into="pandas", columns1="id")
    assert frame.id.tolist() == [9007199254740993, pd.NA]
    assert len(skybeam.cone(skybeam.read("list.csv", into="pandas"), 150, -0.5, radius=1)) == 1
