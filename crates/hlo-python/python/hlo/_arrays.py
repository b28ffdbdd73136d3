"""Arrays that stay on a device, and the way in for those of other libraries."""

from typing import Any, Literal

from . import _native
from ._errors import Error

Device = Literal["auto", "cpu", "cuda", "interp"]

_DLPACK_CPU = 1
# The types that NumPy has from ml_dtypes alone, and cannot pass by DLPack.
_EXTENDED = {
    "bf16": "bfloat16",
    "f4E2M1FN": "float4_e2m1fn",
    "f6E2M3FN": "float6_e2m3fn",
    "f6E3M2FN": "float6_e3m2fn",
    "f8E3M4": "float8_e3m4",
    "f8E4M3": "float8_e4m3",
    "f8E4M3B11FNUZ": "float8_e4m3b11fnuz",
    "f8E4M3FN": "float8_e4m3fn",
    "f8E4M3FNUZ": "float8_e4m3fnuz",
    "f8E5M2": "float8_e5m2",
    "f8E5M2FNUZ": "float8_e5m2fnuz",
    "f8E8M0FNU": "float8_e8m0fnu",
    "i2": "int2",
    "i4": "int4",
    "ui2": "uint2",
    "ui4": "uint4",
}
_EXTENDED_ELEMENTS = {dtype: element for element, dtype in _EXTENDED.items()}


class Array:
    """A result, on the device that computed it. `np.asarray` and any library's `from_dlpack` take it."""

    __module__ = "hlo"

    def __init__(self, native: _native.Array) -> None:
        self._native = native

    @property
    def shape(self) -> tuple[int, ...]:
        """The size of each axis."""
        return tuple(self._native.shape)

    @property
    def element_type(self) -> str:
        """As StableHLO spells it, such as "f32"."""
        return self._native.element

    @property
    def device(self) -> str:
        """Where its memory is: "cpu" or "cuda"."""
        return self._native.device

    def __dlpack__(self, *, copy: bool | None = None, **_: Any) -> object:
        if copy is False and self.device != "cpu":
            raise BufferError("an array on a GPU is copied to the host for another library")
        # The memory may be that of an executable's constant or of another result, and PyTorch would write to it.
        return (self._native if copy is False else self._native.copy("cpu")).to_dlpack()

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CPU, 0

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy as np

        if self.element_type not in _EXTENDED:
            return np.array(np.from_dlpack(self, copy=self.device != "cpu"), dtype=dtype, copy=copy)
        import ml_dtypes

        elements = np.frombuffer(self._native.to_bytes(), getattr(ml_dtypes, _EXTENDED[self.element_type]))
        return np.array(elements.reshape(self.shape), dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return f"hlo.Array({self._native})"


def to_native(value: Any, element: str, device: str) -> _native.Array:
    """`value` on `device`, with no copy where its layout allows. A Python number becomes an `element`."""
    if isinstance(value, Array):
        return value._native if value.device == device else value._native.copy(device)
    if isinstance(value, int | float | complex):
        return _native.Array.from_number(value, element, device)
    # JAX gives DLPack nothing of a device that it does not know.
    if hasattr(value, "__array_interface__") or getattr(getattr(value, "device", None), "platform", None) == "hlo":
        return _from_numpy(value, device)
    if not hasattr(value, "__dlpack__"):
        raise Error(f"expected an array or a number, found a {type(value).__name__}", "input")
    # PyTorch keeps a gradient, a conjugation and a negation beside the memory, where DLPack has no place for them.
    if hasattr(value, "resolve_neg"):
        value = value.detach().resolve_conj().resolve_neg()
    return _native.Array.from_dlpack(value.__dlpack__(), device, None)


def _from_numpy(value: Any, device: str) -> _native.Array:
    import numpy as np

    array = np.asarray(value)
    if not array.dtype.isnative or any(stride % array.itemsize for stride in array.strides):
        array = array.astype(array.dtype.newbyteorder("="), order="C")
    element = _EXTENDED_ELEMENTS.get(array.dtype.name)
    bits = array if element is None else array.view(f"u{array.itemsize}")
    try:
        # Only this version of DLPack can pass an array that is read-only.
        capsule = bits.__dlpack__(max_version=(1, 0))
    except BufferError:
        raise Error(f"StableHLO has no type for an array of {array.dtype}", "input") from None
    return _native.Array.from_dlpack(capsule, device, element)
