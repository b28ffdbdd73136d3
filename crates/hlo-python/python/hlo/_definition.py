"""Computations that are recorded op by op, and compiled once for each distinct record."""

import enum
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from . import _native
from ._arrays import Array, Device
from ._errors import Error
from ._module import Executable, FpMode, Module

Number: TypeAlias = bool | int | float | complex
Operand: TypeAlias = "Value | Number"
# A size of -1 or None is open until the call.
Shape: TypeAlias = Sequence[int | None]
Axes: TypeAlias = int | Sequence[int] | None


class DataType(enum.Enum):
    """The type of an element. `Int` has 64 bits."""

    Bool = "Bool"
    Int32 = "I32"
    Int = "I64"
    Half = "F16"
    BFloat16 = "BF16"
    Float = "F32"
    Double = "F64"
    ComplexFloat = "Complex64"
    ComplexDouble = "Complex128"


def _sizes(shape: Shape) -> list[int | None]:
    if any(size is not None and size < -1 for size in shape):
        raise Error(f"expected sizes, with -1 or None for an open one, found {list(shape)}", "shape")
    return [None if size == -1 else size for size in shape]


def _spelt(argument: Any) -> str:
    """As Python source."""
    match argument:
        case Value():
            return argument._name
        case DataType():
            return str(argument)
        case list() | tuple() | range():
            return f"[{', '.join(map(_spelt, argument))}]"
        case complex():
            return f"complex({_spelt(argument.real)}, {_spelt(argument.imag)})"
        case float() if not math.isfinite(argument):
            return f"float('{'-' * (math.copysign(1, argument) < 0)}{abs(argument)}')"
    # NumPy's numbers would name their module.
    return str(argument) if not hasattr(argument, "item") else _spelt(argument.item())


class Value:
    """A tensor or a scalar of a definition. The operators are those of `Operators`."""

    __module__ = "hlo"
    # So that NumPy leaves `np.float32(2) * value` to us.
    __array_ufunc__ = None

    def __init__(self, definition: "FusionDefinition", native: _native.Value, name: str) -> None:
        self._ops, self._native, self._name = definition.ops, native, name

    @property
    def dtype(self) -> DataType:
        """The type of its elements."""
        return DataType(self._native.element)

    @property
    def shape(self) -> tuple[int | None, ...]:
        """With None for each open size."""
        return tuple(self._native.shape)

    def __bool__(self) -> bool:
        raise Error("a value is not known until the definition is executed: choose with `fd.ops.where`")

    def __eq__(self, other: object) -> bool:
        raise Error("compare values with `fd.ops.eq` and `fd.ops.ne`")

    __hash__ = object.__hash__

    def __neg__(self) -> "Value":
        return self._ops.neg(self)

    def __add__(self, other: Operand) -> "Value":
        return self._ops.add(self, other)

    def __radd__(self, other: Operand) -> "Value":
        return self._ops.add(other, self)

    def __sub__(self, other: Operand) -> "Value":
        return self._ops.sub(self, other)

    def __rsub__(self, other: Operand) -> "Value":
        return self._ops.sub(other, self)

    def __mul__(self, other: Operand) -> "Value":
        return self._ops.mul(self, other)

    def __rmul__(self, other: Operand) -> "Value":
        return self._ops.mul(other, self)

    def __truediv__(self, other: Operand) -> "Value":
        return self._ops.div(self, other)

    def __rtruediv__(self, other: Operand) -> "Value":
        return self._ops.div(other, self)

    def __matmul__(self, other: "Value") -> "Value":
        return self._ops.matmul(self, other)

    def __repr__(self) -> str:
        return f"<{self._name}: {self.dtype.name}{list(self.shape)}>"


def _unary(name: str, native: str = "") -> Callable[["Operators", Value], Value]:
    def op(self: "Operators", x: Value) -> Value:
        return self._record(name, self._operands(x)[0].unary(native or name), x)

    return op


def _binary(name: str, native: str = "") -> Callable[["Operators", Operand, Operand], Value]:
    def op(self: "Operators", x: Operand, y: Operand) -> Value:
        left, right = self._operands(x, y)
        return self._record(name, left.binary(native or name, right), x, y)

    return op


def _reduction(name: str, native: str = "") -> Callable[..., Value]:
    def op(self: "Operators", x: Value, axes: Axes = None, keepdim: bool = False) -> Value:
        (operand,) = self._operands(x)
        listed = list(range(len(x.shape)) if axes is None else axes if isinstance(axes, Iterable) else [axes])
        result = operand.along_axes(native or name, listed)
        return self._record(name, result.along_axes("expand_dims", listed) if keepdim else result, x, listed, keepdim)

    return op


def _along_axes(name: str, native: str = "") -> Callable[["Operators", Value, Sequence[int]], Value]:
    def op(self: "Operators", x: Value, axes: Sequence[int]) -> Value:
        return self._record(name, self._operands(x)[0].along_axes(native or name, list(axes)), x, list(axes))

    return op


class Operators:
    """`fd.ops`. Shapes broadcast as in NumPy. Types never mix, and a Python number takes that of the value beside it."""

    def __init__(self, definition: "FusionDefinition") -> None:
        self._definition = definition

    def _record(self, name: str, result: _native.Value, *arguments: Any) -> Value:
        return self._definition._record(f"ops.{name}", result, *arguments)

    def _operands(self, *operands: Operand) -> list[_native.Value]:
        self._definition._check_open()
        model = next((it for it in operands if isinstance(it, Value)), None)
        if any(isinstance(it, Value) and it._ops is not self for it in operands):
            raise Error("this value is from another definition")
        if model is None:
            raise Error("an op needs a value of the definition: make one with `define_constant`", "type")
        return [it._native if isinstance(it, Value) else self._definition._constant(it, model.dtype) for it in operands]

    def cast(self, x: Value, dtype: DataType) -> Value:
        """The same numbers in another type."""
        return self._record("cast", self._operands(x)[0].cast(dtype.value), x, dtype)

    def where(self, condition: Value, if_true: Operand, if_false: Operand) -> Value:
        """`if_true` where the booleans of `condition` are true, and `if_false` elsewhere."""
        chosen = self._operands(condition)[0].select(*self._operands(if_true, if_false))
        return self._record("where", chosen, condition, if_true, if_false)

    def reshape(self, x: Value, shape: Shape) -> Value:
        """The last open size takes what is left, and any other keeps the size of the axis in its place."""
        return self._record("reshape", self._operands(x)[0].to_shape("reshape", _sizes(shape)), x, list(shape))

    def broadcast_in_dim(self, x: Value, shape: Shape, axes: Sequence[int]) -> Value:
        """Axis `i` of `x` is axis `axes[i]` of the result. An added axis of open size broadcasts when it is used."""
        if list(axes) != sorted(set(axes) & set(range(len(shape)))) or len(axes) != len(x.shape):
            raise Error(f"expected {len(x.shape)} rising axes of a rank of {len(shape)}, found {list(axes)}", "shape")
        expanded = self._operands(x)[0].along_axes("expand_dims", [it for it in range(len(shape)) if it not in axes])
        return self._record(
            "broadcast_in_dim", expanded.to_shape("broadcast_to", _sizes(shape)), x, list(shape), list(axes)
        )

    def slice(self, x: Value, axis: int, start: int, stop: int | None = None, step: int = 1) -> Value:
        """A part of `axis`, which must lie within it. A negative index counts from the end."""
        return self._record("slice", self._operands(x)[0].slice(axis, start, stop, step), x, axis, start, stop, step)

    def pad(self, x: Value, axis: int, before: int, after: int, fill: Operand = 0) -> Value:
        """Lengthens `axis` at both ends."""
        operand, filler = self._operands(x, fill)
        return self._record("pad", operand.pad(axis, before, after, filler), x, axis, before, after, fill)

    def cat(self, pieces: Sequence[Value], axis: int = 0) -> Value:
        """The pieces, joined along `axis`."""
        first, *others = self._operands(*pieces)
        return self._record("cat", first.concatenate(axis, others), list(pieces), axis)

    def size(self, x: Value, axis: int) -> Value:
        """The size of `axis`, open or not, as an `Int` scalar."""
        return self._record("size", self._operands(x)[0].of_axis("size", axis), x, axis)

    def indices(self, x: Value, axis: int) -> Value:
        """The index of each element along `axis`, as `Int`."""
        return self._record("indices", self._operands(x)[0].of_axis("indices", axis), x, axis)

    neg = _unary("neg")
    abs = _unary("abs")
    sign = _unary("sign")
    exp = _unary("exp")
    expm1 = _unary("expm1", "exp_m1")
    log = _unary("log", "ln")
    log1p = _unary("log1p", "ln_1p")
    sqrt = _unary("sqrt")
    rsqrt = _unary("rsqrt")
    cbrt = _unary("cbrt")
    sin = _unary("sin")
    cos = _unary("cos")
    tan = _unary("tan")
    tanh = _unary("tanh")
    sigmoid = _unary("sigmoid")
    erf = _unary("erf")
    floor = _unary("floor")
    ceil = _unary("ceil")
    round = _unary("round", "round_ties_even")
    isfinite = _unary("isfinite", "is_finite")
    real = _unary("real")
    imag = _unary("imag")
    conj = _unary("conj")
    bitwise_not = _unary("bitwise_not", "not")

    add = _binary("add")
    sub = _binary("sub")
    mul = _binary("mul")
    div = _binary("div")
    fmod = _binary("fmod", "rem")
    pow = _binary("pow")
    atan2 = _binary("atan2")
    maximum = _binary("maximum")
    minimum = _binary("minimum")
    complex = _binary("complex")
    matmul = _binary("matmul")
    eq = _binary("eq", "equal")
    ne = _binary("ne", "not_equal")
    lt = _binary("lt", "less")
    le = _binary("le", "less_equal")
    gt = _binary("gt", "greater")
    ge = _binary("ge", "greater_equal")
    bitwise_and = _binary("bitwise_and", "bitand")
    bitwise_or = _binary("bitwise_or", "bitor")
    bitwise_xor = _binary("bitwise_xor", "bitxor")
    bitwise_left_shift = _binary("bitwise_left_shift", "shl")
    bitwise_right_shift = _binary("bitwise_right_shift", "shr")

    sum = _reduction("sum")
    prod = _reduction("prod", "product")
    mean = _reduction("mean")
    max = _reduction("max")
    min = _reduction("min")
    any = _reduction("any")
    all = _reduction("all")

    permute = _along_axes("permute", "transpose")
    unsqueeze = _along_axes("unsqueeze", "expand_dims")
    squeeze = _along_axes("squeeze")
    flip = _along_axes("flip")


class FusionDefinition:
    """Records a computation inside `with`. An op raises its own mistake. `str` gives Python that records it again.

    Recording the same ops again finds the same executable, so a function may define its computation on every call.
    """

    __module__ = "hlo"

    def __init__(self, max_length: int = 1024) -> None:
        self._native, self._is_open = _native.Definition(max_length), True
        self._lines: list[str] = []
        self.ops = Operators(self)

    def __enter__(self) -> Self:
        self._check_open()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_open = False

    def _check_open(self) -> None:
        if not self._is_open:
            raise Error("this definition is complete, since its `with` has ended")

    def _record(self, method: str, native: _native.Value, *arguments: Any) -> Value:
        value = Value(self, native, f"{'T' if native.shape else 'S'}{len(self._lines)}")
        self._lines.append(f"{value._name} = fd.{method}({', '.join(map(_spelt, arguments))})")
        return value

    def _constant(self, number: Any, dtype: DataType) -> _native.Value:
        if getattr(number, "ndim", 0):
            raise Error("a constant is one number: make an array an input, with `define_tensor`", "type")
        return self._native.constant(dtype.value, number.item() if hasattr(number, "item") else number)

    def define_tensor(self, shape: int | Shape, dtype: DataType = DataType.Float) -> Value:
        """The next input. `shape` is its sizes, with -1 or None for an open one, or else its rank."""
        self._check_open()
        if isinstance(shape, int) and shape < 0:
            raise Error(f"expected a rank or a list of sizes, found {shape}", "shape")
        sizes = _sizes([None] * shape if isinstance(shape, int) else shape)
        return self._record("define_tensor", self._native.tensor(dtype.value, sizes), sizes, dtype)

    def define_scalar(self, dtype: DataType = DataType.Float) -> Value:
        """The next input, a number. Another value of it compiles nothing."""
        self._check_open()
        return self._record("define_scalar", self._native.tensor(dtype.value, []), dtype)

    def define_constant(self, number: Number, dtype: DataType = DataType.Float) -> Value:
        """A number that is part of the computation."""
        self._check_open()
        return self._record("define_constant", self._constant(number, dtype), number, dtype)

    def add_output(self, value: Value) -> None:
        """The next result."""
        self._check_open()
        self._native.output(*self.ops._operands(value))
        self._lines.append(f"fd.add_output({value._name})")

    def execute(self, inputs: Sequence[Any], *, device: Device = "auto", fp: FpMode = "safe") -> list[Array]:
        """Runs it on `inputs`, which are in the order of their definitions."""
        return self.compile(device=device, fp=fp)(*inputs)

    def compile(self, *, device: Device = "auto", fp: FpMode = "safe") -> Executable:
        """What `execute` calls."""
        return Executable(self._native.compile(device, fp))

    def to_module(self) -> Module:
        """As StableHLO, where each open size is a dynamic one."""
        return Module(self._native.to_module())

    def __str__(self) -> str:
        return "\n    ".join(["def fusion(fd: FusionDefinition) -> None:", *(self._lines or ["pass"])]) + "\n"


@dataclass(frozen=True)
class CacheStatistics:
    """The definitions in this process's memory, and the kernels on disk."""

    definitions: int
    hits: int
    misses: int
    kernels: int
    kernel_bytes: int


class FusionCache:
    """What has been compiled: definitions in memory, and kernels in the folder that the programs use too."""

    __module__ = "hlo"

    @staticmethod
    def stats() -> CacheStatistics:
        """What it holds, and how often a definition was found."""
        return CacheStatistics(*_native.cache_statistics())

    @staticmethod
    def reset() -> None:
        """Empties both."""
        _native.reset_cache()
