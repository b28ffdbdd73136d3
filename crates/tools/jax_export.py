#!/usr/bin/env python3
"""Optimizes artifacts of `jax.export`, and checks that JAX loads, calls and differentiates them as it does the originals.

It needs JAX, Flax and FlatBuffers, and `hlo-opt` on PATH.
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
from flax import linen
from jax import export
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P

PIPELINES = [["-O"], ["-O", "--fp=fast", "--passes=bmm-alpha,gemm-epilogue"], ["-O", "--passes=fuse,codegen"]]


def optimized(exported: export.Exported, order: int, flags: list[str]) -> export.Exported:
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder, "before.jax"), Path(folder, "after.jax")
        before.write_bytes(exported.serialize(vjp_order=order))
        subprocess.run(["hlo-opt", *flags, before, "-o", after], check=True)
        print(f"  {' '.join(flags)}: {before.stat().st_size} bytes become {after.stat().st_size}")
        return export.deserialize(bytearray(after.read_bytes()))


def gradient(function: Callable[..., Any]) -> Any:
    return jax.grad(lambda *arguments: sum(jnp.sum(leaf**2) for leaf in jax.tree.leaves(function(*arguments))))


def check(name: str, exported: export.Exported, order: int, calls: list[tuple[Any, ...]]) -> None:
    print(name)
    for flags in PIPELINES:
        loaded = optimized(exported, order, flags)
        for kept in ["in_tree", "out_tree", "in_shardings_hlo", "out_shardings_hlo", "nr_devices", "platforms"]:
            assert getattr(loaded, kept) == getattr(exported, kept), kept
        ours, theirs = loaded.call, exported.call
        for _ in range(order + 1):
            for arguments in calls:
                for found, expected in zip(*(jax.tree.leaves(jax.jit(it)(*arguments)) for it in (ours, theirs))):
                    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-4 * (1 + np.abs(expected).max()))
            ours, theirs = gradient(ours), gradient(theirs)


def flax_model() -> None:
    def body(module: linen.Module, images: Any) -> Any:
        x = linen.avg_pool(linen.relu(linen.Conv(8, (3, 3))(images)), (2, 2), (2, 2))
        x = x.reshape(x.shape[0], 16, 8)
        x = x + linen.MultiHeadDotProductAttention(2)(linen.LayerNorm()(x))
        x = linen.gelu(linen.Dense(32)(x), approximate=False).mean(axis=1)
        return {"log_probabilities": linen.log_softmax(linen.Dense(10)(x)), "features": [x]}

    model = type("Classifier", (linen.Module,), {"__call__": linen.compact(body)})()
    batches = [jax.random.normal(jax.random.key(size), (size, 8, 8, 3)) for size in (1, 5)]
    weights = model.init(jax.random.key(0), batches[0])
    images = jax.ShapeDtypeStruct(export.symbolic_shape("batch, 8, 8, 3"), jnp.float32)
    check("a Flax model", export.export(jax.jit(model.apply))(weights, images), 1, [(weights, it) for it in batches])
    frozen = export.export(jax.jit(lambda images: model.apply(weights, images)))(images)
    check("the same with its weights inside, and two gradients", frozen, 2, [(batches[1],)])


def sharded_layer() -> None:
    mesh = jax.make_mesh((2, 2), ("data", "model"), axis_types=(AxisType.Auto,) * 2)
    rows, columns = NamedSharding(mesh, P("data", None)), NamedSharding(mesh, P(None, "model"))

    def layer(x: Any, w: Any) -> Any:
        y = jax.lax.with_sharding_constraint(jnp.tanh(x @ w) * 0.5, NamedSharding(mesh, P("data", "model")))
        total = jax.shard_map(
            lambda y: jax.lax.psum(y, "model"), mesh=mesh, in_specs=P("data", "model"), out_specs=P("data")
        )
        return total(y)

    x, w = jax.random.normal(jax.random.key(1), (8, 16)), jax.random.normal(jax.random.key(2), (16, 12))
    arguments = jax.device_put(x, rows), jax.device_put(w, columns)
    check("a sharded layer", export.export(jax.jit(layer, in_shardings=(rows, columns)))(*arguments), 1, [arguments])


if __name__ == "__main__":
    flax_model()
    sharded_layer()
