"""Distances on the Earth. It imports no numba, so the gateway and the client can use it."""

import math

EARTH_RADIUS_KM = 6371.0


def kilometres(lat: float, lon: float, other_lat: float, other_lon: float) -> float:
    """Gives the great-circle distance between two points, which are in degrees."""
    north, east = math.radians(other_lat - lat), math.radians(other_lon - lon)
    narrowing = math.cos(math.radians(lat)) * math.cos(math.radians(other_lat))
    haversine = math.sin(north / 2) ** 2 + narrowing * math.sin(east / 2) ** 2
    return 2 * EARTH_RADIUS_KM * math.asin(math.sqrt(min(max(haversine, 0.0), 1.0)))


def point_at(lat: float, lon: float) -> tuple[float, float, float]:
    """Gives the unit vector from the Earth's centre to a latitude and longitude."""
    north, east = math.radians(lat), math.radians(lon)
    return math.cos(north) * math.cos(east), math.cos(north) * math.sin(east), math.sin(north)


def degrees_of(x: float, y: float, z: float) -> tuple[float, float]:
    """Gives the latitude and longitude to which a vector points."""
    return math.degrees(math.atan2(z, math.hypot(x, y))), math.degrees(math.atan2(y, x))
