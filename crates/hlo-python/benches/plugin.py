"""Times unchanged scripts, and a call of a small function, on the plugin and on XLA's CPU device.

Run it with a Python that has the wheel and what the scripts import. Each run starts with no kernel cached.
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import jax
import numpy as np

SCRIPTS = Path(__file__).parent.parent / "tests/scripts"
PLATFORMS = ["hlo", "cpu"]
ROUNDS, CALLS = 5, 20_000


def whole_time(script: str, platform: str) -> float:
    with tempfile.TemporaryDirectory() as cache:
        variables = os.environ | {"JAX_PLATFORMS": platform, "HLO_CACHE_DIR": cache}
        start = time.perf_counter()
        subprocess.run([sys.executable, SCRIPTS / f"{script}.py"], env=variables, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start


def call_time(platform: str) -> float:
    function, x = jax.jit(lambda x: x * 2 + 1), jax.device_put(np.ones((4, 4), "f4"), jax.devices(platform)[0])
    function(x)
    return timeit.timeit(lambda: function(x).block_until_ready(), number=CALLS) / CALLS


def report(name: str, rounds: list[list[float]], unit: str) -> None:
    ours, theirs = np.min(rounds, axis=0)
    print(f"{name:16} {ours:7.2f} {unit:2} to XLA's {theirs:7.2f} {unit:2}  {ours / theirs:.2f}")


if __name__ == "__main__":
    os.environ["HLO_DEVICE"] = "cpu"
    for script in ["flax_training", "numpyro_nuts", "diffrax_solve"]:
        report(script, [[whole_time(script, platform) for platform in PLATFORMS] for _ in range(ROUNDS)], "s")
    report("one call", [[call_time(platform) * 1e6 for platform in PLATFORMS] for _ in range(ROUNDS)], "µs")
