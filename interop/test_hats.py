"""Indexes against LSDB, hats and ACID, and regions against astropy and MOCPy."""

import io
import logging
import shutil
import subprocess
import sys

import astropy.units as u
import healpy
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from astropy.coordinates import SkyCoord

lsdb = pytest.importorskip("lsdb")
validation = pytest.importorskip("hats.io.validation")
skymap = pytest.importorskip("hats.io.skymap")
mocpy = pytest.importorskip("mocpy")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")  # LSDB's use of pandas


def rows_of(done):
    return pd.read_csv(io.StringIO(done.stdout))


def check_valid(path, caplog):
    caplog.clear()
    with caplog.at_level(logging.WARNING):
        assert validation.is_valid_collection(path, strict=True)
    assert not caplog.records


def scatter(path, seed, rows, ra=(0, 360), dec=(-90, 90)):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({
        "id": np.arange(rows) + seed * 10**15,
        "ra": rng.uniform(*ra, rows),
        "dec": np.degrees(np.arcsin(rng.uniform(*np.sin(np.radians(dec)), rows))),
    })
    table.to_parquet(path)
    return table


def test_lsdb_opens_an_index_and_its_appended_rows(skybeam, tmp_path, caplog):
    first = scatter(tmp_path / "first.parquet", 1, 20_000)
    second = scatter(tmp_path / "second.parquet", 2, 5_000, ra=(10, 30), dec=(0, 20))
    skybeam("index", "first.parquet", "-o", "stars", "--leaf-rows", 1000, "--margin", "10arcmin")
    for want in (first, pd.concat([first, second])):
        check_valid(tmp_path / "stars", caplog)
        got = lsdb.open_catalog(tmp_path / "stars").compute()
        assert list(got.columns) == ["id", "ra", "dec"]
        assert got.index.is_monotonic_increasing
        ra, dec = (got[name].to_numpy(float) for name in ("ra", "dec"))
        assert (got.index == healpy.ang2pix(2**29, ra, dec, nest=True, lonlat=True)).all()
        assert (got.sort_values("id").to_numpy(object) == want.to_numpy(object)).all()
        counts = np.bincount(healpy.ang2pix(2**7, ra, dec, nest=True, lonlat=True), minlength=12 * 4**7)
        assert (healpy.read_map(tmp_path / "stars/catalog/point_map.fits", nest=True) == counts).all()
        assert (skymap.read_skymap(lsdb.open_catalog(tmp_path / "stars").hc_structure, None) == counts).all()
        skybeam("index", "second.parquet", "-o", "stars", "--append")


def test_lsdb_matches_two_indexes_as_we_do(skybeam, tmp_path):
    # B ends at RA 90, an edge of cells of every order, so that its margin in empty sky is needed.
    scatter(tmp_path / "a.parquet", 1, 20_000, ra=(80, 95), dec=(45, 55))
    scatter(tmp_path / "b.parquet", 2, 20_000, ra=(80, 90), dec=(45, 55))
    skybeam("index", "a.parquet", "-o", "a", "--leaf-rows", 4000)
    skybeam("index", "b.parquet", "-o", "b", "--leaf-rows", 1000, "--margin", "3arcmin")
    ours = rows_of(skybeam("match", "a", "b", "--find", "best1", "--radius", "3arcmin")).sort_values("id_1")
    a, b = (lsdb.open_catalog(tmp_path / name) for name in "ab")
    theirs = a.crossmatch(b, radius_arcsec=180, suffixes=("_1", "_2"), suffix_method="all_columns").compute().sort_values("id_1")
    assert (ours.ra_1 > 90).any()
    assert ours[["id_1", "id_2"]].to_numpy().tolist() == theirs[["id_1", "id_2"]].to_numpy().tolist()
    np.testing.assert_allclose(ours.sep_arcsec, theirs["_dist_arcsec"].to_numpy(float), atol=1e-5)


ACID_MATCH = """
import acid, astropy.units as u
acid.init(".", workers=1)
a, b = acid.open("./a"), acid.open("./b")
a.crossmatch(b, radius=3 * u.arcmin).to_pandas().to_parquet("theirs.parquet")
"""


def test_acid_matches_two_indexes_as_we_do(skybeam, tmp_path):
    scatter(tmp_path / "a.parquet", 1, 5_000, ra=(80, 95), dec=(45, 55))
    scatter(tmp_path / "b.parquet", 2, 5_000, ra=(80, 90), dec=(45, 55))
    for name in "ab":
        skybeam("index", f"{name}.parquet", "-o", name, "--leaf-rows", 1000, "--margin", "3arcmin")
    ours = rows_of(skybeam("match", "a", "b", "--find", "best1", "--radius", "3arcmin"))
    subprocess.run([sys.executable, "-c", ACID_MATCH], cwd=tmp_path, check=True)
    theirs = pd.read_parquet(tmp_path / "theirs.parquet")
    assert sorted(zip(theirs.id, theirs.id_b, strict=True)) == sorted(zip(ours.id_1, ours.id_2, strict=True)) != []


@pytest.mark.parametrize("name", ["ztf_nested_float32.parquet", "gaia_archive_dr3.fits", "gaia_archive_dr3.csv"])
def test_real_tables_index_without_loss(skybeam, shared, tmp_path, caplog, name):
    source = shared / "catalogs" / "zoo" / name
    skybeam("index", source, "-o", "indexed")
    check_valid(tmp_path / "indexed", caplog)
    for kind, path in (("raw", source), ("indexed", "indexed")):
        skybeam("cone", path, 0, 0, "180deg", "-o", f"{kind}.parquet")
    raw, indexed = (pq.read_table(tmp_path / f"{kind}.parquet") for kind in ("raw", "indexed"))
    raw = raw.select([name for name in raw.column_names if name != "_healpix_29"])
    assert (raw.column_names, raw.schema.types) == (indexed.column_names, indexed.schema.types)
    assert sorted(map(repr, raw.to_pylist())) == sorted(map(repr, indexed.to_pylist()))
    assert len(lsdb.open_catalog(tmp_path / "indexed").compute()) == len(raw)


def test_leaf_folders_and_default_columns(skybeam, shared, tmp_path):
    original = shared / "catalogs" / "zoo" / "hats_synthetic" / "small_sky_xmatch"
    copy = shutil.copytree(original, tmp_path / "folders", copy_function=shutil.copyfile)
    for folder in (copy, *copy.rglob("*/")):
        folder.chmod(0o755)
    for leaf in list(copy.rglob("Npix=*.parquet")):
        table = pq.read_table(leaf, partitioning=None)
        table = table.append_column("lc", pa.array([[{"t": float(i)}] for i in range(len(table))]))
        leaf.unlink()
        leaf.with_suffix("").mkdir()
        pq.write_table(table[:5], leaf.with_suffix("") / "one.parquet")
        pq.write_table(table[5:], leaf.with_suffix("") / "two.parquet")
    properties = copy / "hats.properties"
    properties.write_text(properties.read_text().replace("suffix=.parquet", "suffix=/") + "\nhats_cols_default=id lc.t\n")

    whole_sky = (0, 0, "180deg")
    usual = rows_of(skybeam("cone", copy, *whole_sky))
    assert list(usual.columns) == ["id", "lc", "ra", "dec", "sep_arcsec"]
    assert sorted(usual.id) == sorted(lsdb.open_catalog(original).compute()["id"])
    assert {"_healpix_29", "ra_error"} <= set(rows_of(skybeam("cone", copy, *whole_sky, "--columns1", "all")).columns)


@pytest.mark.parametrize("form", ["fits", "fits-1", "ascii", "json"])
def test_regions_select_what_astropy_and_mocpy_do(skybeam, tmp_path, form):
    table = scatter(tmp_path / "a.parquet", 1, 50_000)
    skybeam("index", "a.parquet", "-o", "a", "--leaf-rows", 2000)
    sky = SkyCoord(table.ra.to_numpy(), table.dec.to_numpy(), unit="deg")
    moc = mocpy.MOC.from_cone(lon=2 * u.deg, lat=-70 * u.deg, radius=25 * u.deg, max_depth=8)
    moc.save(str(tmp_path / "moc"), format=form.removesuffix("-1"), pre_v2=form == "fits-1")
    cases = {
        ("--moc", "moc"): moc.contains_skycoords(sky),
        ("--cone", "359,80,15deg"): sky.separation(SkyCoord(359, 80, unit="deg")).deg <= 15,
        ("--box", "350,20,-30,5"): ((table.ra >= 350) | (table.ra <= 20)) & table.dec.between(-30, 5),
    }
    for flags, inside in cases.items():
        for path in ("a", "a.parquet"):
            got = rows_of(skybeam("match", path, "a", *flags, "--radius", "1mas"))
            assert sorted(got.id_1) == list(table.id[inside]) != []


def test_a_match_written_as_hats_opens_in_lsdb(skybeam, shared, tmp_path, caplog):
    pair = shared / "catalogs" / "pairs" / "gaia_catwise"
    inputs = (pair / "gaia", pair / "catwise", "--columns2", "all")
    want = rows_of(skybeam("match", *inputs))
    skybeam("match", *inputs, "-o", "matched.hats")
    check_valid(tmp_path / "matched.hats", caplog)
    got = lsdb.open_catalog(tmp_path / "matched.hats").compute()
    assert sorted(zip(got["source_id"], got["cntr"], strict=True)) == sorted(zip(want.source_id, want.cntr, strict=True))
    ra, dec = (got[name].to_numpy(float) for name in ("ra_1", "dec_1"))
    assert (got.index == healpy.ang2pix(2**29, ra, dec, nest=True, lonlat=True)).all()
