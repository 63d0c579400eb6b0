"""Keeps arrays that are slow to build on disk, beside the compiled kernels, and maps them into memory."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from rosewire_shared.kernels.compiled import Array
from rosewire_shared.kernels.kernel_cache import KernelCache


def kept_array(build: Callable[[], Array], versions: Sequence[str]) -> Array:
    """Gives what `build` does. It runs again when its code changes, or any of the `versions` of what it reads."""
    cache: Any = KernelCache(build)
    folder, name = Path(cache.cache_path), f"{build.__module__}.{build.__name__}"
    path = folder / ("-".join([name, cache._impl.digest, *versions]) + ".npy")
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(path, mmap_mode="c"))
    array, draft = build(), path.with_suffix(f".{os.getpid()}.draft")
    # On a full disk the array still serves, and is built again next time.
    with suppress(OSError):
        for stale in folder.glob(f"{name}-*"):
            stale.unlink(missing_ok=True)
        with draft.open("wb") as file:
            np.save(file, array)
            os.fsync(file.fileno())
        draft.replace(path)
    draft.unlink(missing_ok=True)
    return array
