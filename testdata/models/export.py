"""Writes the programs of this folder, other than `fourier_feature_grad.mlir`. It needs JAX 0.12.1.

Usage: export.py

Each gives finite results on `hlo-run --random-inputs`.
"""

from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.experimental.ode import odeint

Tree = dict[str, Array]


def graph_attention_step(weights: Tree, velocity: Tree, graph: Tree, labels: Array) -> tuple[Tree, Tree, Array]:
    """Trains a graph attention layer for one step, with clipped gradients and momentum."""
    senders, receivers, count = graph["senders"], graph["receivers"], len(labels)

    def loss(weights: Tree) -> Array:
        nodes = graph["nodes"] @ weights["embed"]
        scores = jax.nn.leaky_relu(jnp.hstack([nodes[senders], nodes[receivers]]) @ weights["attend"])
        shares = jnp.exp(scores - lax.stop_gradient(jax.ops.segment_max(scores, receivers, count))[receivers])
        shares /= jax.ops.segment_sum(shares, receivers, count)[receivers]
        nodes += jax.ops.segment_sum(shares[:, None] * nodes[senders], receivers, count)
        return -jnp.take_along_axis(jax.nn.log_softmax(jax.nn.elu(nodes)), labels[:, None], axis=1).mean()

    value, gradient = jax.value_and_grad(loss)(weights)
    norm = jnp.sqrt(sum(jnp.vdot(leaf, leaf) for leaf in gradient.values()))
    velocity = jax.tree.map(lambda old, new: 0.9 * old + new / jnp.maximum(norm, 1), velocity, gradient)
    return jax.tree.map(lambda weight, step: weight - 0.1 * step, weights, velocity), velocity, value


def gru_beam_search(weights: Tree, context: Array) -> tuple[Array, Array]:
    """The three likeliest sequences of five tokens from a recurrent decoder. Token 0 ends a sequence."""
    beams, length, vocabulary = 3, 5, len(weights["embed"])

    def extend(state: tuple[Array, ...], time: Array) -> tuple[tuple[Array, ...], None]:
        hidden, tokens, scores = state
        last = jnp.where(time > 0, tokens[:, time - 1], 1)
        reset, update, fresh = jnp.split(weights["embed"][last], 3, axis=1)
        kept = jnp.split(hidden @ weights["recur"], 3, axis=1)
        fresh = jnp.tanh(fresh + jax.nn.sigmoid(reset + kept[0]) * kept[2])
        hidden += jax.nn.sigmoid(update + kept[1]) * (fresh - hidden)
        ended = jnp.log(jax.nn.one_hot(0, vocabulary))
        next_scores = jnp.where(last[:, None] == 0, ended, jax.nn.log_softmax(hidden @ weights["read"]))
        scores, best = lax.top_k((scores[:, None] + next_scores).ravel(), beams)
        parent, token = jnp.divmod(best, vocabulary)
        return (hidden[parent], tokens[parent].at[:, time].set(token), scores), None

    start = jnp.tile(context, (beams, 1)), jnp.zeros((beams, length), int), jnp.log(jax.nn.one_hot(0, beams))
    (_, tokens, scores), _ = lax.scan(extend, start, jnp.arange(length))
    return tokens, scores


def hamiltonian_monte_carlo(key: Array, chains: Array, features: Array, labels: Array) -> tuple[Array, Array]:
    """Moves each chain once through the posterior of a logistic regression."""

    def energy(position: Array) -> Array:
        logits = features @ position
        return jax.nn.softplus(jnp.where(labels, -logits, logits)).sum() + position @ position / 2

    def leapfrog(_: Array, state: tuple[Array, Array]) -> tuple[Array, Array]:
        halfway = state[0] + 0.4 * state[1]
        momentum = state[1] - 0.8 * jax.grad(energy)(halfway)
        return halfway + 0.4 * momentum, momentum

    def move(key: Array, position: Array) -> tuple[Array, Array]:
        kick, coin = jax.random.split(key)
        momentum = jax.random.normal(kick, position.shape)
        proposal, final = lax.fori_loop(0, 4, leapfrog, (position, momentum))
        gain = energy(position) - energy(proposal) + (momentum @ momentum - final @ final) / 2
        is_accepted = jnp.log(jax.random.uniform(coin)) < gain
        return jnp.where(is_accepted, proposal, position), is_accepted

    positions, are_accepted = jax.vmap(move)(jax.random.split(key, len(chains)), chains)
    return positions, are_accepted


def pendulum_odeint(start: Array, *, damping: Array, drive: Array) -> Array:
    """A driven pendulum at four times, by the Dormand-Prince method with adaptive steps."""

    def slope(state: Array, time: Array) -> Array:
        angle, speed = state
        return jnp.stack([speed, drive * jnp.cos(time) - jnp.sin(angle) - jnp.abs(damping) * speed])

    return odeint(slope, start, jnp.linspace(0, 1.5, 4), rtol=1e-5, atol=1e-5)


def unet_loss(weights: Tree, images: Array, masks: Array) -> Array:
    """The Dice loss of a U-Net with one level."""
    layout = ("NHWC", "HWIO", "NHWC")
    convolve = partial(lax.conv_general_dilated, window_strides=(1, 1), padding="SAME", dimension_numbers=layout)
    skip = jax.nn.silu(jax.nn.standardize(convolve(images, weights["stem"]), axis=(1, 2)))
    low = lax.reduce_window(skip, -jnp.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")
    low = jax.nn.relu6(convolve(low, weights["depthwise"], feature_group_count=4, rhs_dilation=(2, 2)))
    high = lax.conv_transpose(low, weights["up"], (2, 2), "SAME", dimension_numbers=layout)
    found = jax.nn.sigmoid(jnp.concatenate([skip, high], axis=3) @ weights["head"])
    return 1 - 2 * (found * masks).sum() / (found.sum() + masks.sum())


def floats(*shape: int) -> Any:
    return jax.ShapeDtypeStruct(shape, jnp.float32)


def integers(*shape: int) -> Any:
    return jax.ShapeDtypeStruct(shape, jnp.int32)


def booleans(*shape: int) -> Any:
    return jax.ShapeDtypeStruct(shape, bool)


def programs() -> dict[str, jax.stages.Lowered]:
    layer = {"embed": floats(5, 4), "attend": floats(8)}
    graph = {"nodes": floats(6, 5), "senders": integers(14), "receivers": integers(14)}
    decoder = {"embed": floats(11, 24), "recur": floats(8, 24), "read": floats(8, 11)}
    unet = {"stem": floats(3, 3, 2, 4), "depthwise": floats(3, 3, 1, 4), "up": floats(2, 2, 4, 3), "head": floats(7)}
    step = jax.jit(graph_attention_step, donate_argnames=["weights", "velocity"])
    posterior = floats(10, 3), booleans(10)
    return {
        "graph_attention_step": step.lower(layer, layer, graph, integers(6)),
        "gru_beam_search": jax.jit(gru_beam_search).lower(decoder, floats(8)),
        "hamiltonian_monte_carlo": jax.jit(hamiltonian_monte_carlo).lower(jax.random.key(0), floats(4, 3), *posterior),
        "pendulum_odeint": jax.jit(pendulum_odeint).lower(floats(2), damping=floats(), drive=floats()),
        "unet_grad": jax.jit(jax.value_and_grad(unet_loss)).lower(unet, floats(2, 6, 6, 2), booleans(2, 6, 6)),
    }


if __name__ == "__main__":
    # Tracebacks would put this checkout's path in the locations.
    jax.config.update("jax_traceback_in_locations_limit", 0)
    for name, lowered in programs().items():
        text = lowered.as_text(debug_info=name == "graph_attention_step")
        Path(__file__).with_name(f"{name}.mlir").write_text(text, encoding="utf-8")
