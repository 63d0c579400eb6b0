"""Stored state: nested dicts, lists, scalars and arrays, as versioned protobuf."""

import io
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError

from rosewire_shared.v1.snapshot_pb2 import Snapshot, StateValue

State = dict[str, Any]


class SnapshotError(ValueError):
    """The bytes are not a snapshot that this release can continue from."""


def pack_state(kind: str, version: int, state: State) -> bytes:
    snapshot = Snapshot(kind=kind, version=version)
    _write(snapshot.state, state)
    return snapshot.SerializeToString()


def unpack_state(kind: str, version: int, data: bytes) -> State:
    try:
        snapshot = Snapshot.FromString(data)
    except DecodeError as error:
        raise SnapshotError(f"this is not a Rosewire {kind} snapshot, or it is damaged") from error
    if snapshot.kind != kind or not snapshot.HasField("state"):
        raise SnapshotError(f"this is not a Rosewire {kind} snapshot, or it is damaged")
    if snapshot.version != version:
        raise SnapshotError(
            f"this {kind} snapshot has version {snapshot.version}; this release reads {version}"
        )
    state: State = _read(snapshot.state)
    return state


def _write(target: StateValue, value: Any) -> None:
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
            target.data = value
        case np.ndarray():
            stored = io.BytesIO()
            np.save(stored, value, allow_pickle=False)
            target.array = stored.getvalue()
        case dict():
            target.fields.SetInParent()
            target.fields.names.extend(value)
            for item in value.values():
                _write(target.fields.values.add(), item)
        case list() | tuple() if all(isinstance(item, str) for item in value):
            target.texts.SetInParent()
            target.texts.values.extend(value)
        case list() | tuple():
            for item in value:
                _write(target.items.values.add(), item)
        case _:
            raise TypeError(f"a snapshot cannot hold a {type(value).__name__}")


def _read(source: StateValue) -> Any:
    match source.WhichOneof("value"):
        case None:
            return None
        case "array":
            return np.load(io.BytesIO(source.array), allow_pickle=False)
        case "fields":
            return dict(zip(source.fields.names, map(_read, source.fields.values), strict=True))
        case "texts":
            return list(source.texts.values)
        case "items":
            return [_read(item) for item in source.items.values]
        case scalar:
            return getattr(source, scalar)
