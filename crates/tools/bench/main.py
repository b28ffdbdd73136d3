"""Measures each figure of docs/benchmarks.md, or those that are named. `make bench` installs the peers and runs this."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import cpu
import estimates
import gpu_plans
import memory
import optimizer
import plugin
import workloads
from measuring import BENCH, CommandError


def definition(_: Path) -> None:
    subprocess.run(["cargo", "bench", "--package=hlo", "--bench=definition"], check=True)


def scaling(_: Path) -> None:
    subprocess.run([sys.executable, BENCH.parent / "stress.py"], check=True)


# Each is given a folder to write in.
BENCHMARKS: dict[str, Callable[[Path], None]] = {
    "text": optimizer.text,
    "bytecode": optimizer.bytecode,
    "passes": optimizer.passes,
    "ops": optimizer.ops,
    "wasteful": optimizer.wasteful,
    "idioms": optimizer.idioms,
    "well-written": optimizer.well_written,
    "scaling": scaling,
    "shapes": cpu.shapes,
    "loops": cpu.loops,
    "programs": cpu.whole_programs,
    "cliffs": cpu.cliffs,
    "attention": cpu.attention,
    "workloads": workloads.measure,
    "distilgpt2": cpu.distilgpt2,
    "memory": memory.measure,
    "estimates": estimates.measure,
    "cache": cpu.cache,
    "plugin": plugin.measure,
    "definition": definition,
    "gpu-kernels": gpu_plans.kernels,
    "gpu-large": gpu_plans.large,
}


def main(words: list[str]) -> None:
    files, names = [Path(it) for it in words if it.endswith(".mlir")], [it for it in words if not it.endswith(".mlir")]
    if unknown := [name for name in names if name not in BENCHMARKS]:
        sys.exit(f"there is no benchmark `{unknown[0]}`; choose from {', '.join(BENCHMARKS)}")
    if files:
        workloads.compare(files)
    for name in names if words else BENCHMARKS:
        print(f"\n== {name}")
        with tempfile.TemporaryDirectory() as scratch:
            BENCHMARKS[name](Path(scratch))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except CommandError as error:
        sys.exit(str(error))
