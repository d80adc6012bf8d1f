"""The commands in the docs, and the ways of installing that they describe, outside the checkout."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)


def shell(script, cwd, bin_dir=ROOT / "bin", **env):
    env = {**os.environ, "PATH": f"{bin_dir}{os.pathsep}{os.environ['PATH']}", **env}
    done = subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def check_readme(folder, bin_dir):
    folder.mkdir()
    shell("\n".join(block for block in blocks("README.md", "sh") if block.startswith("skybeam")), folder, bin_dir)
    assert (folder / "matched.parquet").stat().st_size > 1e6 and (folder / "report.html").exists()


def test_tutorial(tmp_path, shared):
    for name in ("gaia.fits", "2mass.ecsv"):
        shutil.copy(shared / "catalogs/pairs/ngc188_gaia_2mass" / name, tmp_path)
    shell("\n".join(blocks("docs/tutorial.md", "sh")), tmp_path)
    (tmp_path / "notebook.py").write_text("\n".join(blocks("docs/tutorial.md", "python")))
    assert "pairs" in shell(f"'{sys.executable}' notebook.py", tmp_path)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = tmp_path_factory.mktemp("clone") / "skybeam"
    subprocess.run(["git", "clone", "--quiet", ROOT.as_uri(), folder], check=True)
    return folder


def test_readme_after_go_install(tmp_path, clone):
    [install] = [block for block in blocks("README.md", "sh") if "go install" in block]
    shell(install, clone, GOBIN=str(tmp_path / "bin"))
    check_readme(tmp_path / "work", tmp_path / "bin")


def test_readme_from_an_archive(tmp_path, clone):
    target = f"{sys.platform}/{'amd64' if platform.machine() == 'x86_64' else 'arm64'}"
    shell(f"make dist VERSION=v9.9.9 TARGETS={target}", clone)
    [archive] = (clone / "build/dist").glob("*.tar.gz")
    with tarfile.open(archive) as tar:
        tar.extractall(tmp_path, filter="data")
    unpacked = tmp_path / archive.name.removesuffix(".tar.gz")
    assert "v9.9.9" in shell("skybeam --version", tmp_path, unpacked)
    check_readme(tmp_path / "work", unpacked)


def test_another_module_builds_the_api_example(tmp_path, skybeam):
    (tmp_path / "main.go").write_text(blocks("docs/api.md", "go")[0])
    setup = re.search(r"^go mod edit.*?^go mod tidy", (ROOT / "docs/api.md").read_text(), re.S | re.M)[0]
    skybeam("synth", "sky")
    script = f"go mod init example\n{setup.replace('PATH/TO/CLONE', str(ROOT))}\ngo run . sky/a.parquet sky/b.parquet"
    assert int(shell(script, tmp_path).split()[0]) > 60_000


@pytest.mark.parametrize("name", ["out.parquet", "out.fits", "out.vot", "out.ecsv"])
def test_outputs_record_their_provenance(tmp_path, skybeam, name):
    import json

    import pyarrow.parquet
    from astropy.io import votable
    from astropy.table import Table

    (tmp_path / "étoiles.csv").write_text("ra,dec\n1,2\n")
    skybeam("match", "étoiles.csv", "étoiles.csv", "--find", "best", "--where1", "ra < 5", "-o", name)
    path = tmp_path / name
    text = {
        ".parquet": lambda: pyarrow.parquet.read_metadata(path).metadata[b"skybeam"],
        ".fits": lambda: Table.read(path).meta["SKYBEAM"],
        ".vot": lambda: next(votable.parse(path).iter_info()).value,
        ".ecsv": lambda: Table.read(path).meta["skybeam"],
    }[path.suffix]()
    kind, job = json.loads(text)["job"]
    assert kind == "match" and job["Find"] == "best" and job["Catalogs"][0] == {"Path": "étoiles.csv", "Where": "ra < 5"}
