"""Whether two places can be the scene of one happening."""

from rosewire_shared.kernels.compiled import Array, inner_kernel
from rosewire_shared.kernels.key_table import ABSENT
from rosewire_shared.places.gazetteer import are_within

# One flood or quake reaches this far. Farther joins those of neighbouring countries.
_NEAR_KM = 250.0


@inner_kernel
def are_one_scene(places: Array, first: int, second: int) -> bool:
    """Says whether one place holds the other, they are in one region, or they are near."""
    one, other = places[first], places[second]
    if one.country == second or other.country == first or one.region == other.region != ABSENT:
        return True
    return are_within(places, first, second, _NEAR_KM)
