"""The memory that the whole programs take on the CPU, beside XLA's."""

import json
import sys
from pathlib import Path

import jax
import peer
from measuring import BENCH, TESTDATA, programs, run


def peak_megabytes(*command: str | Path) -> float:
    """GNU time starts the command, since a child of this process would inherit its peak."""
    return int(run("time", "--format=%M", *command).stderr.splitlines()[-1]) * 1024 / 1e6


def xla_temporary_bytes(file: Path) -> int:
    text, _ = peer.prepare(file.read_text(encoding="utf-8"))
    return int(peer.xla_executable(text, jax.devices("cpu")[0]).get_compiled_memory_stats().temp_size_in_bytes)


def measure(_: Path) -> None:
    for file in programs(TESTDATA / "programs"):
        ours = peak_megabytes("hlo-run", file, "--device=cpu", "--no-cache", "--random-inputs", "--bench")
        theirs = peak_megabytes(sys.executable, BENCH / "peer.py", "xla", file)
        planned = json.loads(run("hlo-opt", "-O", "--target=cpu", file, "--emit=plan").stdout)["temp_bytes"]
        temporaries = f"temporaries {planned / 1e6:6.1f} MB (XLA {xla_temporary_bytes(file) / 1e6:6.1f})"
        print(f"{file.name:32} peak {ours:4.0f} MB (XLA {theirs:4.0f})  {temporaries}")
