"""FITS against Parquet, and the reading of each text format against astropy and STILTS."""

import base64
import shutil
import sys
from pathlib import Path

from bench.harness import SKYBEAM, Bench, Command, check_same_pairs, header, measure, python, row
from bench.match import as_pyarrow_writes

NAMES = ["id", "ra", "dec", "mag", "flux", "visits"]
VOTABLE_TYPES = ["long", "double", "double", "double", "double", "long"]

# For each format: astropy's name for it, and STILTS's if it has one.
FORMATS = {
    "CSV": ("ascii.csv", "csv"),
    "whitespace": ("ascii.commented_header", "ascii"),
    "ECSV": ("ascii.ecsv", "ecsv"),
    "IPAC": ("ascii.ipac", "ipac"),
    "SExtractor": ("ascii.sextractor", ""),
    "VizieR": ("ascii.tab", ""),
    "VOTable TABLEDATA": ("votable", "votable"),
    "VOTable BINARY2": ("votable", "votable"),
}


def fits_against_parquet(bench: Bench) -> None:
    inputs = {"Parquet": [as_pyarrow_writes(path) for path in bench.sky(2e6, 9.4e6)]}
    inputs["FITS"] = [path.with_suffix(".fits") for path in inputs["Parquet"]]
    for source, target in zip(inputs["Parquet"], inputs["FITS"], strict=True):
        measure(python("formats", "fits", source, target))
    outputs = {name: bench.work / f"from-{name}.parquet" for name in inputs}
    times = bench.race({name: ([SKYBEAM, "match", *inputs[name], "-o", out], out) for name, out in outputs.items()})
    check_same_pairs(*outputs.values())
    header("Workload", *times)
    row("2e6 x 9.4e6", *times.values())
    print()


def text_formats(bench: Bench) -> None:
    """Skybeam matches every row and writes it, so that it parses every cell. The others only read."""
    rows = max(int(1e6 * bench.scale), 100)
    source, probe, out = bench.work / "table", bench.work / "probe.parquet", bench.work / "out.parquet"
    header(f"Reading {rows:,} rows", "Skybeam", "astropy", "STILTS", "Against the faster")
    for name in filter(bench.wants, FORMATS):
        measure(python("formats", "write", name, source, probe, rows, bench.seed))
        commands: dict[str, Command] = {
            "Skybeam": [SKYBEAM, "match", source, probe, "--radius", "1mas", "--columns2", "p", "-o", out],
            "astropy": python("formats", "read", name, source, rows),
        }
        if FORMATS[name][1] and shutil.which("stilts"):
            commands["STILTS"] = ["stilts", "tpipe", source, f"ifmt={FORMATS[name][1]}", "omode=checksum"]
        times = bench.race(
            {tool: (command, out if tool == "Skybeam" else bench.work / "none") for tool, command in commands.items()}
        )
        check_same_pairs(out, probe, columns="p")
        lead = min(time.seconds for tool, time in times.items() if tool != "Skybeam") / times["Skybeam"].seconds
        row(name, *(times.get(tool, "") for tool in ("Skybeam", "astropy", "STILTS")), f"{lead:.1f}x")


def run(bench: Bench) -> None:
    if bench.wants("FITS"):
        fits_against_parquet(bench)
    text_formats(bench)


def layout(name: str) -> tuple[str, str, str]:
    """The text before the rows, the pattern of a row, and the text after them."""
    cells = ["%d", "%.10f", "%.10f", "%.3f", "%.6e", "%d"]
    if name.startswith("VOTable"):
        fields = "".join(f'<FIELD name="{n}" datatype="{t}"/>\n' for n, t in zip(NAMES, VOTABLE_TYPES, strict=True))
        start = f'<VOTABLE version="1.4" xmlns="http://www.ivoa.net/xml/VOTable/v1.3"><RESOURCE><TABLE>\n{fields}<DATA>'
        end = "</DATA></TABLE></RESOURCE></VOTABLE>\n"
        if name.endswith("BINARY2"):
            return f'{start}<BINARY2><STREAM encoding="base64">\n', "", f"</STREAM></BINARY2>{end}"
        return f"{start}<TABLEDATA>\n", "<TR><TD>" + "</TD><TD>".join(cells) + "</TD></TR>", f"</TABLEDATA>{end}"
    if name == "IPAC":
        bars = "".join("|" + "|".join(f"{word:>19}" for word in line) + "|\n" for line in (NAMES, VOTABLE_TYPES))
        return bars, " " + " ".join(cell.replace("%", "%19") for cell in cells) + " ", ""
    pairs = list(zip(NAMES, VOTABLE_TYPES, strict=True))
    ecsv = "".join(f"# - {{name: {n}, datatype: {'int64' if t == 'long' else 'float64'}}}\n" for n, t in pairs)
    vizier = "".join(f"#Column\t{n}\t({'I19' if t == 'long' else 'F15.10'})\t{n}\n" for n, t in pairs)
    vizier += "".join("\t".join(line) + "\n" for line in (NAMES, ["s", "deg", "deg", "mag", "Jy", "s"], ["---"] * len(NAMES)))
    start, delimiter = {
        "CSV": (",".join(NAMES) + "\n", ","),
        "whitespace": (" ".join(NAMES) + "\n", " "),
        "ECSV": (f"# %ECSV 1.0\n# ---\n# datatype:\n{ecsv}" + " ".join(NAMES) + "\n", " "),
        "SExtractor": ("".join(f"# {i + 1} {n}\n" for i, n in enumerate(NAMES)), "  "),
        "VizieR": (f"#Table\tstars:\n{vizier}", "\t"),
    }[name]
    # STILTS takes a whitespace table's names from a comment, and without one its numbers for strings.
    return ("# " if name == "whitespace" else "") + start, delimiter.join(cells), ""


def write(name: str, path: str, probe: str, count: str, seed: str) -> None:
    import numpy as np
    import pyarrow.parquet

    n, random = int(count), np.random.default_rng(int(seed))
    ra, dec = random.uniform(0, 360, n), np.degrees(np.arcsin(random.uniform(-1, 1, n)))
    columns = [random.integers(2**62, size=n), ra, dec, random.uniform(5, 22, n), random.lognormal(size=n), np.arange(n) % 90]
    pyarrow.parquet.write_table(pyarrow.table({"p": np.arange(n), "ra": ra, "dec": dec}), probe)
    start, pattern, end = layout(name)
    with Path(path).open("w") as file:
        file.write(start)
        if pattern:
            file.writelines(pattern % cells + "\n" for cells in zip(*(c.tolist() for c in columns), strict=True))
        else:
            rows = np.zeros(
                n, dtype=[("nulls", "u1"), *((k, c.dtype.newbyteorder(">")) for k, c in zip(NAMES, columns, strict=True))]
            )
            for key, column in zip(NAMES, columns, strict=True):
                rows[key] = column
            file.write(base64.encodebytes(rows.tobytes()).decode())
        file.write(end)


def read(name: str, path: str, count: str) -> None:
    from astropy.table import Table

    kind = FORMATS[name][0]
    options: dict[str, object] = {} if kind == "votable" else {"guess": False}
    if name == "VizieR":
        options["data_start"] = 3
    if len(Table.read(path, format=kind, **options)) != int(count):
        sys.exit("astropy read another number of rows")


def fits(source: str, target: str) -> None:
    import pyarrow.parquet
    from astropy.table import Table

    table = pyarrow.parquet.read_table(source)
    Table({name: table[name].to_numpy() for name in table.column_names}).write(target)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
