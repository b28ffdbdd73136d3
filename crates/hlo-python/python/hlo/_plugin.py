"""Registers the platform `hlo`. JAX imports this by its entry point.

PJRT covers compiling and running. JAX chooses lowerings, callbacks, donation and caching by the platform's name, in
tables that are private to it.
"""

import itertools
import types
import weakref
from collections import ChainMap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from jax._src import callback, compilation_cache, config, distributed, xla_bridge
from jax._src.interpreters import mlir

from . import _native
from ._arrays import Array

PLATFORM = "hlo"
# Below the CPU's, so that installing the package leaves the default device as it was.
_PRIORITY = -100

# Each is kept alive by the executables that call it.
_callbacks: weakref.WeakValueDictionary[int, Callable[..., None]] = weakref.WeakValueDictionary()
_callback_ids = itertools.count()


def initialize() -> None:
    platforms = (config.jax_platforms.value or "").split(",")
    # Our one device cannot join other processes, and would stop them from starting.
    if distributed.is_initialized() and PLATFORM not in platforms:
        return
    xla_bridge._nonexperimental_plugins.add(PLATFORM)
    xla_bridge.register_plugin(PLATFORM, priority=_PRIORITY, library_path=_native.__file__)
    if PLATFORM in platforms and "cpu" not in platforms:
        # JAX runs callbacks on a CPU device.
        config.update("jax_platforms", ",".join([*platforms, "cpu"]))

    # We have the LAPACK calls that JAX makes of its linear algebra for the CPU.
    rules = mlir._platform_specific_lowerings
    rules[PLATFORM] = ChainMap(rules[PLATFORM], rules["cpu"])
    mlir._platforms_with_donation.append(PLATFORM)
    _allow_callbacks()
    _allow_compilation_cache()


def _allow_compilation_cache() -> None:
    is_used = compilation_cache.is_cache_used
    as_cpu = types.SimpleNamespace(platform="cpu")
    compilation_cache.is_cache_used = lambda backend: is_used(as_cpu if backend.platform == PLATFORM else backend)


def _allow_callbacks() -> None:
    for_others = callback.emit_python_callback

    def emit(context: Any, *args: Any, **kwargs: Any) -> Any:
        is_ours = list(context.module_context.platforms) == [PLATFORM]
        return (_emit_callback if is_ours else for_others)(context, *args, **kwargs)

    callback.emit_python_callback = emit
    _native.set_callback_dispatcher(_dispatch)


def _emit_callback(
    context: Any, function: Callable[..., Any], token: Any, operands: Sequence[Any], _: Any, results: Any, **__: Any
) -> tuple[Sequence[Any], Any, Any]:
    """The first operand says which callback it is. Effects run in the program's order, so the token passes by."""

    def call(*arrays: Any) -> None:
        # Libraries report errors by a callback that raises, so it runs even though its results cannot be used.
        function(*arrays)
        if results:
            raise NotImplementedError(f"the platform `{PLATFORM}` cannot take results from a Python callback")

    _callbacks[number := next(_callback_ids)] = call
    context.module_context.add_keepalive(call)

    def custom_call(types: list[Any]) -> Any:
        given = [mlir.ir_constant(np.uint32(number)), *operands]
        return mlir.custom_call("xla_hlo_python_cpu_callback", result_types=types, operands=given, has_side_effect=True)

    custom_call([])
    # A call with results ends the run.
    result_types = [mlir.aval_to_ir_type(context.module_context, result) for result in results]
    return (custom_call(result_types).results if results else []), token, call


def _dispatch(operands: list[_native.Array]) -> None:
    number, *arrays = (np.asarray(Array(operand)) for operand in operands)
    _callbacks[int(number)](*arrays)
