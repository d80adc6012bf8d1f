"""Stand-ins for astropy's two searches on the sky, with its arguments and its results."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from skybeam._pairs import pairs

Floats = NDArray[np.float64]
_WHOLE_SKY = 180 * 3600.0


def _in_frame_of(coordinates: Any, other: Any, **options: Any) -> Any:
    from astropy.coordinates import SkyCoord

    if getattr(coordinates, "frame", coordinates).is_equivalent_frame(getattr(other, "frame", other)):
        return coordinates
    return coordinates.transform_to(other, **(options if isinstance(coordinates, SkyCoord) else {}))


def _degrees(coordinates: Any, what: str) -> tuple[Floats, Floats]:
    from astropy.coordinates import UnitSphericalRepresentation

    data = coordinates.data
    direction = data if hasattr(data, "lat") else data.without_differentials().represent_as(UnitSphericalRepresentation)
    angles = [angle.to_value("deg") for angle in (direction.lon, direction.lat)]
    lon, lat = (np.ravel(angle.filled(np.nan) if hasattr(angle, "filled") else angle) for angle in angles)
    if not np.isfinite(lon.sum() + lat.sum()):
        raise ValueError(f"{what} coordinates cannot contain NaN entries.")
    return lon, lat


def _has_distances(*all: Any) -> bool:
    from astropy.coordinates import UnitSphericalRepresentation

    return not any(isinstance(coordinates.data, UnitSphericalRepresentation) for coordinates in all)


def _result(name: str, places: list[Any], arcsec: Floats, distances: Any) -> Any:
    from astropy import coordinates, units

    degrees = arcsec / 3600
    if distances is None:
        distances = units.Quantity(2 * np.sin(degrees * (np.pi / 360)), copy=None)
    values = (*places, coordinates.Angle(np.atleast_1d(degrees), units.deg, copy=None), distances)
    return getattr(coordinates, name)(*values) if hasattr(coordinates, name) else values  # older versions return plain tuples


def match_to_catalog_sky(matchcoord: Any, catalogcoord: Any, nthneighbor: int = 1, storekdtree: Any = None) -> Any:
    """Find each position's nearest neighbour in a catalogue, at any distance, as `SkyCoord.match_to_catalog_sky` does.

    `nthneighbor=2` finds the second nearest, and so on. `storekdtree` is accepted, and has no effect.

    Returns
    -------
    idx, sep2d, dist3d
        The neighbours' places in the catalogue, their separations, and their distances in space or else
        on the unit sphere. Each has the shape of `matchcoord`, but that a scalar's separation is an array of one.
    """
    if catalogcoord.ndim != 1 or len(catalogcoord) < 1:
        raise ValueError("The catalog for coordinate matching cannot be a scalar or length-0, and must have one dimension.")
    if not 1 <= nthneighbor <= len(catalogcoord):
        raise IndexError(f"nthneighbor is {nthneighbor}; it must be from 1 to the catalogue's {len(catalogcoord)} rows")
    moved = _in_frame_of(matchcoord, catalogcoord, merge_attributes=False)
    found = pairs(*_degrees(moved, "Matching"), *_degrees(catalogcoord, "Catalog"), _WHOLE_SKY, neighbours=nthneighbor)
    last = slice(nthneighbor - 1, None, nthneighbor)  # a row's neighbours come nearest first
    j, arcsec = found.j[last].reshape(moved.shape), found.sep_arcsec[last].reshape(moved.shape)
    distances = catalogcoord[j].separation_3d(moved) if _has_distances(moved, catalogcoord) else None
    return _result("CoordinateMatchResult", [j], arcsec, distances)


def search_around_sky(coords1: Any, coords2: Any, seplimit: Any, storekdtree: Any = None) -> Any:
    """Find all the pairs within `seplimit`, as the function `astropy.coordinates.search_around_sky` does.

    `seplimit` is an angle, or one for each of `coords1`. `storekdtree` is accepted, and has no effect.

    Returns
    -------
    idx1, idx2, sep2d, dist3d
        Each pair's places in `coords1` and `coords2`, its separation, and its distance in space or else on the unit sphere.
    """
    if coords1.ndim != 1 or coords2.ndim != 1:
        raise ValueError("search_around_sky only supports 1-dimensional coordinate arrays.")
    moved = _in_frame_of(coords1, coords2)
    limits = np.broadcast_to(seplimit.to_value("arcsec"), moved.shape)
    radii = np.clip(limits[:1] if seplimit.isscalar else limits, 1e-9, _WHOLE_SKY)  # a radius must be more than 0
    radius = {"radius": radii.max(initial=1e-9)} if seplimit.isscalar else {"radius1": radii}
    i, j, arcsec = pairs(*_degrees(moved, "Matching"), *_degrees(coords2, "Catalog"), **radius)
    kept = np.flatnonzero(arcsec <= limits[i])
    kept = kept[np.argsort(i[kept] * len(coords2) + j[kept], kind="stable")]  # astropy's order
    i, j, arcsec = i[kept], j[kept], arcsec[kept]
    distances = moved[i].separation_3d(coords2[j]) if _has_distances(moved, coords2) else None
    return _result("CoordinateSearchResult", [i, j], arcsec, distances)
