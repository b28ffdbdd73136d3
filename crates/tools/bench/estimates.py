"""Compares the cost model's estimate for each CPU kernel with its measured time."""

import json
import random
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median

import drawn_shapes
from measuring import TESTDATA, programs, run

PROCESSES = 5
SHORTEST_SECONDS = 1e-4


def ratios(file: Path) -> dict[str, float]:
    """Estimated over measured time, for each kernel that is long enough."""
    command = ["hlo-run", str(file), "--device=cpu", "--random-inputs", "--profile=json"]
    estimated: dict[str, float] = {}
    measured: defaultdict[str, list[float]] = defaultdict(list)
    for _ in range(PROCESSES):
        lines = run(*command).stderr.splitlines()
        for kernel in (json.loads(line) for line in lines if line.startswith("{")):
            if kernel["kind"] != "kernel":
                continue
            estimated[kernel["name"]] = kernel["estimated_s"]
            measured[kernel["name"]].append(kernel["measured_s"])
    seconds = {name: median(times) for name, times in measured.items()}
    return {name: estimated[name] / time for name, time in seconds.items() if time > SHORTEST_SECONDS}


def measure(scratch: Path) -> None:
    print("Whole programs")
    summarize(programs(TESTDATA / "programs"))
    print("Drawn shapes")
    summarize(drawn_shapes.write(random.randrange(10**6), scratch))


def summarize(files: list[Path]) -> None:
    found = {f"{file.stem} {name}": ratio for file in files for name, ratio in ratios(file).items()}
    misses = {kernel: ratio for kernel, ratio in found.items() if not 0.5 <= ratio <= 2}
    for kernel, ratio in misses.items():
        print(f"{ratio:6.2f}  {kernel}")
    print(f"{len(found) - len(misses)} of {len(found)} estimates are within a factor of two.")
    print(f"In the geometric mean they are {geometric_mean(found.values()):.2f} of the measured time.")
