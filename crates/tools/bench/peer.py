"""Prints the median time in seconds that a peer takes to run `@main` of each file, with its inputs on the device.

Usage: peer.py [--json] xla|xla-gpu|iree FILE...

Inputs and timing follow `hlo-run --random-inputs --bench`. A file that fails gets `-`, and its error on standard error.
`--json` adds the time to compile. The GPU bundle has a copy of this file, so it imports nothing of ours.
"""

import json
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

DTYPES = {"i1": "bool", "bf16": "bfloat16", "complex<f32>": "complex64", "complex<f64>": "complex128"} | {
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


def xla_executable(text: str, device: Any) -> Any:
    options = backend.get_compile_options(num_replicas=1, num_partitions=1)
    return device.client.compile_and_load(text, [device], options)


def xla(text: str, inputs: list[Any], platform: str) -> Callable[[], float]:
    device = jax.devices(platform)[0]
    executable = xla_executable(text, device)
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


def parse(source: str) -> Any:
    context = mlir.make_ir_context()
    context.allow_unregistered_dialects = True
    return ir.Module.parse(source, context)


def prepare(source: str) -> tuple[str, list[Any]]:
    """The text to compile, and its inputs."""
    jax.config.update("jax_enable_x64", True)
    if "@lapack_" in source:
        # JAX registers those calls as it lowers one.
        jax.jit(jax.numpy.linalg.cholesky).lower(jax.ShapeDtypeStruct((2, 2), "float32"))
    module = parse(source)
    entry = ir.SymbolTable(module.operation)["main"]
    if "arg_attrs" in entry.attributes:
        # A donated input could be used only once.
        del entry.attributes["arg_attrs"]
    random = np.random.default_rng(0)
    return str(module), [random_input(tensor, random) for tensor in entry.type.inputs]


def measure(peer: str, file: str) -> dict[str, float]:
    text, inputs = prepare(Path(file).read_text(encoding="utf-8"))
    # The first compilation of a process also starts LLVM.
    jax.jit(jax.numpy.negative)(np.ones(2, "float32"))
    inputs = inputs if peer == "iree" else jax.block_until_ready(jax.device_put(inputs))
    start = time.perf_counter()
    sample = iree(text, inputs) if peer == "iree" else xla(text, inputs, "gpu" if peer == "xla-gpu" else "cpu")
    compile_s = time.perf_counter() - start
    samples(sample, 0.1, 2)
    return {"run_s": statistics.median(samples(sample, 1, 3)), "compile_s": compile_s}


def main(show: Callable[[dict[str, float]], object], peer: str, *files: str) -> int:
    if peer == "xla-gpu":
        try:
            jax.devices("gpu")
        except RuntimeError as error:
            sys.exit(f"JAX has no GPU: {error}")
    status = 0
    for file in files:
        try:
            print(show(measure(peer, file)), flush=True)
        except Exception as error:  # noqa: BLE001 (a peer raises all kinds, and the other files are still wanted)
            print(f"{file}: {type(error).__name__}: {error}", file=sys.stderr)
            print("-", flush=True)
            status = 1
    return status


if __name__ == "__main__":
    words = [word for word in sys.argv[1:] if word != "--json"]
    if len(words) < 2 or words[0] not in ("xla", "xla-gpu", "iree"):
        sys.exit(__doc__)
    sys.exit(main(json.dumps if "--json" in sys.argv else lambda figures: figures["run_s"], *words))
