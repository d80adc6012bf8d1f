"""Real catalogues, matched by Skybeam and by astropy and STILTS."""

import shutil
import subprocess

import astropy.units as u
import duckdb
import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest
from astropy.coordinates import Distance, SkyCoord
from astropy.cosmology import Planck18
from astropy.table import Table
from astropy.time import Time

from bench import surveys

needs_stilts = pytest.mark.skipif(not shutil.which("stilts"), reason="STILTS is not installed")


def leaf(shared, name):
    return next((shared / "catalogs/pairs/gaia_catwise" / name).glob("*/dataset/*/*/Npix=512.parquet"))


@pytest.fixture(params=["fermi", "gaia"])
def real(request, shared):
    """Two files, their tables as id, ra and dec, the names of their ids, a radius, and the rows of best1."""
    if request.param == "gaia":
        paths, ids = [leaf(shared, "gaia"), leaf(shared, "catwise")], ["source_id", "cntr"]
        frames = [pd.read_parquet(p).reset_index()[[i, "ra", "dec"]].set_axis(["id", "ra", "dec"], axis=1)
                  for p, i in zip(paths, ids, strict=True)]
        return paths, frames, ids, 1, 10570
    paths = [shared / f"catalogs/pairs/fermi_allsky/{name}.fit.gz" for name in ("3fhl", "3fgl")]
    tables = [Table.read(path, hdu=1, unit_parse_strict="silent") for path in paths]
    frames = [pd.DataFrame({"id": [n.strip() for n in t["Source_Name"]], "ra": np.array(t["RAJ2000"], float),
                            "dec": np.array(t["DEJ2000"], float)}) for t in tables]
    return paths, frames, ["Source_Name"] * 2, 360, 1256


@pytest.mark.parametrize("out", ["out.parquet", "out/"])
def test_best1_equals_astropy_in_every_reader(skybeam, tmp_path, real, out):
    paths, (a, b), ids, radius, rows = real
    skybeam("match", *paths, "--radius", radius, "--find", "best1", "-o", out)
    nearest, sep, _ = SkyCoord(a.ra, a.dec, unit="deg").match_to_catalog_sky(SkyCoord(b.ra, b.dec, unit="deg"))
    close = sep.arcsec <= radius
    want = dict(zip(zip(a.id[close], b.id.to_numpy()[nearest[close]], strict=True), sep.arcsec[close], strict=True))
    assert len(want) == rows

    path = tmp_path / out
    names = ids if ids[0] != ids[1] else [f"{ids[0]}_1", f"{ids[1]}_2"]
    for frame in (pyarrow.parquet.read_table(path).to_pandas(), pd.read_parquet(path),
                  duckdb.read_parquet(str(path / "*.parquet" if path.is_dir() else path)).df()):
        got = dict(zip(zip(frame[names[0]], frame[names[1]], strict=True), frame.sep_arcsec, strict=True))
        assert len(frame) == rows and got == pytest.approx(want, abs=1e-6)


@pytest.fixture(scope="module")
def crowded(shared, tmp_path_factory):
    """Gaia and CatWISE as id, ra, dec and err, the errors widened until many rows have several partners."""
    folder = tmp_path_factory.mktemp("crowded")
    for name, key in (("gaia", "source_id"), ("catwise", "cntr")):
        frame = pd.read_parquet(leaf(shared, name)).reset_index()
        frame = frame.assign(id=frame[key], err=frame.pos_err.astype(float) * 20 + 1)
        frame[["id", "ra", "dec", "err"]].to_csv(folder / f"{name}.csv", index=False)
    return folder / "gaia.csv", folder / "catwise.csv"


def stilts(tmp_path, *words):
    subprocess.run(["stilts", *words, f"out={tmp_path / 'stilts.csv'}", "progress=none"], check=True, capture_output=True)
    return pd.read_csv(tmp_path / "stilts.csv", dtype_backend="numpy_nullable")


def ids_of(frame):
    return sorted(frame.filter(regex="^id").fillna(-1).astype("int64").itertuples(index=False, name=None))


SELECTIONS = [("all", "1and2"), ("best1", "1and2"), ("best2", "1and2"), ("all", "1or2"), ("best2", "all1"), ("best1", "all2"),
              ("best2", "1not2"), ("best1", "2not1"), ("best1", "1xor2")]


@needs_stilts
@pytest.mark.parametrize("find,join", SELECTIONS)
def test_modes_and_joins_equal_stilts(skybeam, tmp_path, crowded, find, join):
    a, b = crowded
    want = stilts(tmp_path, "tmatch2", f"in1={a}", f"in2={b}", "matcher=sky", "params=15", "values1=ra dec", "values2=ra dec",
                  f"find={find}", f"join={join}")
    skybeam("match", a, b, "--radius", 15, "--find", find, "--join", join, "--block-rows", 500, "-o", "out.parquet")
    assert len(want) > 100 and ids_of(pd.read_parquet(tmp_path / "out.parquet")) == ids_of(want)


@needs_stilts
@pytest.mark.parametrize("find", ["all", "best1"])
def test_sum_of_errors_equals_stilts(skybeam, tmp_path, crowded, find):
    a, b = crowded
    want = stilts(tmp_path, "tmatch2", f"in1={a}", f"in2={b}", "matcher=skyerr", "params=10", "values1=ra dec err",
                  "values2=ra dec err", f"find={find}")
    skybeam("match", a, b, "--error1", "err:arcsec", "--error2", "err:arcsec", "--find", find, "--block-rows", 500,
            "-o", "out.parquet")
    got = pd.read_parquet(tmp_path / "out.parquet")
    assert ids_of(got) == ids_of(want)
    assert sorted(got.score) == pytest.approx(sorted(want.Separation), abs=1e-6)


@needs_stilts
def test_ellipses_equal_stilts(skybeam, tmp_path, crowded):
    rng = np.random.default_rng(1)
    for name, path in zip("ab", crowded, strict=True):
        rows = pd.read_csv(path)
        rows.assign(major=rng.uniform(2, 15, len(rows)), minor=rng.uniform(0.3, 2, len(rows)),
                    angle=rng.uniform(0, 180, len(rows))).to_csv(tmp_path / f"{name}.csv", index=False)
    want = stilts(tmp_path, "tmatch2", f"in1={tmp_path / 'a.csv'}", f"in2={tmp_path / 'b.csv'}", "matcher=skyellipse",
                  "params=15", "values1=ra dec major minor angle", "values2=ra dec major minor angle", "find=all")
    ellipse = "major,minor,angle:arcsec"
    skybeam("match", "a.csv", "b.csv", "--error1", ellipse, "--error2", ellipse, "-o", "out.parquet")
    both = want[["id_1", "id_2", "Separation"]].merge(pd.read_parquet(tmp_path / "out.parquet"), how="outer", indicator="side")
    # This field is near the pole, where north turns between two rows. That decides a few pairs that barely touch.
    ours, theirs = both[both.side == "right_only"], both[both.side == "left_only"]
    assert len(ours) + len(theirs) < len(both) / 1000 and (ours.score > 0.995).all() and (theirs.Separation > 1.99).all()


@needs_stilts
def test_groups_equal_stilts(skybeam, tmp_path, crowded):
    want = stilts(tmp_path, "tmatch1", f"in={crowded[1]}", "matcher=sky", "params=15", "values=ra dec", "action=identify")
    skybeam("group", crowded[1], "--radius", 15, "--block-rows", 500, "-o", "out.parquet")
    got = pd.read_parquet(tmp_path / "out.parquet")
    assert len(got) == len(want) and got.group_size.max() > 5
    assert set(got[got.group_size > 1].groupby("group_id").id.agg(frozenset)) == set(want.groupby("GroupID").id.agg(frozenset))


def propagation_error_mas(skybeam, tmp_path, stars, start, end):
    """Matches stars with astropy's positions for them at the end, so that the separations are the differences."""
    moving = SkyCoord(stars.ra.to_numpy() * u.deg, stars.dec.to_numpy() * u.deg, obstime=Time(start, format="jyear", scale="tdb"),
                      pm_ra_cosdec=stars.pmra.to_numpy() * u.mas / u.yr, pm_dec=stars.pmdec.to_numpy() * u.mas / u.yr,
                      distance=Distance(parallax=stars.parallax.to_numpy() * u.mas),
                      radial_velocity=stars.radial_velocity.to_numpy() * u.km / u.s)
    moved = moving.apply_space_motion(Time(end, format="jyear", scale="tdb"))
    stars.assign(ref_epoch=start).to_parquet(tmp_path / "a.parquet")
    pd.DataFrame({"ra": moved.ra.deg, "dec": moved.dec.deg, "year": end}).to_parquet(tmp_path / "b.parquet")
    errors = []
    for flags in (["--epoch", end], ["--epoch2", "year"]):
        skybeam("match", "a.parquet", "b.parquet", *flags, "--pm1", "pmra,pmdec,parallax,radial_velocity:mas/yr",
                "--find", "best1", "-o", "out.parquet", "--overwrite")
        got = pd.read_parquet(tmp_path / "out.parquet")
        assert list(got.ra_1) == list(stars.ra)
        errors.append(1000 * got.sep_arcsec.max())
    print(f"{start} to {end}: at most {max(errors):.2g} mas from astropy")
    return max(errors)


def test_propagation_equals_astropy_also_at_the_poles(skybeam, tmp_path):
    rng = np.random.default_rng(0)
    dec = np.concatenate([rng.uniform(-90, 90, 500), [90, -90, 89.9999, -89.99999]])
    stars = pd.DataFrame({"ra": rng.uniform(0, 360, dec.size), "dec": dec, "pmra": rng.normal(0, 500, dec.size),
                          "pmdec": rng.normal(0, 500, dec.size), "parallax": rng.uniform(20, 200, dec.size),
                          "radial_velocity": rng.normal(0, 50, dec.size)})
    assert propagation_error_mas(skybeam, tmp_path, stars, 2016.0, 1991.25) < 0.1


def test_barnards_star_over_a_century(skybeam, tmp_path):
    star = pd.DataFrame([{"ra": 269.448502525, "dec": 4.739420051, "pmra": -801.551, "pmdec": 10362.394, "parallax": 546.976,
                          "radial_velocity": -110.47}])
    assert propagation_error_mas(skybeam, tmp_path, star, 2016.0, 2116.0) < 2


@needs_stilts
def test_a_redshift_window_gives_the_pairs_of_stilts(skybeam, tmp_path):
    rng = np.random.default_rng(1)
    for name in "ab":
        galaxies = {"id": np.arange(3000), "ra": rng.uniform(10, 11, 3000), "dec": rng.uniform(40, 41, 3000)}
        pd.DataFrame(galaxies | {"cz": rng.uniform(0, 9000, 3000)}).to_csv(tmp_path / f"{name}.csv", index=False)
    theirs = stilts(tmp_path, "tmatch2", f"in1={tmp_path}/a.csv", f"in2={tmp_path}/b.csv", "matcher=sky+1d", "params=60 1000",
                    "values1=ra dec cz", "values2=ra dec cz", "find=all")
    skybeam("match", "a.csv", "b.csv", "--radius", 60, "--where", "abs(a.cz - b.cz) <= 1000", "-o", "out.csv")
    ours = pd.read_csv(tmp_path / "out.csv")
    assert len(ours) > 1000
    assert sorted(zip(ours.id_1, ours.id_2, strict=True)) == sorted(zip(theirs.id_1, theirs.id_2, strict=True))


@pytest.mark.parametrize("flags", [("--radius", "30kpc", "--redshift2", "z"), ("--radius2", "1.5*D25/2:arcmin")])
def test_only_one_transient_has_a_host(skybeam, tmp_path, shared, flags):
    skybeam("match", shared.parent / "cases/transients.csv", shared.parent / "cases/hosts.csv", *flags, "-o", "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")[["name", "gal"]].to_numpy().tolist() == [["T1", "G1"]]


def test_distances_in_kpc_are_those_of_planck18(skybeam, tmp_path):
    z = np.geomspace(1e-3, 20, 200)
    hosts = pd.DataFrame({"ra": np.arange(200.0), "dec": 0.0, "z": z})
    hosts.to_csv(tmp_path / "b.csv", index=False)
    for share, pairs in ((0.9999, 200), (1.0001, 0)):
        offsets = share * 30 / Planck18.kpc_proper_per_arcmin(z).value / 60
        hosts.assign(dec=offsets).to_csv(tmp_path / "a.csv", index=False)
        skybeam("match", "a.csv", "b.csv", "--radius", "30kpc", "--redshift2", "z", "--where", "a.ra == b.ra",
                "-o", f"{pairs}.csv")
        assert pd.read_csv(tmp_path / f"{pairs}.csv").sep_kpc.tolist() == pytest.approx([share * 30] * pairs, rel=1e-5)


@needs_stilts
@pytest.mark.parametrize("per_square_degree", [3e4, 1e6])
def test_a_merge_keeps_as_many_objects_whole_as_stilts(skybeam, tmp_path, per_square_degree):
    surveys.bands(tmp_path, 10_000, per_square_degree)
    paths = [tmp_path / f"{band}.fits" for band in "gri"]
    subprocess.run(surveys.stilts_merge(paths, tmp_path / "stilts.csv"), check=True, capture_output=True)
    skybeam("merge", *paths, "--block-rows", 2000, "-o", "out.csv")
    bands = [Table.read(path).to_pandas().set_index("id", drop=False).id for path in paths]
    truth = set(ids_of(pd.concat(bands, axis=1, keys=["id_1", "id_2", "id_3"])))
    ours, theirs = (len(truth & set(ids_of(pd.read_csv(tmp_path / name)))) for name in ("out.csv", "stilts.csv"))
    print(f"of {len(truth)} objects, {ours} are whole, against STILTS's {theirs}")
    assert ours >= theirs > len(truth) / 2
