"""Samples a logistic regression with NUTS, and prints the posterior means."""

import jax
import numpy as np
import numpyro
from numpyro import distributions
from numpyro.infer import MCMC, NUTS


def model(x, y):
    weights = numpyro.sample("weights", distributions.Normal().expand([x.shape[1]]))
    numpyro.sample("y", distributions.Bernoulli(logits=x @ weights), obs=y)


random = np.random.default_rng(0)
x = random.normal(size=(2000, 5)).astype("f4")
y = random.logistic(size=2000) < x @ [1, -1, 0.5, 2, -0.7]
chain = MCMC(NUTS(model), num_warmup=500, num_samples=2000, progress_bar=False)
chain.run(jax.random.key(0), x, y)
print(chain.get_samples()["weights"].mean(0).tolist())
