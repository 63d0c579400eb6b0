"""What a service does for its own process: loading its kernels early, and giving memory back."""

import platform
import subprocess
import sys

import pytest

SUM_ROWS = """
from rosewire_shared.messages.word_rows import total_of_packed
total_of_packed([], 1)
"""
LOAD_KERNELS = """
import sys
from rosewire_shared.kernels.compiled import load_kernels
from rosewire_shared.messages.word_rows import _total
load_kernels()
print(bool(_total.signatures), "numba.np.arrayobj" in sys.modules)
"""
FREE_MEMORY = """
import os, threading, time
from pathlib import Path
from rosewire import process

def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20

# The last block stays, so that the others are not at the end of the heap, which glibc gives back by itself.
blocks = [b"x" * 50_000 + bytes([size % 256]) for size in range(2000)]
del blocks[:-1]
before, deadline = resident_mb(), time.monotonic() + 20
process._RELEASE_INTERVAL_S = 0.01
process.keep_releasing_memory(threading.Event())
while before - resident_mb() < 80 and time.monotonic() < deadline:
    time.sleep(0.01)
print(before - resident_mb())
"""


def output_of(program):
    return subprocess.check_output([sys.executable, "-c", program], text=True).split()


def test_kernels_on_disk_are_loaded_before_their_first_call_and_without_the_compiler():
    output_of(SUM_ROWS)
    assert output_of(LOAD_KERNELS) == ["True", "False"]


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc keeps it")
def test_freed_memory_goes_back_to_the_system():
    [released_mb] = output_of(FREE_MEMORY)
    assert int(released_mb) >= 80
