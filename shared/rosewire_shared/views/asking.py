"""Puts one question to a whole list of views, from kernels and from Python.

A kernel is given a panel: a tuple that pairs each view with its summaries. numba unrolls the loop over a panel as
it compiles, by the recursions below, so asking a view costs no more than if its code were written in the kernel.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache, reduce, wraps
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numpy as np
from numba.extending import overload

from rosewire_shared.kernels.compiled import Array, Function, inner_kernel, kernel
from rosewire_shared.kernels.inlining import InliningCompiler
from rosewire_shared.kernels.kernel_cache import sources_of
from rosewire_shared.messages.word_rows import WordRows
from rosewire_shared.views.contract import LandmarkView, Leaves, Opinion, View, Views, opinion

Panel = tuple[tuple[View, Any], ...]
_LANDMARKS = 6  # For each leaf.


def panel_of(views: Views, leaves: Leaves) -> Panel:
    return tuple([(view, view.summarise(leaves)) for view in views])


def proposers_in(panel: Panel) -> Panel:
    return tuple([member for member in panel if hasattr(member[0], "candidates")])


def landmarks_of(views: Views, leaves: Leaves) -> WordRows:
    """Gives each leaf's heaviest landmarks, of all the views that have any."""
    count = len(leaves.sizes)
    given = [cast(LandmarkView, view).landmarks(leaves) for view in views if hasattr(view, "landmarks")]
    if not (given := [rows for rows in given if len(rows.words)]):
        return WordRows.from_packed([b""] * count)
    return reduce(WordRows.followed_by, given).summed(np.tile(np.arange(count), len(given)), _LANDMARKS)


def kernel_of_panel(function: Function) -> Function:
    """Makes a kernel whose first argument is a panel. It is compiled, and kept on disk, for each list of classes."""

    @cache
    def compiled_for(classes: tuple[type, ...]) -> Callable[..., Any]:
        # The name decides the files on disk. An edited view is compiled again, and no list loads another's classes.
        copy = FunctionType(function.__code__, function.__globals__)
        copy.__qualname__ = f"{function.__qualname__}_{_digest_of(classes)}"
        return kernel(copy)

    @wraps(function)
    def call(panel: Panel, *arguments: Any) -> Any:
        return compiled_for(tuple([type(view) for view, _ in panel]))(panel, *arguments)

    return cast(Function, call)


def _digest_of(classes: tuple[type, ...]) -> str:
    files = {source for each in classes for source in sources_of(Path(inspect.getfile(each)))}
    code = b"".join(sorted(file.read_bytes() for file in files))
    return hashlib.sha256(repr(classes).encode() + code).hexdigest()[:16]


def _unrolled(implement: Callable[..., Any]) -> Any:
    """Makes a function for kernels to call. `implement` is given its arguments' types, and returns its body."""

    def function(*_: Any) -> Any:
        raise TypeError(f"only a kernel can call {implement.__name__}")

    options = {"error_model": "numpy", "pipeline_class": InliningCompiler}
    overload(function, strict=False, jit_options=options)(implement)
    return function


def _first_class(panel_type: Any) -> Any:
    return panel_type[0][0].instance_class


@_unrolled
def merge_summaries(panel: Any, left: Any, right: Any, merged: Any) -> Any:
    """Has every view write its summary of a new node."""
    if len(panel) == 0:
        return lambda panel, left, right, merged: None
    merge = _first_class(panel).merge

    def body(panel: Any, left: int, right: int, merged: int) -> None:
        view, summaries = panel[0]
        merge(view, summaries, left, right, merged)
        merge_summaries(panel[1:], left, right, merged)

    return body


@_unrolled
def with_candidates(panel: Any, found: Any, asking: Any, among: Any, count: Any) -> Any:
    """Gives `found` with `count` more columns from each view of a panel that `proposers_in` gave."""
    if len(panel) == 0:
        return lambda panel, found, asking, among, count: found
    candidates = _first_class(panel).candidates

    def body(panel: Any, found: Array, asking: Array, among: Array, count: int) -> Any:
        view, summaries = panel[0]
        wider = np.hstack((found, candidates(view, summaries, asking, among, count)))
        return with_candidates(panel[1:], wider, asking, among, count)

    return body


@_unrolled
def _totals(panel: Any, left: Any, right: Any) -> Any:
    """Gives the sum of the weighted similarities, that of the weights, the product of factors and all evidence."""
    if len(panel) == 0:
        return lambda panel, left, right: opinion()
    compare = _first_class(panel).compare

    def body(panel: Any, left: int, right: int) -> Opinion:
        view, summaries = panel[0]
        similarity, weight, factor, evidence = compare(view, summaries, left, right)
        rest = _totals(panel[1:], left, right)
        return weight * similarity + rest[0], weight + rest[1], factor * rest[2], evidence + rest[3]

    return body


@inner_kernel
def _joint_opinion(panel: Panel, left: int, right: int) -> tuple[float, float, float]:
    """Gives the mean of the views' similarities, the product of their factors and all their evidence."""
    weighted, weights, factor, evidence = _totals(panel, left, right)
    return weighted / weights if weights else 0.0, factor, evidence


@inner_kernel
def compare_nodes(panel: Panel, left: int, right: int) -> tuple[float, float]:
    """Gives the similarity of two nodes in all the views, and the views' evidence for merging them."""
    similarity, factor, evidence = _joint_opinion(panel, left, right)
    return similarity * factor, evidence


@kernel_of_panel
def similarities_among(panel: Panel, leaves: int) -> tuple[Array, Array]:
    """Gives for all pairs of leaves the mean of the views' similarities, and the product of their factors."""
    similarities, factors = np.ones((leaves, leaves)), np.ones((leaves, leaves))
    for leaf in range(leaves):
        for other in range(leaf):
            similarity, factor, _ = _joint_opinion(panel, leaf, other)
            similarities[leaf, other] = similarities[other, leaf] = similarity
            factors[leaf, other] = factors[other, leaf] = factor
    return similarities, factors
