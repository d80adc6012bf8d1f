"""Probabilities against NWAY's, on a uniform field with the same prior, and on a survey whose truth is known."""

import numpy as np
import nwaylib
import pandas as pd
import pytest

from bench import surveys


def test_probabilities_follow_nway(skybeam, tmp_path):
    rng, side, rows = np.random.default_rng(0), 0.3, (1500, 20000)
    b = rng.uniform(0, side, (rows[1], 2))
    a = np.concatenate([b[:900] + rng.normal(0, 1 / 3600, (900, 2)), rng.uniform(0, side, (600, 2))])
    tables = []
    for name, points, error in (("a", a, 0.8), ("b", b, 0.6)):
        frame = pd.DataFrame({"id": np.arange(len(points)), "ra": 50 + points[:, 0], "dec": points[:, 1]})
        frame.to_parquet(tmp_path / f"{name}.parquet")
        tables.append({"name": name, "ra": frame.ra.to_numpy(), "dec": frame.dec.to_numpy(), "error": np.full(len(frame), error),
                       "area": side**2, "mags": [], "magnames": [], "maghists": []})
    # NWAY's completeness multiplies the prior, where ours is a probability: 0.5 here is its odds of 1.
    theirs = nwaylib.nway_match(tables, match_radius=5, prior_completeness=1.0)
    skybeam("match", "a.parquet", "b.parquet", "--error1", "0.8", "--error2", "0.6", "--probability", "--completeness", 0.5,
            "-o", "out.parquet")
    both = pd.read_parquet(tmp_path / "out.parquet").merge(theirs, left_on=["id_1", "id_2"], right_on=["a", "b"])
    any_off, each_off = (both.p_any - both.prob_has_match).abs(), (both.p_i - both.prob_this_match).abs()
    print(f"{len(both)} pairs: p_any differs by {any_off.median():.4f} (median), {any_off.max():.3f} (most);",
          f"p_i by {each_off.max():.2g} at most")
    assert len(both) > 1000 and any_off.median() < 0.02 and each_off.max() < 0.01


@pytest.mark.parametrize("names", [["optical"], ["optical", "infrared"]], ids=["two", "three"])
def test_priors_find_as_many_counterparts_as_nway(skybeam, tmp_path, names):
    surveys.survey(tmp_path, 1000)
    surveys.nway(tmp_path, tmp_path / "nway.parquet", "True", *names)
    paths = [f"{name}.parquet" for name in ["xray", *names]]
    skybeam("match", *paths, *surveys.flags(names, priors=True), "-o", "out.parquet")
    ours, right = pd.read_parquet(tmp_path / "out.parquet"), surveys.is_right(tmp_path / "out.parquet")
    theirs = surveys.is_right(tmp_path / "nway.parquet")
    print(f"{right.sum()} are right, against NWAY's {theirs.sum()}")
    assert right.sum() >= theirs.sum() > 500

    chance = ours.p_any * ours.p_i
    for _, rows in ours.assign(right=right, chance=chance).groupby(np.digitize(chance, [0.25, 0.5, 0.75, 0.95])):
        assert abs((rows.right - rows.chance).sum()) < 3 * np.sqrt((rows.chance * (1 - rows.chance)).sum()) + 3
