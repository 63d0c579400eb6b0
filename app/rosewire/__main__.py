"""`python -m rosewire`, which is how `rosewire up` starts its services."""

from rosewire.cli import main

main()
