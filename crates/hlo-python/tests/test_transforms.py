import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hlo
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import NamedSharding
from jax.sharding import PartitionSpec as P

X = np.arange(16, dtype="f4").reshape(4, 4) / 8


@pytest.fixture
def optimized(monkeypatch):
    """The text of each module that is handed to XLA."""
    texts, compile = [], jax.stages.Lowered.compile
    monkeypatch.setattr(jax.stages.Lowered, "compile", lambda it: texts.append(it.as_text()) or compile(it))
    return texts


def test_xla_gets_the_optimized_module_once_for_each_signature(optimized):
    @hlo.optimize(static_argnames="power")
    def f(tree, power, *, shift=0):
        return {"y": (-tree["a"] * -tree["b"]) ** power + shift}

    for power, size in [(2, 4), (2, 4), (3, 4), (2, 2), (3, 4)]:
        np.testing.assert_allclose(f({"a": X[:size], "b": X[0]}, power)["y"], (X[:size] * X[0]) ** power, rtol=1e-6)
    assert len(optimized) == 3
    assert not any("negate" in text for text in optimized)
    np.testing.assert_allclose(f({"a": X, "b": X}, power=1, shift=1.0)["y"], X * X + 1)


def test_shardings_devices_and_donation():
    mesh = jax.make_mesh((2, 2), ("a", "b"), (jax.sharding.AxisType.Auto,) * 2)
    f = hlo.optimize(lambda x: -x * -2, donate_argnums=0)
    for place in [NamedSharding(mesh, P("a")), NamedSharding(mesh, P(None, "b")), jax.devices()[1], jax.devices()[2]]:
        x = jax.device_put(X, place)
        sharding, y = x.sharding, f(x)
        assert y.sharding.is_equivalent_to(sharding, 2)
        assert x.is_deleted()
        np.testing.assert_array_equal(y, X * 2)


def test_keys_constants_and_effects(capsys):
    def f(key, unused):
        jax.debug.print("{}", jnp.int32(7), ordered=True)
        return jax.random.normal(key, (4, 4)) @ X

    key = jax.device_put(jax.random.key(0), jax.devices()[1])
    np.testing.assert_allclose(hlo.optimize(f)(key, X), f(key, X), rtol=1e-5, atol=1e-6)
    jax.effects_barrier()
    assert capsys.readouterr().out == "7\n7\n"


def test_under_another_transformation():
    with pytest.warns(UserWarning, match="traced as written"):
        assert jax.grad(hlo.optimize(lambda x: x * x))(3.0) == 6


def test_two_processes(python):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}"
    code = (Path(__file__).parent / "scripts/two_processes.py").read_text()
    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(lambda rank: python(code, address, rank, JAX_NUM_CPU_DEVICES="2"), "01"))
    assert all("agrees on 4 devices" in output for output in outputs)


def test_explain_names_the_lines():
    explanation = hlo.explain(hlo.optimize(lambda x: -x @ -x @ x[0]), np.ones((256, 256), "f4"))
    line = f"test_transforms.py:{test_explain_names_the_lines.__code__.co_firstlineno + 1}"
    assert line in explanation.costs
    assert line in explanation.remarks[0]
    assert [it.op_counts()["stablehlo.negate"] for it in [explanation.before, explanation.after]] == [2, 1]


def test_fuse(optimized, capsys):
    @hlo.fusible
    def product(a, b, precision):
        return jnp.dot(a, b, precision=precision)

    f = lambda x: jnp.tanh(product(jnp.exp(x), -x, precision="highest") / 99)
    np.testing.assert_allclose(hlo.fuse(f, physicalize=True, debug=True)(X), f(X), rtol=1e-6)
    assert "hlo.fused_with" in optimized[0]
    assert "input fusion 0" in capsys.readouterr().err


def test_the_errors_of_fuse():
    with pytest.raises(hlo.Error, match="calls no function that is marked"):
        hlo.fuse(jnp.sin)(X)
    both = hlo.fusible(lambda x: (x @ x, x.T @ x), groups=[[0], [1]])
    with pytest.raises(hlo.Error, match="test_transforms.py"):
        hlo.fuse(lambda x: jnp.add(*both(x)))(X)


def test_each_mesh_has_its_executable():
    f = hlo.optimize(lambda: jnp.arange(4.0))
    for devices in [jax.devices()[:2], jax.devices()[2:]]:
        with jax.set_mesh(jax.sharding.Mesh(np.array(devices), ("i",))):
            assert f().devices() == set(devices)


def test_explain_keeps_what_wraps_an_optimized_function():
    with pytest.warns(UserWarning, match="traced as written"):
        assert "stablehlo.cosine" in hlo.explain(jax.grad(hlo.optimize(jnp.sin)), 1.0).before.op_counts()


def test_the_debugging_modes_of_jax():
    with jax.disable_jit():
        assert hlo.optimize(lambda x: x if x > 0 else -x)(jnp.float32(-2)) == 2
    with jax.debug_nans(True), pytest.raises(FloatingPointError, match="log"):
        hlo.optimize(lambda x: jnp.log(x))(-1.0)
