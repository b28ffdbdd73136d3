#!/usr/bin/env python3
"""Optimizes sharded training steps, and checks that XLA on four CPU devices, and our interpreter, give JAX's results.

It needs JAX, and `hlo-opt` and `hlo-run` on PATH.
"""

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=4"

import jax
import jax.numpy as jnp
import numpy as np
from jax.interpreters import mlir
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P
from jaxlib.mlir import ir

SHAPES = [(256, 384), (384, 256), (256, 8), (8, 384), (64, 256), (64, 256)]
SPECS = (P(None, "model"), P("model", None), P(), P(None, "model"), P("data", None), P("data", None))


def hidden(weights: Any, x: Any) -> Any:
    up, _, down_adapter, up_adapter = weights
    return jax.nn.gelu(x @ (up + down_adapter @ up_adapter))


def descend(loss: Callable[[Any], Any], weights: Any) -> Any:
    value, gradients = jax.value_and_grad(loss)(weights)
    return value, *(weight - 0.1 * gradient for weight, gradient in zip(weights, gradients, strict=True))


def manual_step(*arrays: Any) -> Any:
    *weights, x, y = arrays

    def loss(weights: Any) -> Any:
        partial = hidden(weights, x) @ weights[1]
        error = (jax.lax.psum(partial, "model") - y) * (jax.lax.psum(partial, "model") - y)
        return jax.lax.pmean(error.mean(), "data")

    return descend(loss, weights)


def explicit_step(*arrays: Any) -> Any:
    *weights, x, y = arrays
    return descend(lambda it: ((jnp.dot(hidden(it, x), it[1], out_sharding=SPECS[-1]) - y) ** 2).mean(), weights)


def exchanges(x: Any) -> Any:
    """Each collective, some in a loop and in a branch."""
    rows = jax.lax.psum_scatter(jax.lax.all_gather(x, "data", tiled=True), ("model", "data"), tiled=True)
    rows = jax.lax.all_to_all(rows, "model", 1, 0, tiled=True) + jax.lax.axis_index("model")
    rows = jax.lax.fori_loop(0, 3, lambda _, it: it / 2 + jax.lax.ppermute(it, "data", [(0, 1), (1, 0)]), rows)
    return [jax.lax.cond(jax.lax.axis_index("data") == 0, lambda: rows - jax.lax.pmax(rows, "model"), lambda: rows)]


def run_in_xla(lowered: Any, text: str, arrays: list[Any]) -> Any:
    with mlir.make_ir_context():
        lowered._lowering._hlo = ir.Module.parse(text)
    assert lowered.as_text().count("\n") == text.count("\n"), "XLA would not get the optimized module"
    return lowered.compile()(*arrays)


def run_here(text: str, arrays: list[Any]) -> list[Any]:
    with tempfile.TemporaryDirectory() as folder:
        inputs, outputs = Path(folder, "in.npz"), Path(folder, "out.npz")
        np.savez(inputs, *arrays)
        command = ["hlo-run", "-", "--device=interp", f"--inputs={inputs}", f"--outputs={outputs}"]
        subprocess.run(command, input=text, text=True, check=True)
        return list(np.load(outputs).values())


def check(name: str, step: Callable[..., Any], arrays: list[Any]) -> None:
    expected = jax.jit(step)(*arrays)
    for fp in ["safe", "fast"]:
        lowered = jax.jit(lambda *arrays: step(*arrays)).lower(*arrays)
        before, command = lowered.as_text(), ["hlo-opt", "-O", f"--fp={fp}"]
        after = subprocess.run(command, input=before, stdout=subprocess.PIPE, text=True, check=True).stdout
        for results in [run_in_xla(lowered, after, arrays), run_here(after, arrays)]:
            for found, wanted in zip(results, expected, strict=True):
                np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-5)
        lines = [text.count("\n") for text in (before, after)]
        assert lines[1] < lines[0], "nothing was optimized"
        print(f"{name}, {fp}: {lines[0]} lines became {lines[1]}, and the results agree")


def main() -> None:
    random = np.random.default_rng(0)
    values = [random.normal(0, 0.1, shape).astype("float32") for shape in SHAPES]
    for axis_type in [AxisType.Auto, AxisType.Explicit]:
        mesh = jax.make_mesh((2, 2), ("data", "model"), axis_types=(axis_type,) * 2)
        arrays = [jax.device_put(value, NamedSharding(mesh, spec)) for value, spec in zip(values, SPECS, strict=True)]
        with jax.set_mesh(mesh):
            if axis_type == AxisType.Explicit:
                check("explicit sharding", explicit_step, arrays)
                continue
            check("shard_map", jax.shard_map(manual_step, in_specs=SPECS, out_specs=(P(), *SPECS[:4])), arrays)
            both = P(("data", "model"))
            check("collectives", jax.shard_map(exchanges, in_specs=P("data", "model"), out_specs=[both]), arrays[:1])


if __name__ == "__main__":
    main()
