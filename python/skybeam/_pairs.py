"""A match of plain arrays."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skybeam import _process
from skybeam._call import call
from skybeam._column import Column, filled, from_numpy
from skybeam._keywords import encode
from skybeam._table import Table


class Pairs(NamedTuple):
    """Places from 0 in the first arrays and in the second, and separations. A row with no partner has -1 and NaN."""

    i: NDArray[np.int64]
    j: NDArray[np.int64]
    sep_arcsec: NDArray[np.float64]


def _column(name: str, values: Any, unit: str, rows: int | None = None) -> Column:
    """A masked value is a missing one, and a plain number is in the unit."""
    mask = getattr(values, "mask", None)
    given = getattr(values, "unit", None)
    plain = np.atleast_1d(np.asarray(getattr(values, "unmasked", values), np.float64))
    if plain.ndim != 1 or rows not in (None, len(plain)):
        raise ValueError(f"{name} has the shape {plain.shape}; the arrays of a catalogue must have one dimension, and one length")
    if given is not None and given != unit:
        plain = given.to(unit, plain)
    if isinstance(mask, np.ndarray) and mask.any():
        plain = np.where(mask, np.nan, plain)
    return from_numpy(name, plain, unit=unit, aside=rows is not None)


def _table(number: int, ra: Any, dec: Any, keywords: dict[str, Any]) -> Table:
    """Also makes a column of each of the catalogue's keywords that is an array of angles."""
    first = _column(f"ra{number}", ra, "deg")
    rows = len(filled(first, np.nan))
    columns = [first, _column(f"dec{number}", dec, "deg", rows)]
    for name in (f"error{number}", f"radius{number}"):
        if name in keywords and np.ndim(keywords[name]) > 0:
            columns.append(_column(name, keywords[name], "arcsec", rows))
            keywords[name] = name
    keywords.update({column.name: column.name for column in columns[:2]})
    return Table(rows, columns, in_degrees=True)


def pairs(
    ra1: ArrayLike,
    dec1: ArrayLike,
    ra2: ArrayLike | None = None,
    dec2: ArrayLike | None = None,
    radius: Any = None,
    **keywords: Any,
) -> Pairs:
    """Match two lists of positions, or one with itself.

    Parameters
    ----------
    ra1, dec1, ra2, dec2
        Degrees, or quantities. A position that is NaN or masked matches nothing.
    radius
        Arcsec, a text such as "2arcmin", or a quantity. By default it is 1 arcsec.
    **keywords
        Those of `match`, such as `find` and `join`. `error1`, `error2`, `radius1` and `radius2` may be arrays, in arcsec.

    Returns
    -------
    `i`, `j` and `sep_arcsec`: arrays with an element for each pair, in the order of `i`.
    """
    if (ra2 is None) != (dec2 is None):
        raise TypeError("pairs() takes both ra2 and dec2, or neither")
    if "output" in keywords:
        raise TypeError("pairs() has no keyword output; skybeam.match writes files")
    quiet = keywords.pop("quiet", False)
    tables = [_table(1, ra1, dec1, keywords)] + ([] if ra2 is None else [_table(2, ra2, dec2, keywords)])
    inputs = [{"table": table.described()} for table in tables]
    request = {"command": "match", "inputs": inputs, "keywords": encode({**keywords, "radius": radius})}
    answer = call(_process.current(reads_files="moc" in keywords), request, tables, quiet)

    rows, places = answer.message["rows"], {}
    for described in answer.message["columns"]:
        if "origin" in described and described["origin"]["place"] < 0:
            number = 1 if 0 in places else described["origin"]["table"]  # a list that is matched with itself comes twice
            places[number] = filled(answer.columns[described["name"]], -1)
    i, j = (places[number] if number in places else np.full(rows, -1) for number in (0, 1))
    return Pairs(i, j, filled(answer.columns["sep_arcsec"], np.nan) if "sep_arcsec" in answer.columns else np.full(rows, np.nan))
