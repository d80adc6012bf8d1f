"""Every kind of match, against Skybeam's plain match and, where it has the mode, STILTS."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from bench.harness import SKYBEAM, Bench, Command, check_same_pairs, header, measure, python, row

SKY = ("matcher=sky", "params=1", "values1=ra dec", "values2=ra dec")
ERRORS = ("--error1", "err", "--error2", "err")


@dataclass(frozen=True)
class Mode:
    flags: tuple[str, ...]
    stilts: tuple[str, ...] = ()
    # STILTS's own one-to-one match is another rule, and gives other pairs.
    same_pairs: bool = True


MODES = [
    Mode(("--find", "all"), (*SKY, "find=all")),
    Mode(("--find", "best1"), (*SKY, "find=best1")),
    Mode(("--find", "best2"), (*SKY, "find=best2")),
    Mode(("--find", "mutual")),
    Mode(("--find", "best"), (*SKY, "find=best"), same_pairs=False),
    Mode(("--neighbours", "3")),
    Mode(("--find", "best1", "--radius", "10deg")),
    Mode(("--find", "best1", "--counts")),
    Mode(("--join", "all1"), (*SKY, "find=all", "join=all1")),
    Mode(("--join", "1or2"), (*SKY, "find=all", "join=1or2")),
    Mode(("--keep-order=false",)),
    Mode(("--where2", "err < 0.6")),
    Mode(ERRORS, ("matcher=skyerr", "params=1", "values1=ra dec err", "values2=ra dec err", "find=all")),
    Mode((*ERRORS, "--sigma", "3")),
    Mode((*ERRORS, "--probability")),
    Mode(("--epoch1", "2016", "--epoch", "2000")),
    Mode(("--epoch1", "2016", "--epoch2", "year")),
    Mode(("--report", "{work}/report.html", "--overwrite")),
]


def with_astrometry(path: Path) -> Path:
    """A FITS file, which STILTS reads fastest, with errors, and with proper motions in A and dates in B."""
    target = path.with_suffix(".fits")
    measure(python("tools", "astrometry", path, target))
    return target


def run(bench: Bench) -> None:
    a, b = map(with_astrometry, bench.sky(2e6, 9.4e6))
    ours, theirs, plain_out = bench.work / "ours.parquet", bench.work / "theirs.fits", bench.work / "plain.parquet"
    three = ("--columns1", "id,ra,dec", "--columns2", "id,ra,dec")
    header("2e6 x 9.4e6, from FITS", "Skybeam", "Against the plain match", "STILTS", "Against STILTS")

    def compare(name: str, command: Command, stilts: Command, columns: str) -> None:
        if not bench.wants(name):
            return
        commands: dict[str, tuple[Command, Path]] = {
            "plain": ([SKYBEAM, "match", a, b, *three, "-o", plain_out], plain_out),
            "ours": ([*command, "-o", ours], ours),
        }
        if stilts and shutil.which("stilts"):
            commands["STILTS"] = (["stilts", "-Xmx12g", *stilts, f"out={theirs}", "progress=none"], theirs)
        times = bench.race(commands)
        peer = [times["STILTS"], f"{times['STILTS'].seconds / times['ours'].seconds:.0f}x"] if "STILTS" in times else ["", ""]
        if "STILTS" in times and columns:
            measure(python("tools", "from_fits", theirs, theirs.with_suffix(".parquet")))
            check_same_pairs(ours, theirs.with_suffix(".parquet"), columns=columns)
        row(name, times["ours"], f"{times['ours'].seconds / times['plain'].seconds:.2f}", *peer)

    for mode in MODES:
        flags = [flag.format(work=bench.work) for flag in mode.flags]
        stilts = ["tmatch2", f"in1={a}", f"in2={b}", *mode.stilts, "ocmd=keepcols 'id_* ra_* dec_* Separation'"]
        name = " ".join(mode.flags).replace("{work}/", "").removesuffix(" --overwrite")
        checked = "id_1, id_2" if mode.same_pairs else ""
        compare(f"`{name}`", [SKYBEAM, "match", a, b, *three, *flags], stilts if mode.stilts else [], checked)
    compare("three catalogues (A, B, B)", [SKYBEAM, "match", a, b, b, *three, "--columns3", "id,ra,dec"], [], "")
    identify = ["tmatch1", f"in={b}", "matcher=sky", "params=1", "values=ra dec", "action=identify"]
    compare("`group B`", [SKYBEAM, "group", b, "--columns1", "id,ra,dec"], identify, "")
