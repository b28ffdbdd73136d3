import hlo
import numpy as np
import pytest
from hlo import DataType, FusionCache, FusionDefinition
from scipy import special

X = np.float32([[0.5, 1.25, 2.5], [3.0, 0.75, 1.5]])
N = np.int32([[5, 2, 7], [1, 3, 4]])
TYPES = {"float32": DataType.Float, "int32": DataType.Int32, "bool": DataType.Bool, "complex64": DataType.ComplexFloat}
SAME_AS_NUMPY = (
    "abs sign exp expm1 log log1p sqrt cbrt sin cos tan tanh floor ceil round isfinite sum prod mean max min"
)
BINARY = {
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    **{name: getattr(np, name) for name in ["add", "fmod", "pow", "atan2", "maximum", "minimum"]},
}
CASES = [
    *((name, [X], getattr(np, name)(X)) for name in SAME_AS_NUMPY.split()),
    *((name, [X, 1.25], function(X, 1.25)) for name, function in BINARY.items()),
    *((f"bitwise_{name}", [N, 2], getattr(np, f"bitwise_{name}")(N, 2)) for name in ["and", "or", "xor"]),
    *((name, [X + 1j], getattr(np, name)(X + 1j)) for name in ["real", "imag", "conj"]),
    ("bitwise_left_shift", [N, 2], N << 2),
    ("bitwise_right_shift", [N, 1], N >> 1),
    ("bitwise_not", [N], ~N),
    ("neg", [X], -X),
    ("rsqrt", [X], X**-0.5),
    ("sigmoid", [X], special.expit(X)),
    ("erf", [X], special.erf(X)),
    ("complex", [X, 2], X + 2j),
    ("matmul", [X, X.T], X @ X.T),
    ("any", [X > 2.7, 1], [False, True]),
    ("all", [X > 0.6, [1], True], [[False], [True]]),
    ("where", [X > 1, X, float("-inf")], np.where(X > 1, X, -np.inf)),
    ("cast", [X, DataType.Int], X.astype(int)),
    ("reshape", [X, [3, -1]], X.reshape(3, 2)),
    ("broadcast_in_dim", [X, [-1, 4, -1], [0, 2]], np.broadcast_to(X[:, None], (2, 4, 3))),
    ("permute", [X, [1, 0]], X.T),
    ("unsqueeze", [X, [1]], X[:, None]),
    ("squeeze", [X[:1], [0]], X[0]),
    ("flip", [X, [1]], X[:, ::-1]),
    ("slice", [X, 1, 0, None, 2], X[:, ::2]),
    ("pad", [X, 0, 1, 0, 7], np.pad(X, [(1, 0), (0, 0)], constant_values=7)),
    ("size", [X, 1], 3),
    ("indices", [X, 1], np.indices(X.shape)[1]),
]


@pytest.mark.parametrize(("name", "arguments", "expected"), CASES, ids=[case[0] for case in CASES])
def test_each_op_and_its_reproducer(name, arguments, expected):
    is_array = lambda it: isinstance(it, np.ndarray)
    with FusionDefinition() as fd:
        operands = [fd.define_tensor(it.ndim, TYPES[it.dtype.name]) if is_array(it) else it for it in arguments]
        fd.add_output(getattr(fd.ops, name)(*operands))
    (result,) = fd.execute([it for it in arguments if is_array(it)], device="cpu")
    assert result.shape == np.shape(expected)
    np.testing.assert_allclose(np.asarray(result) * 1, np.asarray(expected) * 1, rtol=1e-6)

    exec(str(fd), names := vars(hlo).copy())  # noqa: S102
    with FusionDefinition() as again:
        names["fusion"](again)
    assert str(again.to_module()) == str(fd.to_module())


def test_only_another_record_compiles():
    def scale(by, constant):
        with FusionDefinition() as fd:
            x = fd.define_tensor([-1, 3])
            fd.add_output(fd.ops.cat([np.float32(constant) * x, 1 - x / fd.define_scalar()]))
        np.testing.assert_allclose(fd.execute([X, by], device="cpu")[0], np.vstack([constant * X, 1 - X / by]))

    FusionCache.reset()
    scale(2, 3), scale(4, 3), scale(4, 5)
    statistics = FusionCache.stats()
    assert (statistics.definitions, statistics.hits, statistics.misses) == (2, 1, 2)


def test_an_op_raises_its_own_mistake():
    with FusionDefinition() as fd, pytest.raises(hlo.Error, match="cannot broadcast"):
        fd.define_tensor([2, 3]) + fd.define_tensor([4])
    with pytest.raises(hlo.Error, match="complete"):
        fd.define_scalar()
    with FusionDefinition() as one, FusionDefinition() as other, pytest.raises(hlo.Error, match="another definition"):
        one.define_scalar() + other.define_scalar()
    with FusionDefinition(max_length=2) as fd, pytest.raises(hlo.Error) as caught:
        fd.ops.exp(-fd.define_scalar())
    assert caught.value.kind == "limit"


def test_mistakes_that_python_would_let_pass():
    with FusionDefinition() as fd, FusionDefinition() as other:
        x = fd.define_tensor(1)
        for mistake in [
            lambda: x == 2,
            lambda: x != 2,
            lambda: x * X[:1, :1],
            lambda: fd.define_tensor(-1),
            lambda: other.ops.neg(x),
        ]:
            with pytest.raises(hlo.Error):
                mistake()
