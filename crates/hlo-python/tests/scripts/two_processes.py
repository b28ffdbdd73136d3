"""One of two processes that take a sharded training step. Its arguments are their address and its rank."""

import sys

import hlo
import jax
import jax.numpy as jnp
import numpy as np

jax.distributed.initialize(sys.argv[1], 2, int(sys.argv[2]), coordinator_bind_address=sys.argv[1])
mesh = jax.make_mesh((2, 2), ("data", "model"), (jax.sharding.AxisType.Auto,) * 2)


def sharded(seed, shape, *axes):
    whole = np.random.default_rng(seed).normal(size=shape).astype("f4") / 4
    return jax.make_array_from_callback(shape, jax.NamedSharding(mesh, jax.P(*axes)), whole.__getitem__)


def step(weights, x):
    gradients = jax.grad(lambda it: jnp.mean((-jax.nn.gelu(-x @ it[0]) @ it[1] - x) ** 2))(weights)
    return jax.tree.map(lambda weight, gradient: weight - gradient, weights, gradients)


arguments = [sharded(0, (16, 32), None, "model"), sharded(1, (32, 16), "model")], sharded(2, (8, 16), "data")
for ours, plain in zip(hlo.optimize(step)(*arguments), jax.jit(step)(*arguments), strict=True):
    assert ours.sharding == plain.sharding
    np.testing.assert_allclose(ours.addressable_data(0), plain.addressable_data(0), rtol=1e-5, atol=1e-6)
print(f"agrees on {jax.device_count()} devices")
