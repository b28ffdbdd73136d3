"""Run times and compile times on the CPU, beside XLA's."""

import random
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import drawn_shapes
import jax
import jax.numpy as jnp
from huggingface_hub import snapshot_download
from measuring import (
    CORPUS,
    MOST_CREDIT,
    TESTDATA,
    figures,
    programs,
    run,
    time_ours,
    time_peer,
)

WITH_AVX2 = ("native", "avx2")


def beside_xla(files: list[Path], features: Sequence[str] = ("native",)) -> None:
    # The two take turns on each file, so that a noisy machine slows them alike.
    runs = {
        file: (time_peer("xla", file), {choice: time_ours(file, f"--cpu-features={choice}") for choice in features})
        for file in files
    }
    for choice in features:
        speedups, compile_ratios = [], []
        for file, (theirs, by_features) in runs.items():
            ours = by_features[choice]
            speedups.append(theirs["run_s"] / ours["run_s"])
            compile_ratios.append(ours["compile_s"] / theirs["compile_s"])
            times = f"XLA {theirs['run_s'] * 1e3:8.2f}  ours {ours['run_s'] * 1e3:8.2f} ms"
            print(f"{file.name:40} {times}  {speedups[-1]:5.2f}x")
        mean = geometric_mean(min(speedup, MOST_CREDIT) for speedup in speedups)
        compiling = f"compiling takes {geometric_mean(compile_ratios):.1f} of its time"
        print(f"{choice} over XLA: {mean:.2f}x, worst {min(speedups):.2f}x; {compiling}")


def shapes(scratch: Path) -> None:
    beside_xla([file for seed in random.sample(range(10**6), 2) for file in drawn_shapes.write(seed, scratch)])


def loops(_: Path) -> None:
    beside_xla(programs(TESTDATA / "loops"), WITH_AVX2)


def whole_programs(_: Path) -> None:
    beside_xla(programs(TESTDATA / "programs"), WITH_AVX2)


def cliffs(_: Path) -> None:
    beside_xla(programs(CORPUS / "cliffs"), WITH_AVX2)


def attention(scratch: Path) -> None:
    def library(q: Any, k: Any, v: Any) -> Any:
        return jax.nn.dot_product_attention(q, k, v, is_causal=True)

    def einsum(q: Any, k: Any, v: Any) -> Any:
        scores = jnp.einsum("bqhd,bkhd->bhqk", q, k) * q.shape[-1] ** -0.5
        weights = jax.nn.softmax(jnp.where(jnp.tri(q.shape[1], dtype=bool), scores, -jnp.inf))
        return jnp.einsum("bhqk,bkhd->bqhd", weights, v)

    def write(function: Callable[..., Any], head: int) -> Path:
        path, operand = (
            scratch / f"{function.__name__}_{head}.mlir",
            jax.ShapeDtypeStruct((1, 4096, 4, head), "float32"),
        )
        path.write_text(jax.jit(function).lower(operand, operand, operand).as_text())
        return path

    beside_xla([write(function, head) for head in (64, 128) for function in (library, einsum)])


def distilgpt2(scratch: Path) -> None:
    files = ["config.json", "model.safetensors"]
    folder = snapshot_download("distilbert/distilgpt2", allow_patterns=files, local_dir=scratch)
    print(
        run(sys.executable, TESTDATA.parent / "docs/examples/gpt2.py", "time", folder, "1", "8", "128").stdout, end=""
    )


def cache(scratch: Path) -> None:
    command = ["hlo-run", "--device=cpu", "--random-inputs", "--bench", f"--cache-dir={scratch / 'cache'}"]
    cold, warm = (figures(*command, CORPUS / "models/gpt2_train_adamw.mlir")["compile_s"] for _ in range(2))
    print(f"compiling takes {cold:.2f} s with an empty cache, and {warm:.2f} s with a warm one")
