"""Plans for an H100, beside those of XLA:GPU. They are counted, so no GPU is needed."""

import json
import re
from pathlib import Path
from statistics import geometric_mean

from measuring import CORPUS, TESTDATA, run, table


def spilled_bytes(file: Path, scratch: Path) -> int:
    run("hlo-opt", "-O", "--target=sm_90", file, "--emit=ptx", "-o", ptx := scratch / "kernels.ptx")
    report = run("ptxas", "-v", "-arch=sm_90a", ptx, "-o", "/dev/null").stderr
    return sum(map(int, re.findall(r"(\d+) bytes spill", report)))


def beside_xla(folder: Path, counts: str, scratch: Path) -> None:
    launches, ratios, rows = 0, [], table(CORPUS / counts)
    for row in rows:
        plan = json.loads(run("hlo-opt", "-O", "--target=sm_90", folder / row["file"], "--emit=plan").stdout)
        launches += plan["launches"]
        ratios.append(plan["bytes"] / int(row["bytes"]))
        line = f"{row['file']:36} launches {plan['launches']:2} (XLA {row['launches']:>2})  bytes {ratios[-1]:.2f}"
        if "temp_bytes" in row:
            line += f"  working memory {plan['temp_bytes'] / max(int(row['temp_bytes']), 2**20):.2f}"
        print(f"{line}  spilled {spilled_bytes(folder / row['file'], scratch)}")
    print(
        f"{launches} launches to XLA's {sum(int(row['launches']) for row in rows)}, and {geometric_mean(ratios):.2f} of its bytes"
    )


def kernels(scratch: Path) -> None:
    beside_xla(TESTDATA / "kernels", "kernels_xla_gpu.tsv", scratch)


def large(scratch: Path) -> None:
    beside_xla(CORPUS / "gpu", "gpu_xla_gpu.tsv", scratch)
