"""Grows a program tenfold along each axis, and prints how much more CPU time and memory that takes.

Usage: stress.py [AXIS[=SIZE]...]

`hlo-opt` and `hlo-run` are those on PATH. It fails if either does, or passes the cap on memory or time.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

CAPS = ["prlimit", f"--data={8 << 30}", "--cpu=120", "--core=0"]
JOBS = {
    "Parse and print": ["hlo-opt"],
    "`-O`": ["hlo-opt", "-O"],
    "Compile and run": ["hlo-run", "--device=cpu", "--no-fallback", "--no-cache", "--random-inputs"],
}
VECTOR = "tensor<16xf32>"
Text = Iterator[str]


def function(name: str, body: Text, result: str, ty: str = VECTOR) -> Text:
    """The body starts from the argument `%v0`."""
    yield f"func.func {name}(%v0: {ty}) -> {ty} {{\n"
    yield from body
    yield f"  return {result} : {ty}\n}}\n"


def scaled(result: str, value: str, number: int) -> str:
    """No two numbers give ops that merge."""
    constant = f"  {result}_by = stablehlo.constant dense<{1 + number / 2**20:.7f}> : {VECTOR}\n"
    return f"{constant}  {result} = stablehlo.multiply {value}, {result}_by : {VECTOR}\n"


def call(result: str, callee: int, value: str) -> str:
    return f"  {result} = call @f{callee}({value}) : ({VECTOR}) -> {VECTOR}\n"


def ops(size: int) -> Text:
    draw = random.Random(0)
    names = ["add", "subtract", "multiply", "maximum", "minimum"]
    body = (
        f"  %v{at + 1} = stablehlo.{draw.choice(names)} %v{at}, %v{max(0, at - draw.randint(1, 8))} : {VECTOR}\n"
        for at in range(size)
    )
    return function("@main", body, f"%v{size}")


def functions(size: int) -> Text:
    yield from function("@main", (call(f"%v{at + 1}", at, f"%v{at}") for at in range(size)), f"%v{size}")
    for at in range(size):
        yield from function(f"private @f{at}", iter([scaled("%v1", "%v0", at)]), "%v1")


def depth(size: int) -> Text:
    yield from function("@main", iter([call("%v1", size, "%v0")]), "%v1")
    yield from function("private @f0", iter([]), "%v0")
    for at in range(size):
        yield from function(f"private @f{at + 1}", iter([call("%v1", at, "%v0"), scaled("%v2", "%v1", at)]), "%v2")


def arguments(size: int) -> Text:
    types = ", ".join([VECTOR] * size)
    yield f"func.func @main({', '.join(f'%a{at}: {VECTOR}' for at in range(size))}) -> ({types}) {{\n"
    yield from (f"  %v{at} = stablehlo.subtract %a{at}, %a{(at + 1) % size} : {VECTOR}\n" for at in range(size))
    yield f"  return {', '.join(f'%v{at}' for at in range(size))} : {types}\n}}\n"


def uses(size: int) -> Text:
    body = (
        scaled(f"%term{at}", "%v0", at) + f"  %v{at + 1} = stablehlo.add %v{at}, %term{at} : {VECTOR}\n"
        for at in range(size)
    )
    return function("@main", body, f"%v{size}")


def concatenate(size: int) -> Text:
    whole = f"tensor<{16 * size}xf32>"
    yield f"func.func @main(%x: {VECTOR}) -> {whole} {{\n"
    yield from (scaled(f"%v{at}", "%x", at) for at in range(size))
    pieces, types = ", ".join(f"%v{at}" for at in range(size)), ", ".join([VECTOR] * size)
    yield f"  %all = stablehlo.concatenate {pieces}, dim = 0 : ({types}) -> {whole}\n  return %all : {whole}\n}}\n"


def rank(size: int) -> Text:
    """The count of elements stays the same: the first eight axes have two, and the others one."""
    draw, steps = random.Random(0), 1000
    ty = f"tensor<{'2x' * 8}{'1x' * (size - 8)}f32>"
    body = (
        f"  %t{at} = stablehlo.transpose %v{at}, dims = {draw.sample(range(8), 8) + [*range(8, size)][::-1]}"
        f" : ({ty}) -> {ty}\n  %v{at + 1} = stablehlo.subtract %t{at}, %v0 : {ty}\n"
        for at in range(steps)
    )
    return function("@main", body, f"%v{steps}", ty)


def constant(megabytes: int) -> Text:
    ty, megabyte = f"tensor<{megabytes * 250_000}xi32>", random.Random(0).randbytes(1_000_000).hex()
    yield f'func.func @main(%x: {ty}) -> {ty} {{\n  %c = stablehlo.constant dense<"0x'
    yield from [megabyte] * megabytes
    yield f'"> : {ty}\n  %sum = stablehlo.add %x, %c : {ty}\n  return %sum : {ty}\n}}\n'


# Each with its usual size.
AXES: dict[str, tuple[Callable[[int], Text], int]] = {
    "ops": (ops, 10_000),
    "functions": (functions, 2000),
    "depth": (depth, 2000),
    "arguments": (arguments, 2000),
    "uses": (uses, 2000),
    "concatenate": (concatenate, 1000),
    "rank": (rank, 8),
    "constant": (constant, 50),
}


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def measure(job: list[str], program: Path) -> Cost | None:
    """On one thread, since idle ones spin for a while, which counts as CPU time."""
    child = subprocess.Popen([*CAPS, *job, "-j1", program], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024) if status == 0 else None


def growth(usual: Cost | None, large: Cost | None) -> str:
    if not usual or not large:
        return "failed"
    time = f"{large.seconds / usual.seconds:.1f}x ({large.seconds:.2f} s)"
    return f"{time}, {large.mebibytes / usual.mebibytes:.1f}x ({large.mebibytes:.0f} MiB)"


def row(axis: str, size: int, program: Path) -> list[str]:
    costs = []
    for grown in (size, 10 * size):
        with program.open("w") as file:
            file.writelines(AXES[axis][0](grown))
        costs.append([measure(job, program) for job in JOBS.values()])
    return [axis, f"{size:,} to {10 * size:,}", *map(growth, *costs)]


def main() -> int:
    asked = [word.partition("=") for word in sys.argv[1:] or AXES]
    if any(axis not in AXES for axis, _, _ in asked):
        sys.exit(f"{__doc__}The axes are {', '.join(AXES)}.")
    print(f"| Axis | Size | {' | '.join(JOBS)} |\n|{'---|' * (2 + len(JOBS))}")
    has_failed = False
    with tempfile.TemporaryDirectory() as folder:
        for axis, _, size in asked:
            cells = row(axis, int(size or AXES[axis][1]), Path(folder, "program.mlir"))
            print(f"| {' | '.join(cells)} |", flush=True)
            has_failed |= "failed" in cells
    return has_failed


if __name__ == "__main__":
    sys.exit(main())
