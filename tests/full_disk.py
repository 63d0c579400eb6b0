"""A command on a disk that takes no more."""

import os
import subprocess
import sys

# The child sets its own limit. A `preexec_fn` would run gRPC's fork handlers, which can abort it.
_LIMITED = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))
from rosewire.cli import main
main()
"""


def run_with_room(room, *arguments):
    """Runs `rosewire` where no file can grow past `room` bytes."""
    return subprocess.run(
        [sys.executable, "-c", _LIMITED.format(room=room), *arguments],
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # Python would keep bytecode that was cut short.
        capture_output=True,
        text=True,
    )
