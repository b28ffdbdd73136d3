//! One stage of Stockham's algorithm on a tile, with a lane for each signal.

use std::f64::consts::FRAC_1_SQRT_2;

use bytemuck::{cast_slice, cast_slice_mut};
use hlo_simd::dispatch;
use num_complex::Complex;
use pulp::Simd;
use rustfft::FftDirection;

use crate::real::{Real, root};
use crate::split::Split;

/// A larger prime is always faster by Bluestein's algorithm.
pub(crate) const MAX_RADIX: usize = 199;

/// Makes transforms of `radix` times the length of those before it.
pub(crate) struct Stage<T> {
    radix: usize,
    /// The length before, and the transforms after.
    length: usize,
    count: usize,
    /// By frequency before, and then by input but the first.
    twiddles: Vec<Complex<T>>,
    /// For an odd radix, a quarter of the DFT matrix: by frequency and then by input, from 1, with a row of padding.
    roots: Vec<Complex<T>>,
    /// The imaginary part of the fourth root of unity.
    sign: T,
}

impl<T: Real> Stage<T> {
    pub fn new(radix: usize, length: usize, count: usize, direction: FftDirection) -> Self {
        let table = |rows: std::ops::Range<usize>, columns: usize, order| {
            rows.flat_map(|row| (1..=columns).map(move |column| root(row * column, order, direction))).collect()
        };
        let (twiddles, roots) =
            (table(0..length, radix - 1, length * radix), table(1..radix / 2 + 2, radix / 2, radix));
        Self { radix, length, count, twiddles, roots, sign: root(1, 4, direction).im }
    }

    pub fn run(&self, from: &[T], to: &mut [T]) {
        match self.radix {
            2 => dispatch!(butterflies(self, from, to, [(); 2])),
            3 => dispatch!(butterflies(self, from, to, [(); 3])),
            4 => dispatch!(butterflies(self, from, to, [(); 4])),
            5 => dispatch!(butterflies(self, from, to, [(); 5])),
            7 => dispatch!(butterflies(self, from, to, [(); 7])),
            8 => dispatch!(butterflies(self, from, to, [(); 8])),
            9 => dispatch!(butterflies(self, from, to, [(); 9])),
            _ => dispatch!(prime_butterflies(self, from, to)),
        }
    }
}

#[inline(always)]
fn butterflies<const R: usize, S: Simd, T: Real>(simd: S, stage: &Stage<T>, from: &[T], to: &mut [T], _: [(); R]) {
    let (from, to, Stage { length, count, sign, .. }) = (cast_slice(from), cast_slice_mut(to), stage);
    let mut roots = [Complex::from(T::zero()); 16];
    if R % 2 == 1 {
        roots[..R / 2 * (R / 2)].copy_from_slice(&stage.roots[..R / 2 * (R / 2)]);
    }
    for (frequency, twiddles) in stage.twiddles.chunks_exact(R - 1).enumerate() {
        for index in 0..*count {
            for part in 0..Split::<S, T>::PARTS {
                let mut x = [Split::<S, T>::splat(simd, roots[0]); R];
                for (input, x) in x.iter_mut().enumerate() {
                    *x = Split::load(simd, from, (frequency * R + input) * count + index, part);
                }
                if frequency > 0 {
                    for input in 1..R {
                        x[input] = x[input].times(Split::splat(simd, twiddles[input - 1]));
                    }
                }
                butterfly(&mut x, &roots, *sign);
                for (output, x) in x.iter().enumerate() {
                    x.store(to, (output * length + frequency) * count + index, part);
                }
            }
        }
    }
}

#[inline(always)]
fn four_points<S: Simd, T: Real>([a, b, c, d]: [Split<S, T>; 4], sign: T) -> [Split<S, T>; 4] {
    let (even, odd) = (a.both(c), b.both(d));
    let ([x0, x2], [x1, x3]) = (even[0].both(odd[0]), even[1].both_turned(sign, odd[1]));
    [x0, x1, x2, x3]
}

/// The DFT of a few points, in registers.
#[inline(always)]
fn butterfly<S: Simd, T: Real>(x: &mut [Split<S, T>], roots: &[Complex<T>], sign: T) {
    match x {
        [a, b] => [*a, *b] = a.both(*b),
        [a, b, c, d] => [*a, *b, *c, *d] = four_points([*a, *b, *c, *d], sign),
        [a, b, c, d, e, f, g, h] => {
            let (even, odd) = (four_points([*a, *c, *e, *g], sign), four_points([*b, *d, *f, *h], sign));
            // An eighth root of unity is `(1 ± i) / √2`.
            let (first, third) = (odd[1].both_turned(sign, odd[1])[0], odd[3].both_turned(sign, odd[3])[0]);
            let scale = T::narrow(FRAC_1_SQRT_2);
            [*a, *e] = even[0].both(odd[0]);
            [*b, *f] = [even[1].add_multiple(scale, first), even[1].add_multiple(-scale, first)];
            [*c, *g] = even[2].both_turned(sign, odd[2]);
            [*d, *h] = even[3].both_turned(sign * scale, third);
        }
        _ => {
            let (radix, first, mut pairs) = (x.len(), x[0], [[x[0]; 2]; 4]);
            for input in 0..radix / 2 {
                pairs[input] = x[1 + input].both(x[radix - 1 - input]);
                x[0] = x[0].both(pairs[input][0])[0];
            }
            for output in 0..radix / 2 {
                let (mut cosines, mut sines) = (first, Split::splat(first.simd, T::zero().into()));
                for input in 0..radix / 2 {
                    let root = roots[output * (radix / 2) + input];
                    cosines = cosines.add_multiple(root.re, pairs[input][0]);
                    sines = sines.add_multiple(root.im, pairs[input][1]);
                }
                [x[1 + output], x[radix - 1 - output]] = cosines.both_turned(T::one(), sines);
            }
        }
    }
}

/// The same sums as [`butterfly`] has for an odd radix, in loops. Two frequencies at a time keep both FMA units busy.
#[inline(always)]
fn prime_butterflies<S: Simd, T: Real>(simd: S, stage: &Stage<T>, from: &[T], to: &mut [T]) {
    let (from, to, &Stage { radix, length, count, .. }) = (cast_slice(from), cast_slice_mut(to), stage);
    let (half, zero) = (radix / 2, Split::<S, T>::splat(simd, T::zero().into()));
    let mut pairs = [[zero; 2]; MAX_RADIX / 2];
    let pairs = &mut pairs[..half];
    for (frequency, twiddles) in stage.twiddles.chunks_exact(radix - 1).enumerate() {
        for index in 0..count {
            let source = |input| (frequency * radix + input) * count + index;
            let target = |output| (output * length + frequency) * count + index;
            for part in 0..Split::<S, T>::PARTS {
                let first = Split::load(simd, from, source(0), part);
                let mut total = first;
                for (pair, input) in pairs.iter_mut().zip(1..) {
                    for (x, input) in pair.iter_mut().zip([input, radix - input]) {
                        *x = Split::load(simd, from, source(input), part);
                        if frequency > 0 {
                            *x = x.times(Split::splat(simd, twiddles[input - 1]));
                        }
                    }
                    *pair = pair[0].both(pair[1]);
                    total = total.both(pair[0])[0];
                }
                total.store(to, target(0), part);
                for (roots, output) in stage.roots.chunks_exact(2 * half).zip((1..).step_by(2)) {
                    let mut sums = [[first, zero]; 2];
                    for (pair, roots) in pairs.iter().zip(roots.iter().zip(&roots[half..])) {
                        for ([cosines, sines], root) in sums.iter_mut().zip([roots.0, roots.1]) {
                            (*cosines, *sines) =
                                (cosines.add_multiple(root.re, pair[0]), sines.add_multiple(root.im, pair[1]));
                        }
                    }
                    for ([cosines, sines], output) in sums.into_iter().zip(output..=half) {
                        let [low, high] = cosines.both_turned(T::one(), sines);
                        low.store(to, target(output), part);
                        high.store(to, target(radix - output), part);
                    }
                }
            }
        }
    }
}

/// Multiplies each point by its factor, and by the same point of `by_lane` if there is one.
pub(crate) fn multiply<T: Real>(tile: &mut [T], factors: &[Complex<T>], by_lane: Option<&[T]>) {
    #[inline(always)]
    fn multiply<S: Simd, T: Real>(simd: S, tile: &mut [T], factors: &[Complex<T>], by_lane: Option<&[T]>) {
        let tile = cast_slice_mut(tile);
        for (point, factor) in factors.iter().enumerate() {
            for part in 0..Split::<S, T>::PARTS {
                let mut factor = Split::<S, T>::splat(simd, *factor);
                if let Some(by_lane) = by_lane {
                    factor = factor.times(Split::load(simd, cast_slice(by_lane), point, part));
                }
                Split::load(simd, tile, point, part).times(factor).store(tile, point, part);
            }
        }
    }
    dispatch!(multiply(tile, factors, by_lane))
}
