"""Checks of the built command against independent tools."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture
def skybeam(tmp_path):
    """Runs the command in the test's folder; it must end with the given status."""

    def run(*args, status=0, **options):
        command = [ROOT / "bin" / "skybeam", *map(str, args)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def shared():
    """The folder of real data."""
    data = ROOT.parent / "shared" / "data"
    if not data.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the real data in ../shared/data is not here")
    return data
