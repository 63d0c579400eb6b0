"""Stored state: nested dicts, lists, scalars and arrays, as versioned protobuf."""

import ast
import io
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from google.protobuf.message import DecodeError
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.typing import DTypeLike, NDArray

from rosewire_shared.runtime.versions import upgraded
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.snapshot_pb2 import Snapshot, StateValue

State = dict[str, Any]
_Blobs = list[bytes | memoryview]
_BLOB_TAG = bytes(
    [Snapshot.BLOBS_FIELD_NUMBER << 3 | 2]
)  # In protobuf's wire format, 2 means that a length follows.


class SnapshotError(ValueError):
    """The bytes are not a snapshot that this release, with these settings, can continue from."""


class StoredKind(NamedTuple):
    """One kind of snapshot, with the steps that take it from version 1 to the present one.

    A step works on plain data and spells out the old layout, so that later changes to the code cannot alter it.
    """

    name: str
    upgrades: tuple[Callable[[State], State], ...] = ()

    @property
    def version(self) -> int:
        return len(self.upgrades) + 1

    def pack(self, state: State) -> bytes:
        return b"".join(self.pieces(state))

    def pieces(self, state: State) -> _Blobs:
        """Gives the snapshot's bytes without copying them together. They change if the state's arrays do."""
        snapshot, blobs = Snapshot(kind=self.name, version=self.version), _Blobs()
        _write(snapshot.state, state, blobs)
        # Appending the blobs copies them once. Through the message, they would take five times their size in memory.
        fields = (part for blob in blobs for part in (_BLOB_TAG, _varint(len(blob)), blob))
        return [snapshot.SerializeToString(), *fields]

    def unpack(self, data: bytes) -> State:
        """Gives the state in the present version. Raises SnapshotError for a bad snapshot, or NewerDataError."""
        try:
            snapshot = Snapshot.FromString(data)
            is_own = snapshot.kind == self.name and snapshot.version and snapshot.HasField("state")
            state = _read(snapshot.state, snapshot.blobs) if is_own else None
        except (DecodeError, IndexError):
            state = None
        if state is None:
            raise SnapshotError(f"this is not a Rosewire {self.name} snapshot, or it is damaged")
        return upgraded(f"this {self.name} snapshot", state, snapshot.version, self.upgrades)


def typed(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """Checks that a stored array has these fields, and gives it back. NumPy would match them by position."""
    if array.dtype != dtype:
        raise SnapshotError(f"the snapshot is damaged: it has an array of {array.dtype} in place of {dtype}")
    return array


def profile_of(settings: DetectionSettings) -> str:
    """Names the settings that must stay the same for a stage's stored state to be taken over."""
    return f"paper with {settings.paper.topics} topics" if settings.profile == "paper" else settings.profile


def check_profile(stored: str | None, settings: DetectionSettings) -> None:
    """Refuses state that was stored under another profile. Version 1 may give None, or only the profile's name."""
    if stored not in (None, settings.profile, profile_of(settings)):
        raise SnapshotError(
            f"the stored state was made with the profile {stored}, and detection.profile is now "
            f"{profile_of(settings)}; set it back, or take a new kafka.prefix"
        )


@cache
def _described(dtype: np.dtype[Any]) -> str:
    if dtype.hasobject:
        raise TypeError("a snapshot cannot hold an array of objects")
    return repr(dtype_to_descr(dtype))


@cache
def _dtype_of(description: str) -> np.dtype[Any]:
    return descr_to_dtype(ast.literal_eval(description))


def _varint(number: int) -> bytes:
    """Writes a number as protobuf does: seven bits a byte, with the eighth set in all but the last."""
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)


def _write(target: StateValue, value: Any, blobs: _Blobs) -> None:
    match value:
        case None:
            target.SetInParent()
        case bool() | np.bool_():
            target.flag = bool(value)
        case int() | np.integer():
            target.integer = int(value)
        case float() | np.floating():
            target.real = float(value)
        case str():
            target.text = value
        case bytes():
            target.blob = len(blobs)
            blobs.append(value)
        case np.ndarray():
            target.array.dtype, target.array.blob = _described(value.dtype), len(blobs)
            target.array.shape.extend(value.shape)
            blobs.append(value.ravel().view(np.uint8).data)
        case dict():
            target.fields.SetInParent()
            target.fields.names.extend(value)
            for item in value.values():
                _write(target.fields.values.add(), item, blobs)
        case list() | tuple() if all(issubclass(kind, str) for kind in set(map(type, value))):
            target.texts.SetInParent()
            target.texts.values.extend(value)
        case list() | tuple():
            for item in value:
                _write(target.items.values.add(), item, blobs)
        case _:
            raise TypeError(f"a snapshot cannot hold a {type(value).__name__}")


def _read(source: StateValue, blobs: Sequence[bytes]) -> Any:
    match source.WhichOneof("value"):
        case None:
            return None
        case "array":
            array = source.array
            return np.frombuffer(bytearray(blobs[array.blob]), _dtype_of(array.dtype)).reshape(array.shape[:])
        case "blob":
            return blobs[source.blob]
        case "npy":
            return np.load(io.BytesIO(source.npy), allow_pickle=False)
        case "fields":
            values = [_read(value, blobs) for value in source.fields.values]
            return dict(zip(source.fields.names, values, strict=True))
        case "texts":
            return list(source.texts.values)
        case "items":
            return [_read(item, blobs) for item in source.items.values]
        case scalar:
            return getattr(source, scalar)
