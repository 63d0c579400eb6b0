"""Builds the outline that the page's world map draws.

    npm pack world-atlas@2.0.2
    python scripts/build_outline.py world-atlas-2.0.2.tgz

The package has Natural Earth's countries at 1:110m as TopoJSON. They become two SVG paths, land and borders,
whose x is the longitude and whose y is the negated latitude, both in tenths of a degree.
"""

import json
import sys
import tarfile
from collections import Counter
from pathlib import Path

import numpy as np

OUTLINE = Path(__file__).parents[1] / "services/rosewire_gateway/page/scripts/world-outline.js"
HEADER = (
    "// Built by scripts/build_outline.py from Natural Earth (public domain), as world-atlas (ISC) has it.\n"
)
STEPS_PER_DEGREE = 10
# The map ends north of Antarctica, which would take a fifth of its height.
SOUTHERN_EDGE = -60


def rings_of(collection: dict) -> list[list[int]]:
    polygons = []
    for geometry in collection["geometries"]:
        polygons += geometry["arcs"] if geometry["type"] == "MultiPolygon" else [geometry["arcs"]]
    return [ring for polygon in polygons for ring in polygon]


def path_of(line: np.ndarray) -> str:
    """Draws a line of longitudes and latitudes. One that crosses 180° is drawn at both ends of the map."""
    longitudes, latitudes = np.unwrap(line[:, 0], period=360), line[:, 1]
    path = ""
    for turn in (-360, 0, 360):
        if (np.abs(longitudes + turn) < 180).any() and latitudes.max() > SOUTHERN_EDGE:
            points = (np.column_stack([longitudes + turn, -latitudes]) * STEPS_PER_DEGREE).round().astype(int)
            steps = [step for step in np.diff(points, axis=0) if step.any()]
            if steps:
                path += "M{} {}l".format(*points[0]) + " ".join(f"{x} {y}" for x, y in steps)
    return path.replace(" -", "-")


def main(package: str) -> None:
    with tarfile.open(package) as archive:
        world = json.load(archive.extractfile("package/countries-110m.json"))
    scale, translate = world["transform"]["scale"], world["transform"]["translate"]
    arcs = [np.cumsum(arc, axis=0) * scale + translate for arc in world["arcs"]]
    # TopoJSON names a reversed arc by the complement of its number.
    land = [
        np.concatenate([arcs[number] if number >= 0 else arcs[~number][::-1] for number in ring])
        for ring in rings_of(world["objects"]["land"])
    ]
    uses = Counter(
        max(number, ~number) for ring in rings_of(world["objects"]["countries"]) for number in ring
    )
    borders = [arcs[number] for number, count in sorted(uses.items()) if count > 1]
    paths = {"WORLD_LAND": land, "WORLD_BORDERS": borders}
    lines = (f'export const {name} = "{"".join(map(path_of, each))}";\n' for name, each in paths.items())
    OUTLINE.write_text(HEADER + "".join(lines))


if __name__ == "__main__":
    main(sys.argv[1])
