"""Lays the package out as a wheel would, around the library that `cargo build` made."""

import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import pytest

CRATE = Path(__file__).parent.parent
BUILD = Path(os.environ.get("CARGO_TARGET_DIR", CRATE.parent.parent / "target")) / "debug"
FOLDER = tempfile.TemporaryDirectory()
SITE = Path(FOLDER.name)


def link(source, place):
    (SITE / place).parent.mkdir(exist_ok=True)
    (SITE / place).symlink_to(source.resolve())


for file in (CRATE / "python/hlo").glob("*.py"):
    link(file, f"hlo/{file.name}")
link(BUILD / "libhlo_native.so", "hlo/_native.abi3.so")
link(BUILD / "libptx_sim.so", "sim/libcuda.so")
(record := SITE / "hlo_opt-0.dist-info").mkdir()
(record / "METADATA").write_text("Name: hlo-opt\nVersion: 0\n")
plugin = tomllib.loads((CRATE / "pyproject.toml").read_text())["project"]["entry-points"]["jax_plugins"]["hlo"]
(record / "entry_points.txt").write_text(f"[jax_plugins]\nhlo = {plugin}\n")

sys.path.insert(0, str(SITE))
os.environ.update(PYTHONPATH=str(SITE), HLO_CACHE_DIR=str(SITE / "cache"), HLO_DEVICE="cpu", JAX_NUM_CPU_DEVICES="4")


@pytest.fixture
def python():
    """Runs code in a new process, and gives what it printed."""

    def run(code, *arguments, on_simulator=False, **variables):
        if on_simulator:
            variables.update(LD_LIBRARY_PATH=str(SITE / "sim"), HLO_DEVICE="cuda")
        command = [sys.executable, "-B", "-c", code, *arguments]
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
