"""Writes stars.csv and targets.csv: made-up rows, crowded where HEALPix cells meet."""

import csv
import math
import random
from pathlib import Path

# A pole, RA 0, a corner of three faces, and an ordinary place.
CROWDS = [(0.0, 90.0), (0.0, 0.0), (90.0, 41.8103149), (200.0, -30.0)]
NAMES = ["", "007", "M 31", 'a, "b"', "étoile"]
SPREAD = math.radians(0.03)


def position(draw: random.Random) -> list[str]:
    if draw.random() < 0.03:
        return ["", ""]
    ra, dec = map(math.radians, draw.choice(CROWDS))
    centre = math.cos(dec) * math.cos(ra), math.cos(dec) * math.sin(ra), math.sin(dec)
    x, y, z = (axis + draw.gauss(0, SPREAD) for axis in centre)
    ra, dec = math.atan2(y, x) % math.tau, math.atan2(z, math.hypot(x, y))
    return [f"{math.degrees(ra):.7f}", f"{math.degrees(dec):.7f}"]


def write(name: str, rows: int, first_id: int) -> None:
    draw = random.Random(rows)
    with open(Path(__file__).parent / name, "w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["id", "ra", "dec", "mag", "visits", "name"])
        for row in range(rows):
            mag = draw.choice(["", f"{draw.uniform(10, 20):.2f}", f"{draw.uniform(10, 20):.2f}"])
            visits = draw.choice(["", "0", str(draw.randrange(500))])
            table.writerow([first_id + row, *position(draw), mag, visits, draw.choice(NAMES)])


write("stars.csv", 400, 2**53 + 1)  # a float cannot hold these ids
write("targets.csv", 200, 1)
