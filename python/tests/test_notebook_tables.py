"""Tables in the states that notebooks leave them in."""

import astropy.units as u
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import QTable, Table

import skybeam

RA, DEC = np.array([10.0, 20.0, 30.0]), np.array([1.0, 2.0, 3.0])


@pytest.mark.parametrize("kind", [Table, QTable])
def test_no_other_rows_values_lie_under_the_mask_of_a_gap(kind):
    b = kind({"coord": SkyCoord(RA[:1], DEC[:1], unit="deg"), "mag": [5.0] * u.mag, "n": [7], "name": ["x"]})
    joined = skybeam.match(kind({"ra": RA, "dec": DEC}), b, join="left", quiet=True)
    assert np.isnan(np.asarray(joined["mag"])[1:]).all() and np.isnan(np.asarray(joined["coord"].ra)[1:]).all()
    assert np.asarray(joined["n"]).tolist() == [7, 0, 0] and np.asarray(joined["name"]).tolist() == ["x", "", ""]
    assert joined["mag"].mask.tolist() == joined["coord"].mask.tolist() == [False, True, True]
    assert b["coord"].ra.deg == [10] and b["n"] == [7]


def test_the_bytes_that_a_fits_table_leaves_in_pandas_are_text():
    frame = pd.DataFrame({"ra": [b"00:40:00", b"01:20:00"], "dec": [b"+01:00:00", b"+02:00:00"], "name": [b"x", b"y"]})
    frame["raw"] = [b"\xff", b"\xfe"]
    b = pd.DataFrame({"RAJ2000": RA, "DEJ2000": DEC})
    assert skybeam.match(frame, b, where1="name != 'x'", quiet=True)["name"].tolist() == [b"y"]
    skybeam.match(frame, b, output="out.parquet", quiet=True)
    assert pq.read_table("out.parquet").select(["name", "raw"]).to_pydict() == {"name": ["x", "y"], "raw": [b"\xff", b"\xfe"]}


@pytest.mark.parametrize("keywords", [{"where1": "thing != 'x'"}, {"where": "a.thing != 'x'"}])
def test_a_condition_on_a_column_of_objects_is_refused(keywords):
    frame = pd.DataFrame({"ra": RA, "dec": DEC, "thing": [object()] * 3})
    with pytest.raises(ValueError, match="thing"):
        skybeam.match(frame, frame, quiet=True, **keywords)


@pytest.mark.parametrize("frame", ["icrs", "galactic", "fk5"])
def test_an_unknown_distance_or_radial_velocity_loses_neither_position_nor_motion(frame):
    motion = {"pm_ra_cosdec": [1000.0] * 3 * u.mas / u.yr, "pm_dec": [-500.0] * 3 * u.mas / u.yr}
    flat = SkyCoord(RA, DEC, unit="deg", **motion).transform_to(frame)
    names = [*flat.representation_component_names][:2] + [*flat.get_representation_component_names("s")][:2]
    parts = {name: getattr(flat, name) for name in names}
    deep = SkyCoord(frame=frame, distance=[np.nan, 50, 60] * u.pc, radial_velocity=[3, np.nan, 5] * u.km / u.s, **parts)
    got = skybeam.read(deep, into="pandas")
    np.testing.assert_allclose(got[["coord.ra", "coord.dec"]], np.column_stack([RA, DEC]), atol=1e-9)
    np.testing.assert_allclose(got[["coord.pm_ra_cosdec", "coord.pm_dec"]], [[1000, -500]] * 3, atol=1e-6)
    np.testing.assert_allclose(got[["coord.distance", "coord.radial_velocity"]], [[np.nan, 3], [50, np.nan], [60, 5]], atol=1e-6)
    assert np.isnan(deep.distance[0])


@pytest.mark.parametrize("keywords", [{}, {"columns1": ["ra"]}, {"runner": "prism"}])
def test_a_column_of_b_does_not_take_the_name_of_the_index(keywords):
    a = pd.DataFrame({"id": [1, 2, 3], "ra": RA, "dec": DEC})
    matched = skybeam.match(a.set_index("id"), a.assign(id=[7, 8, 9]), columns2=["id"], quiet=True, **keywords).reset_index()
    assert matched["id"].tolist() == [1, 2, 3] and matched["id_2"].tolist() == [7, 8, 9] and "id_1" not in matched


def test_a_skycoord_is_chosen_by_its_name_where_only_its_parts_are_carried():
    b = Table({"coord": SkyCoord(RA, DEC, unit="deg"), "n": [1, 2, 3]})
    matched = skybeam.match(pd.DataFrame({"ra": RA, "dec": DEC}), b, columns2=["coord"], quiet=True)
    assert list(matched) == ["ra", "dec", "coord.ra", "coord.dec", "sep_arcsec"]


def test_intervals_are_written_as_text():
    frame = pd.DataFrame({"ra": RA, "dec": DEC, "bin": pd.cut(RA, [0, 15, 40])})
    skybeam.match(frame, frame[["ra", "dec"]], output="out.csv", quiet=True)
    assert pd.read_csv("out.csv")["bin"].tolist() == ["(0, 15]", "(15, 40]", "(15, 40]"]


@pytest.mark.parametrize("table", [pd.Series({"ra": 1.0, "dec": 2.0}), {"ra": 1.0, "dec": 2.0}])
def test_one_row_is_not_a_table(table):
    with pytest.raises(TypeError, match="array"):
        skybeam.read(table)
