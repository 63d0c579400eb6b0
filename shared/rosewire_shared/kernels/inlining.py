"""Compiles the kernels that only other kernels call.

numba would optimise each of them, turn it into machine code and wrap it for Python. Its callers use none of that:
they take in its LLVM code, and optimise that again as part of their own.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


class _CodeForCallers(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """Leaves that to the caller."""

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # Keeps the copy that callers take in.
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # LLVM makes no machine code for these.
        super()._finalize_final_module()


class InliningCompiler(Compiler):  # type: ignore[misc]
    """numba's `pipeline_class` for a function that has no wrapper for Python."""

    def __init__(self, typing_context: Any, context: Any, _: Any, *rest: Any) -> None:
        super().__init__(typing_context, context, _CodeForCallers(context.codegen(), "inlined"), *rest)


class InlinedKernel(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        unwrapped = options | {"nopython": True, "no_cpython_wrapper": True}
        super().__init__(function, targetoptions=unwrapped, pipeline_class=InliningCompiler)
        self._options = options
        self._for_python: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        """A call from Python, as in a test, gets a kernel that is compiled in full."""
        self._for_python = self._for_python or numba.njit(**self._options)(self.py_func)
        return self._for_python(*arguments)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Compiles once for all integers, and not again for each constant that is passed."""
        return super().get_call_template(list(map(numba.types.unliteral, args)), kws)
