"""Compares the cost model's estimate for each CPU kernel with its measured time.

Usage: estimates.py FILE...

`hlo-run` is the one on PATH. It lists the kernels that are off by more than a factor of two, and fails if they are over
a tenth of those that take 0.1 ms.
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median

PROCESSES = 5
SHORTEST_SECONDS = 1e-4


def ratios(file: Path) -> dict[str, float]:
    """Estimated over measured time, for each kernel that is long enough."""
    command = ["hlo-run", str(file), "--device=cpu", "--random-inputs", "--profile=json"]
    estimated: dict[str, float] = {}
    measured: defaultdict[str, list[float]] = defaultdict(list)
    for _ in range(PROCESSES):
        lines = subprocess.run(command, check=True, capture_output=True, text=True).stderr.splitlines()
        for kernel in (json.loads(line) for line in lines if line.startswith("{")):
            if kernel["kind"] != "kernel":
                continue
            estimated[kernel["name"]] = kernel["estimated_s"]
            measured[kernel["name"]].append(kernel["measured_s"])
    seconds = {name: median(times) for name, times in measured.items()}
    return {name: estimated[name] / time for name, time in seconds.items() if time > SHORTEST_SECONDS}


def main() -> int:
    found = {f"{file.stem} {name}": ratio for file in map(Path, sys.argv[1:]) for name, ratio in ratios(file).items()}
    if not found:
        sys.exit(f"{__doc__}No kernel took that long.")
    misses = {kernel: ratio for kernel, ratio in found.items() if not 0.5 <= ratio <= 2}
    for kernel, ratio in misses.items():
        print(f"{ratio:6.2f}  {kernel}")
    print(f"{len(found) - len(misses)} of {len(found)} estimates are within a factor of two.")
    print(f"In the geometric mean they are {geometric_mean(found.values()):.2f} of the measured time.")
    return 10 * len(misses) > len(found)


if __name__ == "__main__":
    sys.exit(main())
