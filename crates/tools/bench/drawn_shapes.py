"""Everyday workloads whose sizes, layouts and types are drawn from a seed.

Each takes a few milliseconds with XLA on two cores. A schedule that is only fast on round sizes shows here.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

Workload = tuple[Callable[..., Any], list[Any]]

FAMILIES: dict[str, Callable[[Draw], Workload]] = {}


class Draw(random.Random):
    def size(self, low: int, high: int) -> int:
        """Log-uniform, and a multiple of 16 one time in three."""
        size = round(math.exp(self.uniform(math.log(low), math.log(high))))
        return size - size % 16 if size >= 32 and self.random() < 1 / 3 else size

    def fill(self, *inner: int, total: float = 3e6) -> tuple[int, ...]:
        """`inner` behind a leading axis that brings the shape to about `total` elements."""
        return (max(2, round(total / math.prod(inner))), *inner)

    def image(self, total: float = 3e6, channels: int | None = None) -> tuple[tuple[int, ...], int]:
        """A batch of images, NHWC or NCHW, and its channel axis."""
        n, h, w, c = self.fill(self.size(12, 80), self.size(12, 80), channels or self.size(8, 160), total=total)
        return self.choice([((n, h, w, c), 3), ((n, c, h, w), 1)])


def family(build: Callable[[Draw], Workload]) -> Callable[[Draw], Workload]:
    FAMILIES[build.__name__] = build
    return build


def array(*shape: int, dtype: Any = jnp.float32) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(shape, dtype)


def others(axis: int) -> tuple[int, ...]:
    return tuple(other for other in range(4) if other != axis)


def convolve(x: Any, kernel: Any, axis: int, stride: int = 1, groups: int = 1) -> Any:
    layout = ("NHWC", "HWIO", "NHWC") if axis == 3 else ("NCHW", "OIHW", "NCHW")
    return lax.conv_general_dilated(
        x, kernel, (stride, stride), "SAME", dimension_numbers=layout, feature_group_count=groups
    )


def kernel_for(axis: int, side: int, inputs: int, outputs: int) -> jax.ShapeDtypeStruct:
    return array(side, side, inputs, outputs) if axis == 3 else array(outputs, inputs, side, side)


@family
def channel_statistics(d: Draw) -> Workload:
    shape, axis = d.image()
    return lambda x: jax.nn.relu(jax.nn.standardize(x, others(axis))), [array(*shape)]


@family
def reduce_some_axes(d: Draw) -> Workload:
    shape = d.fill(d.size(3, 60), d.size(3, 60), d.size(3, 30), d.size(2, 20))
    axes = tuple(sorted(d.sample(range(5), d.choice([2, 3]))))
    return lambda x, y: ((x * y).sum(axes), jnp.abs(x).max(axes)), [array(*shape)] * 2


@family
def softmax_any_axis(d: Draw) -> Workload:
    shape, axis = d.fill(d.size(5, 400), d.size(3, 300)), d.choice([1, 2])
    return lambda x: jax.nn.log_softmax(x, axis), [array(*shape)]


@family
def short_rows(d: Draw) -> Workload:
    return lambda p, q: p / jnp.linalg.norm(p - q, axis=-1, keepdims=True).clip(0.1), [array(*d.fill(d.size(2, 9)))] * 2


@family
def interleave_pairs(d: Draw) -> Workload:
    shape = d.fill(d.size(3, 20), 2 * d.size(10, 70))

    def rotate(x: Any, angle: Any) -> Any:
        even, odd, c, s = x[..., ::2], x[..., 1::2], jnp.cos(angle), jnp.sin(angle)
        return jnp.stack([even * c - odd * s, even * s + odd * c], -1).reshape(shape)

    return rotate, [array(*shape), array(shape[0], 1, shape[2] // 2)]


@family
def permute_axes(d: Draw) -> Workload:
    shape = d.fill(d.size(3, 90), d.size(3, 90), d.size(3, 90))
    order = d.choice([(0, 2, 1, 3), (0, 3, 1, 2), (0, 2, 3, 1), (3, 1, 0, 2), (1, 0, 3, 2)])
    return lambda x: 2 * x.transpose(order), [array(*shape)]


@family
def split_and_join(d: Draw) -> Workload:
    a, b, c = d.size(3, 90), d.size(3, 90), d.size(1, 9)
    rows = d.fill(2 * a + b + c)[0]
    gate = lambda x, y, z: jnp.concatenate([jax.nn.silu(x[:, :a]) * x[:, a:], y, z], -1)
    return gate, [array(rows, 2 * a), array(rows, b), array(rows, c)]


@family
def periodic_stencil(d: Draw) -> Workload:
    shape = d.choice([d.fill(d.size(300, 3000)), d.fill(d.size(40, 200), d.size(40, 200))])
    step = lambda u: 0.4 * u + 0.1 * sum(jnp.roll(u, shift, axis) for shift in (-1, 1) for axis in range(len(shape)))
    return step, [array(*shape)]


@family
def padded_stencil(d: Draw) -> Workload:
    mode = d.choice(["constant", "edge", "reflect"])

    def edges(u: Any) -> Any:
        p = jnp.pad(u, ((0, 0), (1, 1), (1, 1)), mode)
        return jnp.hypot(p[:, 2:, 1:-1] - p[:, :-2, 1:-1], p[:, 1:-1, 2:] - p[:, 1:-1, :-2])

    return edges, [array(*d.fill(d.size(30, 500), d.size(30, 500)))]


@family
def pooling_grad(d: Draw) -> Workload:
    (shape, axis), side = d.image(total=1.5e6), d.choice([2, 3])
    window, strides = (tuple(1 if other in (0, axis) else n for other in range(4)) for n in (side, 2))
    loss = lambda x: jnp.sum(lax.reduce_window(x, -jnp.inf, lax.max, window, strides, "SAME") ** 2)
    return jax.grad(loss), [array(*shape)]


@family
def running_total(d: Draw) -> Workload:
    shape, axis = d.fill(d.size(5, 2000), d.size(2, 100), total=2e6), d.choice([0, 1, 2])
    return lambda x: jnp.cumsum(x * x, axis), [array(*shape)]


@family
def gather_and_scatter(d: Draw) -> Workload:
    nodes, width = d.size(2_000, 30_000), d.size(1, 100)
    edges = d.fill(width, total=1.5e6)[0]

    def exchange(x: Any, offsets: Any) -> Any:
        source = (jnp.arange(edges, dtype=jnp.uint32) * jnp.uint32(2654435761) >> 8) % nodes
        return jax.ops.segment_sum(x[source] * 0.5, (source * 7 + offsets) % nodes, nodes)

    return exchange, [array(nodes, width), array(edges, dtype=jnp.uint32)]


@family
def sort_rows(d: Draw) -> Workload:
    shape, keep = d.fill(d.size(20, 20_000), total=1e5), d.size(2, 20)
    return lambda x: (jnp.argsort(x), lax.top_k(x, keep)[0]), [array(*shape)]


@family
def dropout(d: Draw) -> Workload:
    shape, dtype = d.fill(d.size(50, 2000), total=1.5e6), d.choice([jnp.float32, jnp.bfloat16])
    drop = lambda key, x: jnp.where(jax.random.bernoulli(jax.random.wrap_key_data(key), 0.9, shape), x * 2, 0)
    return drop, [array(2, dtype=jnp.uint32), array(*shape, dtype=dtype)]


@family
def pairwise_forces(d: Draw) -> Workload:
    def forces(x: Any) -> Any:
        apart = x[:, None] - x[None]
        return (apart * (jnp.sum(apart**2, -1, keepdims=True) + 0.1) ** -1.5).sum(1)

    return forces, [array(d.size(600, 1200), d.choice([2, 3]), dtype=d.choice([jnp.float32, jnp.float64]))]


@family
def spectral_filter(d: Draw) -> Workload:
    shape = d.fill(d.size(30, 300), d.size(30, 300), total=6e5)
    smooth = lambda x, gain: jnp.fft.irfft2(jnp.fft.rfft2(x) * gain, shape[1:])
    return smooth, [array(*shape), array(shape[1], shape[2] // 2 + 1)]


@family
def dense_layer_grad(d: Draw) -> Workload:
    inputs, outputs = d.size(20, 1500), d.size(10, 1500)
    loss = lambda w, b, x: jnp.sum(jnp.tanh(0.1 * x @ w + b) ** 2)
    return jax.grad(loss, (0, 1, 2)), [
        array(inputs, outputs),
        array(outputs),
        array(d.fill(inputs, outputs, total=1.5e8)[0], inputs),
    ]


@family
def few_rows_matmul(d: Draw) -> Workload:
    (outputs, inputs), dtype = d.fill(d.size(500, 4000), total=1e7), d.choice([jnp.float32, jnp.bfloat16])
    spec, weight = d.choice([("mk,kn->mn", (inputs, outputs)), ("mk,nk->mn", (outputs, inputs))])
    return lambda x, w: jnp.einsum(spec, x, w), [array(d.size(1, 12), inputs, dtype=dtype), array(*weight, dtype=dtype)]


@family
def many_small_matmuls(d: Draw) -> Workload:
    n = d.size(3, 24)
    return lambda a, b: a @ b @ a.mT, [array(*d.fill(n, n, total=1e6))] * 2


@family
def attention_grad(d: Draw) -> Workload:
    length, width, causal = d.size(100, 1200), d.choice([32, 40, 64, 80, 128]), d.random() < 0.5
    heads = d.fill(length, length, width, total=1.5e8)[0]
    loss = lambda q, k, v: jnp.sum(jax.nn.dot_product_attention(q, k, v, is_causal=causal) ** 2)
    return jax.value_and_grad(loss, (0, 1, 2)), [array(1, length, heads, width)] * 3


@family
def convolution_grad(d: Draw) -> Workload:
    inputs, outputs, side, stride = d.size(3, 96), d.size(16, 96), d.choice([3, 5]), d.choice([1, 2])
    shape, axis = d.image(total=min(1e6, 1.5e8 * stride**2 / (outputs * side**2)), channels=inputs)
    loss = lambda x, kernel: jnp.sum(jax.nn.relu(convolve(x, kernel, axis, stride)) ** 2)
    return jax.grad(loss, (0, 1)), [array(*shape), kernel_for(axis, side, inputs, outputs)]


@family
def depthwise_convolution(d: Draw) -> Workload:
    (shape, axis), side, stride = d.image(total=1.5e6), d.choice([3, 5, 7]), d.choice([1, 2])
    block = lambda x, kernel: jax.nn.relu6(convolve(x, kernel, axis, stride, shape[axis]))
    return block, [array(*shape), kernel_for(axis, side, 1, shape[axis])]


def write(seed: int, folder: Path) -> list[Path]:
    paths = []
    for name, build in FAMILIES.items():
        function, arguments = build(Draw(f"{name} {seed}"))
        with jax.enable_x64(any(argument.dtype == jnp.float64 for argument in arguments)):
            text = jax.jit(function).trace(*arguments).lower(lowering_platforms=("generic",)).as_text()
        paths.append(folder / f"{name}.{seed}.mlir")
        paths[-1].write_text(text)
    return paths
