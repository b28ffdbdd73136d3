"""An optimizer and compiler for StableHLO.

`optimize`, `explain`, `fusible` and `fuse` take JAX functions. `Module` and `FusionDefinition` need no JAX.
"""

from . import _native
from ._arrays import Array
from ._definition import CacheStatistics, DataType, FusionCache, FusionDefinition, Value
from ._errors import Error, InternalError
from ._module import Executable, Module
from ._transforms import Explanation, explain, fuse, fusible, optimize

__version__: str = _native.VERSION

__all__ = [
    "Array",
    "CacheStatistics",
    "DataType",
    "Error",
    "Executable",
    "Explanation",
    "FusionCache",
    "FusionDefinition",
    "InternalError",
    "Module",
    "Value",
    "explain",
    "fuse",
    "fusible",
    "optimize",
]
