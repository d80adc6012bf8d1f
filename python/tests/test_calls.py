"""Keywords, errors, summaries and open catalogues."""

import gc
import pathlib
import pickle
import re
import subprocess
import warnings

import astropy.units as u
import numpy as np
import pandas as pd
import pytest

import skybeam
from skybeam._process import program

ONE = pd.DataFrame({"ra": [100.0], "dec": [10.0]})


@pytest.mark.parametrize("name", ["match", "merge", "group", "cone", "index", "info"])
def test_the_keywords_are_the_flags(name):
    flags = re.findall(r"^ +(?:-\w, )?--([\w-]+)", subprocess.check_output([program(), name, "--help"], text=True), re.M)
    assert set(skybeam.keywords(name)) == {flag.replace("-", "_") for flag in flags} - {"help", "config", "quiet", "json"}
    assert "--" not in str(skybeam.keywords(name))


@pytest.mark.parametrize("radius", [90, np.float32(90), "1.5arcmin", 1.5 * u.arcmin, (90 * u.arcsec).to("rad")])
def test_angles(radius):
    b = {"ra": [100.0, 100.0], "dec": [10 + 89.999 / 3600, 10 + 90.001 / 3600]}
    assert len(skybeam.match(ONE, b, radius=radius, quiet=True)) == 1


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"raduis": 1}, TypeError, "match() has no keyword raduis; did you mean radius?"),
        ({"ra": "x"}, TypeError, "did you mean ra1?"),
        ({"radius": -1}, ValueError, "cannot use radius=-1: it must be more than 0"),
        ({"radius": 1 * u.s}, TypeError, "cannot use radius=: its unit, s, is not that of an angle"),
        ({"find": True}, ValueError, "it takes a value"),
        ({"find": "nearest"}, ValueError, 'find= is "nearest"'),
        ({"ra2": "RAJ", "dec2": "dec"}, ValueError, 'table B: it has no column "RAJ", which ra2= names'),
        ({"columns2": ["mag"]}, ValueError, 'table B: it has no column "mag", which columns2= names'),
        ({"where2": "mag > 1", "output": "out.csv"}, ValueError, "table B: cannot use where2="),
        ({"where3": "ra > 1"}, ValueError, "where3= is for catalogue 3"),
        ({"into": "excel"}, ValueError, "into= is 'excel'"),
        ({"output": "there.csv"}, FileExistsError, "overwrite="),
        ({"output": "-"}, ValueError, "output= must name a file"),
        ({"output": "x.csv", "summary": "x.csv"}, ValueError, "summary= x.csv is also output= x.csv"),
    ],
)
def test_errors(keywords, error, message):
    pathlib.Path("there.csv").write_text("mine")
    with pytest.raises(error, match=re.escape(message)) as caught:
        skybeam.match(ONE, ONE, **keywords)
    assert "--" not in str(caught.value) and "_skybeam_row" not in str(caught.value)
    assert pathlib.Path("there.csv").read_text() == "mine" and len(skybeam.match(ONE, ONE, quiet=True)) == 1


def test_errors_of_inputs():
    with pytest.raises(FileNotFoundError, match="gone.fits"):
        skybeam.match(ONE, "gone.fits")
    with pytest.raises(TypeError, match="cannot be of type list"):
        skybeam.match([1, 2], ONE)
    with pytest.raises(skybeam.Error, match="name the position with ra2= and dec2=, from x, y$"):
        skybeam.match(ONE, {"x": [1], "y": [2]})
    with pytest.raises(ValueError, match='row 0 .* if ra and dec are swapped, pass ra1="dec" dec1="ra"'):
        skybeam.match({"ra": [10.0], "dec": [100.0]}, ONE)
    assert "ra1=" in skybeam.info({"x": [1], "y": [2]}).problem
    assert [column["name"] for column in skybeam.info(ONE).columns] == ["ra", "dec"]


@pytest.mark.parametrize("way", [{}, {"runner": "direct"}])
def test_summary_hints_and_report(way):
    random = np.random.default_rng(1)
    a = pd.DataFrame({"ra": random.uniform(100, 101, 2000), "dec": random.uniform(0, 1, 2000)})
    b = a + random.normal([0, 0.5 / 3600], 0.05 / 3600, (2000, 2))
    with pytest.warns(skybeam.Hint, match="B is offset from A") as caught:
        result = skybeam.match(a, b, find="best1", **way)
    summary = skybeam.summary(result)
    assert caught[0].filename == __file__ and summary.hints == [str(hint.message) for hint in caught]
    assert summary.pairs == len(result) == 2000 and summary["offset_dec_arcsec"] == pytest.approx(0.5, abs=0.01)
    assert "2,000 pairs" in repr(summary) and "Wrote" not in repr(summary) and pickle.loads(pickle.dumps(summary)) == summary
    assert "<svg" in skybeam.report(result).html and skybeam.report(summary)._repr_html_().startswith("<iframe")
    with pytest.raises(ValueError, match="not a copy"):
        skybeam.summary(result.copy())
    with warnings.catch_warnings(action="error"):
        skybeam.match(a, b, quiet=True, **way)
        written = skybeam.match(a, b, quiet=True, output="out.csv", report="out.html")
    assert skybeam.report(written).html == pathlib.Path("out.html").read_text()


def test_rows_that_are_passed_over_give_a_warning():
    bad = {"ra": [100.0, 100.0], "dec": [10.0, 95.0]}
    for function, arguments in [(skybeam.read, ()), (skybeam.group, ()), (skybeam.cone, (100, 10, 1)), (skybeam.merge, (ONE,))]:
        with pytest.warns(skybeam.Hint, match="Left out 1 bad row; the first is table A, row"):
            assert len(function(bad, *arguments, skip_bad_rows=True)) == 1


def test_an_open_catalogue(monkeypatch):
    skybeam.index(ONE.assign(n=1), "stars.hats")
    with skybeam.open("stars.hats") as stars:
        assert stars.rows == 1 and stars.columns == ["ra", "dec", "n"]
        assert stars.cone("06:40:00", "+10:00:00", "1arcsec")["n"].to_pylist() == [1]
        skybeam.index(ONE.assign(n=2), "stars.hats", append=True)
        assert stars.cone(100 * u.deg, 10, radius=1, into="pandas").n.tolist() == [1, 2]
        monkeypatch.chdir("scratch")
        assert skybeam.match(ONE, pickle.loads(pickle.dumps(stars)), where2="n > 1", quiet=True).n.tolist() == [2]
        gc.collect()
        with pytest.raises(ValueError, match="is open already"):
            skybeam.match(ONE, stars, ra2="ra")
    with pytest.raises(ValueError, match="is closed"):
        stars.cone(100, 10, 1)

    pathlib.Path("hours.csv").write_text("x,y\n6.66666667,10\n")
    hours = skybeam.open("hours.csv", ra1="x", dec1="y", unit1="hour")
    assert len(skybeam.match(ONE, hours, quiet=True)) == skybeam.match(ONE, hours, quiet=True, output="out.csv").pairs == 1
