"""The swath suite's peers, and a reading of scenes that follows docs/swath.md and shares nothing with Skybeam."""

import importlib
import sys
import time
from pathlib import Path
from typing import Any

import fastavro
import numpy as np
import rasterio
from numpy.typing import NDArray

RADII = 6378137.0 * np.array([1, 1, 1 - 1 / 298.257223563])


def read_scene(path: Path) -> tuple[dict[str, Any], NDArray[Any], NDArray[Any]]:
    """A scene's description, its samples by band, line and column, and which pixels have all their bands."""
    with path.open("rb") as file:
        strips: list[Any] = list(fastavro.reader(file))
    scene = strips[0]["scene"]
    shape = len(scene["channels"]), scene["lines"], scene["width"]
    samples, received = np.zeros(shape, "u1" if scene["bits"] == 8 else "<u2"), np.zeros(shape, bool)
    for strip in strips:
        for i, band in enumerate(strip["bands"]):
            at = i, slice(strip["first_line"], strip["first_line"] + 8)
            samples[at] = np.frombuffer(band["pixels"], samples.dtype).reshape(8, -1)
            missing = np.frombuffer(band["missing"] or bytes(scene["width"]), "u1")
            received[at] = np.unpackbits(missing, bitorder="little").reshape(8, -1) == 0
    return scene, samples, np.asarray(received.all(axis=0))


def align(scene: dict[str, Any], array: NDArray[Any]) -> tuple[NDArray[Any], float, float]:
    """The bands moved onto each other by whole samples, and the column and line offsets that they then share."""
    offsets = np.array([[c["column_offset"], c["line_offset"]] for c in scene["channels"]])
    whole = offsets.round().astype(int)
    columns, lines = ((offsets - whole).min(axis=0) + (offsets - whole).max(axis=0)) / 2
    return np.stack([np.roll(band, (y, x), (0, 1)) for band, (x, y) in zip(array, whole, strict=True)]), columns, lines


def locate(scene: dict[str, Any], column_offset: float, line_offset: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """The longitude and latitude of each pixel of a channel that has these offsets."""
    optics, states = scene["optics"], scene["navigation"]["states"]
    lines = np.arange(scene["lines"]) + line_offset
    seconds = scene["start"] - scene["navigation"]["start"] + optics["delay"] + lines * scene["line_period"]

    def along(key: str) -> NDArray[Any]:
        return np.stack([np.interp(seconds, np.arange(len(states)), axis) for axis in np.array([s[key] for s in states]).T], -1)

    def unit(v: NDArray[Any]) -> Any:
        return v / np.linalg.norm(v, axis=-1, keepdims=True)

    position = along("position")[:, None]
    up = unit(position)
    left = unit(np.cross(up, along("velocity")[:, None]))
    yaw = np.radians(optics["yaw"])
    angle = np.radians(optics["step"]) * (np.arange(scene["width"]) + column_offset - (scene["width"] - 1) / 2)
    angle = (np.arctan(angle) if optics["pushbroom"] else angle)[:, None] + np.radians(optics["roll"])
    ray = np.sin(angle) * (left * np.cos(yaw) + np.cross(left, up) * np.sin(yaw)) - np.cos(angle) * up
    p, d = position / RADII, ray / RADII
    a, b, c = (d * d).sum(-1), (p * d).sum(-1), (p * p).sum(-1) - 1
    x, y, z = np.moveaxis(position + ray * ((-b - np.sqrt(b * b - a * c)) / a)[..., None], -1, 0)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, (RADII[2] / RADII[0]) ** 2 * np.hypot(x, y)))


def prepare(work: Path) -> None:
    """Join the scenes into one image with geolocation arrays."""
    parts, paths = [], sorted((work / "scenes").glob("*.avro"))
    for path in paths:
        scene, samples, received = read_scene(path)
        aligned, *offsets = align(scene, samples * received)
        # The last strip is the next scene's first. They part in its middle, where every band has been moved into place.
        own = slice(None if path == paths[0] else 4, None if path == paths[-1] else -4)
        parts.append([aligned[:, own], *(degrees[None, own] for degrees in locate(scene, *offsets))])
    for name, pieces in zip(("swath", "lon", "lat"), zip(*parts, strict=True), strict=True):
        array = np.concatenate(pieces, axis=1)
        count, height, width = array.shape
        with rasterio.open(work / f"{name}.tif", "w", "GTiff", width, height, count, dtype=array.dtype) as file:
            file.write(array)
    keys = {"X_DATASET": work / "lon.tif", "Y_DATASET": work / "lat.tif", "X_BAND": 1, "Y_BAND": 1, "PIXEL_OFFSET": 0,
            "LINE_OFFSET": 0, "PIXEL_STEP": 1, "LINE_STEP": 1, "GEOREFERENCING_CONVENTION": "PIXEL_CENTER",
            "SRS": rasterio.CRS.from_epsg(4326).to_wkt()}
    items = "".join(f'<MDI key="{key}">{value}</MDI>' for key, value in keys.items())
    bands = "".join(f'<VRTRasterBand dataType="Byte" band="{band}"><SimpleSource><SourceFilename>{work / "swath.tif"}'
                    f"</SourceFilename><SourceBand>{band}</SourceBand></SimpleSource></VRTRasterBand>" for band in (1, 2, 3))
    (work / "swath.vrt").write_text(f'<VRTDataset rasterXSize="{width}" rasterYSize="{height}">'
                                    f'<Metadata domain="GEOLOCATION">{items}</Metadata>{bands}</VRTDataset>')
    with rasterio.open(work / "skybeam.tif") as ours:
        (work / "grid.txt").write_text(" ".join(map(str, ["-te", *ours.bounds, "-ts", ours.width, ours.height])))


def read(path: Path) -> Any:
    with rasterio.open(path) as file:
        return file.read()


def pyresample(work: Path) -> None:
    """Note the time of the resampling alone, without Python's start or any file."""
    geometry, kd_tree = (importlib.import_module(f"pyresample.{name}") for name in ("geometry", "kd_tree"))  # it has no types
    image, lon, lat = (read(work / f"{name}.tif") for name in ("swath", "lon", "lat"))
    with rasterio.open(work / "skybeam.tif") as ours:
        area = geometry.AreaDefinition("map", "map", "map", "EPSG:4326", ours.width, ours.height, tuple(ours.bounds))
    start = time.perf_counter()
    warped = kd_tree.resample_nearest(geometry.SwathDefinition(lon[0], lat[0]), np.moveaxis(image, 0, -1), area, 3500)
    with (work / "seconds.txt").open("a") as note:
        print(time.perf_counter() - start, file=note)
    np.save(work / "pyresample.npy", np.moveaxis(warped, -1, 0))


def compare(work: Path) -> None:
    """Fail unless the peers made much the same map."""
    with rasterio.open(work / "skybeam.tif") as file:
        ours, seen = file.read(), file.dataset_mask() > 0
    maps = {"pyresample": np.load(work / "pyresample.npy")}
    if (work / "gdalwarp.tif").exists():
        maps["gdalwarp"] = read(work / "gdalwarp.tif")
    for name, theirs in maps.items():
        if (same := (ours == theirs).all(axis=0)[seen].mean()) < 0.85:
            sys.exit(f"only {same:.0%} of {name}'s pixels are Skybeam's")


if __name__ == "__main__":
    {"prepare": prepare, "pyresample": pyresample, "compare": compare}[sys.argv[1]](Path(sys.argv[2]))
