"""Times unchanged scripts, and a call of a small function, on the plugin and on XLA's CPU device.

It installs the wheel beside the packages of the Python tests. Each run starts with no kernel cached.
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
from measuring import BENCH, run

SCRIPTS = BENCH.parents[1] / "hlo-python/tests/scripts"
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", BENCH.parents[2] / "target"))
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


def measure(scratch: Path) -> None:
    python = TARGET / "jax/bin/python"
    run("make", "-C", BENCH.parents[2], "test-tools", "wheel")
    run(python, "-m", "pip", "install", "--no-deps", "--target", scratch, *TARGET.glob("wheels/*.whl"))
    subprocess.run([python, __file__], env=os.environ | {"PYTHONPATH": str(scratch), "HLO_DEVICE": "cpu"}, check=True)


if __name__ == "__main__":
    for script in ["flax_training", "numpyro_nuts", "diffrax_solve"]:
        report(script, [[whole_time(script, platform) for platform in PLATFORMS] for _ in range(ROUNDS)], "s")
    report("one call", [[call_time(platform) * 1e6 for platform in PLATFORMS] for _ in range(ROUNDS)], "µs")
