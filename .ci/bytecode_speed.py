#!/usr/bin/env python3
"""Times reading a program as bytecode and writing it again, beside MLIR's own code in `iree-opt`.

Usage: bytecode_speed.py FILE, where the file is text and may be compressed with xz. It needs IREE, and `hlo-opt` on PATH.
"""

import lzma
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 7


def seconds(command: list[str | Path]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


program = Path(sys.argv[1])
mlir = next(Path(sys.prefix).glob("lib/*/site-packages/iree/compiler/_mlir_libs/iree-opt"))
text = lzma.decompress(program.read_bytes()) if program.suffix == ".xz" else program.read_bytes()
with tempfile.TemporaryDirectory() as folder:
    bytecode = Path(folder, "program.mlirbc")
    subprocess.run([mlir, "--emit-bytecode", "-o", bytecode], input=text, check=True)
    tools: list[str | Path] = ["hlo-opt", mlir]
    rounds = [[seconds([tool, "--emit-bytecode", bytecode]) for tool in tools] for _ in range(ROUNDS)]
ours, theirs = (min(times) for times in zip(*rounds, strict=True))
print(f"hlo-opt {ours * 1e3:.0f} ms, MLIR {theirs * 1e3:.0f} ms: {theirs / ours:.1f} times as fast")
