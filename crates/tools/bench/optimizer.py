"""How fast `hlo-opt` is, and what its output is worth to XLA."""

import functools
import sys
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import peer
from jaxlib.mlir import ir
from measuring import (
    CORPUS,
    MOST_CREDIT,
    TESTDATA,
    best_times,
    programs,
    run,
    table,
    unpack,
)

STABLEHLO_PIPELINE = "builtin.module(inline,func.func(stablehlo-target-independent-optimization),cse,symbol-dce)"
CALLEES = {"func.call": "callee", "stablehlo.composite": "decomposition"}


def mlir_opt() -> Path:
    return next(Path(sys.prefix).glob("lib/*/site-packages/iree/compiler/_mlir_libs/iree-opt"))


def text(scratch: Path) -> None:
    for file, rounds in [(unpack("train_200k_ops.mlir", scratch), 3), (TESTDATA / "kernels/softmax.cpu.mlir", 20)]:
        ours, theirs = best_times(["hlo-opt", file], [mlir_opt(), file], rounds=rounds)
        print(f"{file.name}: {ours * 1e3:.0f} ms, {theirs / ours:.1f} times as fast as MLIR")


def bytecode(scratch: Path) -> None:
    run(mlir_opt(), unpack("train_200k_ops.mlir", scratch), "--emit-bytecode", "-o", file := scratch / "train.mlirbc")
    ours, theirs = best_times(["hlo-opt", "--emit-bytecode", file], [mlir_opt(), "--emit-bytecode", file], rounds=7)
    print(f"{ours * 1e3:.0f} ms, {theirs / ours:.1f} times as fast as MLIR")


def passes(scratch: Path) -> None:
    medium, large = unpack("train_20k_ops.mlir", scratch), unpack("train_200k_ops.mlir", scratch)
    # PennyLane Catalyst is the one package that has StableHLO's passes as a program.
    upstream = ["catalyst", "--tool=opt", "--allow-unregistered-dialect", f"--pass-pipeline={STABLEHLO_PIPELINE}"]
    ours, theirs, tenfold = best_times(
        ["hlo-opt", "-O", medium], [*upstream, medium], ["hlo-opt", "-O", large], rounds=3
    )
    print(
        f"{theirs / ours:.1f} times as fast as StableHLO's passes; ten times the ops take {tenfold / ours:.1f} times as long"
    )


def count_ops(source: str) -> int:
    """Those that `@main` reaches, other than constants and returns. A callee counts at each call."""
    module = peer.parse(source)

    def inside(op: Any) -> int:
        return sum(count(it.operation) for region in op.regions for block in region for it in block)

    @functools.cache
    def in_function(name: str) -> int:
        return inside(ir.SymbolTable(module.operation)[name])

    def count(op: Any) -> int:
        if op.name in CALLEES:
            return in_function(op.attributes[CALLEES[op.name]].value)
        return inside(op) + (not op.name.endswith((".constant", ".return")))

    return in_function("main")


def ops(_: Path) -> None:
    ratios = []
    for row in table(CORPUS / "models/peer_ops.tsv"):
        ours = count_ops(run("hlo-opt", "-O", CORPUS / "models" / row["file"]).stdout)
        theirs = min(int(row[name]) for name in ("stablehlo", "enzyme") if row[name])
        ratios.append(ours / theirs)
        print(f"{row['file']:36} input {row['input']:>5}  better peer {theirs:5}  ours {ours:5}")
    print(f"ops left over the better peer's: {geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")


def gain_in_xla(files: list[Path], *modes: str) -> None:
    speedups = []
    for file, fp in ((file, fp) for fp in modes for file in files):
        sources = [file.read_text(), run("hlo-opt", "-O", f"--fp={fp}", file).stdout]
        pair = [peer.xla(*peer.prepare(source), "cpu") for source in sources]
        rounds: list[list[float]] = []
        deadline = time.perf_counter() + 1.5
        while len(rounds) < 5 or time.perf_counter() < deadline:
            rounds.append([sample() for sample in pair])
        before, after = map(min, zip(*rounds, strict=True))
        speedups.append(min(before / after, MOST_CREDIT))
        print(f"{file.name:36} as written {before * 1e3:8.2f}  {fp} {after * 1e3:8.2f} ms  {before / after:5.2f}x")
    print(f"XLA after -O: {geometric_mean(speedups):.2f}x, worst {min(speedups):.2f}x")


def wasteful(_: Path) -> None:
    gain_in_xla(programs(CORPUS / "wasteful"), "fast")


def idioms(_: Path) -> None:
    gain_in_xla(programs(CORPUS / "idioms"), "fast")


def well_written(_: Path) -> None:
    gain_in_xla(programs(TESTDATA / "programs") + programs(TESTDATA / "loops"), "safe", "fast")
