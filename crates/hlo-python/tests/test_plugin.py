import ctypes
import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest

X = np.float32([[4, 1, 0], [1, 3, 1], [0, 1, 2]])
# JAX itself cannot put a float8_e5m3fnu on any device.
SMALL_TYPES = [
    name for name in dir(ml_dtypes) if re.match(r"b?float\d(?!_e5m3)|u?int[24]", name) and hasattr(jnp, name)
]


@pytest.fixture
def device():
    with jax.default_device(jax.devices("hlo")[0]):
        yield jax.devices("hlo")[0]


def test_the_default_device_stays():
    assert jax.devices("hlo")
    assert jax.default_backend() == "cpu"


@pytest.mark.parametrize("name", [*SMALL_TYPES, *"?bBhHiIlLefdFD"])
def test_each_element_type(device, name):
    x = np.array([[1, 0.5], [1, 1]]).astype(getattr(ml_dtypes, name, name))
    with jax.enable_x64():
        result, widened = jax.jit(lambda x: (x.T, x.astype("complex128")))(jax.device_put(x[::-1], device))
    assert (result.devices(), result.dtype) == ({device}, x.dtype)
    assert np.asarray(result).tolist() == x[::-1].T.tolist()
    assert np.asarray(widened).tolist() == x[::-1].tolist()


def test_a_buffer_does_not_follow_its_source(device):
    source = np.zeros(64, "f4")
    x = jax.device_put(source, device, may_alias=False)
    source += 1
    assert x.sum() == 0


def test_donation_and_memory_statistics(device):
    x, before = jnp.ones(1 << 18), device.memory_stats()["bytes_in_use"]
    address, y = x.unsafe_buffer_pointer(), jax.jit(lambda x: x.at[0].set(2), donate_argnums=0)(x)
    assert (x.is_deleted(), y.unsafe_buffer_pointer(), y[0]) == (True, address, 2)
    y.delete()
    assert device.memory_stats()["bytes_in_use"] <= before - (1 << 19)


def test_a_view_outlives_a_donation(device):
    view = np.asarray(x := jnp.ones(64))
    jax.jit(lambda x: x.at[0].set(2), donate_argnums=0)(x)
    assert view.sum() == 64


def test_callbacks(device, capsys):
    show = lambda i, x: (jax.debug.print("{} {}", i, x, ordered=True), x * 2)[1]
    assert jax.jit(lambda x: jax.lax.fori_loop(0, 3, show, x))(1.0) == 8
    jax.effects_barrier()
    assert capsys.readouterr().out == "0 1.0\n1 2.0\n2 4.0\n"
    guarded = jax.jit(lambda x: jax.lax.cond(x > 0, lambda: x, lambda: jax.pure_callback(np.abs, x, x)))
    assert guarded(1.0) == 1
    with pytest.raises(Exception, match="cannot take results from a Python callback"):
        guarded(-1.0)


def test_linear_algebra(device):
    np.testing.assert_allclose(jnp.linalg.inv(X) @ X, np.eye(3), atol=1e-6)
    np.testing.assert_allclose(jnp.linalg.eigvalsh(X), np.linalg.eigvalsh(X), rtol=1e-5)
    np.testing.assert_allclose(jnp.linalg.svdvals(X), np.linalg.svdvals(X), rtol=1e-5)


def test_what_it_lacks_is_unimplemented(device):
    with pytest.raises(Exception, match="UNIMPLEMENTED"):
        jax.jit(jnp.sin).lower(X).compile().runtime_executable().hlo_modules()
    with pytest.raises(jax.errors.JaxRuntimeError, match="vendor_op"):
        jax.ffi.ffi_call("vendor_op", jax.ShapeDtypeStruct((), "f4"))(X)


def test_calls_from_four_threads_leak_nothing(device):
    class Heap(ctypes.Structure):
        _fields_ = [("counts", ctypes.c_size_t * 10)]

    (heap := ctypes.CDLL(None).mallinfo2).restype = Heap
    f, x = jax.jit(lambda x: x * 2 + 1), jax.device_put(X, device)

    def work(count):
        for _ in range(count):
            y = f(x)
        return float(y[0, 0])

    def bytes_in_use(count):
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(work, [count] * 4)) == [9] * 4
        return heap().counts[7]

    before = bytes_in_use(2_000)
    assert bytes_in_use(25_000) - before < 400_000


def test_the_compilation_cache(python, tmp_path):
    code = """
import jax
jax.monitoring.register_event_listener(lambda event, **_: event.endswith("cache_hits") and print("hit"))
print(jax.jit(lambda x: (jax.debug.print("{}", x), x * x)[1])(3))
"""
    variables = {"JAX_COMPILATION_CACHE_DIR": str(tmp_path), "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0"}
    assert [python(code, JAX_PLATFORMS="hlo", **variables) for _ in range(2)] == ["3\n9\n", "hit\n3\n9\n"]


def test_on_the_simulator(python):
    code = "import jax.numpy as jnp; x = jnp.arange(4.0); print((x @ x + x).tolist(), x.device.device_kind)"
    assert python(code, on_simulator=True, JAX_PLATFORMS="hlo").startswith("[14.0, 15.0, 16.0, 17.0] ")


# A chain of NUTS follows its roundings, so its means agree only as two chains do.
@pytest.mark.parametrize(
    ("name", "tolerance"), [("flax_training", 1e-3), ("diffrax_solve", 1e-3), ("numpyro_nuts", 2e-2)]
)
def test_unchanged_scripts_give_xlas_results(python, name, tolerance):
    code = (Path(__file__).parent / f"scripts/{name}.py").read_text()
    with ThreadPoolExecutor() as pool:
        ours, expected = pool.map(lambda it: json.loads(python(code, JAX_PLATFORMS=it)), ["hlo", "cpu"])
    np.testing.assert_allclose(ours, expected, rtol=tolerance)
