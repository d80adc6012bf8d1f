"""Scenes and GeoTIFFs, as fastavro and GDAL read them, and against the coastline."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import fastavro
import numpy as np
import pytest
import rasterio
from test_docs import blocks, shell

from bench.swath_peers import locate, read_scene

ROOT = Path(__file__).resolve().parent.parent
FLAGS = {"lrpt": [], "hrpt": ["--date", "2026-03-01"], "kmss": ["--date", "2026-03-01", "--satellite", "N2-3"]}


@pytest.fixture(scope="module")
def streams(tmp_path_factory):
    """The arguments that name and place a synthetic stream of each kind."""
    folder = tmp_path_factory.mktemp("streams")
    subprocess.run(["go", "build", "-o", folder, "./bench/recording"], cwd=ROOT, check=True)
    for kind, lines in (("lrpt", "400"), ("hrpt", "80"), ("kmss", "24")):
        subprocess.run([folder / "recording", "-lines", lines, "-after", "10", kind, folder / kind], check=True)
    return {kind: [folder / kind, "--tle", folder / f"{kind}.tle", *flags] for kind, flags in FLAGS.items()}


@pytest.fixture
def real_pass(shared):
    return shared / "meteor/m2-3_2026-02-14_lrpt/meteor_m2-x_lrpt.cadu"


def validate_cog(path):
    """GDAL's own validator comes with its Python bindings, which are the system's."""
    module = "osgeo_utils.samples.validate_cloud_optimized_geotiff"
    for python in (sys.executable, "/usr/bin/python3"):
        if Path(python).exists() and subprocess.run([python, "-c", f"import {module}"], capture_output=True).returncode == 0:
            done = subprocess.run([python, "-m", module, "--full-check=yes", path], capture_output=True, text=True)
            assert "is a valid cloud optimized GeoTIFF" in done.stdout and "warning" not in done.stdout, done.stdout + done.stderr
            return
    pytest.skip("GDAL's Python bindings are not installed")


@pytest.mark.parametrize(("kind", "dtype", "channels"),
                         [("lrpt", "uint8", "124"), ("hrpt", "uint16", "123456"), ("kmss", "uint16", "123")])
def test_gdal_reads_a_cog(skybeam, streams, tmp_path, kind, dtype, channels):
    skybeam("geotiff", *streams[kind], "-o", "map.tif", "--quicklook", "map.png", "--summary", "map.json")
    summary = json.loads((tmp_path / "map.json").read_text())
    with rasterio.open(tmp_path / "map.tif") as file:
        assert file.crs.to_epsg() == 4326 and set(file.dtypes) == {dtype} and file.nodata is None
        assert "".join(name.split()[2] for name in file.descriptions) == channels
        assert file.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG" and file.overviews(1)[:2] == [2, 4]
        assert list(file.bounds) == pytest.approx(summary["bbox"]) and file.bounds.left < 180 < file.bounds.right
        assert np.count_nonzero(file.dataset_mask()) == summary["pixels_with_data"]
        share = summary["pixels_with_data"] / (file.width * file.height)
    with pytest.warns(rasterio.errors.NotGeoreferencedWarning), rasterio.open(tmp_path / "map.png") as file:
        assert file.width <= 2048 and share <= (file.read(4) > 0).mean() < 2 * share
    validate_cog(tmp_path / "map.tif")


@pytest.mark.parametrize(("kind", "resolution"), [("lrpt", 0.004), ("hrpt", 0.004), ("kmss", 0.0002)])
def test_each_pixel_of_a_scene_lands_where_numpy_puts_it(skybeam, streams, tmp_path, kind, resolution):
    skybeam("scenes", *streams[kind], "-o", "scenes")
    path = min((tmp_path / "scenes").glob("*.avro"))
    scene, samples, received = read_scene(path)
    for channel, band in zip(scene["channels"], samples, strict=True):
        number = channel["number"]
        name = f"channel{number}.tif"
        skybeam("geotiff", path, "-o", name, "--channels", number, "--resampling", "nearest", "--resolution", resolution)
        # A channel is moved by the whole part of its offset, which pushes as many samples off the scene's edge.
        x, y = round(channel["column_offset"]), round(channel["line_offset"])
        kept = slice(max(-y, 0), scene["lines"] - max(y, 0)), slice(max(-x, 0), scene["width"] - max(x, 0))
        lon, lat = (degrees[kept] for degrees in locate(scene, channel["column_offset"], channel["line_offset"]))
        with rasterio.open(tmp_path / name) as file:
            columns = ((lon - file.bounds.left) % 360 / resolution).astype(int)
            rows = ((file.bounds.top - lat) / resolution).astype(int)
            assert received.all() and (file.read(1)[rows, columns] == band[kept]).all()


def test_a_scene_may_gain_fields(skybeam, streams, tmp_path):
    skybeam("scenes", *streams["hrpt"], "-o", "scenes")
    with next((tmp_path / "scenes").glob("*.avro")).open("rb") as file:
        assert [block.num_records for block in fastavro.block_reader(file)] == [1] * 10
        file.seek(0)
        reader = fastavro.reader(file)
        schema, strips = reader.writer_schema, list(reader)
    assert strips[1]["line_times"][0] == pytest.approx(1772323210 + 8 * 0.1538927, abs=0.002)
    schema["fields"].insert(1, {"name": "quality", "type": ["null", "float"], "default": None})
    for version in "12":
        with (tmp_path / f"version{version}.avro").open("wb") as file:
            fastavro.writer(file, schema, [{**strip, "quality": 0.5} for strip in strips], codec="deflate",
                            metadata={"skybeam.scene.version": version})
    skybeam("geotiff", "scenes", "-o", "ours.tif")
    skybeam("geotiff", "version1.avro", "-o", "theirs.tif")
    assert (tmp_path / "ours.tif").read_bytes() == (tmp_path / "theirs.tif").read_bytes()
    assert "newer Skybeam" in skybeam("geotiff", "version2.avro", "-o", "new.tif", status=1).stderr


@pytest.mark.parametrize("by_tle", [False, True])
def test_the_real_pass_lies_on_the_coastline(skybeam, shared, real_pass, tmp_path, by_tle):
    skybeam("geotiff", real_pass, "-o", "pass.tif", *(["--tle", shared / "meteor/orbit/meteor-m.tle"] if by_tle else []))
    coastline = shared / "meteor/derived/coastline_ne50m_clip.geojson"
    subprocess.run([sys.executable, shared.parent / "peers/coastline.py", tmp_path / "pass.tif", coastline, "--max-km=2"],
                   check=True)
    validate_cog(tmp_path / "pass.tif")


@pytest.mark.parametrize("by_tle", [False, True])
@pytest.mark.parametrize("name", ["n2-3_0609_day.cadu", "n2-3_0613_day.cadu", "n2-3_0618_day.cadu", "n2-4_0618_day.cadu",
                                  "edited_0609_clock_600s_late.vcdu", "edited_0609_day_field_zero.vcdu"])
def test_each_daytime_pass_lies_on_the_coast(skybeam: Callable[..., object], shared: Path, tmp_path: Path,
                                             name: str, by_tle: bool) -> None:
    tle = ["--tle", shared / "meteor/orbit/meteor-m.tle"] if by_tle else []
    skybeam("geotiff", shared / "meteor/2026-06_passes" / name, "-o", "pass.tif", *tle)
    land = shared / "meteor/derived/land_europe.tif"
    subprocess.run([sys.executable, shared.parent / "peers/patches.py", tmp_path / "pass.tif", land, "--max-km=1.5"], check=True)


@pytest.mark.parametrize(("name", "seconds", "roll", "yaw"), [
    ("n2-3_0609_day", 5, 0.5, 2), ("n2-3_0613_day", -5, 0.5, -2), ("n2-3_0618_day", -5, -0.5, 2), ("n2-4_0618_day", 5, -0.5, -2)])
def test_the_coastline_brings_a_spoilt_pass_back(skybeam, shared, tmp_path, name, seconds, roll, yaw):
    data = shared / "meteor"
    command = ["geotiff", data / f"2026-06_passes/{name}.cadu", "--coastline", data / "derived/coastline_mediterranean.geojson"]
    assert "nothing was changed" in skybeam(*command, "-o", "sound.tif").stderr
    skybeam(*command, "-o", "spoilt.tif", f"--time-offset={seconds}", f"--roll={roll}", f"--yaw={yaw}")
    subprocess.run([sys.executable, shared.parent / "peers/patches.py", tmp_path / "spoilt.tif", data / "derived/land_europe.tif",
                    "--max-km=1.5"], check=True)


def test_the_commands_in_the_docs(shared, real_pass, streams, tmp_path):
    data = shared / "meteor"
    files = {"pass.cadu": real_pass, "pass.s": data / "jradio_lrpt/meteormn22soft8bit.s", "hrpt.bin": streams["hrpt"][0],
             "weather.csv": data / "orbit/made_up_omm.csv", "coast.geojson": data / "derived/coastline_ne50m_clip.geojson"}
    for name, source in files.items():
        shutil.copy(source, tmp_path / name)
    (tmp_path / "recordings").symlink_to(real_pass.parent)
    shell("\n".join(blocks("docs/swath.md", "sh")), tmp_path)
    assert sorted(path.suffix for path in (tmp_path / "maps").glob("20260214T183746Z-n2-3-lrpt.*")) == [".png", ".tif"]
    with rasterio.open(tmp_path / "colour.tif") as file:
        assert [band.name for band in file.colorinterp] == ["red", "green", "blue"]
        assert "".join(name.split()[2] for name in file.descriptions) == "221"
    with pytest.warns(rasterio.errors.NotGeoreferencedWarning), rasterio.open(tmp_path / "pictures/colour.png") as file:
        assert file.read().shape[0] == 3 and 2750 < file.width < 2900
    validate_cog(tmp_path / "colour.tif")


def test_fastavro_reads_the_real_pass(skybeam, real_pass, tmp_path):
    skybeam("scenes", real_pass, "-o", "scenes")
    scene, samples, received = read_scene(min((tmp_path / "scenes").glob("*.avro")))
    with pytest.warns(rasterio.errors.NotGeoreferencedWarning), rasterio.open(real_pass.with_name("MSU-MR-4.png")) as file:
        reference = file.read(1)[: scene["lines"]]
    assert scene["satellite"] == "Meteor-M N2-3" and scene["navigation"]["tle"] is None and 0.7 < received.mean() < 1
    assert np.abs(samples[2].astype(int) - reference)[received].max() <= 1
