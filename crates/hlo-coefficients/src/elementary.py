"""Derives elementary.rs. Needs mpmath.

python3 elementary.py | rustfmt --edition 2024 > elementary.rs
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from mpmath import mp, mpf

mp.prec = 256
GRID = 600


@dataclass
class Fit:
    """A polynomial P for which `weight * |P - target|` is the relative error."""

    name: str
    meaning: str
    domain: tuple[float, float]
    target: Callable[[mpf], mpf]
    weight: Callable[[mpf], mpf]
    single_terms: int
    double_terms: int


def odd(name: str, f: Callable[[mpf], mpf], end: float, terms: tuple[int, int]) -> Fit:
    return Fit(
        name.upper(),
        f"{name}(x) = x + x³ P(x²), for |x| up to {end}",
        (0, end**2),
        lambda z: (f(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z * mp.sqrt(z) / f(mp.sqrt(z)),
        *terms,
    )


FITS = [
    Fit(
        "EXPM1",
        "expm1(x) = x + x² P(x), for |x| up to 0.347",
        (-0.347, 0.347),
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: abs(x**2 / mp.expm1(x)),
        5,
        11,
    ),
    Fit(
        "LOG1P",
        "log1p(x) = x + x² P(x), for 1 + x from √½ to √2; `f32` only",
        (-0.293, 0.4143),
        lambda x: (mp.log1p(x) - x) / x**2,
        lambda x: abs(x**2 / mp.log1p(x)),
        8,
        0,
    ),
    Fit(
        "ATANH",
        "2 atanh(x) = 2x + ⅔x³ + x⁵ P(x²), for |x| up to 0.1716",
        (0, 0.1716**2),
        lambda z: 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1 - z / 3) / z**2,
        lambda z: z**2 / 2,
        3,
        7,
    ),
    odd("tanh", mp.tanh, 0.1734, (2, 7)),
    odd("sin", mp.sin, 0.83, (3, 6)),
    Fit(
        "COS",
        "cos(x) = 1 + x² P(x²), for |x| up to 0.83",
        (0, 0.83**2),
        lambda z: (mp.cos(mp.sqrt(z)) - 1) / z,
        lambda z: z / mp.cos(mp.sqrt(z)),
        4,
        7,
    ),
    odd("atan", mp.atan, 1, (8, 20)),
    Fit(
        "CBRT",
        "cbrt(x) = P(x), roughly, for x from 0.35 to 2.83",
        (0.35, 2.83),
        mp.cbrt,
        lambda x: 1 / mp.cbrt(x),
        6,
        4,
    ),
]


def remez(fit: Fit, terms: int) -> tuple[list[mpf], mpf]:
    """The minimax coefficients, lowest power first, and the error that is left."""
    low, high = fit.domain
    xs = [low + (high - low) * mp.sinpi((i + 0.5) / GRID / 2) ** 2 for i in range(GRID)]
    points = [(x, fit.target(x), fit.weight(x)) for x in xs]
    nodes = [int(GRID * (i + 0.7) / (terms + 1)) for i in range(terms + 1)]
    while True:
        rows = [
            [points[node][0] ** k for k in range(terms)] + [(-1) ** i / points[node][2]] for i, node in enumerate(nodes)
        ]
        *coefficients, level = mp.lu_solve(rows, [points[node][1] for node in nodes])
        errors = [w * (mp.fsum(c * x**k for k, c in enumerate(coefficients)) - y) for x, y, w in points]
        sizes = [abs(error) for error in errors]
        if max(sizes) < abs(level) * 1.0001:
            return coefficients, max(sizes)
        signs = [error > 0 for error in errors]
        runs = groupby(range(GRID), signs.__getitem__)
        nodes = [max(run, key=sizes.__getitem__) for _, run in runs]
        while len(nodes) > terms + 1:
            nodes.pop(0 if sizes[nodes[0]] < sizes[nodes[-1]] else -1)


def parts(value: mpf, widths: list[int]) -> list[mpf]:
    """Positive numbers of so many bits each, whose sum is nearly `value`."""
    if not widths:
        return []
    unit = mp.ldexp(1, mp.frexp(value)[1] - widths[0])
    head = mp.floor(value / unit) * unit
    return [head, *parts(value - head, widths[1:])]


def define(name: str, meaning: str, single: list[mpf], double: list[mpf]) -> None:
    lists = [[float(number) for number in numbers] for numbers in (single, double)]
    print(f"\n/// {meaning}.")
    print(f"pub const {name}: Numbers = Numbers {{ single: &{lists[0]}, double: &{lists[1]} }};")


def main() -> None:
    print("//! Written by `elementary.py`. Polynomials are minimax, with the lowest power first.")
    print("#![allow(clippy::approx_constant)]\n\nuse crate::Numbers;")
    for fit in FITS:
        single, error = remez(fit, fit.single_terms)
        double = remez(fit, fit.double_terms) if fit.double_terms else ([], None)
        errors = " and ".join(f"{float(e):.0e}" for e in (error, double[1]) if e)
        define(fit.name, f"{fit.meaning}. Relative error {errors}", single, double[0])
    meaning = "The sum is ln 2, and the first part times any exponent is exact"
    define("LN_2", meaning, parts(mp.ln2, [15, 24]), parts(mp.ln2, [42, 53]))
    define(
        "HALF_PI",
        "The sum is π/2",
        parts(mp.pi / 2, [24] * 3),
        parts(mp.pi / 2, [53] * 3),
    )
    third = mpf(2) / 3
    define("TWO_THIRDS", "The sum is ⅔", parts(third, [24] * 2), parts(third, [53] * 2))
    with mp.workprec(1400):
        words = [int(mp.ldexp(2 / mp.pi, 32 * i)) % 2**32 for i in range(38)]
    print("\n/// 2/π in base 2³², from its units on.")
    print(f"pub const TWO_OVER_PI: [u32; 38] = [{', '.join(f'{w:#010x}' for w in words)}];")


if __name__ == "__main__":
    main()
