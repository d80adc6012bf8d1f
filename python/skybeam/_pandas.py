"""Data frames of pandas. attrs["units"] and attrs["frames"] have those of the columns, by their names."""

import contextlib
import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from skybeam._column import OTHER, Column, Rows, arrow_type, numpy_type, zone_of
from skybeam._table import Kind, Role, Table

_ATTRS = {"unit": "units", "frame": "frames"}
_OBJECT_TYPES = {
    "string": "string",
    "bytes": "string",  # as astropy's to_pandas leaves the text of a FITS file
    "integer": "int64",
    "floating": "float64",
    "mixed-integer-float": "float64",
    "decimal": "float64",
    "empty": "float64",
    "boolean": "bool",
    "datetime": "timestamp[us]",
    "date": "date",
}


def _arrow_of(values: Any) -> Any:
    array = pa.array(values, from_pandas=True)
    if pa.types.is_binary(array.type):
        with contextlib.suppress(pa.ArrowInvalid):  # then they are no text
            return array.cast(pa.string())
    if pa.types.is_dictionary(array.type) and isinstance(array.type.value_type, pa.BaseExtensionType):  # such as pd.cut's
        return pa.array(values.rename_categories(str))
    return array


def _column(label: Any, series: Any, **details: Any) -> Column:
    is_numpy = isinstance(series.dtype, np.dtype)
    values = series.to_numpy() if is_numpy and series.dtype.kind not in "mM" else series.array
    if isinstance(values, np.ndarray) and not values.dtype.isnative:  # as it comes from FITS
        values = values.astype(values.dtype.newbyteorder("="))
    column = Column(str(label), OTHER, lambda: _arrow_of(values), own=values, label=label, **details)
    if is_numpy and numpy_type(series.dtype) != OTHER:
        column.type, column.numbers = numpy_type(series.dtype), values
    elif is_numpy and series.dtype.kind == "O":
        column.type = _OBJECT_TYPES.get(pd.api.types.infer_dtype(values), OTHER)
    else:
        try:
            t = pa.array(values[:0], from_pandas=True).type
            column.type, column.zone = arrow_type(t), zone_of(t)
        except (pa.ArrowException, TypeError):
            column.type = OTHER
    return column


def _notes(frame: Any, label: Any) -> dict[str, str]:
    return {
        note: str(frame.attrs[key].get(label) or "") for note, key in _ATTRS.items() if isinstance(frame.attrs.get(key), dict)
    }


def _taken(values: Any, rows: Rows) -> Any:
    """Where rows are missing, integers and truth values get pandas's nullable types, and never become floats."""
    if rows.missing is None:
        return values.take(rows.numbers)
    if isinstance(values, np.ndarray) and values.dtype.kind in "biu":
        values = pd.array(values, copy=False)
    return pd.api.extensions.take(values, rows.numbers, allow_fill=True)


def _labels(index: Any, rows: Rows) -> Any:
    if rows.missing is None:
        return index.take(rows.numbers)
    levels = [index.get_level_values(i) for i in range(index.nlevels)]
    arrays = [_taken(_column("", level).own, rows) for level in levels]
    if isinstance(index, pd.MultiIndex):
        return pd.MultiIndex.from_arrays(arrays, names=index.names)
    return pd.Index(arrays[0], name=index.name)


class Pandas(Kind):
    def describe(self, table: Any, role: Role) -> Table:
        # A named index is data, such as an id. Where it does not label the result, it becomes a column.
        named = [(name, i) for i, name in enumerate(table.index.names) if name is not None and name not in table.columns]
        aside = role.native and role.leads and not role.twice
        columns = [
            _column(name, table.index.get_level_values(i), aside=aside, labels_rows=aside, **_notes(table, name))
            for name, i in named
        ]
        columns += [_column(label, series, **_notes(table, label)) for label, series in table.items()]
        return Table(len(table), columns)

    def take(self, column: Column, rows: Rows) -> Any:
        return _taken(column.own, rows)

    def convert(self, column: Column) -> Any:
        if column.numbers is not None:
            return column.numbers
        values = column.arrow
        if values.null_count and (pa.types.is_integer(values.type) or pa.types.is_boolean(values.type)):
            dtype = pd.array(np.empty(0, str(values.type))).dtype
            return dtype.__from_arrow__(values)
        return _column("", values.to_pandas()).own.copy()  # pyarrow lends its memory, which cannot be written to

    def build(self, columns: Sequence[tuple[Column, Any]], like: Any, rows: Rows | None) -> Any:
        index = pd.RangeIndex(len(columns[0][1])) if rows is None else _labels(like.index, rows)
        labels = {c.name: c.label for c, _ in columns if c.label is not None and str(c.label) == c.name}
        data = {}
        for column, values in columns:
            if isinstance(values, np.ndarray) and values.dtype == object:
                values = pd.Series(values, index, dtype=object, copy=False)  # or pandas would infer another type
            data[labels.get(column.name, column.name)] = values
        frame = (pd.DataFrame if like is None else like._constructor)(data, index=index, copy=False)
        if like is not None:
            frame.attrs = copy.deepcopy(like.attrs)
            if frame.columns.nlevels == like.columns.nlevels:
                frame.columns.names = like.columns.names
        for note, key in _ATTRS.items():
            given = frame.attrs.get(key, {})
            noted = {labels.get(c.name, c.name): getattr(c, note) for c, _ in columns if getattr(c, note)}
            if isinstance(given, dict) and (given or noted):
                kept = {
                    label: value for label, value in given.items() if label in frame.index.names or str(value) == noted.get(label)
                }
                frame.attrs[key] = noted | kept
        return frame
