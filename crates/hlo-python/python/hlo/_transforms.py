"""Transformations of JAX functions. They rewrite the lowered module, and XLA compiles the result."""

import functools
import inspect
import io
import re
import sys
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from . import _native
from ._errors import Error
from ._module import FpMode, Module

Function = Callable[..., Any]

# JAX names a function of the module after the Python one, and numbers its copies.
_FUSIBLE_NAME = re.compile(r"__fusible((?:_g[0-9x]*)*)(?:_\d+)?$")


# For each function that `optimize` or `fuse` made, the plain `jax.jit`. An attribute would be copied by `functools.wraps`.
_as_written: weakref.WeakKeyDictionary[Function, Function] = weakref.WeakKeyDictionary()


def _read(module: Any, name: str) -> Module:
    module.operation.write_bytecode(bytecode := io.BytesIO())
    return Module.parse(bytecode.getvalue(), name)


def _name(function: Function) -> str:
    return getattr(function, "__name__", type(function).__name__)


def _static_parameters(function: Function, options: dict[str, Any]) -> tuple[set[int], set[str]]:
    """As in `jax.jit`, either option alone implies the other."""
    numbers, names = options.get("static_argnums"), options.get("static_argnames")
    positions = set(numbers) if isinstance(numbers, Iterable) else set() if numbers is None else {numbers}
    keywords = {names} if isinstance(names, str) else set(names or ())
    if (numbers is None) != (names is None):
        for place, (name, it) in enumerate(inspect.signature(function).parameters.items()):
            if it.kind is it.POSITIONAL_OR_KEYWORD and (place in positions or name in keywords):
                positions.add(place)
                keywords.add(name)
    return positions, keywords


def _placement(array: Any) -> Any:
    """Its devices and its layout, unless JAX may move it. An array of keys has no layout."""
    return getattr(array, "format", array.sharding) if array.committed else None


def _rewritten(function: Function, rewrite: Callable[[Any], Module], options: dict[str, Any]) -> Function:
    """`jax.jit(function, **options)`, where XLA gets what `rewrite` makes of each module."""
    import jax
    from jaxlib.mlir import ir

    options = {name: tuple(it) if isinstance(it, Iterator) else it for name, it in options.items()}
    jitted = jax.jit(function, **options)
    positions, keywords = _static_parameters(function, options)
    # JAX keeps one jaxpr for each signature, so an executable goes when JAX drops that.
    executables: weakref.WeakKeyDictionary[Any, dict[Any, Any]] = weakref.WeakKeyDictionary()

    def compiled(traced: Any) -> Any:
        lowered = traced.lower()
        module = lowered.compiler_ir()
        lowered._lowering._hlo = ir.Module.parse(rewrite(module).to_bytecode(), module.context)
        return lowered.compile()

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        dynamic = [it for place, it in enumerate(args) if not {place, place - len(args)} & positions]
        named = {name: it for name, it in kwargs.items() if name not in keywords}
        leaves = jax.tree.leaves((dynamic, named))
        if not jax._src.core.trace_state_clean():
            warnings.warn(
                f"`{_name(function)}` is traced as written here: put hlo outside JAX's transformations", stacklevel=2
            )
            return jitted(*args, **kwargs)
        if jax.config.jax_disable_jit or jax.config.jax_debug_nans or jax.config.jax_debug_infs:
            return jitted(*args, **kwargs)
        traced = jitted.trace(*args, **kwargs)
        placement = tuple(_placement(it) if isinstance(it, jax.Array) else None for it in leaves)
        known, key = (
            executables.setdefault(traced.jaxpr, {}),
            (placement, jax.config.jax_default_device, jax.sharding.get_mesh()),
        )
        if key not in known:
            known[key] = compiled(traced)
        return known[key](*dynamic, **named)

    _as_written[call] = jitted
    return call


def optimize(function: Function | None = None, /, *, fp: FpMode = "safe", **jit_options: Any) -> Function:
    """Like `jax.jit`, whose options it takes, with the standard pipeline run before XLA compiles.

    `fp` says what a rewrite may change about floats. It compiles once for each signature.
    """
    if function is None:
        return functools.partial(optimize, fp=fp, **jit_options)
    name = _name(function)
    return _rewritten(function, lambda module: _read(module, name).optimize(fp=fp), jit_options)


@dataclass(frozen=True)
class Explanation:
    """What `optimize` does to a function. `print` shows the costs and the remarks."""

    costs: str
    """FLOPs and bytes by line of Python, before and after."""
    remarks: list[str]
    """What was held back and why, as under `--remarks`, by line of Python."""
    before: Module
    after: Module

    def __str__(self) -> str:
        return "\n".join([self.costs, *self.remarks])


def explain(function: Function, /, *args: Any, fp: FpMode = "safe", **kwargs: Any) -> Explanation:
    """Optimizes `function` for these arguments, and runs nothing.

    For static arguments, pass its `jax.jit` or its `optimize`.
    """
    import jax

    function = _as_written.get(function, function) if inspect.isfunction(function) else function
    jitted: Any = function if isinstance(function, jax.stages.Wrapped) else jax.jit(function)
    before = _read(jitted.lower(*args, **kwargs).compiler_ir(), _name(function))
    after, _, remarks = before._native.run(True, "", fp, True)
    return Explanation(_native.cost_table(before._native, after), remarks, before, Module(after))


def fusible(function: Function | None = None, /, *, groups: Iterable[Sequence[int]] = ()) -> Function:
    """Marks a function for `fuse`. Anywhere else it is called as usual.

    `groups` lists the results whose consumers must stay apart, as in `[[0], [1, 2]]`.
    """
    if function is None:
        return functools.partial(fusible, groups=groups)
    mark = "__fusible" + "".join("_g" + "x".join(str(int(result)) for result in group) for group in groups)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        import jax

        leaves, tree = jax.tree.flatten((args, kwargs))
        places = [place for place, leaf in enumerate(leaves) if isinstance(leaf, jax.Array)]

        def anchor(*arrays: Any) -> Any:
            given = dict(zip(places, arrays, strict=True))
            args, kwargs = tree.unflatten(given.get(place, leaf) for place, leaf in enumerate(leaves))
            return function(*args, **kwargs)

        if jax._src.core.trace_state_clean():
            return function(*args, **kwargs)
        anchor.__name__ = _name(function) + mark
        return jax.jit(anchor, inline=jax.Inline.XLA_LATE)(*(leaves[place] for place in places))

    return call


def _mark_fusibles(module: Any) -> int:
    from jaxlib.mlir import ir

    functions = [op for op in module.body.operations if op.operation.name == "func.func"]
    marked = [(op, found[1]) for op in functions if (found := _FUSIBLE_NAME.search(op.sym_name.value))]
    for op, groups in marked:
        lists = [[int(result) for result in group.split("x") if result] for group in groups.split("_g")[1:]]
        op.attributes["hlo.fusible"] = ir.Attribute.parse(str(lists) if lists else "unit", module.context)
    return len(marked)


def fuse(
    function: Function | None = None, /, *, physicalize: bool = False, debug: bool = False, **jit_options: Any
) -> Function:
    """Like `jax.jit`, with the ops around each call of a `fusible` fused into its inputs and outputs.

    `physicalize` first spells quantized types in plain ones. `debug` prints each split on standard error.
    """
    if function is None:
        return functools.partial(fuse, physicalize=physicalize, debug=debug, **jit_options)
    name, pipeline = _name(function), "physicalize," * physicalize + f"fuse{{debug={int(debug)}}}"

    def rewrite(module: Any) -> Module:
        if not _mark_fusibles(module):
            raise Error(f"`{name}` calls no function that is marked with `hlo.fusible`")
        if debug:
            print(f"`{name}` before fusion:\n{module}", file=sys.stderr)
        return _read(module, name).run_passes(pipeline)

    return _rewritten(function, rewrite, jit_options)
