"""Opening the bundled files, or the user's own in their place."""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rosewire_shared.knowledge.network import Network
from rosewire_shared.knowledge.vectors import TERM_VECTOR, WordVectors, indexed
from rosewire_shared.places.gazetteer import Gazetteer, is_sound_gazetteer, unpacked

BUNDLED = Path(__file__).parent / "data"
VECTORS_FILE = "vectors.npy"
MODELS_FILE = "models.json"
GAZETTEER_FILE = "gazetteer.npy"


class Knowledge(NamedTuple):
    vectors: WordVectors
    gazetteer: Gazetteer
    manner: Network  # Of a post: is it a report, a promotion, chatter or a reaction?
    news: Network  # Of a cluster: is it a happening?
    development: Network  # Of an aspect: is it a fact?
    category: Network  # Of an event's words.


@cache
def load_vectors(folder: Path | None = None) -> WordVectors:
    # Copy on write, since kernels take read-only arrays for another type.
    return indexed(np.asarray(np.load(_file(folder, VECTORS_FILE), mmap_mode="c")))


@cache
def load_gazetteer(folder: Path | None = None) -> Gazetteer:
    return unpacked(np.asarray(np.load(_file(folder, GAZETTEER_FILE), mmap_mode="c")))


@cache
def load_knowledge(folder: Path | None = None) -> Knowledge:
    """Takes each file from the folder if it is there, and otherwise the bundled one."""
    networks = {name: _network(model) for name, model in _models(folder).items()}
    return Knowledge(load_vectors(folder), load_gazetteer(folder), **networks)


def check_folder(folder: Path) -> None:
    """Raises ValueError, with the cause, unless the folder's files can stand in for the bundled ones."""
    if not any((folder / name).exists() for name in (VECTORS_FILE, MODELS_FILE, GAZETTEER_FILE)):
        raise ValueError(f"{folder} has neither {VECTORS_FILE}, {MODELS_FILE} nor {GAZETTEER_FILE}")
    try:
        records = np.load(_file(folder, VECTORS_FILE), mmap_mode="r")
        is_sound = (records.dtype, records.ndim) == (TERM_VECTOR, 1)
    except (OSError, ValueError, EOFError, AttributeError):
        is_sound = False
    if not is_sound:
        raise ValueError(f"{folder / VECTORS_FILE} is not as scripts/build_vectors.py writes it")
    try:
        is_sound = _outlines(folder) == _outlines(None)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        is_sound = False
    if not is_sound:
        raise ValueError(f"{folder / MODELS_FILE} is not as this release's scripts/fit_models.py writes it")
    try:
        is_sound = is_sound_gazetteer(unpacked(np.load(_file(folder, GAZETTEER_FILE), mmap_mode="r")))
    except (OSError, ValueError, EOFError, LookupError, AttributeError):
        is_sound = False
    if not is_sound:
        raise ValueError(f"{folder / GAZETTEER_FILE} is not as scripts/build_gazetteer.py writes it")


def _outlines(folder: Path | None) -> dict[str, tuple[Any, ...]]:
    """Gives what must be alike in models that replace one another. Kernels do not check their arrays' shapes."""
    outlines = {}
    for name, model in _models(folder).items():
        (inputs, units), (rows, answers) = (layer.shape for layer in _network(model))
        outlines[name] = model["features"], model["answers"], inputs, rows - units, answers
    return outlines


def _models(folder: Path | None) -> Any:
    return json.loads(_file(folder, MODELS_FILE).read_bytes())


def _network(model: dict[str, Any]) -> Network:
    return Network(*(np.array(model[layer], np.float32) for layer in Network._fields))


def _file(folder: Path | None, name: str) -> Path:
    return folder / name if folder and (folder / name).exists() else BUNDLED / name
