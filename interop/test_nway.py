"""Probabilities against NWAY's, on a uniform field with the same prior."""

import numpy as np
import nwaylib
import pandas as pd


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
