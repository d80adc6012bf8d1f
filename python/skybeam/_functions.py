"""The functions that are the subcommands of `skybeam`."""

import os
import warnings
from collections.abc import Sequence
from typing import Any, Protocol, TypeVar, overload

from skybeam import _process
from skybeam._call import call
from skybeam._catalog import Catalog
from skybeam._errors import Hint
from skybeam._keywords import Path, cone_words, encode, path_text
from skybeam._summary import Summary, remember, summary_of
from skybeam._table import Into, Role, Table, kind_named, kind_of


class Frame(Protocol):
    """A table of pandas, polars or pyarrow."""

    @property
    def columns(self) -> Any: ...
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


F = TypeVar("F", bound=Frame)


def _is_stored(catalogue: object) -> bool:
    return isinstance(catalogue, str | os.PathLike | Catalog)


def _run(command: str, catalogues: Sequence[Any], keywords: dict[str, Any], words: Sequence[str] = (), leads: bool = True) -> Any:
    """Return the result in memory, or the summary if there is none. `leads` says that each of its rows stands for one of A's."""
    into, quiet, diagnose = keywords.pop("into", None), keywords.pop("quiet", False), keywords.pop("diagnose", True)
    returns_rows = keywords.get("output") is None and command not in ("index", "info")
    if into is not None and not returns_rows:
        raise TypeError(f"into= is for rows that are returned, and {command}() returns none here")
    kinds = [None if _is_stored(c) else kind_of(c) for c in catalogues]
    kind = kind_named(into) if into else next((k for k in kinds if k is not None), None) or kind_named("arrow")
    twice = command == "match" and len(catalogues) == 1
    roles = [Role(returns_rows and type(k) is type(kind), leads and i == 0, twice) for i, k in enumerate(kinds)]
    tables = [k.describe(c, role) if k else None for k, c, role in zip(kinds, catalogues, roles, strict=True)]
    inputs = [_input(c, table) for c, table in zip(catalogues, tables, strict=True)]
    encoded = encode(keywords)
    for number, table in enumerate(tables, 1):
        if table is not None and isinstance(names := encoded.get(f"columns{number}"), list):
            encoded[f"columns{number}"] = table.with_parts(names)
    request = {"command": command, "inputs": inputs, "words": words, "keywords": encoded, "diagnose": bool(diagnose)}

    answer = call(_process.current(), request, tables, quiet)
    summary = summary_of(answer) if "summary" in answer.message else None
    for hint in [] if quiet else answer.message.get("hints", []):
        warnings.warn(hint, Hint, stacklevel=3)
    if not returns_rows:
        return summary
    from skybeam._gather import gather

    result = gather(answer, kind, catalogues[0] if roles[0].native else None, tables, roles)
    if summary is not None:
        remember(result, summary)
    return result


def _input(catalogue: Any, table: Table | None) -> dict[str, Any]:
    if table is not None:
        return {"table": table.described()}
    return catalogue.as_input() if isinstance(catalogue, Catalog) else {"path": path_text(catalogue)}


@overload
def match(a: object, /, *others: object, output: Path, **keywords: Any) -> Summary: ...
@overload
def match(a: F, /, *others: object, output: None = None, into: None = None, **keywords: Any) -> F: ...
@overload
def match(a: object, /, *others: object, output: None = None, into: Into | None = None, **keywords: Any) -> Any: ...
def match(a: object, /, *others: object, output: Path | None = None, into: Into | None = None, **keywords: Any) -> Any:
    """Find the rows of catalogues that lie within a radius, or their errors, of each other.

    Parameters
    ----------
    a, *others
        Tables, SkyCoords, paths, URLs or open catalogues. A alone is matched with itself.
    output
        A file or folder to write. The match is then a job, which can be larger than memory.
    into
        The kind of table to return: "pandas", "astropy", "qtable", "polars" or "arrow".
        By default it is that of the first table among the catalogues, or else "arrow".
    **keywords
        The flags of `skybeam match`, which `skybeam.keywords("match")` lists. The commonest are
        `radius` (arcsec, a text such as "2arcmin", or a quantity; by default 1 arcsec),
        `find` ("all", "best1", "best2", "mutual" or "best") and `join` ("inner", "left", "right", "outer", "1not2").
        `quiet=True` leaves out the progress and the hints, and `diagnose=False` also the estimates and the report.

    Returns
    -------
    A table in A's order, with A's columns, B's columns and `sep_arcsec`; or with `output`, the `Summary`.
    """
    return _run("match", [a, *others], {**keywords, "output": output, "into": into})


@overload
def group(a: object, /, *, output: Path, **keywords: Any) -> Summary: ...
@overload
def group(a: F, /, *, output: None = None, into: None = None, **keywords: Any) -> F: ...
@overload
def group(a: object, /, *, output: None = None, into: Into | None = None, **keywords: Any) -> Any: ...
def group(a: object, /, *, output: Path | None = None, into: Into | None = None, **keywords: Any) -> Any:
    """Add `group_id` and `group_size` to each row.

    Two rows are in one group if steps of at most `radius` lead from one to the other.
    `output` and `into` are as in `match`, and `skybeam.keywords("group")` lists the others.
    """
    return _run("group", [a], {**keywords, "output": output, "into": into})


@overload
def merge(a: object, /, *others: object, output: Path, **keywords: Any) -> Summary: ...
@overload
def merge(a: F, /, *others: object, output: None = None, into: None = None, **keywords: Any) -> F: ...
@overload
def merge(a: object, /, *others: object, output: None = None, into: Into | None = None, **keywords: Any) -> Any: ...
def merge(a: object, /, *others: object, output: Path | None = None, into: Into | None = None, **keywords: Any) -> Any:
    """Return a row for each object, with at most one row from each catalogue in it. No catalogue is the master.

    `output` and `into` are as in `match`, and `skybeam.keywords("merge")` lists the others.
    """
    return _run("merge", [a, *others], {**keywords, "output": output, "into": into}, leads=False)


def cone(
    a: object, /, *centre: Any, radius: Any = None, output: Path | None = None, into: Into | None = None, **keywords: Any
) -> Any:
    """Return the rows that lie near a position, with their distance from it in `sep_arcsec`.

    Call it as `cone(a, ra, dec, radius)` or `cone(a, skycoord, radius)`. RA and Dec are ICRS degrees, quantities or
    sexagesimal texts, and a bare radius is in arcsec. `output` and `into` are as in `match`.
    """
    words = cone_words(centre if radius is None else (*centre, radius))
    if len(words) != 3:
        raise TypeError("cone() takes a catalogue, then an RA and a Dec or a SkyCoord, and then a radius")
    return _run("cone", [a], {**keywords, "output": output, "into": into}, words)


def read(a: object, /, *, into: Into | None = None, **keywords: Any) -> Any:
    """Return a catalogue's rows, by default as an Arrow table. `columns1`, `where1`, `cone`, `box` and `moc` select some."""
    return _run("read", [a], {**keywords, "into": into})


def index(a: object, /, output: Path, **keywords: Any) -> Summary:
    """Store a catalogue in the folder `output` by its place on the sky, as a HATS collection, to search it many times."""
    summary: Summary = _run("index", [a], {**keywords, "output": output})
    return summary


def info(a: object, /, **keywords: Any) -> Summary:
    """Describe a catalogue: its `format`, `rows` and `columns`, and its `position` or else the `problem` with that."""
    summary: Summary = _run("info", [a], keywords)
    return summary


def keywords(function: str = "match") -> Summary:
    """Return the help of each keyword that a function takes. Those that end in 2 can also end in 3, and so on."""
    helps = dict(call(_process.current(reads_files=False), {"command": "keywords", "words": [function]}).message["summary"])
    return Summary(helps, "\n".join(f"{name:16} {text}" for name, text in helps.items()))
