"""Prints the median time in seconds that a peer takes to run `@main` of each file, with its inputs on the device.

Usage: peer.py xla|xla-gpu|iree FILE...

Inputs and timing follow `hlo-run --random-inputs --bench`. A file that fails gets `-`, and its error on standard error.
"""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.extend import backend
from jax.interpreters import mlir
from jaxlib.mlir import ir

DTYPES = {"i1": "bool", "bf16": "bfloat16"} | {
    f"{short}{bits}": f"{long}{bits}"
    for short, long in [("f", "float"), ("i", "int"), ("ui", "uint")]
    for bits in (8, 16, 32, 64)
}
# Random elements repeat after so many, a prime: drawing them all would take longer than the timing.
PERIOD = 1_000_003
# Fewer runs than XLA lets a GPU have in flight.
QUEUED = 20


def random_input(tensor: Any, random: Any) -> Any:
    dtype = jax.numpy.dtype(DTYPES[str(tensor.element_type)])
    if dtype.kind in "biu":
        elements = random.integers(0, 2 if dtype.kind == "b" else 4, PERIOD)
    else:
        elements = random.standard_normal(PERIOD, dtype=np.float32) / 2
    return np.resize(elements.astype(dtype), tensor.shape)


def xla(text: str, inputs: list[Any], platform: str) -> Callable[[], float]:
    device = jax.devices(platform)[0]
    options = backend.get_compile_options(num_replicas=1, num_partitions=1)
    executable = device.client.compile_and_load(text, [device], options)
    buffers = [jax.device_put(array, device) for array in inputs]

    def run(count: int) -> None:
        for _ in range(count):
            results = executable.execute(buffers)
        for result in results:
            result.block_until_ready()

    if platform == "cpu":
        return lambda: seconds(lambda: run(1))
    # Python dispatches a run while the GPU does the one before. The difference drops the first dispatch and the wait.
    return lambda: (seconds(lambda: run(2 + QUEUED)) - seconds(lambda: run(2))) / QUEUED


def iree(text: str, inputs: list[Any]) -> Callable[[], float]:
    from iree import compiler, runtime

    flags = ["--iree-llvmcpu-target-cpu=host", "--iree-opt-level=O3", "--iree-input-demote-f64-to-f32=false"]
    binary = compiler.compile_str(text, input_type="stablehlo", target_backends=["llvm-cpu"], extra_args=flags)
    config = runtime.Config("local-task")
    function = runtime.load_vm_module(runtime.VmModule.copy_buffer(config.vm_instance, binary), config)["main"]
    buffers = [runtime.asdevicearray(config.device, array) for array in inputs]
    return lambda: seconds(lambda: function(*buffers))


def seconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def samples(sample: Callable[[], float], duration: float, fewest: int) -> list[float]:
    taken: list[float] = []
    deadline = time.perf_counter() + duration
    while len(taken) < fewest or time.perf_counter() < deadline:
        taken.append(sample())
    return taken


def median_seconds(peer: str, file: str) -> float:
    module = ir.Module.parse(Path(file).read_text(encoding="utf-8"), mlir.make_ir_context())
    entry = ir.SymbolTable(module.operation)["main"]
    if "arg_attrs" in entry.attributes:
        # A donated input could be used only once.
        del entry.attributes["arg_attrs"]
    random = np.random.default_rng(0)
    text, inputs = str(module), [random_input(tensor, random) for tensor in entry.type.inputs]
    sample = iree(text, inputs) if peer == "iree" else xla(text, inputs, "gpu" if peer == "xla-gpu" else "cpu")
    samples(sample, 0.1, 2)
    return statistics.median(samples(sample, 1, 3))


def main(peer: str, *files: str) -> int:
    jax.config.update("jax_enable_x64", True)
    if peer == "xla-gpu":
        try:
            jax.devices("gpu")
        except RuntimeError as error:
            sys.exit(f"JAX has no GPU: {error}")
    status = 0
    for file in files:
        try:
            print(median_seconds(peer, file), flush=True)
        except Exception as error:  # noqa: BLE001 (a peer raises all kinds, and the other files are still wanted)
            print(f"{file}: {type(error).__name__}: {error}", file=sys.stderr)
            print("-", flush=True)
            status = 1
    return status


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in ("xla", "xla-gpu", "iree"):
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
