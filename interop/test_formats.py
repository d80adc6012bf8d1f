"""Files written by other tools come through a match intact, as those tools read them."""

import bz2
import datetime
import decimal
import json
import shutil
import subprocess
from pathlib import Path

import astropy
import duckdb
import erfa
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from astropy import units as u
from astropy.coordinates import FK4, FK5, BarycentricMeanEcliptic, FK4NoETerms, SkyCoord, Supergalactic
from astropy.io import ascii, fits
from astropy.table import MaskedColumn, QTable, Table
from astropy.utils.masked import Masked

BIG = 2**62 + 1  # a float64 cannot hold it


def positions(n):
    return {"ra": np.arange(n) * (359 / n), "dec": np.sin(np.arange(n)) * 60}


@pytest.fixture
def carry(skybeam, tmp_path):
    """Matches every step-th row of source, which has positions(n), and returns the output."""

    def run(source, n, out, step=1):
        probe = tmp_path / "probe.parquet"
        pq.write_table(pa.table({"p_" + k: v[::step] for k, v in positions(n).items()} | {"p": np.arange(n)[::step]}), probe)
        skybeam("match", source, probe, "--radius", "1mas", "--columns2", "p", "--overwrite", "-o", out)
        return out

    return run


def arrow_table(n):
    def column(make, kind, every=7):
        return pa.array([None if i % every == 3 else make(i) for i in range(n)], kind)

    moment = datetime.datetime(2020, 1, 2, 3, 4, 5, 6000, tzinfo=datetime.UTC)
    visit = pa.struct([("band", pa.string()), ("flux", pa.list_(pa.float32()))])
    return pa.table(
        positions(n)
        | {str(t): column(lambda i: i % 100, t) for t in (pa.int8(), pa.uint8(), pa.int16(), pa.uint16(), pa.uint32())}
        | {
            "id": column(lambda i: BIG + i, pa.int64()),
            "unsigned": column(lambda i: 2**64 - 1 - i, pa.uint64()),
            "flag": column(lambda i: i % 3 == 0, pa.bool_()),
            "name": column(lambda i: f"β {i}" * (i % 3), pa.string()),
            "sparse": pa.array([i / 3 if i % 2500 == 2499 else None for i in range(n)], pa.float64()),
            "absent": pa.nulls(n, pa.string()),
            "nothing": pa.nulls(n),
            "half": pa.array((np.arange(n) % 50).astype(np.float16)),
            "blob": column(lambda i: bytes([i % 256] * 3), pa.binary(3)),
            "money": column(lambda i: decimal.Decimal(i - 50) / 100, pa.decimal128(20, 2)),
            "day": column(lambda i: moment.date(), pa.date32()),
            "clock": column(lambda i: moment.time(), pa.time64("us")),
            "utc": column(lambda i: moment, pa.timestamp("ms", "UTC")),
            "zoned": column(lambda i: moment, pa.timestamp("us", "America/Santiago")),
            "exposure": column(lambda i: i * 1500, pa.duration("ms")),
            "local": column(lambda i: i, pa.timestamp("ns")),
            "list": column(lambda i: [i, None][: i % 3], pa.list_(pa.int64())),
            "visits": column(lambda i: [{"band": "g", "flux": [1.5] * (i % 3)}, None][: i % 4], pa.list_(visit)),
            "best": column(lambda i: {"band": None, "flux": [i]}, visit, every=5),
            "map": column(lambda i: [("k", i), ("l", None)][: i % 3], pa.map_(pa.string(), pa.int32())),
        }
    )


def assert_same_arrow(out, want):
    got = pq.read_table(out)
    got = got.take(np.argsort(got["p"].to_numpy()))
    for name in want.column_names:
        assert got[name].type == want[name].type, name
        assert got[name].equals(want[name]), name


@pytest.mark.parametrize(
    "options",
    [{"compression": codec} for codec in ("none", "snappy", "gzip", "brotli", "zstd", "lz4")]
    + [
        {"data_page_version": "2.0", "compression": "zstd", "data_page_size": 500},
        {"dictionary_pagesize_limit": 300, "data_page_size": 500, "write_batch_size": 50},
        {"use_dictionary": False, "row_group_size": 777, "store_decimal_as_integer": True},
        {
            "use_dictionary": False,
            "column_encoding": {
                "ra": "BYTE_STREAM_SPLIT",
                "id": "DELTA_BINARY_PACKED",
                "name": "DELTA_BYTE_ARRAY",
                "flag": "RLE",
            },
        },
    ],
    ids=str,
)
@pytest.mark.parametrize(("name", "step"), [("out.parquet", 1), ("out/", 13)])
def test_pyarrow_files(carry, tmp_path, options, name, step):
    n, source = 10_000, tmp_path / "in.parquet"
    pq.write_table(arrow_table(n), source, **options)
    out = carry(source, n, f"{tmp_path}/{name}", step)
    want = pq.read_table(source).take(np.arange(0, n, step))
    assert_same_arrow(out, want)
    ids = pd.read_parquet(out).sort_values("p")["id"]
    assert [None if i is pd.NA else i for i in ids] == want["id"].to_pylist()
    columns = "id, unsigned, name, money, list, visits, best, map, day"
    files = out + "*.parquet" if name.endswith("/") else out
    assert duckdb.sql(f"select {columns} from '{files}' except all select {columns} from '{source}'").fetchall() == []


@pytest.mark.parametrize("step", [1, 150_001])
def test_one_huge_row_group_with_a_page_index(carry, tmp_path, step):
    n, source = 1_500_000, tmp_path / "in.parquet"
    rows = np.arange(n)
    lists = pa.ListArray.from_arrays(np.arange(n + 1, dtype=np.int32) // 2, rows)
    want = pa.table(positions(n) | {"id": pa.array(rows + BIG, mask=rows % 5 == 0), "list": lists})
    pq.write_table(want, source, row_group_size=n, write_page_index=True, compression="none")
    assert_same_arrow(carry(source, n, tmp_path / "out.parquet", step), want.take(rows[::step]))


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_duckdb_files(carry, tmp_path, version):
    n, source = 5000, tmp_path / "in.parquet"
    duckdb.from_arrow(arrow_table(n).drop_columns(["half", "nothing"])).query(
        "t",
        f"copy (select *, uuid() u, interval 3 day span, 1.5::decimal(4,1) d from t) to '{source}' (parquet_version {version})",
    )
    assert_same_arrow(carry(source, n, tmp_path / "out.parquet"), pq.read_table(source))


def astropy_table(n=50):
    rows = np.arange(n)
    table = Table(positions(n), units={"ra": "deg", "dec": "deg"})
    table["id"] = MaskedColumn(rows + BIG, mask=rows % 7 == 3)
    table["short"] = MaskedColumn(rows.astype("i2") - 9, mask=rows % 5 == 1, unit="s")
    for kind in ("u1", "u2", "u4"):
        table[kind] = (np.iinfo(kind).max - rows).astype(kind)
    table["flux"] = MaskedColumn((rows / 7).astype("f4"), mask=rows % 4 == 2, unit="mJy")
    table["flag"] = rows % 3 == 0
    table["name"] = [f'NGC "{i}" <&>' + "x" * (i % 9) for i in rows]
    table["mags"] = np.outer(rows, [0.5, 1.5, 2.5])
    return table


def assert_same_astropy(got, want):
    got = got[np.argsort(got["p"])]
    for name in want.colnames:
        assert got[name].tolist() == want[name].tolist(), name
        assert got[name].unit == want[name].unit, name


@pytest.mark.parametrize("name", ["in.fits", "in.fits.gz"])
def test_astropy_fits_to_parquet(carry, tmp_path, name):
    want = astropy_table()
    want["u8"] = np.uint64(2**64 - 1) - np.arange(len(want), dtype="u8")
    want.write(tmp_path / name)
    out = carry(tmp_path / name, len(want), tmp_path / "out.parquet")
    got = pq.read_table(out).sort_by("p")
    for column in want.colnames:
        values = [None if isinstance(v, float) and np.isnan(v) else v for v in got[column].to_pylist()]
        assert values == want[column].tolist(), column
    assert (got["u2"].type, got["short"].type, got["flux"].type) == (pa.uint16(), pa.int16(), pa.float32())
    assert Table.read(out, include_names=["ra", "flux"])["flux"].unit == "mJy"


def test_fits_scaling_and_arrays_of_varying_length(carry, tmp_path):
    n, source = 3, tmp_path / "in.fits"
    columns = [fits.Column(k, "D", array=v) for k, v in positions(n).items()]
    columns += [fits.Column("scaled", "I", array=[1, 2, 3]), fits.Column("vary", "PJ()", array=[[1], [], [2, 3]])]
    fits.BinTableHDU.from_columns(columns).writeto(source)
    fits.setval(source, "TSCAL3", value=0.5, ext=1)
    fits.setval(source, "TZERO3", value=10, ext=1)
    got = pq.read_table(carry(source, n, tmp_path / "out.parquet")).sort_by("p")
    assert got["scaled"].to_pylist() == [10.5, 11, 11.5]
    assert got["vary"].to_pylist() == [[1], [], [2, 3]]


WRITERS = {"fits": "fits", "vot": "votable", "ecsv": "ascii.ecsv"}


def stilts(*args):
    if not shutil.which("stilts"):
        pytest.skip("STILTS is not installed")
    return subprocess.run(["stilts", *map(str, args)], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("target", WRITERS)
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("in.fits", {}),
        ("in.ecsv", {}),
        ("in.vot", {"format": "votable"}),
        ("in.vot", {"format": "votable", "tabledata_format": "binary2"}),
    ],
    ids=str,
)
def test_astropy_reads_what_it_wrote(carry, tmp_path, name, options, target):
    want = astropy_table()
    if name == "in.vot":
        want.remove_columns(["u2", "u4"])
    want["flux"].description = "how bright"
    want.write(tmp_path / name, **options)
    got = Table.read(carry(tmp_path / name, len(want), tmp_path / f"out.{target}"), format=WRITERS[target])
    assert_same_astropy(got, want)
    if target != "fits":  # astropy keeps a FITS column's description in comments of its own
        assert got["flux"].description == "how bright"


@pytest.mark.parametrize("target", WRITERS)
def test_every_arrow_type_reaches_astropy_and_stilts(carry, tmp_path, target):
    n, source = 3000, tmp_path / "in.parquet"
    want = arrow_table(n)
    if target == "fits":  # astropy's Table cannot open variable-length arrays that have TNULL
        want = want.drop_columns("list").append_column("list", pa.array([[i][: i % 3] if i % 7 else None for i in range(n)]))
    pq.write_table(want, source)
    out = carry(source, n, tmp_path / f"out.{target}")
    got = Table.read(out, format=WRITERS[target])
    got = got[np.argsort(got["p"])]
    for name in ("ra", "flag", "id", "int8", "uint8", "int16", "uint16", "uint32", "sparse", "half"):
        assert got[name].tolist() == want[name].to_pylist(), name
    assert (got["name"][1], got["money"][0], got["utc"][0]) == ("β 1", "-0.50", "2020-01-02T03:04:05.006Z")
    assert (list(got["list"][1]), int(got["unsigned"][0])) == ([1], 2**64 - 1)

    text = stilts("tpipe", out, "cmd=sort p", "cmd=keepcols 'id uint8 uint32 sparse flag'", "ofmt=csv-noheader")
    for line, row in zip(text.splitlines(), want.select(["id", "uint8", "uint32", "sparse", "flag"]).to_pylist(), strict=True):
        assert [json.loads(cell or "null") for cell in line.split(",")] == list(row.values())
    if target == "vot":
        assert "ERROR" not in stilts("votlint", out)


@pytest.mark.parametrize("target", WRITERS)
@pytest.mark.parametrize(
    "written", ["votable-tabledata", "votable-binary-inline", "votable-binary2-inline", "fits", "ecsv", "ipac"]
)
def test_stilts_reads_what_it_wrote(carry, tmp_path, written, target):
    table = astropy_table()["ra", "dec", "id", "short", "flux", "name"]
    table.write(tmp_path / "first.fits")
    source = tmp_path / "in"
    stilts("tpipe", tmp_path / "first.fits", "cmd=colmeta -ucd phot.flux -desc bright flux", f"ofmt={written}", f"out={source}")
    out = carry(source, len(table), tmp_path / f"out.{target}")
    rows = stilts("tpipe", out, "cmd=sort p", "cmd=delcols 'p sep_arcsec'", "ofmt=csv")
    assert rows == stilts("tpipe", source, f"ifmt={written.split('-')[0]}", "ofmt=csv")
    meta = stilts("tpipe", out, "cmd=keepcols flux", "cmd=meta Units UCD Description", "ofmt=csv-noheader")
    assert meta.strip() == ("mJy,," if written == "ipac" else "mJy,phot.flux,bright")


@pytest.mark.parametrize("written", ["ascii.basic", "ascii.commented_header", "ascii.tab", "ascii.ipac", "ascii.csv"])
@pytest.mark.parametrize("pack", [bytes, bz2.compress])
def test_astropy_text(carry, tmp_path, written, pack):
    want, source = astropy_table()["ra", "dec", "id", "name"], tmp_path / "in.txt"
    want.write(source, format=written)
    source.write_bytes(pack(source.read_bytes()))
    got = pq.read_table(carry(source, len(want), tmp_path / "out.parquet")).sort_by("p")
    for name in want.colnames:
        assert got[name].to_pylist() == want[name].tolist(), name


def test_fits_ascii_table(carry, tmp_path):
    n, source = 20, tmp_path / "in.fits"
    columns = [fits.Column(k, "D25.17", array=v) for k, v in positions(n).items()]
    fits.TableHDU.from_columns([*columns, fits.Column("id", "I20", array=np.arange(n) + BIG)]).writeto(source)
    assert pq.read_table(carry(source, n, tmp_path / "out.parquet")).sort_by("p")["id"].to_pylist() == list(range(BIG, BIG + n))


def test_galactic_and_sexagesimal_agree_with_astropy(skybeam, tmp_path):
    sky = SkyCoord(**positions(500), unit="deg")
    Table({"ra": sky.ra, "dec": sky.dec}).write(tmp_path / "icrs.fits")
    Table({"c": sky.galactic}).write(tmp_path / "galactic.ecsv")
    Table({"ra": sky.ra.to_string("hour", precision=6), "dec": sky.dec.to_string(precision=5)}).write(tmp_path / "parts.csv")
    # astropy reaches Galactic axes by way of FK5, which lies some 25 mas from ICRS.
    assert skybeam("match", "icrs.fits", "galactic.ecsv", "--radius", "30mas").stdout.count("\n") == 501
    assert skybeam("match", "icrs.fits", "parts.csv", "--radius", "0.1mas").stdout.count("\n") == 501


def whole_sky(n, **more):
    rng = np.random.default_rng(n)
    dec = np.append(np.degrees(np.arcsin(rng.uniform(-1, 1, n - 2))), [89.9, -89.7])
    return SkyCoord(rng.uniform(0, 360, n) * u.deg, dec * u.deg, **more)


@pytest.mark.parametrize(
    ("frame", "flag", "name"),
    [
        (FK4(), "b1950", "in.fits"),
        (FK4(equinox="B1875"), "b1875", "in.parquet"),
        (FK4(obstime="J1983.5"), None, "in.ecsv"),
        (FK4NoETerms(), "fk4-no-e", "in.ecsv"),
        (FK5(equinox="J1975"), "j1975", "in.ecsv"),
        (FK5(equinox="J2025.37"), "j2025.37", "in.fits"),
        (BarycentricMeanEcliptic(), "ecliptic", "in.ecsv"),
        (Supergalactic(), "supergalactic", "in.parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_frames_agree_with_astropy(skybeam, tmp_path, frame, flag, name):
    sky = whole_sky(2000)
    Table({"ra": sky.ra, "dec": sky.dec}).write(tmp_path / "icrs.fits")
    other = sky.transform_to(frame)
    Table({"c": other}).write(tmp_path / name)
    assert skybeam("match", "icrs.fits", name, "--radius", "0.1mas").stdout.count("\n") == 2001
    if flag:
        Table({"x": other.spherical.lon.deg, "y": other.spherical.lat.deg}).write(tmp_path / "plain.csv")
        named = ["--ra2", "x", "--dec2", "y", "--frame2", flag]
        assert skybeam("match", "icrs.fits", "plain.csv", *named, "--radius", "0.1mas").stdout.count("\n") == 2001


@pytest.mark.parametrize("frame", ["icrs", FK5(equinox="J1900"), "supergalactic", "barycentricmeanecliptic"], ids=range(4))
def test_motions_of_a_saved_skycoord(skybeam, tmp_path, frame):
    east, north = np.random.default_rng(1).normal(0, 500, (2, 300)) * u.mas / u.yr
    sky = whole_sky(300, pm_ra_cosdec=east, pm_dec=north, obstime="J2016")
    then = sky.directional_offset_by(np.arctan2(east, north), np.hypot(east, north) * -66 * u.yr)
    Table({"ra": then.ra, "dec": then.dec}).write(tmp_path / "then.fits")
    Table({"c": sky.transform_to(frame)}).write(tmp_path / "in.ecsv")
    assert skybeam("match", "in.ecsv", "then.fits", "--epoch", "1950", "--radius", "1mas").stdout.count("\n") == 301


def test_motions_in_fk4_agree_with_erfa(skybeam, tmp_path):
    old, (east, north) = whole_sky(300), np.random.default_rng(2).normal(0, 500, (2, 300))
    mas = np.radians(1 / 3.6e6)
    ra, dec, *_ = erfa.fk425(old.ra.rad, old.dec.rad, east * mas / np.cos(old.dec.rad), north * mas, 0, 0)
    new = SkyCoord(ra, dec, unit="rad", frame="fk5").icrs
    Table({"ra": new.ra, "dec": new.dec}).write(tmp_path / "new.fits")
    Table({"RA1950": old.ra.deg, "DE1950": old.dec.deg, "pmRA": east, "pmDE": north}).write(tmp_path / "old.csv")
    motions = ["--pm1", "pmRA,pmDE:mas/yr", "--epoch1", "B1950", "--epoch", "2000"]
    assert skybeam("match", "old.csv", "new.fits", *motions, "--radius", "10mas").stdout.count("\n") == 301


def test_error_ellipses_turn_with_their_frame(skybeam, tmp_path):
    old = whole_sky(100, frame=FK4(equinox="B1855"))
    angles = np.linspace(0, 180, 100) * u.deg
    Table({"c": old, "major": [30] * 100, "minor": [0.03] * 100, "angle": angles}).write(tmp_path / "old.ecsv")
    along = old.directional_offset_by(angles, 25 * u.arcsec).icrs
    Table({"ra": along.ra, "dec": along.dec}).write(tmp_path / "along.fits")
    errors = ["--error1", "major,minor,angle:arcsec", "--error2", "1mas", "--sigma", "1"]
    assert skybeam("match", "old.ecsv", "along.fits", *errors).stdout.count("\n") == 101


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", ["in.parquet", "in.fits", "in.ecsv"])
def test_astropy_masks_become_nulls(skybeam, tmp_path, name, seed):
    n, rng = 40, np.random.default_rng(seed)
    lost, faint, unnamed = rng.random((3, n)) < 0.3
    table = QTable({key: Masked(values * u.deg, lost) for key, values in positions(n).items()})
    table["p"] = np.arange(n)
    table["mag"] = MaskedColumn(rng.random(n), mask=faint)
    table["name"] = MaskedColumn([f"s{i}" for i in range(n)], mask=unnamed)
    table["fluxes"] = MaskedColumn(rng.integers(9, size=(n, 2)), mask=np.stack([faint, unnamed], axis=1))
    table.write(tmp_path / name, **({} if name == "in.parquet" else {"serialize_method": "data_mask"}))
    skybeam("match", name, "--join", "1not2", "--radius", "1mas", "-o", "out.parquet")
    got = pq.read_table(tmp_path / "out.parquet").sort_by("p")
    assert got.column_names == table.colnames
    assert got["ra"].is_null().to_pylist() == lost.tolist()
    for column in ("mag", "name", "fluxes"):
        assert got[column].to_pylist() == table[column].tolist(), column


@pytest.mark.parametrize("size", ["4x3", "4x*"])
@pytest.mark.parametrize("written", ["tabledata", "binary-inline", "binary2-inline"])
def test_stilts_arrays_of_strings(carry, tmp_path, written, size):
    want = [["ab", "cdef", "g"], ["h i", "j", "klm"][: 3 if size == "4x3" else 2]]
    rows = "".join(
        f"<TR><TD>{ra}</TD><TD>{dec}</TD><TD>{''.join(word.ljust(4) for word in words)}</TD></TR>"
        for ra, dec, words in zip(*positions(2).values(), want, strict=True)
    )
    (tmp_path / "first.vot").write_text(
        '<VOTABLE version="1.4"><RESOURCE><TABLE><FIELD name="ra" datatype="double"/><FIELD name="dec" datatype="double"/>'
        f'<FIELD name="v" datatype="char" arraysize="{size}"/>'
        f"<DATA><TABLEDATA>{rows}</TABLEDATA></DATA></TABLE></RESOURCE></VOTABLE>"
    )
    stilts("tpipe", tmp_path / "first.vot", f"ofmt=votable-{written}", f"out={tmp_path}/in.vot")
    assert pq.read_table(carry(tmp_path / "in.vot", 2, tmp_path / "out.parquet")).sort_by("p")["v"].to_pylist() == want


def test_pyarrow_partitions(carry, tmp_path):
    n = 12
    want = pa.table(positions(n) | {"night": np.arange(n) % 3, "band": ["g", "K s/é", None, "100%"] * 3})
    pq.write_to_dataset(want, tmp_path / "in", partition_cols=["night", "band"])
    assert_same_arrow(carry(tmp_path / "in", n, tmp_path / "out.parquet"), want)


def test_fits_with_long_names_opens_in_astropy(carry, skybeam, tmp_path):
    names = ["x" * 68, "y" * 90 + "1", "y" * 90 + "2", "it's " * 13]
    flags = {name.strip(): [True, None, False] for name in names}
    pq.write_table(pa.table(positions(3) | flags), tmp_path / "in.parquet")
    got = Table.read(carry(tmp_path / "in.parquet", 3, tmp_path / "out.fits"))
    assert [got[name].tolist() for name in got.colnames[2:6]] == list(flags.values())
    assert [c["name"] for c in json.loads(skybeam("info", "out.fits", "--json").stdout)["columns"]][2:6] == list(flags)


def test_a_version_2_page_of_nulls_alone(skybeam, shared):
    source = shared.parent / "cases" / "datapage_v2_empty_datapage.snappy.parquet"
    assert "\n,50.0,50.0," in skybeam("cone", source, 50, 50, 1).stdout


@pytest.mark.parametrize(("codec", "step"), [("uncompressed", 1), ("lz4", 13), ("zstd", 1), ("stream", 7)])
def test_arrow_files(carry, tmp_path, codec, step):
    n, source = 20_000, tmp_path / "in"
    want = arrow_table(n).drop_columns("map")
    want = want.append_column("pair", pa.array([[i, None] if i % 9 else None for i in range(n)], pa.list_(pa.int16())))
    table = want.set_column(want.column_names.index("name"), "name", want["name"].dictionary_encode())
    table = table.set_column(len(table.columns) - 1, "pair", want["pair"].cast(pa.list_(pa.int16(), 2)))
    if codec == "stream":
        with pa.ipc.new_stream(source, table.schema) as writer:
            writer.write_table(table, max_chunksize=777)
    else:
        pyarrow.feather.write_feather(table, source, compression=codec, chunksize=9001)
    pq.write_table(want, tmp_path / "want.parquet")
    assert_same_arrow(carry(source, n, tmp_path / "out.parquet", step), pq.read_table(tmp_path / "want.parquet")[::step])


def plain_frame(n):
    frame = pd.DataFrame(positions(n))
    frame["id"] = pd.array([BIG + i if i % 5 else None for i in range(n)], "Int64")
    frame["name"] = [f'β "{i}", \n#' if i % 3 else None for i in range(n)]
    frame["flag"] = np.arange(n) % 2 == 0
    return frame


@pytest.mark.parametrize(("orient", "lines"), [("records", False), ("records", True), ("split", False), ("table", False)])
def test_pandas_json(carry, tmp_path, orient, lines):
    want = plain_frame(50)
    want.astype({"id": object}).to_json(tmp_path / "in", orient=orient, lines=lines, double_precision=12)
    got = pd.read_parquet(carry(tmp_path / "in", 50, tmp_path / "out.parquet"))
    pd.testing.assert_frame_equal(got[want.columns], want, check_dtype=False)
    assert got["id"].equals(want["id"])


def test_workbooks(carry, tmp_path):
    want = plain_frame(50)
    want["id"] = want["id"].astype("string")
    want["night"] = pd.date_range("2024-02-28 20:30", periods=50)
    want.to_excel(tmp_path / "in.xlsx", index=False, startrow=2)
    got = pq.read_table(carry(tmp_path / "in.xlsx", 50, tmp_path / "out.parquet"))
    assert got["id"].to_pylist() == [BIG + i if i % 5 else None for i in range(50)]
    assert [got[name][1].as_py() for name in ("name", "flag", "night")] == [want["name"][1], False, "2024-02-29T20:30:00"]

    others = {"id": [BIG, 7], "name": ["=1+1", None], "ok": [True, False]}
    pq.write_table(pa.table(positions(2) | others), tmp_path / "in.parquet")
    sheet = openpyxl.load_workbook(carry(tmp_path / "in.parquet", 2, tmp_path / "out.xlsx")).active
    assert [(cell.value, cell.data_type) for cell in sheet[2][2:5]] == [(str(BIG), "s"), ("=1+1", "s"), (True, "b")]
    assert [cell.value for cell in sheet[3][:5]] == [179.5, positions(2)["dec"][1], 7, None, False]


def test_a_position_that_a_spreadsheet_took_for_times(skybeam, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["RA", "Dec"])
    book.active.append([datetime.time(3, 10, 20, 400000), datetime.timedelta(hours=41, minutes=16, seconds=12)])
    book.save(tmp_path / "in.xlsx")
    assert json.loads(skybeam("info", "in.xlsx", "--json").stdout)["first_position"] == pytest.approx([47.585, 41.27], abs=1e-9)


ASTROPY_DATA = Path(astropy.__file__).parent / "io" / "ascii" / "tests" / "data"


def assert_read_as_astropy_does(skybeam, tmp_path, source, want, *position):
    skybeam("group", source, *position, "--radius", "1mas", "--unit1", "deg", "-o", "out.parquet")
    got = pq.read_table(tmp_path / "out.parquet")
    described = json.loads(skybeam("info", source, *position, "--unit1", "deg", "--json").stdout)["columns"]
    assert [column["name"] for column in described] == want.colnames
    for column in described:
        name = column["name"]
        assert got[name].to_pylist() == want[name].tolist(), name
        assert want[name].unit == (u.Unit(column["unit"], format="cds", parse_strict="silent") if "unit" in column else None)
        assert column.get("description", "") == (want[name].description or ""), name


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name",
    ["cds.dat", "cdsFunctional.dat", "cdsFunctional2.dat", "cds_mrt_dashes.txt", "vizier/table1.dat", "vizier/table5.dat.gz"]
    + [f"cds/{name}.dat" for name in ("description/table", "glob/lmxbrefs", "multi/lhs2065", "multi/lp944-20", "null/table")],
)
def test_published_cds_tables(skybeam, tmp_path, name):
    """These are the tables that astropy tests itself on. Few have a position, so a folder's name gives them one."""
    if not ASTROPY_DATA.is_dir():
        pytest.skip("this astropy was installed without its tests")
    source, folder = ASTROPY_DATA / name, tmp_path / "in" / "lon=1" / "lat=2"
    readme = source.with_name("ReadMe") if "/" in name else None
    folder.mkdir(parents=True)
    for file in filter(None, (source, readme)):
        shutil.copy(file, folder)
    want = ascii.read(source, format="cds", readme=readme and str(readme))
    want["lon"], want["lat"] = 1, 2
    assert_read_as_astropy_does(skybeam, tmp_path, f"in/*/*/{source.name}", want, "--ra1", "lon", "--dec1", "lat")


def test_machine_readable_tables_that_astropy_writes(skybeam, tmp_path):
    table = astropy_table(300)["ra", "dec", "id", "short", "flux", "name"]
    table["flux"] = MaskedColumn(np.arange(300) / 8, mask=table["flux"].mask, unit="mJy")
    table["flux"].description = "How bright it is, " * 6 + "in the end"
    table.write(tmp_path / "in.txt", format="ascii.mrt")
    assert_read_as_astropy_does(skybeam, tmp_path, "in.txt", ascii.read(tmp_path / "in.txt", format="mrt"))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("written", ["ascii.tdat", "ascii.fixed_width_two_line", "ascii.rst", "ascii.fixed_width"])
def test_astropy_layouts(carry, tmp_path, written):
    want = astropy_table()["ra", "dec", "short", "name"]
    want.write(tmp_path / "in.txt", format=written)
    got = pq.read_table(carry(tmp_path / "in.txt", len(want), tmp_path / "out.parquet"))
    for name in want.colnames:
        assert got[name].to_pylist() == want[name].tolist(), name
