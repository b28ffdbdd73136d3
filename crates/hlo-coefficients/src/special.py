"""Derives special.rs. Needs mpmath.

python3 special.py | rustfmt --edition 2024 > special.rs
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from elementary import Fit, define, remez
from mpmath import mp, mpf


@dataclass
class Span:
    """A polynomial of so many terms in the distance from `centre`."""

    low: float
    high: float
    centre: float
    terms: int


@dataclass
class Curve:
    """`weight` takes the argument and the target there, and gives the relative error for each unit that P is off."""

    name: str
    meaning: str
    target: Callable[[mpf], mpf]
    single: Span | None
    double: Span | None
    weight: Callable[[mpf, mpf], mpf] = lambda _, y: 1 / y

    def fitted(self, span: Span | None) -> tuple[list[mpf], mpf]:
        if span is None:
            return [], 0
        target = cache(lambda t: self.target(t + span.centre))
        fit = Fit(
            self.name,
            self.meaning,
            (span.low - span.centre, span.high - span.centre),
            target,
            lambda t: self.weight(t + span.centre, target(t)),
            0,
            0,
        )
        coefficients, error = remez(fit, span.terms)
        return [mpf(span.centre), *coefficients], error


def scaled_erfc(t: mpf) -> mpf:
    x = 3 * (1 + t) / (1 - t)
    return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x) - 1


def erf_inv_over_x(w: mpf) -> mpf:
    x = mp.sqrt(-mp.expm1(-w))
    return mp.erfinv(x) / x


CURVES = [
    Curve(
        "SINH",
        "sinh(x) = x + x³ P(x²), for |x| up to 1",
        lambda z: (mp.sinh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        Span(0, 1, 0, 3),
        Span(0, 1, 0, 7),
        lambda z, _: z,
    ),
    Curve(
        "ERF",
        "erf(x) = x + x P(x²), for |x| up to 1",
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        Span(0, 1, 0, 6),
        Span(0, 1, 0, 12),
        lambda _, y: 1 / (1 + y),
    ),
    Curve(
        "ERF_TAIL",
        "erf(x) = 1 - P(x)⁴, for x from 1 to 4",
        lambda x: mp.root(mp.erfc(x), 4),
        Span(1, 4, 1, 9),
        None,
        lambda _, y: 4 * y**3 + 1e-4,
    ),
    Curve(
        "ERFC",
        "(1 + 2x) exp(x²) erfc(x) = 1 + P((x - 3) / (x + 3)), for x from ½ until erfc underflows",
        scaled_erfc,
        Span(-0.715, 0.572, 0, 9),
        Span(-0.715, 0.807, 0, 22),
        lambda _, y: 1 / (1 + y),
    ),
    Curve(
        "ERF_INV",
        "erf_inv(x) = x P(w), for w = -log(1 - x²) up to 6¼",
        erf_inv_over_x,
        Span(0, 6.25, 2, 11),
        Span(0, 6.25, 3, 25),
    ),
    Curve(
        "ERF_INV_TAIL",
        "erf_inv(x) = x P(√w), for greater w",
        lambda s: erf_inv_over_x(s * s),
        Span(2.5, 4, 3, 8),
        Span(2.5, 6.01, 4, 30),
    ),
    Curve(
        "LGAMMA",
        "lgamma(2 + x) = x P(x), for |x| up to ½",
        lambda x: mp.loggamma(2 + x) / x,
        None,
        Span(-0.5, 0.5, 0, 18),
    ),
    Curve(
        "DIGAMMA",
        "digamma(2 + x) = P(x), for |x| up to ½",
        lambda x: mp.digamma(2 + x),
        None,
        Span(-0.5, 0.5, 0, 20),
        lambda _, y: 1 / (y + 0.3),
    ),
    Curve(
        "BESSEL",
        "I₁(x) = x P(x²), for |x| up to 8",
        lambda z: mp.besseli(1, mp.sqrt(z)) / mp.sqrt(z),
        None,
        Span(0, 64, 0, 15),
    ),
    Curve(
        "BESSEL_TAIL",
        "I₁(x) exp(-x) = P(1/x) / √x, for x from 8 on",
        lambda r: mp.besseli(1, 1 / r) * mp.exp(-1 / r) / mp.sqrt(r),
        None,
        Span(0, 0.125, 0.0625, 24),
    ),
]


def main() -> None:
    print("//! Written by `special.py`. Each list is a centre, then a minimax polynomial in the distance from it.")
    print("#![allow(clippy::approx_constant)]\n\nuse crate::Numbers;")
    for curve in CURVES:
        single, double = curve.fitted(curve.single), curve.fitted(curve.double)
        errors = " and ".join(f"{float(e):.0e}" for _, e in (single, double) if e)
        meaning = f"{curve.meaning}. Relative error {errors}"
        define(curve.name, meaning, single[0], double[0])


if __name__ == "__main__":
    main()
