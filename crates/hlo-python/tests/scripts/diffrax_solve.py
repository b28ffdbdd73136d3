"""Solves the Lotka-Volterra equations with adaptive steps, and prints a loss and its gradient."""

import diffrax
import jax
import jax.numpy as jnp


def slope(_, y, rates):
    return jnp.stack([rates[0] * y[0] - rates[1] * y[0] * y[1], rates[3] * y[0] * y[1] - rates[2] * y[1]])


@jax.jit
@jax.value_and_grad
def loss(rates):
    saved, control = diffrax.SaveAt(ts=jnp.linspace(0, 10, 50)), diffrax.PIDController(rtol=1e-6, atol=1e-6)
    start, term = jnp.ones(2), diffrax.ODETerm(slope)
    solution = diffrax.diffeqsolve(
        term, diffrax.Tsit5(), 0, 10, 0.1, start, rates, saveat=saved, stepsize_controller=control
    )
    return jnp.mean(solution.ys**2)


rates = jnp.array([1.5, 1.0, 3.0, 1.0])
for _ in range(100):
    value, gradient = loss(rates)
    rates -= 1e-4 * gradient
print([float(value), *gradient.tolist()])
