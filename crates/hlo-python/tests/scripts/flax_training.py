"""Trains a Flax NNX model with Optax, and prints its losses."""

import jax
import optax
from flax import nnx


class Model(nnx.Module):
    def __init__(self, rngs):
        self.first, self.norm = nnx.Conv(1, 8, (3, 3), rngs=rngs), nnx.BatchNorm(8, rngs=rngs)
        self.dropout, self.hidden = nnx.Dropout(0.1, rngs=rngs), nnx.Linear(8 * 8 * 8, 128, rngs=rngs)
        self.last = nnx.Linear(128, 10, rngs=rngs)

    def __call__(self, x):
        x = nnx.avg_pool(nnx.gelu(self.norm(self.first(x))), (2, 2), (2, 2))
        return self.last(self.dropout(nnx.gelu(self.hidden(x.reshape(len(x), -1)))))


@nnx.jit
def step(model, optimizer, images, labels):
    loss = lambda model: optax.softmax_cross_entropy_with_integer_labels(model(images), labels).mean()
    value, gradients = nnx.value_and_grad(loss)(model)
    optimizer.update(model, gradients)
    return value


model = Model(nnx.Rngs(0))
optimizer = nnx.Optimizer(model, optax.adamw(1e-4), wrt=nnx.Param)
images, labels = (
    jax.random.normal(jax.random.key(1), (128, 16, 16, 1)),
    jax.random.randint(jax.random.key(2), 128, 0, 10),
)
print([float(step(model, optimizer, images, labels)) for _ in range(200)][::20])
