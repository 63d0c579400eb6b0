"""What a process of Rosewire's own sets for itself. The Python API leaves its caller's alone."""

import ctypes
import gc
import os
import sys
import threading

# A shorter interval keeps a service smaller, and makes it fault the same pages in again more often.
_RELEASE_INTERVAL_S = 3.0


def use_one_thread() -> None:
    """Services scale by processes, whose cores idle math threads would take. Call before numpy loads."""
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")


def tune_memory() -> None:
    # Posts make many short-lived objects and no cycles, and a full collection walks all of numba.
    gc.set_threshold(500_000, 20, 20)
    # Once glibc has freed so large a block, it keeps smaller ones for reuse instead of faulting in new pages.
    bytes(31 << 20)


def keep_releasing_memory(stop: threading.Event) -> None:
    """Hands freed memory back to the system now and then. glibc would keep all that a tick or a snapshot has needed."""

    def release() -> None:
        while not stop.wait(_RELEASE_INTERVAL_S):
            libc.malloc_trim(0)

    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        threading.Thread(target=release, name="memory", daemon=True).start()
