"""GPT-2 in JAX, on the weights of a Hugging Face checkpoint as they are named there.

Usage: gpt2.py export FOLDER PROMPT   writes gpt2.mlir and tokens.npy
       gpt2.py check FOLDER           compares logits.npy with those of transformers
       gpt2.py time FOLDER LENGTH...  times hlo-run and XLA on prompts of these lengths
"""

import json
import statistics
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from safetensors.numpy import load_file
from tokenizers import Tokenizer

ROUNDS = 5


def model(folder: Path) -> Any:
    """The jitted function from weights and tokens to the logits at each position."""
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))

    def gpt2(weights: dict[str, Array], tokens: Array) -> Array:
        def norm(x: Array, name: str) -> Array:
            x = jax.nn.standardize(x, variance=x.var(-1, keepdims=True), epsilon=config["layer_norm_epsilon"])
            return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

        def linear(x: Array, name: str) -> Array:
            return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

        length, embedding = len(tokens), weights["transformer.wte.weight"]
        x = embedding[tokens] + weights["transformer.wpe.weight"][:length]
        for layer in (f"transformer.h.{number}" for number in range(config["n_layer"])):
            heads = linear(norm(x, f"{layer}.ln_1"), f"{layer}.attn.c_attn").reshape(length, 3, config["n_head"], -1)
            attended = jax.nn.dot_product_attention(*jnp.unstack(heads, axis=1), is_causal=True)
            x += linear(attended.reshape(x.shape), f"{layer}.attn.c_proj")
            x += linear(jax.nn.gelu(linear(norm(x, f"{layer}.ln_2"), f"{layer}.mlp.c_fc")), f"{layer}.mlp.c_proj")
        return norm(x, "transformer.ln_f") @ embedding.T

    return jax.jit(gpt2)


def save(lowered: jax.stages.Lowered, tokens: Any, into: Path) -> None:
    # Debug info gives each argument its name.
    (into / "gpt2.mlir").write_text(lowered.as_text(debug_info=True), encoding="utf-8")
    np.save(into / "tokens.npy", tokens)


def export(folder: Path, prompt: str) -> None:
    tokens = np.array(Tokenizer.from_file(str(folder / "tokenizer.json")).encode(prompt).ids, np.int32)
    save(model(folder).lower(load_file(folder / "model.safetensors"), tokens), tokens, Path())


def check(folder: Path) -> None:
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    found, tokens = np.load("logits.npy"), torch.tensor(np.load("tokens.npy"))
    expected = AutoModelForCausalLM.from_pretrained(folder)(tokens[None]).logits[0].detach().numpy()
    print("likeliest next:", [AutoTokenizer.from_pretrained(folder).decode(it) for it in np.argsort(-found[-1])[:3]])
    print(f"largest difference {abs(found - expected).max():.1e}, largest logit {abs(expected).max():.0f}")
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-3)


def time(folder: Path, length: int) -> None:
    """The two take turns, so that both meet the same load on the machine."""
    file, tokens = folder.resolve() / "model.safetensors", np.arange(length, dtype=np.int32)
    inputs = jax.device_put((load_file(file), tokens))
    lowered = model(folder).lower(*inputs)
    compiled = lowered.compile()
    timer = timeit.Timer(lambda: compiled(*inputs).block_until_ready())
    command = ["hlo-run", "gpt2.mlir", "--device=cpu", f"--inputs={file}", "--input=@tokens.npy", "--bench"]
    ours, xla = [], []
    with tempfile.TemporaryDirectory() as scratch:
        save(lowered, tokens, Path(scratch))
        for _ in range(ROUNDS):
            ours.append(json.loads(subprocess.check_output(command, cwd=scratch))["run_s"])
            xla.append(statistics.median(timer.repeat(repeat=11, number=1)))
    print(
        f"{length:4} tokens: hlo-run {statistics.median(ours) * 1e3:.1f} ms, XLA {statistics.median(xla) * 1e3:.1f} ms"
    )


if __name__ == "__main__":
    jax.config.update("jax_platforms", "cpu")
    match sys.argv[1:]:
        case ["export", folder, prompt]:
            export(Path(folder), prompt)
        case ["check", folder]:
            check(Path(folder))
        case ["time", folder, *lengths] if lengths:
            for length in lengths:
                time(Path(folder), int(length))
        case _:
            sys.exit(__doc__)
