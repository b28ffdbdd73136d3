"""Modules of StableHLO, and the executables that they compile to."""

import os
import sys
import warnings
from pathlib import Path
from typing import Any, Literal, Self

from . import _native
from ._arrays import Array, Device, to_native
from ._errors import Error

FpMode = Literal["strict", "safe", "fast"]


class Executable:
    """A compiled function. Call it with arrays of NumPy, PyTorch or JAX, with `Array`s, or with numbers."""

    __module__ = "hlo"

    def __init__(self, native: _native.Executable) -> None:
        self._native = native

    def __call__(self, *inputs: Any) -> list[Array]:
        elements, device = self._native.input_elements, self._native.device
        if len(inputs) != len(elements):
            raise Error(f"expected {len(elements)} inputs, found {len(inputs)}", "input")
        arrays = [to_native(value, element, device) for value, element in zip(inputs, elements, strict=True)]
        # A result that is one of the inputs must not change when the caller writes to that.
        shared = {array.address for array in arrays}
        return [Array(it.copy(device) if it.address in shared else it) for it in self._native.run(arrays)]


class Module:
    """A verified module. It never changes: passes give a new one."""

    __module__ = "hlo"

    def __init__(self, native: _native.Module) -> None:
        self._native = native

    @classmethod
    def parse(cls, source: str | bytes, name: str = "<string>") -> Self:
        """Reads text, bytecode, a portable artifact or an artifact of `jax.export`. Errors call it `name`."""
        return cls(_native.Module(name, source.encode() if isinstance(source, str) else source))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Like `parse`, from a file."""
        return cls.parse(Path(path).read_bytes(), os.fspath(path))

    def optimize(self, *, fp: FpMode = "safe") -> Self:
        """The module after the standard pipeline, which is `hlo-opt -O`."""
        return type(self)(self._native.run(True, "", fp, False)[0])

    def run_passes(self, pipeline: str, *, fp: FpMode = "safe") -> Self:
        """The module after `pipeline`, which is spelt as for `--passes`. What a pass prints goes to standard error."""
        result, notes, _ = self._native.run(False, pipeline, fp, False)
        sys.stderr.writelines(f"{note}\n" for note in notes)
        return type(self)(result)

    def compile(self, entry: str = "main", *, device: Device = "auto", fp: FpMode = "safe") -> Executable:
        """Optimizes and compiles the function `entry`. "auto" is a GPU if there is one, and else the CPU."""
        native = self._native.compile(entry, device, fp)
        for warning in native.warnings:
            warnings.warn(warning, stacklevel=2)
        return Executable(native)

    def as_text(self, *, generic: bool = False, locations: bool = False) -> str:
        """The module as StableHLO text."""
        return self._native.print(generic, locations)

    def to_bytecode(self) -> bytes:
        """The module as MLIR bytecode."""
        return self._native.encode(None)

    def to_portable(self, version: str = "current") -> bytes:
        """A portable artifact that StableHLO reads from `version` on."""
        return self._native.encode(version)

    def op_counts(self) -> dict[str, int]:
        """How many ops there are of each name."""
        return self._native.op_counts()

    def __str__(self) -> str:
        return self.as_text()
