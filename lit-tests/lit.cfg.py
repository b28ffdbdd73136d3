"""Settings for LLVM's `lit`. The tests use the debug build, or another with `--param profile=release`."""

import os
import shlex
import shutil
from pathlib import Path

import lit.formats

# lit passes both in as global variables.
config = globals()["config"]
lit_config = globals()["lit_config"]

tests = Path(__file__).resolve().parent
target = tests.parent / os.environ.get("CARGO_TARGET_DIR", "target")
profile: str = lit_config.params.get("profile", "debug")
binaries = target / profile
scratch = binaries / "lit-output"

config.name = "hlo-opt"
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_format = lit.formats.ShTest()
config.test_source_root = str(tests)
config.test_exec_root = str(scratch)

folders = [binaries, target / "tools/bin", "/usr/lib/llvm-22/bin", os.environ["PATH"]]
config.environment["PATH"] = os.pathsep.join(map(str, folders))

# The tests keep out of the user's own cache, and start with an empty one.
cache = scratch / "kernel-cache"
shutil.rmtree(cache, ignore_errors=True)
config.environment["HLO_CACHE_DIR"] = str(cache)

driver = scratch / "sim/libcuda.so"
driver.parent.mkdir(parents=True, exist_ok=True)
if not driver.is_symlink():
    driver.symlink_to("../../libptx_sim.so")

config.substitutions += [
    # Each of these three goes before a command.
    ("%sim", f"env LD_LIBRARY_PATH={shlex.quote(str(driver.parent))}"),
    ("%no_gpu", "env -u LD_LIBRARY_PATH CUDA_VISIBLE_DEVICES=-1"),
    # Succeeds when the command's exit status is N, as in `%exits 2 hlo-opt --bad-flag`.
    ("%exits", """sh -c '"$@"; test $? = $0'"""),
    ("%testdata", shlex.quote(str(tests.parent / "testdata"))),
]
