#!/usr/bin/env python3
"""Runs the code of docs/jax.md, and follows the advice on JAX that the page and the error messages give.

It needs JAX, and `hlo-opt` and `hlo-run` on PATH. The page's simulator line needs `libcuda.so` on LD_LIBRARY_PATH.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

PAGE = (Path(__file__).resolve().parents[2] / "docs/jax.md").read_text()
X = np.array([[4, 1, 0], [1, 3, 1], [0, 1, 2]], "float32")


def hlo_run(text: str, arrays: Sequence[Any] | dict[str, Any]) -> subprocess.CompletedProcess[str]:
    named = arrays if isinstance(arrays, dict) else {f"arr_{place}": array for place, array in enumerate(arrays)}
    np.savez("in.npz", **named)
    command = ["hlo-run", "-", "--device=cpu", "--inputs=in.npz", "--outputs=out.npz"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def expect(results: Any, text: str, arrays: Sequence[Any] | dict[str, Any]) -> str:
    """Gives what the run wrote on standard error."""
    done = hlo_run(text, arrays)
    assert done.returncode == 0, done.stderr
    for ours, expected in zip(np.load("out.npz").values(), jax.tree.leaves(results), strict=True):
        np.testing.assert_allclose(ours, expected, rtol=1e-5, atol=1e-6)
    return done.stderr


def refusal(text: str, arrays: Sequence[Any] | dict[str, Any]) -> str:
    done = hlo_run(text, arrays)
    assert done.returncode == 1, done.stderr
    return done.stderr


def follow(message: str, start: str, **names: Any) -> Any:
    """The value of the code that `message` quotes, and that begins with `start`."""
    quoted = re.search(f"`({re.escape(start)}[^`]*)`", message)
    assert quoted, f"no `{start}` in {message}"
    return eval(quoted[1], {"jax": jax, **names})


def test_the_walkthrough() -> None:
    names: dict[str, Any] = {}
    for language, code in re.findall(r"^```(python|sh)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL):
        if language == "python":
            exec(code, names)  # noqa: S102
        else:
            subprocess.run(["bash", "-ec", code.replace("LD_LIBRARY_PATH=target/sim ", "")], check=True)
    assert "from_xla" in names


def test_exporting_text() -> None:
    hlo_text = jax.jit(jnp.sin).lower(X).as_text("hlo")
    expect(np.sin(X), follow(refusal(hlo_text, [X]), "jax.jit(f)", f=jnp.sin, args=[X]), [X])


def test_lowering_for_the_cpu() -> None:
    f = jax.jit(jnp.linalg.cholesky)
    message = refusal(f.trace(X).lower(lowering_platforms=("cuda",)).as_text(), [X])
    for advice in (message, PAGE):
        expect(f(X), follow(advice, "f.trace(", f=f, args=[X]).as_text(), [X])
    expect(f(X), follow(PAGE, "jax.export.export(", f=f)(X).mlir_module(), [X])


def test_unused_arguments() -> None:
    def second(_: Any, y: Any) -> Any:
        return y

    message = refusal(jax.jit(second).lower(X, X).as_text(), [X, -X])
    assert "`keep_unused=True`" in message
    expect(-X, jax.jit(second, keep_unused=True).lower(X, X).as_text(), [X, -X])


def test_names_and_order() -> None:
    f = jax.jit(lambda x, params: x @ params["w"] - params["b"])
    params = {"w": X + 1, "b": X[0]}
    lowered, named = f.lower(X, params=params), {"x": X, **params}
    assert "`as_text(debug_info=True)`" in refusal(lowered.as_text(), named)
    expect(f(X, params), lowered.as_text(debug_info=True), named)
    expect(f(X, params), lowered.as_text(), jax.tree.leaves(((X,), {"params": params})))


def test_random_keys() -> None:
    f, key = jax.jit(lambda key: jax.random.uniform(key, (5,))), jax.random.key(7)
    expect(f(key), f.lower(key).as_text(), [follow(PAGE, "jax.random.key_data(", key=key)])


def test_several_platforms() -> None:
    f = jax.jit(lambda x: jnp.linalg.cholesky(x).cumsum(0))
    square = jax.ShapeDtypeStruct(jax.export.symbolic_shape("n, n"), "float32")
    expect(f(X), jax.export.export(f, platforms=["tpu", "cuda", "cpu"])(square).mlir_module(), [X])

    f = jax.jit(lambda x: jax.lax.platform_dependent(x, cpu=jnp.sin, default=jnp.cos))
    text = jax.export.export(f, platforms=["cuda", "cpu"])(X).mlir_module()
    assert "give its index as the first input" in expect(np.cos(X), text, [X])
    expect(np.sin(X), text, [np.int32(1), X])


def test_callbacks() -> None:
    def f(x: Any) -> Any:
        jax.debug.print("corner {}", x[0, 0], ordered=True)
        return jax.lax.cond(x[0, 0] < 0, lambda: jax.pure_callback(np.abs, x, x), lambda: x)

    text = jax.jit(f).lower(X).as_text()
    assert "debug print: dense<4.000000e+00>" in expect(X, text, [X])
    assert "Python callback" in refusal(text, [-X])


if __name__ == "__main__":
    jax.config.update("jax_platforms", "cpu")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, test in list(globals().items()):
            if name.startswith("test_"):
                test()
                print(f"passed {name}")
