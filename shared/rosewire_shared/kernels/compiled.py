"""How kernels are compiled, and the small ones that many need."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from rosewire_shared.kernels.inlining import InlinedKernel
from rosewire_shared.kernels.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
Array = np.ndarray[Any, np.dtype[Any]]
_CACHE_LINE = 64
# No kernel is passed around as a value, which is all that the C wrapper is for, and it takes time to compile.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_kernels: list[Any] = []


def kernel(function: Function) -> Function:
    """Makes a function compile on first use, stay compiled on disk, and release the GIL while it runs."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)  # Where `cache=True` would put numba's own.
    _kernels.append(dispatcher)
    return cast(Function, dispatcher)


def is_compiled(function: Any) -> bool:
    """Says whether a kernel is on disk, so that its first call will be quick."""
    return bool(function._cache.has_files())


def inner_kernel(function: Function) -> Function:
    """Makes a kernel for other kernels to call. It is kept on disk as part of them.

    It allocates nothing, and so can skip the reference counting that dominates small calls. Inlining it spares
    passing every field of every array.
    """
    return cast(Function, InlinedKernel(function, **_OPTIONS, _nrt=False, forceinline=True))


def also_kernel(function: Function) -> Function:
    """Lets kernels call a plain function too."""
    return cast(Function, register_jitable(function))


@inner_kernel
def scramble(value: Any) -> np.uint64:
    """Hashes a 64-bit integer with SplitMix64, which gives the same on every machine."""
    bits = np.uint64(value) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inner_kernel
def rank_into(slots: Array, scores: Array, slot: int, score: float) -> None:
    """Inserts a slot into a short list that is kept best first, if its score beats the last one's."""
    place = len(slots)
    while place > 0 and score > scores[place - 1]:
        place -= 1
        if place + 1 < len(slots):
            slots[place + 1], scores[place + 1] = slots[place], scores[place]
    if place < len(slots):
        slots[place], scores[place] = slot, score


@kernel
def offsets_of(lengths: Array) -> Array:
    """Gives where each of several consecutive runs starts, followed by where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    for run in range(len(lengths)):
        offsets[run + 1] = offsets[run] + lengths[run]
    return offsets


@kernel
def run_positions(offsets: Array, chosen: Array) -> Array:
    """Gives the positions covered by the chosen runs, one run after another."""
    total = 0
    for run in chosen:
        total += offsets[run + 1] - offsets[run]
    positions = np.empty(total, np.int64)
    filled = 0
    for run in chosen:
        for position in range(offsets[run], offsets[run + 1]):
            positions[filled] = position
            filled += 1
    return positions


def load_kernels() -> None:
    """Loads every kernel that has been imported and is on disk. A service spends that time before its first tick.

    A `kernel_of_panel` is left out, as it is made only once its views are known.
    """
    for dispatcher in _kernels:
        for signature in dispatcher._cache.signatures(dispatcher.targetctx.codegen()):
            dispatcher.compile(signature)


def cut_bytes(records: Array, offsets: Array) -> list[bytes]:
    """Gives the bytes of each run of records."""
    data = records.tobytes()
    return [data[start:end] for start, end in pairwise((offsets * records.itemsize).tolist())]


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Array:
    """Makes an array that starts on a cache line, so that rows which fill whole lines touch no others."""
    memory = np.zeros(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % _CACHE_LINE)


def unpack(data: bytes, dtype: Any) -> Array:
    """Copies a message's bytes into an array. Kernels would be compiled again for a read-only view."""
    return np.frombuffer(bytearray(data), dtype)
