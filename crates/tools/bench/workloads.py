"""Times workloads in `hlo-run` beside XLA and IREE, as a share of a plain copy's bandwidth, and in GFLOP/s.

The speed-ups are also drawn, in the file that $CHART names.
"""

import os
import sys
from html import escape
from math import log2
from pathlib import Path
from statistics import geometric_mean

from measuring import TESTDATA, CommandError, figures, programs, time_ours, time_peer


def peer_seconds(name: str, file: Path) -> float | None:
    try:
        return time_peer(name, file)["run_s"]
    except CommandError as error:
        print(f"{name} cannot run {file.name}: {str(error)[-200:]}", file=sys.stderr)
        return None


def chart(bars: list[tuple[str, float, str]]) -> str:
    """An SVG of each workload's name, speed-up and times. The scale is logarithmic, with the faster peer at its origin."""
    origin, doubling, row = 270, 75, 22
    height = row * (len(bars) + 2)
    shapes = [f'<text x="{origin}" y="16">Speed-up over the faster of XLA and IREE (log scale)</text>']
    shapes.append('<text x="690" y="16">Milliseconds</text>')
    for number, (name, speedup, times) in enumerate(sorted(bars, key=lambda bar: -bar[1])):
        y, end = row * (number + 2), origin + doubling * log2(speedup)
        shapes += [
            f'<text x="8" y="{y}">{escape(name)}</text>',
            f'<path d="M{origin} {y - 4}H{end:.0f}" stroke="{"#2b7bba" if speedup >= 1 else "#d9622b"}" stroke-width="14"/>',
            f'<text x="{max(origin, end) + 6:.0f}" y="{y}">{speedup:.2f}×</text>',
            f'<text x="690" y="{y}">{times}</text>',
        ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1000 {height}" font-family="sans-serif" font-size="13">',
            '<rect width="100%" height="100%" fill="white"/>',
            *shapes,
            f'<path d="M{origin} {row + 4}V{height - 12}" stroke="black"/>',
            "</svg>\n",
        ]
    )


def compare(files: list[Path]) -> None:
    copy = time_ours(TESTDATA / "gpu-bundle/copy.mlir")
    bandwidth = copy["bytes"] / copy["run_s"]
    print(f"A copy reads and writes {bandwidth / 1e9:.1f} GB/s. Times are in milliseconds.\n")
    print(f"{'workload':28} {'hlo-run':>8} {'XLA':>8} {'IREE':>8} {'speed-up':>9} {'of a copy':>10} {'GFLOP/s':>8}")
    bars = []
    for file in files:
        name, own = file.name.split(".")[0], time_ours(file)
        peers = [peer_seconds(peer, file) for peer in ("xla", "iree")]
        times = " ".join(f"{seconds * 1e3:8.2f}" if seconds else f"{'-':>8}" for seconds in [own["run_s"], *peers])
        speedup = "-"
        if any(peers):
            ratio = min(filter(None, peers)) / own["run_s"]
            bars.append((name, ratio, "hlo-run {}, XLA {}, IREE {}".format(*times.split())))
            speedup = f"{ratio:.2f}x"
        share = own["bytes"] / own["run_s"] / bandwidth
        flops = figures("hlo-opt", "-O", file, "--target=cpu", "--emit=plan")["matmul_flops"]
        rate = f"{flops / own['run_s'] / 1e9:.0f}" if flops else "-"
        print(f"{name:28} {times} {speedup:>9} {share:10.0%} {rate:>8}", flush=True)
    if bars:
        speedups = [ratio for _, ratio, _ in bars]
        Path(os.environ["CHART"]).write_text(chart(bars), encoding="utf-8")
        print(f"\nOver the faster peer: geometric mean {geometric_mean(speedups):.2f}x, worst {min(speedups):.2f}x")


def measure(_: Path) -> None:
    compare(programs(TESTDATA / "kernels", "*.cpu.mlir"))
