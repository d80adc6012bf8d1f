"""What a table's columns are is kept, whatever their library."""

import datetime
import decimal

import astropy.units as u
import numpy as np
import pandas as pd
import polars as pl
import polars.testing
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from astropy.coordinates import FK4, SkyCoord
from astropy.table import Column, MaskedColumn, QTable, Table
from astropy.time import Time, TimeDelta
from astropy.utils.masked import Masked

import skybeam

pytestmark = pytest.mark.filterwarnings("ignore::skybeam.Hint")

RA, DEC, BIG = [30.0, 40.0, 50.0], [-5.0, 0.0, 5.0], 2**63 - 1
# A has a partner for the last row of the tables below, and then a row with none.
LIST = {"RAJ2000": [50.0, 99.0], "DEJ2000": [5.0, 9.0]}


def frame():
    made = pd.DataFrame(
        {
            "ra": RA,
            "dec": DEC,
            "id": [BIG - 2, BIG - 1, BIG],
            "unsigned": np.array([1, 2, 2**64 - 1], np.uint64),
            "small": pd.array([1, None, 3], "Int8"),
            "flag": [True, False, True],
            "half": np.array([1, 2, np.nan], np.float16),
            "band": pd.Categorical(["r", None, "g"], ["u", "r", "g"], ordered=True),
            "when": pd.to_datetime(["2020-01-01 00:00:00.000000001", None, "2021-06-01 00:00:00.0"]).tz_localize(
                "America/Santiago"
            ),
            "long": pd.to_timedelta([1, 2, None], "s"),
            "night": pd.period_range("2020-01-01", periods=3, freq="D"),
            "name": ["a", None, "é"],
            "plain": pd.Series(["a", None, "c"], dtype=object),
            "thing": [{"a": 1}, np.arange(3), 7],
            7: [1j, 2j, 3j],
        }
    )
    made.attrs = {"survey": "mine", "units": {"ra": "deg"}}
    return made


@pytest.mark.parametrize("way", [{}, {"runner": "direct"}])
@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(3),
        pd.Index([BIG, 5, 5], name="source"),
        pd.Index(["x", "y", "z"]),
        pd.MultiIndex.from_arrays([[1, 1, 2], ["a", "b", "c"]], names=["field", None]),
        pd.date_range("2020-01-01", periods=3, tz="UTC", name="day"),
    ],
)
def test_pandas(index, way):
    a = frame().set_axis(index)
    result = skybeam.match(a, pd.DataFrame(LIST), join="left", **way)
    pd.testing.assert_frame_equal(result[list(a)], a, check_exact=True, check_freq=False)
    assert result.attrs == {"survey": "mine", "units": {"ra": "deg", "sep_arcsec": "arcsec"}}
    result.loc[result.index[-1], ["sep_arcsec", "ra"]] = 1.0  # the result is the user's own to change
    assert a.ra.tolist() == RA


def test_pandas_with_missing_rows():
    b = frame().set_axis(pd.Index([BIG, 5, BIG - 7], name="source"))
    result = skybeam.match(pd.DataFrame(LIST, index=["p", "q"]), b, join="left")
    assert result.index.tolist() == ["p", "q"] and result.loc["q", list(b)].isna().all()
    assert result.loc["p", ["source", "id", "unsigned", "flag"]].tolist() == [BIG - 7, BIG, 2**64 - 1, True]
    assert [result[name].dtype for name in ("band", "when", "small")] == [b[name].dtype for name in ("band", "when", "small")]
    assert skybeam.match(b, pd.DataFrame(LIST), join="right").index.tolist() == [BIG - 7, pd.NA]
    merged = skybeam.merge(b, pd.DataFrame(LIST))
    assert merged.index.tolist() == [0, 1, 2, 3] and merged.source.tolist() == [BIG, 5, BIG - 7, pd.NA]
    means = skybeam.group(b, radius="12deg", keep="mean", id="source", aggregate="max(when)")
    assert means.group_id.tolist() == [BIG] and means.max_when.dtype == b.when.dtype and means.max_when[0] == b.when.max()
    assert skybeam.read(b, where1="source == 5").index.tolist() == [5]
    assert skybeam.match(b, radius="12deg", find="best1").source_2.tolist()[::2] == [5, 5]


def table(cls):
    return cls(
        {
            "ra": Column(np.array(RA, ">f8"), unit="deg", format=".2f", description="where", meta={"ucd": "pos.eq.ra;meta.main"}),
            "dec": np.radians(DEC) * u.rad,
            "id": MaskedColumn([BIG - 2, BIG - 1, BIG], mask=[0, 1, 0], fill_value=-7),
            "flux": MaskedColumn([1.0, 2.0, 3.0], mask=[1, 0, 0], unit="mJy", dtype="f4"),
            "mag": [1.0, 2.0, 3.0] * u.ABmag,
            "name": np.array([b"a", b"bb", b"ccc"]),
            "stamp": np.arange(18).reshape(3, 2, 3),
            "when": Time([58000.1, 58001.2, 58002.3], format="mjd", scale="tt"),
            "long": TimeDelta([1, 2, 3] * u.day),
            "host": SkyCoord([1, 2, 3], [4, 5, 6], unit="deg", frame="galactic"),
        },
        meta={"survey": ["mine"]},
    )


def assert_same_column(got, wanted):
    assert type(got) is type(wanted) and got.shape == wanted.shape and np.all(got == wanted)
    for attribute in ("unit", "dtype", "fill_value", "scale"):
        assert getattr(got, attribute, None) == getattr(wanted, attribute, None)
    for attribute in ("format", "description", "meta"):
        assert (getattr(got.info, attribute) or None) == (getattr(wanted.info, attribute) or None)
    assert np.array_equal(getattr(got, "mask", False), getattr(wanted, "mask", False))


@pytest.mark.parametrize("way", [{}, {"runner": "direct"}])
@pytest.mark.parametrize("cls", [Table, QTable])
def test_astropy(cls, way):
    a = table(cls)
    result = skybeam.match(a, LIST, join="left", **way)
    assert type(result) is cls and result.meta == a.meta and result["sep_arcsec"].unit == u.arcsec
    assert result["sep_arcsec"].mask.tolist() == [True, True, False]
    for name in a.colnames:
        assert_same_column(result[name], a[name])


@pytest.mark.parametrize("cls", [Table, QTable])
@pytest.mark.parametrize("rows", [3, 0])
def test_astropy_with_missing_rows(cls, rows):
    b = table(cls)[:rows]
    result = skybeam.match(cls(LIST), b, join="left")
    for name in b.colnames:
        assert np.all(result[name].mask[1]) and getattr(result[name], "unit", None) == getattr(b[name], "unit", None)
        assert rows == 0 or (np.all(result[name][0] == b[name][2]) and not np.any(result[name].mask[0]))
    assert result["ra"].info.description == "where" and not np.any(b["when"].mask)


def test_astropy_to_other_tables_and_files():
    b = table(QTable)
    arrow = skybeam.match(pa.table(LIST), b)
    [row] = arrow.to_pylist()
    assert (row["id"], row["name"], row["stamp"], row["long"]) == (BIG, "ccc", list(range(12, 18)), 3 * 86400)
    assert (
        abs(row["when"] - b["when"][2].datetime) < datetime.timedelta(microseconds=2)
        and row["host.ra"] == b["host"].icrs.ra.deg[2]
    )
    assert arrow.schema.field("flux").metadata == {b"unit": b"mJy"}
    assert skybeam.match(pd.DataFrame(LIST), b).attrs["units"]["flux"] == "mJy"

    skybeam.match(b, LIST, join="left", output="out.fits")
    for saved in (Table.read("out.fits"), skybeam.read("out.fits", into="astropy")):
        assert saved["flux"].unit == u.mJy and saved["id"].tolist() == [BIG - 2, None, BIG] and saved["dec"].unit == u.rad
        assert np.array_equal(np.vstack(saved["stamp"]), b["stamp"].reshape(3, 6))


def test_an_id_with_a_unit_stays_an_integer():
    b = Table({"ra": RA, "dec": DEC, "id": Column([1, 2, BIG], unit="ct", description="mine")})
    for join in ("inner", "left"):
        ids = skybeam.match(QTable(LIST), b, join=join)["id"]
        assert int(ids.value[0]) == BIG and ids.unit == u.ct and ids.info.description == "mine"


def test_a_file_gives_its_units_masks_and_shapes():
    b = table(Table)["ra", "dec", "id", "flux", "name", "stamp"]
    b.write("b.fits")
    result = skybeam.match(QTable(LIST), "b.fits", join="outer")
    assert (
        result["flux"].unit == u.mJy
        and isinstance(result["flux"], Masked)
        and result["id"].tolist() == [BIG, None, BIG - 2, None]
    )
    assert np.array_equal(result["stamp"][0], b["stamp"][2]) and result["stamp"].mask[1].all()


@pytest.mark.parametrize("frame", ["icrs", "galactic", FK4(equinox="B1900"), "barycentricmeanecliptic", "supergalactic"])
def test_a_skycoord_in_any_frame(frame):
    coordinates = SkyCoord(RA, DEC, unit="deg").transform_to(frame)
    result = skybeam.match(coordinates, LIST, radius=1 * u.mas)
    assert type(result) is Table and result.colnames == ["coord", "RAJ2000", "DEJ2000", "sep_arcsec"]
    assert np.all(result["coord"] == coordinates[2:])
    assert skybeam.match(pd.DataFrame(LIST), coordinates, radius=1 * u.mas)["coord.ra"].tolist() == pytest.approx([50])
    assert len(skybeam.cone(Table({"c": coordinates, "n": [1, 2, 3]}), coordinates[1], 0.1 * u.deg)) == 1


def test_a_skycoord_moves_as_astropy_moves_it():
    star = SkyCoord(
        [269.45] * u.deg, [4.69] * u.deg, [1.83] * u.pc, pm_ra_cosdec=[-800] * u.mas / u.yr, pm_dec=[10.3] * u.arcsec / u.yr,
        radial_velocity=[-110] * u.km / u.s, obstime=Time(2016.0, format="jyear"),
    )  # fmt: skip
    then = Time([1990.0], format="jyear")
    plate = Table({"coord": SkyCoord(star.apply_space_motion(then).frame.data.without_differentials()), "date": then})
    assert len(skybeam.match(star.galactic, plate, epoch2="date", radius=0.005)) == 1
    assert len(skybeam.match(star, plate, epoch=then[0], radius=0.005)) == 1
    dated = SkyCoord(star.frame, obstime=star.obstime.reshape(1))
    assert skybeam.match(dated, plate, epoch=1990, radius=0.005, output="out.csv").pairs == 1


def arrow_table():
    columns = {
        "ra": RA,
        "dec": DEC,
        "id": pa.array([BIG, None, BIG - 1]),
        "band": pa.array(["r", None, "g"]).dictionary_encode(),
        "view": pa.array(["a", None, "a text that is longer than twelve bytes"], pa.string_view()),
        "when": pa.array([1, None, 3], pa.timestamp("ns", "Asia/Tokyo")),
        "day": pa.array([1, None, 3], pa.date32()),
        "price": [decimal.Decimal("1.10"), None, decimal.Decimal("3.30")],
        "curve": [[1.0, None], None, []],
        "fit": [{"a": 1}, None, {"a": None}],
    }
    return pa.table(columns, metadata={"survey": "mine"})


@pytest.mark.parametrize("way", [{}, {"runner": "direct"}])
def test_arrow_and_polars(way):
    a = arrow_table()
    a = a.cast(a.schema.set(0, pa.field("ra", pa.float64(), False, {"unit": "deg", "own": "note"})))
    assert skybeam.match(a, LIST, join="left", **way).select(a.column_names).equals(a, check_metadata=True)
    assert skybeam.match(LIST, a, join="left", **way).select(a.column_names).to_pylist() == [
        a.to_pylist()[2],
        dict.fromkeys(a.column_names),
    ]
    assert skybeam.read(a.to_batches()[0]).equals(a.to_batches()[0])
    assert len(skybeam.read(a, where1="band == 'g' and view != 'a' and price > 2 and id > 5")) == 1

    a = pl.from_arrow(a).with_columns(level=pl.Series(["hi", "lo", None], dtype=pl.Enum(["lo", "hi"])))
    polars.testing.assert_frame_equal(skybeam.match(a, LIST, join="left", **way).select(a.columns), a)
    polars.testing.assert_frame_equal(skybeam.read(a.lazy(), where1="level == 'lo'"), a[1].lazy())


def test_a_dict_keeps_its_units_and_masks():
    a = {"ra": np.radians(RA) * u.rad, "dec": DEC * u.deg, " n ": np.ma.array(np.array([1, 2, 3], ">i2"), mask=[0, 0, 1])}
    for way in ({}, {"runner": "direct"}):
        result = skybeam.match(a, LIST, **way)
        assert result[" n "].to_pylist() == [None] and result.schema.field("ra").metadata == {b"unit": b"rad"}


def test_what_the_header_of_its_file_said_still_holds():
    old = SkyCoord(RA, DEC, unit="deg").transform_to(FK4())
    Table({"ra": old.ra.deg, "dec": old.dec.deg}, meta={"RADESYS": "FK4", "EQUINOX": 1950.0}).write("old.fits")
    a = Table.read("old.fits")
    assert len(skybeam.match(a, LIST, radius=0.01)) == skybeam.match(a, LIST, radius=0.01, output="out.csv").pairs == 1
    assert len(skybeam.match(skybeam.match(LIST, a, columns1="RAJ2000"), LIST, ra1="ra", dec1="dec", radius=0.01)) == 1
    for first in (skybeam.match(Table(LIST), a, join="right"), skybeam.read("old.fits", into="pandas")):
        assert len(skybeam.match(first, LIST, ra1="ra", dec1="dec", radius=0.01)) == 1
    for first in (skybeam.match(a, LIST, join="outer"), skybeam.group(a, keep="mean")):  # these positions are ICRS
        assert len(skybeam.match(first, {"ra": RA, "dec": DEC}, radius=0.01)) == 3
    assert len(skybeam.match(Table({"coord": old}, meta=a.meta), LIST, radius=0.01)) == 1

    QTable({"ra": np.radians(RA) * u.rad, "dec": np.radians(DEC) * u.rad}).write("radians.parquet")
    result = skybeam.match(pq.read_table("radians.parquet"), LIST)
    assert len(result) == 1 and result.schema.field("ra").metadata[b"unit"] == b"rad"


def test_what_a_file_cannot_hold_is_named():
    with pytest.raises(TypeError, match="column thing cannot be converted"):
        skybeam.match(frame(), LIST, output="out.parquet")
    with pytest.raises(ValueError, match="several columns named 'ra'"):
        skybeam.match(pd.DataFrame([[1, 2, 3]], columns=["ra", "dec", "ra"]), LIST)
