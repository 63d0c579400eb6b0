"""Compiled kernels are reused until any code that went into them changes."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import grimp
import numba
import numpy as np
import pytest

from rosewire_shared.kernels.kept_arrays import kept_array
from rosewire_shared.kernels.kernel_cache import sources_of

PACKAGE = {
    "__init__": "",
    "constants": "STEP = 1\n",
    "unrelated": "NAME = 'a'\n",
    "helpers": """
from rosewire_probe import (
    constants,
)
from rosewire_shared.kernels.compiled import inner_kernel

@inner_kernel
def step(value):
    return value + constants.STEP
""",
    "outer": """
from rosewire_probe.helpers import step
from rosewire_shared.kernels.compiled import kernel

@kernel
def answer(value):
    return step(value)
""",
}
PROGRAM = "from rosewire_probe.outer import answer; print(answer(10), len(answer.stats.cache_hits))"


class Probe:
    """A small package with a kernel, and a cache that outlasts its versions."""

    def __init__(self, folder):
        self.package, self.cache = folder / "rosewire_probe", folder / "cache"
        self.package.mkdir()
        for module, code in PACKAGE.items():
            (self.package / f"{module}.py").write_text(code)

    def edit(self, module, old, new):
        """Keeps the file's time, as an image's build may."""
        path = self.package / f"{module}.py"
        before = path.stat()
        path.write_text(path.read_text().replace(old, new))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def run(self):
        """The kernel's answer, and whether it came from the cache."""
        environment = os.environ | {"NUMBA_CACHE_DIR": str(self.cache)}
        command = [sys.executable, "-B", "-c", PROGRAM]
        answer, hits = subprocess.check_output(command, cwd=self.package.parent, env=environment).split()
        return int(answer), bool(int(hits))

    def kept(self):
        return set(self.cache.rglob("*.nb[ic]"))


@pytest.fixture
def probe(tmp_path):
    probe = Probe(tmp_path)
    assert probe.run() == (11, False)
    return probe


def test_a_changed_constant_or_helper_in_another_file_compiles_the_kernel_again(probe):
    probe.edit("constants", "1", "2")
    assert probe.run() == (12, False)
    probe.edit("helpers", "value +", "value *")
    assert probe.run() == (20, False)


def test_new_file_times_and_unrelated_edits_compile_nothing(probe):
    probe.edit("unrelated", "'a'", "'b'")
    for file in probe.package.iterdir():
        os.utime(file, (1, 1))
    assert probe.run() == (11, True)


def test_the_files_of_earlier_versions_and_of_removed_modules_go(probe):
    first = probe.kept()
    folder = min(first).parent
    (folder / "removed.answer-5.py311.nbi").touch()
    (folder / "outer.renamed-5.py311.1.nbc").touch()
    probe.edit("constants", "1", "2")
    probe.run()
    assert len(probe.kept()) == len(first) == 2
    assert probe.kept().isdisjoint(first)


def test_every_import_of_every_kernel_module_is_covered():
    root = Path(__file__).parents[2]
    packages = [path.parent.name for path in root.glob("*/rosewire*/__init__.py")]
    graph = grimp.build_graph(*packages, cache_dir=None)
    files = {}
    for module in graph.modules:
        package, *inner = module.split(".")
        path = Path(find_spec(package).origin).parent.joinpath(*inner)
        files[module] = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    with_kernels = [
        module for module, file in files.items() if re.search(rb"(?m)^@kernel", file.read_bytes())
    ]
    assert len(with_kernels) > 20
    for module in with_kernels:
        assert sources_of(files[module]) >= {files[each] for each in graph.find_upstream_modules(module)}


BUILT = []


def squares():
    BUILT.append(1)
    return np.arange(5) ** 2


def test_an_array_is_built_again_only_for_another_version_or_a_damaged_file(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def builds(version):
        BUILT.clear()
        assert kept_array(squares, [version]).tolist() == [0, 1, 4, 9, 16]
        return len(BUILT)

    assert [builds("1"), builds("1"), builds("2"), builds("2")] == [1, 0, 1, 0]
    [file] = tmp_path.rglob("*.npy")
    file.write_bytes(file.read_bytes()[:-8])
    assert [builds("2"), builds("2")] == [1, 0]
