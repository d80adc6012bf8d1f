"""astropy's Table and QTable, and a bare SkyCoord, which is a table of one column named coord."""

import copy
import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from astropy import table as tables
from astropy import units
from astropy.coordinates import SkyCoord
from astropy.time import Time, TimeDelta
from astropy.utils.masked import Masked

from skybeam._column import OTHER, Column, Rows, from_array, whole
from skybeam._keywords import is_coordinate
from skybeam._table import Kind, Role, Table

# Where a column's meta has its notes, as Skybeam's ECSV files have them.
_META_KEYS = {"ucd": "ucd", "epoch": "skybeam_epoch", "frame": "skybeam_frame"}
_FRAME_KEYS = ("RADESYS", "RADECSYS", "EQUINOX")


def _later(name: str, type: str, values: Any, **details: Any) -> Column:
    """Return a column whose values take work, which is put off until they are needed."""
    return Column(name, type, lambda: from_array(name, values()).arrow, **details)


def _time_column(name: str, time: Any, **details: Any) -> Column:
    """A time stays in its own scale, which the description names: the scales differ too little to matter to a match."""
    plain = time.unmasked if hasattr(time, "unmasked") else time
    tick = "ns" if np.all(np.abs(plain.jyear - 1970) < 290) else "us"

    def stamps() -> Any:
        t = plain.ymdhms
        months = (t["year"].astype(np.int64) - 1970) * 12 + t["month"] - 1
        minutes = months.astype("M8[M]").astype("M8[m]") + ((t["day"] - 1) * 24 + t["hour"]) * 60 + t["minute"]
        ticks = np.rint(t["second"] * (1e9 if tick == "ns" else 1e6)).astype(np.int64)
        return np.ma.array(minutes.astype(f"M8[{tick}]") + ticks, mask=time.mask)

    details["description"] = details.get("description") or f"Time in the scale {time.scale.upper()}"
    return _later(name, f"timestamp[{tick}]" if time.ndim == 1 else OTHER, stamps, **details)


def _in_icrs(coordinate: Any) -> Any:
    """astropy converts through Cartesian values, where one unknown distance or radial velocity would spoil all the others."""
    data = coordinate.data
    for holder, part, stand_in in ((data, "distance", 1 * units.Mpc), (data.differentials.get("s"), "d_distance", 0)):
        if (unknown := _unknown(holder, part)).any():
            data = coordinate.data.copy() if data is coordinate.data else data
            getattr(data if part == "distance" else data.differentials["s"], part)[unknown] = stand_in
    return coordinate.icrs.frame if data is coordinate.data else SkyCoord(coordinate.frame.realize_frame(data)).icrs.frame


def _unknown(holder: Any, part: str) -> Any:
    return np.isnan(np.asarray(getattr(holder, part, 0.0)))


def _coordinate_parts(name: str, coordinate: Any) -> list[Column]:
    """Return a SkyCoord as ICRS columns, named as astropy saves them."""
    icrs = functools.cache(lambda: _in_icrs(coordinate))
    motion = coordinate.data.differentials.get("s")
    spherical = functools.cache(lambda: icrs().represent_as("spherical", s="base" if motion is None else "sphericalcoslat"))

    def part(suffix: str, unit: str, values: Any) -> Column:
        return _later(f"{name}.{suffix}", "float64", lambda: values().to_value(unit), unit=unit, icrs=True)

    def known(values: Any, holder: Any = coordinate.data, part: str = "distance") -> Any:
        return values * np.where(_unknown(holder, part), np.nan, 1)

    def direction() -> Any:
        return icrs().data if hasattr(icrs().data, "lat") else spherical()

    parts = [part("ra", "deg", lambda: direction().lon), part("dec", "deg", lambda: direction().lat)]
    has_distance = coordinate.data.name != "unitspherical" and coordinate.cartesian.x.unit.is_equivalent("pc")
    if has_distance:
        parts.append(part("distance", "pc", lambda: known(spherical().distance)))
    if motion is not None and motion.name != "radial":
        parts.append(part("pm_ra_cosdec", "mas/yr", lambda: spherical().differentials["s"].d_lon_coslat))
        parts.append(part("pm_dec", "mas/yr", lambda: spherical().differentials["s"].d_lat))
    if motion is not None and has_distance and not motion.name.startswith("unit"):
        parts.append(part("parallax", "mas", lambda: known(spherical().distance.parallax)))
        parts.append(
            part("radial_velocity", "km/s", lambda: known(spherical().differentials["s"].d_distance, motion, "d_distance"))
        )
    date = (
        None
        if coordinate.frame.is_frame_attr_default("obstime") and "obstime" in coordinate.frame.frame_attributes
        else coordinate.obstime
    )
    if date is not None and date.isscalar:
        parts[0].epoch = parts[1].epoch = f"J{float(date.jyear)!r}"
    elif date is not None:
        parts.append(part("obstime", "", lambda: date.jyear * units.one))
    return parts


def _column(name: str, values: Any) -> Column:
    meta = values.info.meta or {}
    details: dict[str, Any] = {note: str(meta.get(key) or "") for note, key in _META_KEYS.items()}
    details.update(own=values, description=values.info.description or "")
    if isinstance(values, Time):
        return _time_column(name, values, **details)
    if isinstance(values, TimeDelta):
        return _later(name, "float64" if values.ndim == 1 else OTHER, lambda: values.sec, unit="s", **details)
    if isinstance(values, np.ndarray):
        return from_array(name, values, **details)
    return Column(name, OTHER, lambda: pa.array(list(values)), **details)


def _blank(values: Any, missing: Any) -> None:
    """Much of astropy and NumPy drops a mask, and must not then find another row's values under it."""
    if isinstance(values, SkyCoord):
        for holder in (values.data, *values.data.differentials.values()):
            for part in holder.components:
                _blank(getattr(holder, part), missing)
    elif isinstance(values, np.ndarray):
        plain = np.asarray(getattr(values, "unmasked", values))
        nothing = {"f": np.nan, "c": np.nan, "O": None, "M": "NaT", "m": "NaT"}
        plain[missing] = nothing.get(plain.dtype.kind, np.zeros((), plain.dtype))


def _masked(values: Any, missing: Any) -> Any:
    if isinstance(values, tables.Column):
        values = tables.MaskedColumn(values, copy=False)
    elif isinstance(values, units.Quantity) and not isinstance(values, Masked):
        info, values = values.info, Masked(values)
        values.info = info
    values[missing] = np.ma.masked
    _blank(values, missing)
    return values


def _one_row(values: Any) -> Any:
    """Return a row like those that an empty column would have."""
    info = values.info
    if isinstance(values, SkyCoord):
        return SkyCoord([0], [0], unit="deg", frame=values.frame.replicate_without_data())
    if isinstance(values, np.ndarray):
        row: Any = np.zeros_like(values, shape=(1, *values.shape[1:]))
        row.info.description, row.info.format, row.info.meta = info.description, info.format, info.meta
        return row
    return type(values).info.new_like([values], 1)


def _numpy_of(values: Any, shape: Sequence[int]) -> Any:
    """Return an Arrow array as a NumPy one, which is masked if it has nulls. Lists of one length give it more dimensions."""
    values = whole(values)
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    t, nulls = values.type, values.is_null().to_numpy(zero_copy_only=False)
    if pa.types.is_list(t) or pa.types.is_large_list(t) or pa.types.is_fixed_size_list(t):
        lengths = pc.unique(pc.list_value_length(values)).drop_null().to_pylist()
        if len(lengths) == 1:
            elements = _numpy_of(values.flatten(), ())
            dimensions = (*(shape[::-1] if shape and np.prod(shape) == lengths[0] else lengths), *elements.shape[1:])
            present = elements.reshape(len(values) - values.null_count, *dimensions)
            if not values.null_count:
                return present
            padded = np.ma.array(np.zeros((len(values), *dimensions), elements.dtype), mask=True)
            padded[~nulls] = present
            return padded
    if pa.types.is_string(t) or pa.types.is_large_string(t) or pa.types.is_string_view(t):
        plain = values.cast(pa.large_string()).fill_null("").to_numpy(zero_copy_only=False).astype(str)
    elif pa.types.is_integer(t) or pa.types.is_boolean(t):
        plain = values.fill_null(pa.scalar(0).cast(t)).to_numpy(zero_copy_only=False, writable=True)
    else:
        plain = values.to_numpy(zero_copy_only=False, writable=True)
    return np.ma.array(plain, mask=nulls) if values.null_count else plain


def _integer_quantity(column: Any) -> Any:
    """A QTable would make floats of integers that have a unit."""
    quantity = units.Quantity(np.asarray(column), column.unit, dtype=column.dtype)
    quantity = Masked(quantity, column.mask) if isinstance(column, tables.MaskedColumn) else quantity
    quantity.info = column.info
    return quantity


def _declared(meta: Any) -> dict[str, str]:
    header = {str(key).upper(): str(value) for key, value in meta.items() if str(key).upper() in _FRAME_KEYS}
    return {"system": header.get("RADESYS") or header.get("RADECSYS", ""), "equinox": header.get("EQUINOX", "")}


def _meta_for_result(meta: Any) -> Any:
    """Another frame than ICRS is not that of all the result's columns, so the ones that it is of say so themselves."""
    declared = _declared(meta)
    is_usual = declared["system"].upper() in ("", "ICRS", "FK5") and declared["equinox"].lstrip("J") in ("", "2000", "2000.0")
    return {key: copy.deepcopy(value) for key, value in meta.items() if is_usual or str(key).upper() not in _FRAME_KEYS}


class Astropy(Kind):
    def __init__(self, quantities: bool) -> None:
        self._class = tables.QTable if quantities else tables.Table

    def describe(self, table: Any, role: Role) -> Table:
        if is_coordinate(table):
            coordinate = table if isinstance(table, SkyCoord) else SkyCoord(table)
            table = tables.Table({"coord": coordinate if coordinate.ndim == 1 else coordinate.reshape(-1)}, copy=False)
        columns = []
        for name, values in table.columns.items():
            if not isinstance(values, SkyCoord):
                columns.append(_column(name, values))
            elif not role.native:
                columns += _coordinate_parts(name, values)
            else:
                parts = _coordinate_parts(name, values) if values.ndim == 1 else []
                columns += [_column(name, values), *(dataclasses.replace(part, aside=True) for part in parts)]
        return Table(len(table), columns, declared=_declared(table.meta))

    def take(self, column: Column, rows: Rows) -> Any:
        if column.own is None:  # a part of a SkyCoord
            return self.convert(dataclasses.replace(column, load=lambda: rows.of_arrow(column.arrow)))
        if rows.missing is None:
            return column.own[rows.numbers]
        return _masked((column.own if len(column.own) else _one_row(column.own))[rows.numbers], rows.missing)

    def convert(self, column: Column) -> Any:
        values = column.numbers if column.numbers is not None else _numpy_of(column.arrow, column.shape)
        return (tables.MaskedColumn if np.ma.isMaskedArray(values) else tables.Column)(
            values,
            unit=units.Unit(column.unit, parse_strict="silent") if column.unit else None,
            description=column.description or None,
            meta={key: getattr(column, note) for note, key in _META_KEYS.items() if getattr(column, note)},
            copy=False,
        )

    def build(self, columns: Sequence[tuple[Column, Any]], like: Any, rows: Rows | None) -> Any:
        is_table = isinstance(like, tables.Table)
        same = is_table and isinstance(like, tables.QTable) == (self._class is tables.QTable)
        table = (type(like) if same else self._class)(meta=_meta_for_result(like.meta) if is_table else None)
        for column, values in columns:
            if (
                isinstance(table, tables.QTable)
                and isinstance(values, tables.Column)
                and values.unit
                and values.dtype.kind in "iu"
            ):
                values = _integer_quantity(values)
            if column.frame and isinstance(values, tables.Column | units.Quantity):
                values.info.meta = {**(values.info.meta or {}), _META_KEYS["frame"]: column.frame}
            table.add_column(values, name=column.name, copy=False)
        return table
