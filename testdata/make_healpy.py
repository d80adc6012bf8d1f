"""Write healpy.csv: positions with their order-29 cell, and one coarser cell's neighbours and centre, from healpy."""

from pathlib import Path

import healpy
import numpy as np

rng = np.random.default_rng(0)
cap = np.degrees(np.arcsin(2 / 3))
points = list(zip(rng.uniform(0, 360, 120), np.degrees(np.arcsin(rng.uniform(-1, 1, 120))), strict=True))
# Beside every corner of every face.
for ra in range(0, 360, 45):
    for dec in (-90, -cap, 0, cap, 90):
        for size in (1e-2, 1e-6, 1e-6):
            near = dec + size * rng.normal()
            points.append((ra + size * rng.normal(), near if abs(near) < 90 else 2 * dec - near))
# healpy loses its last bits within a few milliarcseconds of a pole, where it takes 90 - dec in radians.
points = [(ra, dec) for ra, dec in points if abs(dec) < 90 - 1e-4]

with Path(__file__).with_name("healpy.csv").open("w") as out:
    print("ra,dec,leaf,order,neighbours,centre_ra,centre_dec", file=out)
    for i, (ra, dec) in enumerate(points):
        order = i % 30 if i < 120 else i % 12
        leaf = int(healpy.ang2pix(2**29, ra, dec, nest=True, lonlat=True))
        cell = leaf >> 2 * (29 - order)
        around = " ".join(str(n) for n in healpy.get_all_neighbours(2**order, cell, nest=True) if n >= 0)
        print(ra, dec, leaf, order, around, *healpy.pix2ang(2**order, cell, nest=True, lonlat=True), sep=",", file=out)
