"""Flat rows that have a place, as GeoJSON (RFC 7946)."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

# The format allows members of one's own. This one tells an export from the user's own file of the same name.
GEOJSON_OPENING = b'{"type":"FeatureCollection","generator":"rosewire","features":['


def write_points(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    """Writes a feature for each row, one a line. Its `id`, `lat` and `lon` must have values."""
    features = (
        {
            "type": "Feature",
            "id": row["id"],
            "geometry": {"type": "Point", "coordinates": [row["lon"], row["lat"]]},
            "properties": row,
        }
        for row in rows
    )
    path.write_bytes(GEOJSON_OPENING + b"\n" + b",\n".join(map(msgspec.json.encode, features)) + b"\n]}\n")
