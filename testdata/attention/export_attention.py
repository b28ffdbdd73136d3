"""Writes the programs of this folder. It needs JAX."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from jax.nn import dot_product_attention as attention


def write(name: str, function: Callable[..., Any], *shapes: tuple[int, ...]) -> None:
    arguments = [jax.ShapeDtypeStruct(shape, jnp.bfloat16) for shape in shapes]
    Path(__file__).with_name(f"{name}.mlir").write_text(jax.jit(function).lower(*arguments).as_text())


def gradient(function: Callable[..., Any]) -> Any:
    return jax.grad(lambda *arguments: (function(*arguments).astype(jnp.float32) ** 2).sum(), (0, 1, 2))


def causal(q: Any, k: Any, v: Any) -> Any:
    return attention(q, k, v, is_causal=True)


def ragged(q: Any, k: Any, v: Any, bias: Any) -> Any:
    return attention(q, k, v, bias=bias, key_value_seq_lengths=jnp.array([100, 7]))


def layers(q: Any, k: Any, v: Any) -> Any:
    return jax.lax.scan(lambda x, _: (causal(x, k, v), None), q, length=3)[0]


def bf16_softmax(q: Any, k: Any, v: Any) -> Any:
    return jax.nn.softmax(q @ k.T) @ v


write("causal", causal, *[(1, 300, 2, 64)] * 3)
write("causal_grad", gradient(causal), *[(1, 200, 2, 32)] * 3)
write("ragged_grad", gradient(ragged), (2, 75, 4, 24), *[(2, 131, 2, 24)] * 2, (1, 4, 75, 131))
write("decode", attention, (2, 1, 8, 64), *[(2, 2000, 2, 64)] * 2)
write("layers", layers, *[(1, 40, 2, 16)] * 3)
write("bf16_softmax", bf16_softmax, (90, 32), (333, 32), (333, 24))
write("kernel_regression", lambda x, y, weights: jnp.exp(x @ y.T - 1) @ weights, (100, 16), (700, 16), (700, 8))
write("nearest", lambda x, y: ((y * y).sum(1) - 2 * x @ y.T).min(1), (100, 32), (900, 32))
