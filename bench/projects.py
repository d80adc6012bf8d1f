"""Conditions on pairs, merges and probabilities, against the plain match, STILTS and NWAY."""

import shutil
from pathlib import Path

from bench import surveys
from bench.harness import SKYBEAM, Bench, Command, header, measure, python, row
from bench.modes import with_astrometry

CONDITION = ("--where", "abs(a.err - b.err) < 0.2 and sep_arcsec > 0.01")
# About the largest surveys that NWAY finishes in a minute or two.
NWAY_SIZES = [(1.2e5, ["optical"]), (1e5, ["optical", "infrared"])]
THREE = ("--columns1", "id,ra,dec", "--columns2", "id,ra,dec")


def pairs(bench: Bench, a: Path, b: Path) -> None:
    header("2e6 x 9.4e6, from FITS", "Skybeam", "Against the plain match")
    out = bench.work / "out.parquet"
    plain = [SKYBEAM, "match", a, b, *THREE, "-o", out]
    for flags in (CONDITION, ("--score", "b.err", "--find", "best1"), ("--radius2", "2*err:arcsec"),
                  ("--radius", "5kpc", "--redshift2", "err"), ("--radius", "auto")):
        times = bench.race({"plain": (plain, out), "ours": ([*plain, *flags], out)})
        row(f"`{' '.join(flags)}`", times["ours"], f"{times['ours'].seconds / times['plain'].seconds:.2f}")


def merge(bench: Bench, a: Path, b: Path) -> None:
    header("Merge", "Skybeam", "STILTS", "Against STILTS")
    ours, theirs = bench.work / "ours.parquet", bench.work / "theirs.fits"
    commands: dict[str, tuple[Command, Path]] = {"ours": ([SKYBEAM, "merge", a, b, *THREE, "-o", ours], ours)}
    if shutil.which("stilts"):
        commands["STILTS"] = ([*surveys.stilts_merge([a, b], theirs), "ocmd=keepcols 'id_* ra_* dec_*'"], theirs)
    times = bench.race(commands)
    peer = [times["STILTS"], f"{times['STILTS'].seconds / times['ours'].seconds:.0f}x"] if "STILTS" in times else ["", ""]
    row("2e6 and 9.4e6, from FITS", times["ours"], *peer)


def counterparts(bench: Bench, sources: float, names: list[str]) -> tuple[Path, Command]:
    """Make a survey. Return its folder, and Skybeam's command without an output."""
    folder = bench.work / f"survey-{sources:g}"
    folder.mkdir(exist_ok=True)
    measure(python("surveys", "survey", folder, max(int(sources * bench.scale), 1000), bench.seed))
    paths = [folder / f"{name}.parquet" for name in ["xray", *names]]
    return folder, [SKYBEAM, "match", *paths, *surveys.flags(names, priors=True)]


def probabilities(bench: Bench) -> None:
    header("Probabilities with priors", "Skybeam", "NWAY", "Against NWAY", "Right counterparts", "NWAY's")
    ours, theirs = bench.work / "ours.parquet", bench.work / "theirs.parquet"
    for sources, names in NWAY_SIZES:
        folder, command = counterparts(bench, sources, names)
        nway = python("surveys", "nway", folder, theirs, True, *names)
        times = bench.race({"ours": ([*command, "-o", ours], ours), "NWAY": (nway, theirs)})
        row(f"{sources:g} sources, {len(names) + 1} catalogues", times["ours"], times["NWAY"],
            f"{times['NWAY'].seconds / times['ours'].seconds:.0f}x", surveys.is_right(ours).sum(), surveys.is_right(theirs).sum())


def budget(bench: Bench) -> None:
    header("Ten times the size, in 512 MiB", "Skybeam")
    a, b = bench.sky(2e7, 9.4e7)
    out = bench.work / "large.parquet"
    commands: dict[str, Command] = {
        "a condition": [SKYBEAM, "match", a, b, "--where", "a.id % 2 == b.id % 2"],
        "a merge": [SKYBEAM, "merge", a, b],
        "probabilities": counterparts(bench, 10 * NWAY_SIZES[-1][0], NWAY_SIZES[-1][1])[1],
    }
    for name, command in commands.items():
        row(name, measure([*command, "--memory", "512MiB", "--overwrite", "-o", out]))


def run(bench: Bench) -> None:
    if bench.wants("pairs") or bench.wants("merge"):
        a, b = map(with_astrometry, bench.sky(2e6, 9.4e6))
        for suite in (pairs, merge):
            if bench.wants(suite.__name__):
                suite(bench, a, b)
                print()
    if bench.wants("budget"):  # before this process has read any table, which would count in a child's peak
        budget(bench)
        print()
    if bench.wants("probabilities"):
        probabilities(bench)
