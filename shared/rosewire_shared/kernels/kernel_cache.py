"""Keeps compiled kernels on disk under a digest of all the code that can have gone into them.

numba checks only the kernel's own file. But a kernel also holds the helpers, constants and tuple layouts
that it took from other files, so the digest covers every Rosewire module that its file imports, at any depth.
"""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.environment import Environment
from numba.core.runtime import rtsys

# Parsing the files would add a fifth of a second to every start. A test checks that this finds the same imports.
_IMPORT = re.compile(r"(?:from (rosewire[\w.]*) import (\([^)]*\)|.*)|import (rosewire[\w.]*))")


class _Source(NamedTuple):
    digest: bytes
    imports: frozenset[Path]


def sources_of(path: Path) -> set[Path]:
    """Gives a module's file, and those of the Rosewire modules that it imports, directly or not."""
    found, waiting = {path}, [path]
    while waiting:
        new = _read(waiting.pop()).imports - found
        found |= new
        waiting += new
    return found


@cache
def _digest_of(path: Path) -> str:
    digests = sorted(_read(source).digest for source in sources_of(path))
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


@cache
def _read(path: Path) -> _Source:
    code = path.read_bytes()
    modules = set()
    for parent, names, module in _IMPORT.findall(code.decode()):
        # A name taken from a package may itself be a module.
        modules |= {parent or module, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))}
    return _Source(hashlib.sha256(code).digest(), frozenset(filter(None, map(_file_of, modules))))


@cache
def _file_of(module: str) -> Path | None:
    """Finds a module's source without importing it. A name that is no module gives None."""
    parent, _, name = module.rpartition(".")
    if not parent:
        spec = find_spec(name)
        return Path(spec.origin) if spec and spec.origin else None
    package = _file_of(parent)
    if package is None or package.name != "__init__.py":
        return None
    return next(
        filter(Path.is_file, (package.parent / name / "__init__.py", package.parent / f"{name}.py")), None
    )


def _without_module(environment: Any) -> Any:
    bare = Environment({"__name__": "builtins"})
    bare.consts[:], bare.env_name = environment.consts, environment.env_name
    return bare


class _NamedByDigest(CompileResultCacheImpl):  # type: ignore[misc]
    """Puts the digest in the file names, as another version's index may name classes that no longer load."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.source = Path(function.__code__.co_filename)
        self.digest = _digest_of(self.source)
        super().__init__(function)

    def get_filename_base(self, fullname: str, abiflags: str) -> Any:
        return super().get_filename_base(f"{fullname}-{self.digest}", abiflags)

    def reduce(self, compiled: Any) -> Any:
        """Stores the functions that went into a kernel without their modules, which only object mode would read.

        Loading it would otherwise import much of numba's compiler, and SciPy with it.
        """
        *parts, environments = super().reduce(compiled)
        return *parts, tuple(map(_without_module, environments))


class KernelCache(FunctionCache):  # type: ignore[misc]
    """The cache of one kernel. Saving it clears out what other versions of its module left."""

    _impl_class = _NamedByDigest

    def has_files(self) -> bool:
        return Path(self.cache_path, f"{self._impl.filename_base}.nbi").exists()

    def signatures(self, codegen: Any) -> list[Any]:
        """Gives the argument types for which the kernel is on disk, compiled for this processor."""
        return [key[0] for key in self._cache_file._load_index() if key == self._index_key(key[0], codegen)]

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Loads a kernel with numba's runtime alone. numba itself would first import all that compiling needs."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        from filelock import FileLock  # Only compiling needs it, and it is slow to import.

        # On a full disk the kernel still runs, and is compiled again next time. Without the lock, two
        # processes could give one file's number to two signatures.
        with suppress(OSError), FileLock(Path(self.cache_path, "kernels.lock")):
            self._remove_stale_files()
            super().save_overload(signature, compiled)

    def _remove_stale_files(self) -> None:
        """Removes the kernels of deleted modules and of this module's other versions. Names begin with the module's."""
        source, digest = self._impl.source, self._impl.digest
        for file in Path(self.cache_path).glob("*.nb[ic]"):
            module = source.with_stem(file.name.partition(".")[0])
            if not module.exists() or (module == source and digest not in file.name):
                file.unlink(missing_ok=True)
