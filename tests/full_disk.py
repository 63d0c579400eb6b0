"""A command on a disk that takes no more."""

import subprocess
import sys

# The child sets its own limit, since gRPC's threads make `preexec_fn` unsafe.
_LIMITED = (
    "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, ({0}, {0})); from rosewire.cli import main; main()"
)


def run_with_room(room, *arguments):
    """Runs `rosewire` where no file can grow past `room` bytes. -B spares it bytecode that was cut short."""
    command = [sys.executable, "-B", "-c", _LIMITED.format(room), *arguments]
    return subprocess.run(command, capture_output=True, text=True)
