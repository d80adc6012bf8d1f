"""The clients that astronomers have, against the service. test_service.py runs this."""

import io
import os
import re
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import astropy.units as u
import numpy as np
import pytest
import pyvo
import requests
from astropy.coordinates import SkyCoord
from astropy.table import Table
from astropy.utils.data import get_pkg_data_path
from astroquery.exceptions import InvalidQueryError
from astroquery.xmatch import XMatch
from regions import CircleSkyRegion
from serving import ROOT, serving

assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []

needs_stilts = pytest.mark.skipif(not shutil.which("stilts") and not os.environ.get("CI"), reason="STILTS is not installed")


@pytest.fixture(scope="module")
def files(shared):
    pair = shared / "catalogs/pairs/ngc188_gaia_2mass"
    return pair / "gaia.fits", pair / "2mass.ecsv"


@pytest.fixture(scope="module")
def url(files, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("service"), *files) as address:
        yield address


@pytest.fixture
def command(skybeam):
    return lambda *args: Table.read(skybeam(*args).stdout, format="ascii.csv")


@pytest.fixture
def mine(files, tmp_path):
    """Some of 2MASS, as an observer's list."""
    two_mass = Table.read(files[1])[:300]
    table = Table({"n": np.arange(300), "ra": np.array(two_mass["RAJ2000"]), "dec": np.array(two_mass["DEJ2000"])})
    table.write(tmp_path / "mine.csv")
    return table


def pairs(table, *names):
    assert len(table) > 20
    return sorted(zip(*(map(int, table[name]) for name in names), strict=True))


def stilts(*args, cwd):
    done = subprocess.run(["stilts", *args], capture_output=True, text=True, cwd=cwd)
    # It advises against coneskymatch for any service.
    warnings = [line for line in done.stderr.splitlines() if not re.search("Multi-Cone|much faster way|^Picked up", line)]
    assert done.returncode == 0 and warnings == [], done.stderr + done.stdout[:500]
    return done.stdout


def test_pyvo_cone(url, files, command):
    service = pyvo.dal.SCSService(f"{url}/scs/gaia")
    found, want = service.search((12.1, 85.25), 0.05), command("cone", files[0], 12.1, 85.25, "0.05deg")
    want.sort("sep_arcsec")
    assert [int(record.id) for record in found] == list(want["source_id"]) and len(want) > 20
    assert found[0].pos.separation(SkyCoord(12.1, 85.25, unit="deg")).arcsec == pytest.approx(want["sep_arcsec"][0])
    assert [column.name for column in service.columns] == want.colnames
    with pytest.raises(pyvo.dal.DALQueryError, match="more than 10 degrees"):
        service.search((12.1, 85.25), 20)


@pytest.mark.parametrize("name", ["fits", "parquet", "ecsv", "votable"])
def test_astropy_reads_each_format(url, files, command, name):
    reply = requests.get(f"{url}/scs/gaia", params={"RA": 12.1, "DEC": 85.25, "SR": 0.05, "RESPONSEFORMAT": name})
    found = Table.read(reply.text, format="ascii.ecsv") if name == "ecsv" else Table.read(io.BytesIO(reply.content), format=name)
    assert sorted(found["ra"]) == sorted(command("cone", files[0], 12.1, 85.25, "0.05deg")["ra"])


def test_astroquery(url, files, mine, command, tmp_path):
    XMatch.URL, XMatch.cache_location = f"{url}/xmatch/api/v1/sync", tmp_path / "cache"
    assert XMatch.get_available_tables() == ["gaia", "2mass"]
    found = XMatch.query(cat1=mine, cat2="gaia", max_distance=5 * u.arcsec, colRA1="ra", colDec1="dec")
    want = command("match", "mine.csv", files[0], "--radius", 5)
    assert pairs(found, "n", "source_id") == pairs(want, "n", "source_id")
    assert list(found["angDist"]) == list(want["sep_arcsec"]) and list(found["ra2"]) == list(want["ra_2"])

    area = CircleSkyRegion(SkyCoord(12.1, 85.25, unit="deg"), 0.1 * u.deg)
    found = XMatch.query(cat1="vizier:gaia", cat2="vizier:2mass", max_distance=1 * u.arcsec, area=area)
    assert pairs(found, "source_id") == pairs(command("match", *files, "--cone", "12.1,85.25,0.1deg"), "source_id")
    with pytest.raises(InvalidQueryError, match='no column "alpha", which colRA1 names'):
        XMatch.query(cat1=mine, cat2="gaia", max_distance=5 * u.arcsec, colRA1="alpha", colDec1="dec")


@needs_stilts
def test_stilts(url, files, mine, command, tmp_path):
    every, position = ["--radius", 5], ["in=mine.csv", "ifmt=csv", "ra=ra", "dec=dec"]
    xmatch = ["cdsskymatch", *position, f"serviceurl={url}/xmatch/api/v1/sync", "cdstable=gaia", "usemoc=false", "radius=5"]
    cones = ["coneskymatch", *position, f"serviceurl={url}/scs/gaia", "usefoot=false", f"sr={5 / 3600}"]
    cases = [
        ([*cones, "find=all"], every),
        ([*xmatch, "find=all", "blocksize=200"], every),
        ([*xmatch, "find=best"], [*every, "--find", "best1"]),
        ([*xmatch, "find=best-remote"], [*every, "--find", "best2"]),
    ]

    def table_of(args):
        return Table.read(stilts(*args, "ofmt=csv", cwd=tmp_path), format="ascii.csv")

    with ThreadPoolExecutor(2) as pool:
        cone = pool.submit(table_of, ["cone", f"serviceurl={url}/scs/gaia", "lon=12.1", "lat=85.25", "radius=0.05"])
        distances = pool.submit(table_of, [*xmatch, "find=each-dist"])
        for found, (_, flags) in zip(pool.map(table_of, [args for args, _ in cases]), cases, strict=True):
            assert pairs(found, "n", "source_id") == pairs(command("match", "mine.csv", files[0], *flags), "n", "source_id")
    assert pairs(cone.result(), "source_id") == pairs(command("cone", files[0], 12.1, 85.25, "0.05deg"), "source_id")
    want = command("match", "mine.csv", files[0], *every, "--find", "best1", "--join", "left")
    assert distances.result()["angDist"].tolist() == want["sep_arcsec"].tolist()


def make_job(url, upload):
    with upload.open("rb") as file:
        return pyvo.dal.AsyncTAPJob(requests.post(f"{url}/jobs", {"cat2": "gaia", "distMaxArcsec": 5}, files={"cat1": file}).url)


def test_pyvo_follows_a_job(url, files, mine, command, tmp_path):
    job = make_job(url, tmp_path / "mine.csv")
    assert job.phase == "PENDING"
    found = job.run().wait().fetch_result().to_table()
    assert pairs(found, "n", "source_id") == pairs(command("match", "mine.csv", files[0], "--radius", 5), "n", "source_id")
    address = job.url
    job.delete()
    assert requests.get(address).status_code == 404

    (tmp_path / "bad.csv").write_text("ra,dec\n1,2\n1,200\n")
    with pytest.raises(pyvo.dal.DALQueryError, match="bad.csv, line 3"):
        make_job(url, tmp_path / "bad.csv").run().wait().raise_if_error()


@needs_stilts
def test_the_xml_is_valid(url, mine, tmp_path):
    (tmp_path / "bad.csv").write_text("ra,dec\n<1>,200\n")
    pending, done, failed = (make_job(url, tmp_path / name) for name in ("mine.csv", "mine.csv", "bad.csv"))
    for job in (done, failed):
        job.run().wait()
    addresses = [
        *(f"{url}/scs/gaia/{name}" for name in ("capabilities", "availability", "tables")),
        *(f"{url}/scs/2mass?RA=12.1&DEC=85.25&{rest}" for rest in ("SR=0.05&MAXREC=3", "SR=x")),
        f"{url}/xmatch/api/v1/sync?cat1=gaia&cat2=2mass&cone=12.1,85.25,1arcmin",
        f"{url}/jobs", pending.url, done.url, failed.url, f"{done.url}/results", f"{done.url}/parameters",
    ]  # fmt: skip

    schema = get_pkg_data_path("data/VOTable.v1.4.xsd", package="astropy.io.votable")  # STILTS has all the others

    def validate(number):
        text = requests.get(addresses[number]).text
        (tmp_path / f"{number}.xml").write_text(text)
        more = [f"schemaloc=http://www.ivoa.net/xml/VOTable/v1.3={schema}"] if "<VOTABLE" in text else []
        return stilts("xsdvalidate", f"doc={number}.xml", "uselocals=true", *more, cwd=tmp_path)

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(validate, range(len(addresses)))) == [""] * len(addresses)
    assert [column.name for column in pyvo.io.vosi.parse_tables(tmp_path / "2.xml").get_first_table().columns][:1] == [
        "source_id"
    ]


def test_the_python_in_the_docs(url, mine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    XMatch.cache_location = tmp_path / "cache"
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "service.md").read_text(), re.DOTALL)
    for block in blocks:
        names = {}
        exec(block.replace("http://127.0.0.1:8080", url), names)
        assert len(names["table"]) > 20
    assert len(blocks) == 3
