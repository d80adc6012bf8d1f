"""pairs, and the stand-ins for astropy's searches, against astropy."""

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy import coordinates
from astropy.coordinates import SkyCoord

import skybeam


def scatter(seed, n, spread):
    """Returns positions around a pole, around RA 0 and anywhere, with both poles themselves among them."""
    random = np.random.default_rng(seed)
    centres = np.array([[0, 0, 1], [1, 0, 0], [0, 0, 0]])[random.integers(3, size=n)]
    x, y, z = (centres + random.normal(0, spread, (n, 3))).T
    dec = np.degrees(np.arctan2(z, np.hypot(x, y)))
    dec[:2] = [90, -90][:n]
    return SkyCoord(np.degrees(np.arctan2(y, x)), dec, unit="deg")


def assert_same(got, wanted):
    assert type(got) is type(wanted)
    for ours, theirs in zip(got, wanted, strict=True):
        assert np.shape(ours) == np.shape(theirs)
        if isinstance(theirs, u.Quantity):
            assert type(ours) is type(theirs) and ours.unit == theirs.unit
            np.testing.assert_allclose(ours.value, theirs.value, rtol=1e-9, atol=1e-6 / 3600 if ours.unit == u.deg else 1e-11)
        else:
            assert np.array_equal(ours, theirs)


def at_distances(c, seed):
    return SkyCoord(c.ra, c.dec, np.random.default_rng(seed).uniform(1, 9, len(c)) * u.kpc)


@pytest.mark.parametrize("seed", range(6))
def test_match_to_catalog_sky(seed):
    a, b = scatter(seed, 300, 10.0**-seed), scatter(seed + 50, [3, 40, 900][seed % 3], 10.0**-seed)
    cases = [(a, b), (a.galactic, b), (a.frame, b.fk5), (a[5], b), (a[:0], b)]
    for first, second in [*cases, (at_distances(a, 1), at_distances(b, 2)), (at_distances(a, 1), b)]:
        for nth in (1, 3):
            assert_same(skybeam.match_to_catalog_sky(first, second, nth), coordinates.match_coordinates_sky(first, second, nth))
    assert np.array_equal(skybeam.match_to_catalog_sky(a.reshape(20, 15), b)[0], a.match_to_catalog_sky(b)[0].reshape(20, 15))
    assert_same(skybeam.match_to_catalog_sky(a, a, nthneighbor=2), a.match_to_catalog_sky(a, nthneighbor=2))


def test_a_large_catalogue_is_searched_ever_wider():
    a, b = scatter(1, 3000, 1e-2), scatter(2, 40_000, 1e-4)
    b = b[b.dec.deg > -30]
    for nth in (1, 2):
        assert_same(skybeam.match_to_catalog_sky(a, b, nth), a.match_to_catalog_sky(b, nth))


@pytest.mark.parametrize("seed", range(6))
def test_search_around_sky(seed):
    a, b, limit = scatter(seed, 200, 10.0**-seed), scatter(seed + 50, 300, 10.0**-seed), 0.4 * 10.0**-seed * u.rad
    own = np.random.default_rng(seed).uniform(0, 2, len(a)) * limit
    cases = [
        (a, b, limit),
        (a.galactic, b.fk5, limit.to("arcmin")),
        (a, b, own),
        (a, a, 0 * u.deg),
        (a[:0], b, limit),
        (a, b[:0], limit),
    ]
    for case in [*cases, (at_distances(a, 1), at_distances(b, 2), limit)]:
        wanted = coordinates.search_around_sky(*case)
        order = np.lexsort((wanted[1], wanted[0]))  # with a limit for each row, astropy leaves a row's partners in no order
        assert_same(skybeam.search_around_sky(*case), type(wanted)(*(values[order] for values in wanted)))


def test_the_stand_ins_refuse_what_astropy_does():
    a, nan = scatter(1, 5, 1), SkyCoord([np.nan], [0], unit="deg")
    for ours, theirs, arguments in [
        *(
            (skybeam.match_to_catalog_sky, coordinates.match_coordinates_sky, case)
            for case in [(a, a[:0]), (a, a[0]), (nan, a), (a, nan)]
        ),
        *((skybeam.search_around_sky, coordinates.search_around_sky, (*case, 1 * u.deg)) for case in [(a[0], a), (a, nan)]),
    ]:
        for function in (ours, theirs):
            with pytest.raises(ValueError):
                function(*arguments)


def test_pairs():
    a, b = scatter(1, 200, 1e-4), scatter(2, 300, 1e-4)
    seps = a[:, None].separation(b[None]).arcsec
    i, j, sep = skybeam.pairs(a.ra.deg, a.dec.deg, b.ra.to("hourangle"), b.dec.to("rad"), radius=0.1 * u.arcmin)
    assert sorted(zip(i, j, strict=True)) == list(zip(*np.nonzero(seps <= 6), strict=True)) and len(i) > 100
    np.testing.assert_allclose(sep, seps[i, j], atol=1e-6)

    strided = np.column_stack([b.ra.deg, b.dec.deg]).astype(">f8")
    found = skybeam.pairs(list(a.ra.deg), pd.Series(a.dec.deg), *strided.T, 6, find="best1", join="left")
    assert np.array_equal(found.i, range(200)) and np.array_equal(found.j, np.where(seps.min(1) <= 6, seps.argmin(1), -1))
    assert np.array_equal(np.isnan(found.sep_arcsec), found.j < 0)
    assert np.array_equal(skybeam.pairs(a.ra, a.dec, b.ra, b.dec, 6, join="2not1").j, np.flatnonzero(seps.min(0) > 6))

    errors = np.linspace(0.1, 9, 200)
    i, j, _ = skybeam.pairs(a.ra, a.dec, b.ra, b.dec, error1=errors, error2=1)
    assert sorted(zip(i, j, strict=True)) == list(zip(*np.nonzero(seps <= errors[:, None] + 1), strict=True))


def test_pairs_of_one_list_and_missing_positions():
    ra = np.ma.array([10, 10, 10, np.nan, 10], mask=[0, 1, 0, 0, 0])
    i, j, _ = skybeam.pairs(ra, [0, 0, 1e-4, 0, 5], find="best1")
    assert (i.tolist(), j.tolist()) == ([0, 2], [2, 0])
    assert [len(values) for values in skybeam.pairs([], [], [1], [1])] == [0, 0, 0]
    with pytest.raises(ValueError, match="dec2 has the shape"):
        skybeam.pairs([1], [1], [1, 2], [1])
    with pytest.raises(ValueError, match=r"table B, row 1 \(counting from 0\): dec2 is 91"):
        skybeam.pairs([1], [1], [1, 200], [1, 91])
