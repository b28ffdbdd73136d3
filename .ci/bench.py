"""Times each workload in `hlo-run` beside XLA and IREE, as a share of a plain copy's bandwidth, and in GFLOP/s.

Usage: bench.py [FILE...]

The files are those of testdata/kernels for the CPU unless others are named. `make bench` puts `hlo-run` on PATH.
"""

import json
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parent.parent
COPY = ROOT / "testdata/gpu-bundle/copy.mlir"
PEERS = ROOT / "testdata/gpu-bundle/peer.py"


def figures(*command: str | Path) -> dict[str, float]:
    result: dict[str, float] = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return result


def ours(file: Path) -> dict[str, float]:
    return figures("hlo-run", file, "--device=cpu", "--no-fallback", "--no-cache", "--random-inputs", "--bench")


def peer_seconds(name: str, file: Path) -> float | None:
    """Each peer has a process of its own, so that its threads do not spin while another is timed."""
    done = subprocess.run([sys.executable, PEERS, name, file], check=False, capture_output=True, text=True)
    if done.returncode != 0:
        print(f"{name} cannot run {file.name}: {done.stderr.strip()[-200:]}", file=sys.stderr)
        return None
    return float(done.stdout)


def main() -> None:
    files = [Path(word) for word in sys.argv[1:]] or sorted(ROOT.glob("testdata/kernels/*.cpu.mlir"))
    copy = ours(COPY)
    bandwidth = copy["bytes"] / copy["run_s"]
    print(f"A copy reads and writes {bandwidth / 1e9:.1f} GB/s. Times are in milliseconds.\n")
    print(f"{'workload':28} {'hlo-run':>8} {'XLA':>8} {'IREE':>8} {'speed-up':>9} {'of a copy':>10} {'GFLOP/s':>8}")
    speedups = []
    for file in files:
        own = ours(file)
        peers = [peer_seconds(name, file) for name in ("xla", "iree")]
        times = " ".join(f"{seconds * 1e3:8.2f}" if seconds else f"{'-':>8}" for seconds in [own["run_s"], *peers])
        speedup = "-"
        if any(peers):
            speedups.append(min(filter(None, peers)) / own["run_s"])
            speedup = f"{speedups[-1]:.2f}x"
        share = own["bytes"] / own["run_s"] / bandwidth
        flops = figures("hlo-opt", "-O", file, "--target=cpu", "--emit=plan")["matmul_flops"]
        rate = f"{flops / own['run_s'] / 1e9:.0f}" if flops else "-"
        print(f"{file.name.split('.')[0]:28} {times} {speedup:>9} {share:10.0%} {rate:>8}", flush=True)
    if speedups:
        print(f"\nOver the faster peer: geometric mean {geometric_mean(speedups):.2f}x, worst {min(speedups):.2f}x")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
