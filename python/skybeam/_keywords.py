"""Python's values as the text of flags. Only the Go process knows which keywords there are."""

import datetime
import numbers
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

Path = str | os.PathLike[str]
Encoded = str | bool | list[str]


def is_instance(value: object, module: str, name: str) -> bool:
    """Test a type without importing its library: nobody can hold an instance until that is imported."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name, ()))


def is_quantity(value: object) -> bool:
    return is_instance(value, "astropy.units", "Quantity")


def is_coordinate(value: object) -> bool:
    return any(is_instance(value, "astropy.coordinates", name) for name in ("SkyCoord", "BaseCoordinateFrame"))


def path_text(path: Path) -> str:
    return os.path.expanduser(os.fspath(path))  # no shell has seen it


def _quantity_text(quantity: Any) -> str:
    if not quantity.isscalar:
        raise TypeError("it must be one value, and not an array")
    if str(quantity.unit) in ("mas", "arcsec", "arcmin", "deg"):
        return f"{float(quantity.value)!r}{quantity.unit}"
    for unit in ("arcsec", "kpc", "byte", ""):
        if quantity.unit.is_equivalent(unit):
            return f"{float(quantity.to_value(unit))!r}{unit.replace('byte', 'B')}"
    raise TypeError(f"its unit, {quantity.unit}, is not that of an angle")


def text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, os.PathLike):
        return str(os.fspath(value))
    if is_quantity(value):
        return _quantity_text(value)
    if is_instance(value, "astropy.time", "Time") and value.isscalar:
        return repr(float(value.jyear))
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, np.datetime64):
        return str(value)
    raise TypeError(f"it cannot be of type {type(value).__name__}")


def _degrees(value: Any) -> str:
    return text(value.to_value("deg") if is_quantity(value) else value)


def cone_words(values: Iterable[Any]) -> list[str]:
    """Return RA, Dec and radius, given those or a SkyCoord and a radius."""
    words = list(values)
    if words and is_coordinate(words[0]):
        from astropy.coordinates import SkyCoord

        centre = SkyCoord(words[0]).icrs.spherical
        if not centre.isscalar:
            raise TypeError("a cone has one centre; for many, use skybeam.match")
        words[:1] = centre.lon, centre.lat
    return [_degrees(word) for word in words[:2]] + [text(word) for word in words[2:]]


def _encode(name: str, value: Any) -> Encoded:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, str | os.PathLike):
        return path_text(value) if os.fspath(value).startswith("~/") else os.fspath(value)
    if name == "cone":
        return cone_words(value)
    if name == "box":
        return [_degrees(edge) for edge in value]
    if name == "radius" and np.ndim(value):
        raise TypeError("it must be one value; a radius for each row is radius1= or radius2=")
    if np.iterable(value) and not is_quantity(value) and not isinstance(value, bytes | set):
        return [text(item) for item in value]
    return text(value)


def encode(keywords: Mapping[str, Any]) -> dict[str, Encoded]:
    """None stands for a keyword's default."""
    encoded = {}
    for name, value in keywords.items():
        try:
            if value is not None:
                encoded[name] = _encode(name, value)
        except TypeError as error:
            raise TypeError(f"cannot use {name}=: {error}") from None
    return encoded
