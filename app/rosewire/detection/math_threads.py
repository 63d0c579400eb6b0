"""Keeps numpy's and scipy's BLAS to one thread during a detection, and then gives the caller's number back.

The stages multiply many small matrices. More threads only wait for each other, which can triple the time.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module

from threadpoolctl import ThreadpoolController

# The limit holds for the whole process, so of several threads that detect, the last to finish lifts it.
_lock, _limit, _holders = threading.Lock(), ExitStack(), list[None]()


@cache
def _controller() -> ThreadpoolController:
    import_module("scipy.linalg")  # Only the libraries that are already loaded are found.
    return ThreadpoolController()


@contextmanager
def one_math_thread() -> Iterator[None]:
    with _lock:
        if not _holders:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _holders.append(None)
    try:
        yield
    finally:
        with _lock:
            _holders.pop()
            if not _holders:
                _limit.close()
