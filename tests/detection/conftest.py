import sys

import pytest

from rosewire.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """`rosewire detect` in this process and an empty folder. Gives its exit status and what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["rosewire", "detect", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, "".join(capsys.readouterr())

    return run
