"""The package is imported from the clone, and so uses bin/skybeam, which is also what its results are compared with."""

import subprocess

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from skybeam._process import program


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    yield
    assert not list((tmp_path / "scratch").glob(".skybeam*"))


@pytest.fixture
def command():
    """Runs a subcommand with the flags that some keywords stand for, and returns its rows."""

    def run(name, *words, **keywords):
        values = {key: ",".join(map(str, value)) if isinstance(value, list | tuple) else value for key, value in keywords.items()}
        flags = [f"--{key.replace('_', '-')}" + ("" if value is True else f"={value}") for key, value in values.items()]
        done = subprocess.run(
            [program(), name, *map(str, words), *flags, "-o", "command.parquet", "--overwrite"], capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()
        return pq.read_table("command.parquet")

    return run


@pytest.fixture
def sky():
    """Makes and saves a.parquet and so on, which share objects that crowd around both poles, RA 0 and one other place."""

    def make(seed, *sizes):
        random = np.random.default_rng(seed)
        centres = np.array([[0, 0, 1], [0, 0, -1], [1, 0, 0], [-0.6, 0.48, 0.64]])
        arcsec = np.radians(1 / 3600)
        objects = centres[random.integers(4, size=max(sizes))] + random.normal(0, arcsec * max(sizes) ** 0.5 / 2, (max(sizes), 3))
        tables = []
        for letter, n in zip("abcd", sizes, strict=False):
            x, y, z = (objects[random.permutation(len(objects))[:n]] + random.normal(0, arcsec / 2, (n, 3))).T
            columns = {
                "id": random.integers(2**61, 2**62, n),
                "ra": pa.array(np.degrees(np.arctan2(y, x)) % 360, mask=random.random(n) < 0.02),
                "dec": np.degrees(np.arctan2(z, np.hypot(x, y))),
                "mag": pa.array(random.uniform(10, 20, n).astype(np.float32), mask=random.random(n) < 0.1),
                "err": random.uniform(0.2, 0.9, n),
                "kind": pa.array(random.choice(["star", "galaxy", "é, ou"], n), pa.string(), mask=random.random(n) < 0.1),
                f"flag_{letter}": pa.array(random.integers(-5, 5, n).astype(np.int16), mask=random.random(n) < 0.1),
                f"good_{letter}": random.random(n) < 0.7,
                f"mu_ra_{letter}": random.normal(0, 30, n),
                f"mu_dec_{letter}": random.normal(0, 30, n),
                f"seen_{letter}": pa.array(random.integers(0, 10**15, n), pa.timestamp("us")),
            }
            tables.append(pa.table(columns))
            pq.write_table(tables[-1], f"{letter}.parquet")
        return tables

    return make
