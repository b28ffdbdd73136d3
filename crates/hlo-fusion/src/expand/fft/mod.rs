//! Fourier transforms on a GPU, as Stockham passes that are each a product with a small DFT matrix.
//!
//! Signals are `[outer, length, inner]`, and are transformed along the middle axis. No sum spans two of them.

mod radices;
mod roots;

use hlo_ir::Elementwise::{Abs, Complex};
use hlo_ir::ops::{Fft, FftType};
use hlo_ir::{FpMode, Function, Op, Scalar};
use hlo_target::Machine;

use self::radices::Batch;
use self::roots::Roots;
use super::array::{Array, Operand, replace};

/// The axis of the samples.
const ALONG: usize = 1;
/// Of an axis of the result. Positions in a padded signal, which may be eight times as long, are `i32`.
const MAX_LENGTH: i64 = 1 << 27;

pub(super) fn expand(function: &mut Function, op: Op, fft: &Fft, machine: &Machine, fp: FpMode) {
    let Some(ty) = function.ty(function.result(op)).as_static_tensor().cloned() else { return };
    let Some(element) = ty.element().real_part().as_complex() else { return };
    let axes = ty.rank() - fft.fft_length.len()..ty.rank();
    if axes.clone().any(|axis| ty.dim(axis) > MAX_LENGTH) {
        return;
    }
    replace(function, op, fp, |operands| {
        let (mut x, writer) = (operands[0], operands[0].writer);
        if x.ty().shape().contains(&0) || ty.shape().contains(&0) {
            return vec![writer.constant(Scalar::zero(ty.element()))];
        }
        let is_inverse = matches!(fft.fft_type, FftType::Inverse | FftType::ToReal);
        let transform =
            Transform { roots: Roots { writer, element, sign: if is_inverse { 1.0 } else { -1.0 } }, machine };
        let (mut shape, mut axes) = (x.ty().shape().to_vec(), Vec::from_iter(axes));
        let count = axes.iter().map(|axis| ty.dim(*axis)).product();
        // The halved axis is the last, and is symmetric only while the others are in the signal's domain.
        if fft.fft_type != FftType::ToReal {
            axes.reverse();
        }
        for axis in axes {
            let signals = x.reshape(&[shape[..axis].iter().product(), shape[axis], shape[axis + 1..].iter().product()]);
            shape[axis] = ty.dim(axis);
            x = match fft.fft_type {
                FftType::FromReal if axis + 1 == ty.rank() => transform.of_real(signals),
                FftType::ToReal if axis + 1 == ty.rank() => transform.onto_real(signals, shape[axis]),
                _ => transform.of_complex(signals),
            };
        }
        vec![if is_inverse { divided(x, count) } else { x }]
    });
}

fn divided(x: Array, count: i64) -> Array {
    x.map_parts(|part| if count.count_ones() == 1 { part * (1.0 / count as f64) } else { part / count })
}

/// In one direction, and without any scale.
#[derive(Clone, Copy)]
struct Transform<'a, 'm> {
    roots: Roots<'a>,
    machine: &'m Machine,
}

impl<'a, 'm> Transform<'a, 'm> {
    fn batch(self, x: Array) -> Batch<'m> {
        Batch { signals: (x.dim(0) * x.dim(2)) as f64, element: self.roots.element, machine: self.machine }
    }

    fn of_complex(self, x: Array<'a>) -> Array<'a> {
        self.lowest(x, x.dim(ALONG))
    }

    /// The first `count` frequencies.
    fn lowest(self, x: Array<'a>, count: i64) -> Array<'a> {
        let radices = self.batch(x).passes(x.dim(ALONG)).radices;
        let is_padded = radices.iter().product::<i64>() > x.dim(ALONG);
        if is_padded { self.bluestein(x, &radices, count) } else { self.stockham(x, &radices, count) }
    }

    /// Decimation in frequency. A pass takes the highest digit of the position, and puts that of the frequency above
    /// the ones that earlier passes made, so the result is in order.
    fn stockham(self, signals: Array<'a>, radices: &[i64], count: i64) -> Array<'a> {
        let (mut x, outer, mut rest, mut inner) = (signals, signals.dim(0), signals.dim(ALONG), signals.dim(2));
        for &radix in radices {
            rest /= radix;
            let digits = Vec::from_iter((0..radix).filter(|digit| rest > 1 || digit * inner < count * signals.dim(2)));
            let (dft, groups) = (self.roots.matrix(radix, radix, &digits), x.reshape(&[outer, radix, rest, inner]));
            // Either product has its result in the order of memory.
            x = match inner {
                1 => groups.dot(dft, 0, [1, 0]),
                _ => {
                    let dfts = dft.reshape(&[1, 1, radix, dft.dim(1)]).expand(&[outer, rest, radix, dft.dim(1)]);
                    dfts.dot(groups.transpose(&[0, 2, 1, 3]), 2, [2, 2])
                }
            };
            if rest > 1 {
                let twiddles = self.roots.matrix(rest * radix, rest, &digits).reshape(&[1, rest, radix, 1]);
                x = x.reshape(&[outer, rest, radix, inner]) * twiddles;
            }
            inner *= dft.dim(1);
        }
        x.reshape(&[outer, inner / signals.dim(2), signals.dim(2)]).slice([(ALONG, 0..count)])
    }

    /// `jk = (j² + k² - (k - j)²) / 2` makes the transform a convolution with a chirp, which may have any length from
    /// `2n - 1` on.
    fn bluestein(self, x: Array<'a>, radices: &[i64], count: i64) -> Array<'a> {
        let (length, padded) = (x.dim(ALONG), radices.iter().product::<i64>());
        let chirp = self.roots.chirp(length, x.positions(ALONG));
        let zeros = 0.beside(x).expand(&[x.dim(0), padded - length, x.dim(2)]);
        let signal = Array::concatenate(&[x * chirp, zeros], ALONG);
        let distances = (signal.positions(ALONG) + padded / 2) % padded - padded / 2;
        let filter = self.roots.chirp(length, distances).conj().unless(distances.apply(Abs).ge(length), 0);
        let spectrum = self.stockham(signal, radices, padded) * divided(self.stockham(filter, radices, padded), padded);
        let back = Self { roots: Roots { sign: -self.roots.sign, ..self.roots }, ..self };
        back.stockham(spectrum, radices, count) * chirp.slice([(ALONG, 0..count)])
    }

    /// Whether a real signal is faster as half as many complex numbers, with one more pass to tell the two apart.
    fn packs(self, x: Array, length: i64) -> bool {
        let batch = self.batch(x);
        length % 2 == 0
            && batch.passes(length / 2).seconds + batch.seconds(length / 2, 2) < batch.passes(length).seconds
    }

    /// The pass between the spectrum of the packed signal and the real one's, in either direction. `mirrored` is the
    /// conjugate of `x` at the opposite frequencies.
    fn butterflies(self, x: Array<'a>, mirrored: Array<'a>, length: i64) -> Array<'a> {
        let twiddles = self.roots.matrix(length, x.dim(ALONG), &[1]).reshape(&[1, x.dim(ALONG), 1]);
        let odd = ((x - mirrored) * twiddles).parts();
        x + mirrored + (odd[1] * -self.roots.sign).with(Complex, odd[0] * self.roots.sign)
    }

    fn of_real(self, x: Array<'a>) -> Array<'a> {
        let (length, half) = (x.dim(ALONG), x.dim(ALONG) / 2);
        if !self.packs(x, length) {
            return self.lowest(x.convert(self.roots.element), half + 1);
        }
        let pairs = x.reshape(&[x.dim(0), half, 2]);
        let packed = self.of_complex(pairs.slice([(2, 0..1)]).with(Complex, pairs.slice([(2, 1..2)])));
        let wrapped = Array::concatenate(&[packed, packed.slice([(ALONG, 0..1)])], ALONG);
        divided(self.butterflies(wrapped, wrapped.reverse(&[ALONG]).conj(), length), 2)
    }

    fn onto_real(self, x: Array<'a>, length: i64) -> Array<'a> {
        // A frequency that is its own opposite has no imaginary part.
        let (parts, is_own_opposite) = (x.parts(), (x.positions(ALONG) * 2 % length).eq(0));
        let (x, half) = (parts[0].with(Complex, parts[1].unless(is_own_opposite, 0)), length / 2);
        if !self.packs(x, length) {
            let opposites = x.slice([(ALONG, 1..length - half)]).reverse(&[ALONG]).conj();
            return self.of_complex(Array::concatenate(&[x, opposites], ALONG)).real();
        }
        let [x, mirrored] = [x, x.reverse(&[ALONG]).conj()].map(|it| it.slice([(ALONG, 0..half)]));
        Array::concatenate(&self.of_complex(self.butterflies(x, mirrored, length)).parts(), 2)
    }
}
