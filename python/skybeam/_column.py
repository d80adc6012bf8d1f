"""A column of any kind of table, and its values on their way to the Go process and back.

pyarrow is imported only where it is needed, since plain arrays can do without it.
"""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skybeam._connection import Bytes

NOTES = ("unit", "ucd", "description", "epoch", "frame")
# The type of a column that no rule can use. It is still gathered into the result.
OTHER = "other"
# How the Go process holds each type. Integers take at least 32 bits.
_HELD = {
    **{name: name for name in ("bool", "int32", "int64", "uint32", "uint64", "float32", "float64")},
    **{"int8": "int32", "int16": "int32", "uint8": "uint32", "uint16": "uint32", "date": "int32"},
    **{f"timestamp[{tick}]": "int64" for tick in ("ms", "us", "ns")},
}


@dataclasses.dataclass
class Column:
    name: str
    type: str
    #: Makes the values as an Arrow array.
    load: Callable[[], Any]
    #: The values, if they are numbers with no nulls but NaN.
    numbers: NDArray[Any] | None = None
    #: The column as its own library has it.
    own: Any = None
    #: Its name there, which need not be a text.
    label: Any = None
    #: The rule may use the column, but the result has it only if it is asked for.
    aside: bool = False
    #: It is in the result's index, so no column may have its name.
    labels_rows: bool = False
    #: It is in ICRS, whatever frame its table declares.
    icrs: bool = False
    unit: str = ""
    ucd: str = ""
    description: str = ""
    epoch: str = ""
    frame: str = ""
    #: The time zone of timestamps.
    zone: str = ""
    #: The dimensions of a value that is an array, fastest first.
    shape: Sequence[int] = ()

    @functools.cached_property
    def arrow(self) -> Any:
        import pyarrow as pa

        try:
            return self.load()
        except (pa.ArrowException, TypeError, OverflowError) as error:
            if str(error).startswith("column "):  # that of the column which this one is taken from
                raise
            raise TypeError(f"column {self.name} cannot be converted ({error}); convert it yourself, or drop it") from None

    def notes(self) -> dict[str, str]:
        return {note: getattr(self, note) for note in NOTES if getattr(self, note)}

    def described(self) -> dict[str, Any]:
        described = {key: getattr(self, key) for key in ("name", "type", "aside", "labels_rows", "icrs", "shape", "zone", *NOTES)}
        return {key: value for key, value in described.items() if value}

    def blobs(self, start: int, end: int) -> tuple[Any, Any, Any]:
        """Return the values, the offsets and the nulls of some rows."""
        if self.numbers is not None:
            return np.ascontiguousarray(self.numbers[start:end], _HELD[self.type]), b"", b""
        if self.type == OTHER:
            return b"", np.zeros(end - start + 1, np.uint32), np.ones(end - start, bool)
        return _arrow_blobs(self.arrow[start:end], self.type)


def _arrow_blobs(values: Any, type: str) -> tuple[Any, Any, Any]:
    import pyarrow as pa

    values = whole(values)
    if pa.types.is_dictionary(values.type):
        values = values.dictionary.cast(pa.type_for_alias("date32" if type == "date" else type)).take(values.indices)
    nulls = values.is_null().to_numpy(zero_copy_only=False) if values.null_count else b""
    if type == "string":
        values = values.cast(pa.binary()).fill_null(b"")
        offsets = np.frombuffer(values.buffers()[1], np.int32)[values.offset :][: len(values) + 1]
        return memoryview(values.buffers()[2] or b"")[offsets[0] : offsets[-1]], offsets - offsets[0], nulls
    values = values.cast(pa.type_for_alias("date32" if type == "date" else type), safe=False).cast(_HELD[type])
    return values.fill_null(pa.scalar(0).cast(values.type)).to_numpy(zero_copy_only=False), b"", nulls


def whole(values: Any) -> Any:
    """Return an Arrow array in one piece."""
    return values.combine_chunks() if hasattr(values, "combine_chunks") else values


@functools.lru_cache
def numpy_type(dtype: np.dtype[Any]) -> str:
    if dtype.kind in "biuf":
        return {"float16": "float32", "float128": "float64"}.get(dtype.name, dtype.name)
    return OTHER


def arrow_type(t: Any) -> str:
    from pyarrow import types

    if types.is_dictionary(t):
        return arrow_type(t.value_type)
    if types.is_boolean(t) or types.is_integer(t):
        return str(t)
    if types.is_floating(t) or types.is_decimal(t) or types.is_null(t):
        return "float32" if types.is_float16(t) or types.is_float32(t) else "float64"
    if types.is_string(t) or types.is_large_string(t) or types.is_string_view(t):
        return "string"
    if types.is_timestamp(t):
        return f"timestamp[{'ms' if t.unit == 's' else t.unit}]"
    return "date" if types.is_date(t) else "int64" if types.is_duration(t) else OTHER


def zone_of(t: Any) -> str:
    return getattr(t, "tz", None) or ""


def from_numpy(name: str, values: NDArray[Any], mask: Any = None, **details: Any) -> Column:
    """Return a column of an array, whose further dimensions make a list. The mask, if there is one, has its shape."""
    mask = mask if mask is not None and mask.dtype == bool and mask.any() else None

    def load() -> Any:
        import pyarrow as pa

        flat = values.astype(values.dtype.newbyteorder("="), copy=False).reshape(-1)
        array = pa.array(flat, mask=None if mask is None else mask.reshape(-1))
        if flat.dtype.kind == "S":
            array = array.cast(pa.string())
        return array if values.ndim == 1 else pa.FixedSizeListArray.from_arrays(array, int(np.prod(values.shape[1:])))

    if values.ndim > 1:
        return Column(name, OTHER, load, shape=values.shape[:0:-1], **details)
    type = numpy_type(values.dtype)
    if type != OTHER:
        return Column(name, type, load, numbers=values if mask is None else None, **details)
    if values.dtype.kind == "O":
        return Column(name, _object_type(values if mask is None else values[~mask]), load, **details)
    return Column(
        name, {"S": "string", "U": "string", "T": "string", "M": "timestamp[us]"}.get(values.dtype.kind, OTHER), load, **details
    )


def from_array(name: str, values: Any, **details: Any) -> Column:
    """Is `from_numpy` for any subclass of an array, with its own mask and unit."""
    plain, mask = np.asarray(getattr(values, "unmasked", values)), getattr(values, "mask", None)
    mask = None if mask is None else np.broadcast_to(mask, plain.shape)
    return from_numpy(name, plain, mask, unit=str(getattr(values, "unit", None) or ""), **details)


def _object_type(values: NDArray[Any]) -> str:
    import pyarrow as pa

    try:
        return arrow_type(pa.infer_type(values, from_pandas=True)) if len(values) else "float64"
    except (pa.ArrowException, TypeError):
        return OTHER


def from_arrow(name: str, values: Any, **details: Any) -> Column:
    return Column(name, arrow_type(values.type), lambda: values, zone=zone_of(values.type), **details)


def from_blobs(name: str, type: str, values: Bytes, offsets: Bytes, nulls: Bytes, **details: Any) -> Column:
    mask = nulls.view(bool) if len(nulls) else None
    if type != "string":
        return from_numpy(name, values.view(_HELD[type]).astype(type, copy=False), mask, **details)
    import pyarrow as pa

    valid = None if mask is None else pa.py_buffer(np.packbits(~mask, bitorder="little"))
    texts = pa.LargeStringArray.from_buffers(len(offsets) // 8 - 1, pa.py_buffer(offsets), pa.py_buffer(values), valid)
    return from_arrow(name, texts.cast(pa.string()) if len(values) < 2**31 else texts, **details)


def filled(column: Column, missing: float) -> NDArray[Any]:
    """Return a column of numbers, with a stand-in for each null."""
    if column.numbers is not None:
        return column.numbers
    return np.array(column.arrow.fill_null(missing))


class Rows:
    """The rows of a table that make up a result. -1 stands for a row that has nothing from the table."""

    def __init__(self, numbers: NDArray[np.int64]) -> None:
        self.numbers = numbers
        self.missing = numbers < 0 if len(numbers) and numbers.min() < 0 else None

    @functools.cached_property
    def arrow(self) -> Any:
        import pyarrow as pa

        return pa.array(self.numbers, mask=self.missing)

    def of_arrow(self, values: Any) -> Any:
        import pyarrow as pa

        if pa.types.is_string_view(values.type) or pa.types.is_binary_view(values.type):  # pyarrow cannot take from these
            return values.cast(pa.large_binary()).take(self.arrow).cast(values.type)
        return values.take(self.arrow)
