"""From a Meteor-M bit stream to a GeoTIFF: one pass against two warpers, and the two jobs of Malyshevskiy's paper.
Soft symbols are timed against libfec, which needs Debian's libfec-dev.

The pass is synthetic, unless SKYBEAM_PASS names an LRPT recording that has on-board positions.
"""

import os
import shutil
import statistics
import subprocess
from pathlib import Path

from bench.harness import ROOT, SKYBEAM, Bench, header, measure, python, remove, row

# The name, the stream's kind and lines, the picture's wavelength in metres, Skybeam's flags, and the paper's seconds.
PAPER_JOBS = [
    ("MSU-MR, 230,000 x 1572 x 3 at 0.01 degrees", "hrpt", 230_000, 600e3, ["--channels", "1,2,3"], 160),
    ("KMSS, 90,000 x 8000 x 3 at 0.0005 degrees", "kmss", 90_000, 40e3, ["--camera", "1", "--satellite", "N2-3"], 285),
]


def record(bench: Bench, kind: str, lines: int, *flags: object) -> Path:
    """A synthetic stream, with its TLE beside it."""
    program, stream = bench.work / "recording", bench.work / f"2026-03-01.{kind}"
    if not program.exists():
        measure(["go", "build", "-o", program, ROOT / "bench" / "recording"])
    measure([program, "-lines", max(int(lines * bench.scale), 64), "-seed", bench.seed, *flags, kind, stream])
    return stream


def one_pass(bench: Bench) -> None:
    real = os.environ.get("SKYBEAM_PASS")
    # The synthetic pass keeps clear of the antimeridian, where the peers lose a part of it.
    stream = Path(real).resolve() if real else record(bench, "lrpt", 1208, "-after", 12_550)
    ours, theirs, note = bench.work / "skybeam.tif", bench.work / "gdalwarp.tif", bench.work / "seconds.txt"
    command = [SKYBEAM, "geotiff", stream, "-o", ours, "--resampling", "nearest"]
    measure(command)
    # The peers are handed decoded pixels with their places, and the same grid.
    measure([SKYBEAM, "scenes", stream, "-o", bench.work / "scenes"])
    measure(python("swath_peers", "prepare", bench.work))
    bilinear = bench.work / "bilinear.tif"
    commands = {"Skybeam": (command, ours), "bilinear": ([SKYBEAM, "geotiff", stream, "-o", bilinear], bilinear)}
    if shutil.which("gdalwarp"):
        grid = (bench.work / "grid.txt").read_text().split()
        flags = ["-geoloc", "-t_srs", "EPSG:4326", "-r", "near", "-multi", "-wo", "NUM_THREADS=ALL_CPUS", *grid]
        commands["gdalwarp"] = (["gdalwarp", *flags, bench.work / "swath.vrt", theirs], theirs)
    times = bench.race(commands)
    for _ in range(bench.repeats):
        measure(python("swath_peers", "pyresample", bench.work))
    peers = {"pyresample": statistics.median(map(float, note.read_text().split()))}
    if "gdalwarp" in times:
        peers["gdalwarp"] = times["gdalwarp"].seconds
    measure(python("swath_peers", "compare", bench.work))

    header("Pass", "Skybeam, bit stream to GeoTIFF", "`gdalwarp -geoloc`, nearest", "pyresample, nearest, the call alone",
           "Against the fastest")
    for name, key in (("nearest", "Skybeam"), ("bilinear", "bilinear")):
        row(f"{stream.name if real else 'synthetic LRPT'}, {name}", times[key], times.get("gdalwarp", "not installed"),
            f"{peers['pyresample']:.3g} s", f"{min(peers.values()) / times[key].seconds:.1f}x")
    print()


def soft_symbols(bench: Bench) -> None:
    peer, bits, scenes = bench.work / "viterbi", bench.work / "bits", bench.work / "soft-scenes"
    source = ROOT / "bench" / "swath_viterbi.c"
    has_peer = shutil.which("cc") and subprocess.run(["cc", "-O2", "-o", peer, source, "-lfec", "-lm"]).returncode == 0
    header("12 minutes of soft symbols", "Size", "Skybeam, to scenes", "With one worker", "libfec, the Viterbi decoder alone",
           "Against libfec")
    for decibels in (6, 3):
        # This much noise in the picture fills the link's 72,000 symbols a second.
        stream = record(bench, "soft", 4680, "-noise", 0.022, "-decibels", decibels)
        command = [SKYBEAM, "scenes", stream, "-o", scenes]
        commands = {"Skybeam": (command, scenes), "one worker": ([*command, "--workers", 1], scenes)}
        if has_peer:
            commands["libfec"] = ([peer, stream, bits], bits)
        times = bench.race(commands)
        if has_peer and bits.read_bytes().count(b"\x1a\xcf\xfc\x1d") < 0.8 * stream.stat().st_size / 16384:
            raise RuntimeError("libfec's bits lack the frames' markers")
        ratio = f"{times['libfec'].seconds / times['Skybeam'].seconds:.1f}x" if has_peer else ""
        row(f"Eb/N0 {decibels} dB", f"{stream.stat().st_size / 1e6:.0f} MB", times["Skybeam"], times["one worker"],
            times.get("libfec", "not installed"), ratio)
        remove(stream)
    print()


def run(bench: Bench) -> None:
    if bench.wants("soft symbols"):
        soft_symbols(bench)
    if bench.wants("one pass"):
        one_pass(bench)
    header("Job", "Stream", "GeoTIFF", "Skybeam, `--memory 1600MiB`", "The paper, on 100 cores")
    for name, kind, lines, wavelength, flags, seconds in (job for job in PAPER_JOBS if bench.wants(job[0])):
        stream, out = record(bench, kind, lines, "-after", 0, "-wavelength", wavelength), bench.work / "paper.tif"
        command = [SKYBEAM, "geotiff", stream, "--tle", f"{stream}.tle", "-o", out, "--memory", "1600MiB", *flags]
        timing = bench.race({name: (command, out)})[name]
        row(name, *(f"{path.stat().st_size / 1e9:.2f} GB" for path in (stream, out)), timing, f"{seconds} s")
        if timing.peak_mib > 2048:
            raise RuntimeError(f"{name} took over 2 GiB")
        remove(stream)
        remove(out)
