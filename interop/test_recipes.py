"""Each recipe of the docs, as a command and in Python, on a sky whose truth is known."""

import re

import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest
from test_docs import blocks, shell

import skybeam
from bench import surveys


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng, n = tmp_path_factory.mktemp("recipes"), np.random.default_rng(0), 600
    surveys.survey(folder, 500)
    surveys.bands(folder, n, 1000)
    sky = pd.DataFrame({"id": np.arange(n), "ra": rng.uniform(0, 300, n), "dec": rng.uniform(-60, 60, n)})
    z = rng.uniform(0.05, 0.2, n)
    sky.assign(z=z).to_parquet(folder / "galaxies.parquet")
    sky.assign(dec=sky.dec + 5 / 3600).to_csv(folder / "transients.csv", index=False)
    # Half of the clusters are far behind the galaxy that they seem to hold.
    sky.assign(dec=sky.dec + 1 / 60, R200=1.0, z=z + 0.05 * (sky.id % 2)).to_csv(folder / "clusters.csv", index=False)
    (folder / "nights").mkdir()
    for night in range(3):
        seen = sky.assign(alert_id=[f"N{night}-{i}" for i in range(n)], mag=18.0 + night, dec=sky.dec + night * 0.2 / 3600)
        seen.to_parquet(folder / f"nights/{night}.parquet")
    motion = 1000.0 * (sky.id % 2)
    sky.assign(pmra=0.0, pmdec=motion).to_parquet(folder / "gaia.parquet")
    sky.assign(mjd=51544.5, dec=sky.dec - 16 * motion / 3600e3).to_parquet(folder / "old.parquet")
    return folder


def own_partners(rows):
    return lambda found: len(found) == rows and (found.id_1 == found.id_2).all()


TRUTHS = {
    "hosts": own_partners(600),
    "members": own_partners(300),
    "objects": lambda found: (found[["id_g", "id_r", "id_i"]].nunique(axis=1) == 1).all() and (found.n_seen == 3).sum() > 250,
    "curves": lambda found: (found.group_id == "N0-" + found.id.astype(str)).all() and (found.median_mag == 19).all(),
    "counterparts": lambda found: (found.id_1 == found.id_2)[found.p_any > 0.5].mean() > 0.85 and len(found) > 400,
    "stars": own_partners(300),
}
RECIPES = list(zip(TRUTHS, blocks("docs/recipes.md", "sh"), blocks("docs/recipes.md", "python"), strict=True))


@pytest.mark.filterwarnings("ignore::skybeam.Hint")
@pytest.mark.parametrize("name,command,code", RECIPES, ids=list(TRUTHS))
def test_recipe(folder, monkeypatch, name, command, code):
    shell(command, folder)
    output = folder / re.search(r"-o (\S+)", command)[1]
    assert TRUTHS[name](pd.read_parquet(output))

    monkeypatch.chdir(folder)
    (folder / "counterparts.html").unlink(missing_ok=True)
    names = {"skybeam": skybeam}
    exec(code, names)
    pd.testing.assert_frame_equal(names[name].to_pandas(), pyarrow.parquet.read_table(output).to_pandas(ignore_metadata=True))
