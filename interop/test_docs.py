"""The commands in the docs, and the ways of installing that they describe, outside the checkout."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
TARGET = f"{sys.platform}/{'amd64' if platform.machine() == 'x86_64' else 'arm64'}"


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


@pytest.fixture
def ngc188(tmp_path, shared):
    for name in ("gaia.fits", "2mass.ecsv"):
        shutil.copy(shared / "catalogs/pairs/ngc188_gaia_2mass" / name, tmp_path)
    return tmp_path


def test_tutorial(ngc188):
    shell("\n".join(blocks("docs/tutorial.md", "sh")), ngc188)
    assert "proper motions" in (ngc188 / "first.html").read_text()
    assert (ngc188 / "matched.parquet").exists()


def test_tutorial_notebook(ngc188, monkeypatch):
    import nbclient
    import nbformat
    from jupyter_client import AsyncKernelManager

    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    notebook = nbformat.read(ROOT / "docs/tutorial.ipynb", as_version=4)
    with tempfile.TemporaryDirectory() as sockets:  # the path of a socket must be short
        kernel = AsyncKernelManager(transport="ipc", ip=f"{sockets}/kernel")
        nbclient.NotebookClient(notebook, kernel, resources={"metadata": {"path": ngc188}}).execute(cleanup_kc=True)
    shown = str([cell.get("outputs") for cell in notebook.cells])
    assert "Hint: A has proper motions" in shown and "<iframe" in shown and "without the motions" in shown


def test_python_page(tmp_path, skybeam):
    skybeam("synth", "sky")
    (tmp_path / "page.py").write_text("\n".join(blocks("docs/python.md", "python")))
    assert "pairs within" in shell(f"'{sys.executable}' page.py", tmp_path, PYTHONPATH=str(ROOT / "python"))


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
    shell(f"make dist VERSION=v9.9.9 TARGETS={TARGET}", clone)
    [archive] = (clone / "build/dist").glob("*.tar.gz")
    with tarfile.open(archive) as tar:
        tar.extractall(tmp_path, filter="data")
    unpacked = tmp_path / archive.name.removesuffix(".tar.gz")
    assert "v9.9.9" in shell("skybeam --version", tmp_path, unpacked)
    check_readme(tmp_path / "work", unpacked)


def check_python(folder, venv):
    """Runs the first lines of Python in the docs, with nothing but the virtual environment on the path."""
    folder.mkdir()
    only = {"cwd": folder, "env": {"PATH": str(venv / "bin")}, "text": True}
    subprocess.check_output(["skybeam", "synth", "sky"], **only)
    for lines in blocks("README.md", "python")[:1] + blocks("docs/python.md", "python")[:1]:
        check = "import skybeam; print(skybeam.summary(matched).pairs, skybeam.__file__)"
        pairs, package = subprocess.check_output(["python", "-c", lines + check], **only).split()[-2:]
        assert int(pairs) > 60_000 and package.startswith(str(venv))


def test_python_from_a_wheel_and_from_git(tmp_path, clone):
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    pip = f"'{sys.executable}' -m pip --python '{venv}/bin/python' --quiet"
    shell(f"make wheel VERSION=v9.9.9 TARGETS={TARGET} WHEEL_PYTHON='{sys.executable}'", clone)
    shell(f"{pip} install --no-compile build/dist/*.whl", clone)
    assert "v9.9.9" in shell("skybeam --version", tmp_path, venv / "bin")
    check_python(tmp_path / "wheel", venv)

    shell(f"{pip} uninstall --yes skybeam", tmp_path)
    assert not (venv / "bin/skybeam").exists()
    shell(f"{pip} install git+{clone.as_uri()}", tmp_path)
    check_python(tmp_path / "git", venv)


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
