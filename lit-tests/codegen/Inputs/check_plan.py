"""Checks the JSON of `--emit=plan`.

check_plan.py fills PLAN            every kernel that moves 4 MiB has work for a whole H100
check_plan.py bytes PLAN COUNTERS   each kernel's bytes agree with what the simulator counted
"""

import json
import re
import sys
from pathlib import Path

mode, plan = sys.argv[1], json.loads(Path(sys.argv[2]).read_text())
kernels = plan["kernels"]
if mode == "fills":
    busy = [kernel for kernel in kernels if kernel["bytes"] >= 4 << 20]
    assert busy and plan["launches"] <= 6, plan
    assert all(kernel["blocks"] >= 128 and kernel["blocks"] * kernel["threads"] >= 1 << 14 for kernel in busy), plan
else:
    counted = dict(re.findall(r"launch (\S+) global_bytes=(\d+)", Path(sys.argv[3]).read_text()))
    assert counted.keys() == {kernel["name"] for kernel in kernels}, (counted, plan)
    # The simulator also counts what a cache would serve: a scalar, or a masked lane, that many threads read.
    for kernel in kernels:
        slack = 0.1 * kernel["bytes"] + 16 * kernel["blocks"] * kernel["threads"]
        excess = int(counted[kernel["name"]]) - kernel["bytes"]
        assert -0.02 * kernel["bytes"] - 64 <= excess <= slack, (kernel, counted)
