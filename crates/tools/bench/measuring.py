"""What the benchmarks share: where the programs are, and running and timing commands."""

import csv
import json
import lzma
import subprocess
import sys
import time
from pathlib import Path

BENCH = Path(__file__).resolve().parent
CORPUS = BENCH / "corpus"
TESTDATA = BENCH.parents[2] / "testdata"
# So that one of XLA's slow paths cannot carry a mean.
MOST_CREDIT = 8


class CommandError(Exception):
    """A program or a peer failed."""


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise CommandError(f"{' '.join(map(str, command))}: {done.stderr.strip()[-300:]}")
    return done


def figures(*command: str | Path) -> dict[str, float]:
    result: dict[str, float] = json.loads(run(*command).stdout)
    return result


def time_ours(file: Path, *flags: str) -> dict[str, float]:
    return figures("hlo-run", file, "--device=cpu", "--no-fallback", "--no-cache", "--random-inputs", "--bench", *flags)


def time_peer(name: str, file: Path) -> dict[str, float]:
    """Each peer has a process of its own, so that its threads do not spin while another is timed."""
    return figures(sys.executable, BENCH / "peer.py", "--json", name, file)


def best_times(*commands: list[str | Path], rounds: int) -> list[float]:
    """The commands take turns, so that a noisy machine slows them alike."""

    def once(command: list[str | Path]) -> float:
        start = time.perf_counter()
        run(*command, "-o", "/dev/null")
        return time.perf_counter() - start

    return [min(times) for times in zip(*([once(it) for it in commands] for _ in range(rounds)), strict=True)]


def programs(folder: Path, pattern: str = "*.mlir") -> list[Path]:
    return sorted(folder.glob(pattern))


def table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def unpack(name: str, folder: Path) -> Path:
    (folder / name).write_bytes(lzma.decompress((CORPUS / f"large/{name}.xz").read_bytes()))
    return folder / name
