import re
from pathlib import Path

import hlo
import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest


def unary(op, ty):
    return hlo.Module.parse(f"func.func @main(%x: {ty}) -> {ty} {{ %0 = stablehlo.{op} %x : {ty} return %0 : {ty} }}")


def identity(ty):
    return hlo.Module.parse(f"func.func @main(%x: {ty}) -> {ty} {{ return %x : {ty} }}").compile(device="cpu")


def test_the_manual():
    page = (Path(__file__).parents[3] / "docs/python.md").read_text()
    names = {}
    for code in re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        exec(code, names)  # noqa: S102
    listed = {op for row in re.findall(r"^\| \w+ \| `([a-z0-9_ ]+)` \|$", page, re.MULTILINE) for op in row.split()}
    assert listed == {name for name in dir(hlo.FusionDefinition().ops) if not name.startswith("_")}


def test_importing_needs_neither_jax_nor_numpy(python):
    assert python("import hlo, sys; print({'jax', 'numpy'} & set(sys.modules))") == "set()\n"


def test_errors_have_an_excerpt_and_a_kind():
    with pytest.raises(hlo.Error, match=r"(?s)bad\.mlir.*func\.func @main\(%x f32\)") as caught:
        hlo.Module.parse("func.func @main(%x f32)", "bad.mlir")
    assert caught.value.kind == "syntax"
    with pytest.raises(hlo.Error, match="did you mean `dce`"):
        unary("abs", "tensor<f32>").run_passes("dcee")


def test_each_form_reads_back():
    module = unary("abs", "tensor<2xf32>")
    for form in [module.to_bytecode(), module.to_portable(), module.to_portable("1.0.0"), module.as_text(generic=True)]:
        assert str(hlo.Module.parse(form)) == str(module)


def test_any_layout_gives_the_same_result():
    negate, x = unary("negate", "tensor<3x4xf32>").compile(device="cpu"), np.arange(12, dtype="f4").reshape(3, 4)
    misaligned = np.frombuffer(b"\0" + x.tobytes(), "f4", offset=1).reshape(3, 4)
    packed = np.zeros((3, 4), "u1, f4")
    packed["f1"], on_plugin = x, jax.device_put(x, jax.devices("hlo")[0])
    views = [x, np.asfortranarray(x), x[::-1, ::-1], np.repeat(x, 2, 1)[:, ::2], np.broadcast_to(x[0], (3, 4))]
    for array in [*views, misaligned, packed["f1"], x.astype(">f4"), jnp.asarray(x), on_plugin]:
        np.testing.assert_array_equal(negate(array)[0], -np.asarray(array))
    np.testing.assert_array_equal(jnp.from_dlpack(negate(*negate(x))[0]), x)


@pytest.mark.parametrize(("element", "dtype"), [("bf16", "bfloat16"), ("f8E4M3FN", "float8_e4m3fn"), ("i4", "int4")])
def test_types_that_numpy_lacks(element, dtype):
    x = np.array([1, -2, 3], getattr(ml_dtypes, dtype))
    result = np.asarray(unary("negate", f"tensor<3x{element}>").compile(device="cpu")(x)[0])
    assert result.dtype == x.dtype
    assert result.tolist() == [-1, 2, -3]


def test_a_result_does_not_follow_its_input():
    room = np.zeros(48, "f4")
    x = room[-room.ctypes.data % 64 // 4 :][:16]
    (result,) = identity("tensor<16xf32>")(x)
    x += 1
    assert not np.asarray(result).any()


def test_a_donated_argument_leaves_the_callers_array():
    text = """func.func @main(%x: tensor<16xf32> {tf.aliasing_output = 0 : i32}) -> tensor<16xf32> {
      %0 = stablehlo.negate %x : tensor<16xf32> return %0 : tensor<16xf32> }"""
    negate, x = hlo.Module.parse(text).compile(device="cpu"), jnp.ones(16)
    (first,) = negate(x)
    negate(first)
    assert (x.sum(), np.asarray(first).sum()) == (16, -16)


def test_numbers_take_the_type_of_their_argument():
    assert np.asarray(identity("tensor<f16>")(float("inf"))[0]) == np.inf
    assert np.asarray(identity("tensor<ui64>")(2**64 - 1)[0]) == 2**64 - 1
    assert np.asarray(identity("tensor<complex<f32>>")(1 + 2j)[0]) == 1 + 2j
    for ty, number in [("i8", 128), ("ui8", -1), ("i32", 0.5), ("f32", 1j), ("i1", 2)]:
        with pytest.raises(hlo.Error, match="does not fit"):
            identity(f"tensor<{ty}>")(number)


@pytest.mark.parametrize("inputs", [[], [np.zeros(3, "f4")], [np.zeros(2)], [[1.0, 2.0]], [np.array(["a", "b"])]])
def test_wrong_inputs_are_refused(inputs):
    with pytest.raises(hlo.Error) as caught:
        identity("tensor<2xf32>")(*inputs)
    assert caught.value.kind == "input"


def test_an_endless_run_gives_way_to_ctrl_c(python):
    code = '''
import hlo, os, signal, threading
endless = hlo.Module.parse("""func.func @main(%go: tensor<i1>, %x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.while(%y = %x) : tensor<f32> cond { stablehlo.return %go : tensor<i1> } do {
    %1 = stablehlo.cosine %y : tensor<f32>
    stablehlo.return %1 : tensor<f32>
  }
  return %0 : tensor<f32>
}""").compile(device="cpu")
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    endless(True, 1.0)
except KeyboardInterrupt:
    print("interrupted")
'''
    assert python(code) == "interrupted\n"


def test_the_programs(python, tmp_path):
    (path := tmp_path / "in.mlir").write_text(str(unary("abs", "tensor<f32>")))
    start = "import sys, hlo._programs as it; sys.exit(it.{}())"
    assert "stablehlo.abs" in python(start.format("opt"), "-O", str(path))
    assert "dense<2.0" in python(start.format("run"), str(path), "--input=dense<-2.0> : tensor<f32>")


def test_another_library_gets_its_own_copy_of_a_constant():
    text = """func.func @main() -> tensor<2xf32> {
      %0 = stablehlo.constant dense<[1.0, 2.0]> : tensor<2xf32> return %0 : tensor<2xf32> }"""
    (result,) = hlo.Module.parse(text).compile(device="cpu")()
    assert np.shares_memory(np.asarray(result), np.from_dlpack(result, copy=False))
    assert not np.shares_memory(np.asarray(result), np.from_dlpack(result))
