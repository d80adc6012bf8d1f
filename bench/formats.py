"""FITS against Parquet, and the reading of each other format against astropy, pandas and STILTS."""

import base64
import shutil
import sys
from pathlib import Path

from bench.harness import SKYBEAM, Bench, Command, check_same_pairs, header, measure, python, row
from bench.match import as_pyarrow_writes

NAMES = ["id", "ra", "dec", "mag", "flux", "visits"]
VOTABLE_TYPES = ["long", "double", "double", "double", "double", "long"]

# For each format: astropy's name for it and STILTS's, where they read it.
FORMATS = {
    "CSV": ("ascii.csv", "csv"),
    "whitespace": ("ascii.commented_header", "ascii"),
    "ECSV": ("ascii.ecsv", "ecsv"),
    "IPAC": ("ascii.ipac", "ipac"),
    "SExtractor": ("ascii.sextractor", ""),
    "VizieR": ("ascii.tab", ""),
    "VOTable TABLEDATA": ("votable", "votable"),
    "VOTable BINARY2": ("votable", "votable"),
    "fixed width": ("ascii.fixed_width_two_line", ""),
    "machine-readable": ("ascii.mrt", "mrt"),
    "CDS": ("ascii.cds", ""),
    "TDAT": ("ascii.tdat", ""),
    "JSON": ("", ""),
    "JSON lines": ("", ""),
    "Arrow": ("", ""),
    "Excel": ("", ""),
}

# The function and the options with which pandas reads a format. Its quickest engines are chosen.
PANDAS: dict[str, tuple[str, dict[str, object]]] = {
    "fixed width": ("read_fwf", {"skiprows": [1]}),
    "JSON": ("read_json", {}),
    "JSON lines": ("read_json", {"lines": True, "engine": "pyarrow"}),
    "Arrow": ("read_feather", {}),
    "Excel": ("read_excel", {"engine": "calamine"}),
}
OURS = ("Skybeam matching", "Skybeam reading")
PEERS = ("astropy", "pandas", "STILTS")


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
    """Skybeam matches every row and writes it, and then only reads, with a condition on every column. The others only read."""
    rows = max(int(1e6 * bench.scale), 100)
    source, probe, out = bench.work / "table", bench.work / "probe.parquet", bench.work / "out.parquet"
    header(f"Reading {rows:,} rows", *OURS, *PEERS, "Against the fastest")
    for name in filter(bench.wants, FORMATS):
        measure(python("formats", "write", name, source, probe, rows, bench.seed))
        every = ("id != 'x'" if name in ("fixed width", "TDAT") else "id > 0") + " && mag > 0 && flux > 0 && visits >= 0"
        commands: dict[str, Command] = {
            OURS[0]: [SKYBEAM, "match", source, probe, "--radius", "1mas", "--columns2", "p", "-o", out],
            OURS[1]: [SKYBEAM, "cone", source, 0, 0, "1mas", "--where1", every],
        }
        if FORMATS[name][0]:
            commands["astropy"] = python("formats", "read", name, source, rows)
        if name in PANDAS:
            commands["pandas"] = python("formats", "read_with_pandas", name, source, rows)
        if FORMATS[name][1] and shutil.which("stilts"):
            commands["STILTS"] = ["stilts", "tpipe", source, f"ifmt={FORMATS[name][1]}", "omode=checksum"]
        times = bench.race(
            {tool: (command, out if tool == OURS[0] else bench.work / "none") for tool, command in commands.items()}
        )
        check_same_pairs(out, probe, columns="p")
        fastest = min(time.seconds for tool, time in times.items() if tool in PEERS)
        leads = ", ".join(f"{fastest / times[ours].seconds:.1f}x" for ours in OURS)
        row(name, *(times.get(tool, "") for tool in (*OURS, *PEERS)), leads)


def run(bench: Bench) -> None:
    if bench.wants("FITS"):
        fits_against_parquet(bench)
    text_formats(bench)


def description() -> str:
    rule = "-" * 80 + "\n"
    kinds = ["I19", "F19.10", "F19.10", "F19.3", "E19.6", "I19"]
    columns = "".join(f"{20 * i + 1:4}-{20 * i + 19:3} {kinds[i]:6} ---   {n:7} The {n}\n" for i, n in enumerate(NAMES))
    start = "Title: Stars\nAuthors:\nTable: Stars\n" + "=" * 80 + "\nByte-by-byte Description of file: table\n"
    return f"{start}{rule}   Bytes Format Units Label   Explanations\n{rule}{columns}{rule}"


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
    if name.startswith("JSON"):
        record = "{" + ",".join(f'"{n}":{cell}' for n, cell in zip(NAMES, cells, strict=True)) + "}"
        return ("[", record + ",", "]") if name == "JSON" else ("", record, "")
    if name == "TDAT":
        fields = "".join(f"field[{n}] = {'int4' if n == 'visits' else 'char19' if n == 'id' else 'float8'}\n" for n in NAMES)
        start = f"<HEADER>\ntable_name = heasarc_stars\n{fields}line[1] = {' '.join(NAMES)}\n<DATA>\n"
        return start, "|".join(cells) + "|", "<END>\n"
    aligned = " ".join(cell.replace("%", "%19") for cell in cells)
    if name == "fixed width":  # an id with a blank in it, so that only the places of the columns set them apart
        rule = " ".join(["-" * 21] + ["-" * 19] * (len(NAMES) - 1))
        return "  " + " ".join(f"{n:>19}" for n in NAMES) + f"\n{rule}\n", "A " + aligned, ""
    if name in ("machine-readable", "CDS"):
        return description() if name != "CDS" else "", aligned, ""
    if name == "IPAC":
        bars = "".join("|" + "|".join(f"{word:>19}" for word in line) + "|\n" for line in (NAMES, VOTABLE_TYPES))
        return bars, f" {aligned} ", ""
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
    if name in ("Arrow", "Excel"):
        frame = pyarrow.table(dict(zip(NAMES, columns, strict=True))).to_pandas()
        with Path(path).open("wb") as binary:
            if name == "Arrow":
                frame.to_feather(binary)
            else:
                frame.astype({"id": str}).to_excel(binary, index=False, engine="openpyxl")
        return
    if name == "CDS":
        Path(path).with_name("ReadMe").write_text(description())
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
        if name == "JSON":
            file.seek(file.tell() - len(",\n"))
        file.write(end + "\n" * (name == "JSON"))


def read(name: str, path: str, count: str) -> None:
    from astropy.table import Table

    kind = FORMATS[name][0]
    options: dict[str, object] = {} if kind == "votable" else {"guess": False}
    if name == "VizieR":
        options["data_start"] = 3
    if name == "CDS":
        options["readme"] = str(Path(path).with_name("ReadMe"))
    if len(Table.read(path, format=kind, **options)) != int(count):
        sys.exit("astropy read another number of rows")


def read_with_pandas(name: str, path: str, count: str) -> None:
    import pandas as pd

    function, options = PANDAS[name]
    if len(getattr(pd, function)(path, **options)) != int(count):
        sys.exit("pandas read another number of rows")


def fits(source: str, target: str) -> None:
    import pyarrow.parquet
    from astropy.table import Table

    table = pyarrow.parquet.read_table(source)
    Table({name: table[name].to_numpy() for name in table.column_names}).write(target)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
