"""The gazetteer's arrays, and how a name is looked up in them.

A name's term is the hash of its folded letters alone, so "Costa Rica" and "#costarica" are one name. Its readings are
the places that it may stand for.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel
from rosewire_shared.kernels.key_table import ABSENT
from rosewire_shared.places.distance import EARTH_RADIUS_KM, degrees_of
from rosewire_shared.text.characters import OTHER, hash_runs, read_characters
from rosewire_shared.v1 import event_pb2

TOWN, REGION, COUNTRY = range(3)
PLACE = np.dtype(
    [
        ("point", "<f4", (3,)),  # A unit vector.
        ("radius_km", "<f4"),  # Most of its people live within this of the point.
        ("region", "<i4"),  # The region that it is or lies in, or ABSENT.
        ("country", "<i4"),
        ("label", "<u4"),  # Where its country's code, and then its English name, start in `labels`.
        ("label_bytes", "u1"),
        ("kind", "u1"),
    ]
)

IN_LOWER_CASE, CAPITALISED, IN_CAPITALS = range(3)
CERTAIN = 255
NAME = np.dtype(
    [
        ("term", "<u8"),
        ("first_reading", "<u4"),  # Its readings end where those of the next name start.
        ("chances", "u1", (3,)),  # That it means a place, out of CERTAIN, in each of the three cases.
        ("flags", "u1"),
    ]
)
WORDS = 7  # These bits of the flags hold the most words in which it is written, so that "to go" is not Togo.
LOCATIVE = 8  # It is a word such as "in", which a place often follows.
GIVEN_NAME = 16
DISTINCTIVE = 32  # It can be trusted at either end of a hashtag in one case, such as #prayforparis.
ADJECTIVE = 64
SURNAME = 128

WHOLE_SHARE = 65535
READING = np.dtype([("place", "<i4"), ("share", "<u2")])  # A name's readings are stored likeliest first.

BUCKET_BITS, SIEVE_BITS = 16, 22
# A term has two bits in the sieve, which these shifts choose.
IS_NAME, BEGINS_NAME = np.uint64(0), np.uint64(SIEVE_BITS)
_SIEVE_MASK, _BUCKET_SHIFT = np.uint64(2**SIEVE_BITS - 1), np.uint64(64 - BUCKET_BITS)


class Gazetteer(NamedTuple):
    names: Array  # NAMEs in the order of their terms, and one more that ends the last one's readings.
    buckets: Array  # Where the names start whose terms have each value of the top BUCKET_BITS.
    sieve: Array  # Bits that rule out most words at one look.
    readings: Array
    places: Array
    labels: Array  # UTF-8.


_DTYPES = (NAME, np.dtype("<u4"), np.dtype("u1"), READING, PLACE, np.dtype("u1"))


def packed(gazetteer: Gazetteer) -> Array:
    """Makes one record with a field for each array, which a .npy file can hold and map into memory."""
    fields = list(zip(Gazetteer._fields, _DTYPES, (array.shape for array in gazetteer), strict=True))
    return np.array([tuple(gazetteer)], fields)


def unpacked(record: Array) -> Gazetteer:
    return Gazetteer(*(record[field][0] for field in Gazetteer._fields))


def is_sound_gazetteer(gazetteer: Gazetteer) -> bool:
    """Says whether every number in it points inside the array that it is meant for, as kernels assume."""
    names, buckets, sieve, readings, places, labels = gazetteer
    if any((array.dtype, array.ndim) != (dtype, 1) for array, dtype in zip(gazetteer, _DTYPES, strict=True)):
        return False
    if (len(buckets), len(sieve)) != (2**BUCKET_BITS + 1, 2**SIEVE_BITS // 8):
        return False
    return bool(np.isfinite(places["point"]).all()) and all(
        ((least <= numbers) & (numbers < limit)).all()
        for numbers, least, limit in (
            (buckets, 0, len(names)),
            (names["first_reading"], 0, len(readings) + 1),
            (np.diff(names["first_reading"].astype(np.int64)), 0, len(readings) + 1),
            (readings["place"], 0, len(places)),
            (places["region"], ABSENT, len(places)),
            (places["country"], 0, len(places)),
            (places["kind"], TOWN, COUNTRY + 1),
            (places["label"].astype(np.int64) + places["label_bytes"], 0, len(labels) + 1),
        )
    )


def terms_of(names: Sequence[str]) -> Array:
    _, folded, kinds, offsets = read_characters(names)
    folded[kinds == OTHER] = 0
    return hash_runs(folded, offsets)


def described(gazetteer: Gazetteer, number: int) -> event_pb2.Place:
    point, _, _, _, start, length, _ = gazetteer.places[number].item()
    label = gazetteer.labels[start : start + length].tobytes().decode(errors="replace")
    lat, lon = degrees_of(*point.tolist())
    return event_pb2.Place(name=label[2:], country=label[:2], lat=round(lat, 3), lon=round(lon, 3))


@inner_kernel
def passes(sieve: Array, term: np.uint64, question: np.uint64) -> bool:
    """Answers IS_NAME or BEGINS_NAME. A no is certain, and a yes is likely."""
    bit = np.int64((term >> question) & _SIEVE_MASK)
    return bool(sieve[bit >> 3] >> (bit & 7) & 1)


@inner_kernel
def name_of(gazetteer: Gazetteer, term: np.uint64) -> int:
    """Gives the term's position in `names`, or ABSENT."""
    if passes(gazetteer.sieve, term, IS_NAME):
        bucket = np.int64(term >> _BUCKET_SHIFT)
        for name in range(np.int64(gazetteer.buckets[bucket]), np.int64(gazetteer.buckets[bucket + 1])):
            if gazetteer.names[name].term == term:
                return name
    return ABSENT


@inner_kernel
def readings_of(gazetteer: Gazetteer, name: int) -> range:
    """Gives the positions of a name's readings. A word that only helps to find places has none."""
    return range(int(gazetteer.names[name].first_reading), int(gazetteer.names[name + 1].first_reading))


@inner_kernel
def are_within(places: Array, one: int, other: int, km: float) -> bool:
    """Says whether two places' points are that close, in a straight line."""
    square = 0.0
    for axis in range(3):
        square += (places[one].point[axis] - places[other].point[axis]) ** 2
    return square <= (km / EARTH_RADIUS_KM) ** 2
