//! Elementwise ops and casts, in each of the nine types.

use half::{bf16, f16};
use hlo::{DataType, Tensor};
use num_complex::Complex64;

use crate::{check, on_every_device, tensor, vector};

/// Real numbers, rounded to any type.
fn typed(ty: DataType, numbers: impl IntoIterator<Item = f64>) -> Tensor {
    let numbers = numbers.into_iter();
    match ty {
        DataType::Bool => vector(&Vec::from_iter(numbers.map(|x| x != 0.0))),
        DataType::I32 => vector(&Vec::from_iter(numbers.map(|x| x as i32))),
        DataType::I64 => vector(&Vec::from_iter(numbers.map(|x| x as i64))),
        DataType::F16 => vector(&Vec::from_iter(numbers.map(f16::from_f64))),
        DataType::BF16 => vector(&Vec::from_iter(numbers.map(bf16::from_f64))),
        DataType::F32 => vector(&Vec::from_iter(numbers.map(|x| x as f32))),
        DataType::F64 => vector(&Vec::from_iter(numbers)),
        _ => complex(ty, numbers.map(Complex64::from)),
    }
}

fn complex(ty: DataType, numbers: impl Iterator<Item = Complex64>) -> Tensor {
    match ty {
        DataType::Complex64 => vector(&Vec::from_iter(numbers.map(|z| [z.re as f32, z.im as f32]))),
        _ => vector(&Vec::from_iter(numbers.map(|z| [z.re, z.im]))),
    }
}

#[test]
fn floats_follow_rust() {
    let (xs, ys) = ([-2.5, -0.75, 0.5, 1.5, 3.0], [0.25, 2.0, 0.5, 1.0, 1.75]);
    let check_type = |ty| {
        let numbers = |f: fn(f64, f64) -> f64| typed(ty, xs.into_iter().zip(ys).map(|(x, y)| f(x, y)));
        let truths = |f: fn(&f64, &f64) -> bool| vector(&Vec::from_iter(xs.iter().zip(&ys).map(|(x, y)| f(x, y))));
        check(&[typed(ty, xs), typed(ty, ys)], |inputs| {
            let (x, y) = (inputs[0], inputs[1]);
            vec![
                (x + y, numbers(|x, y| x + y)),
                (x - y, numbers(|x, y| x - y)),
                (x * y, numbers(|x, y| x * y)),
                (x / y, numbers(|x, y| x / y)),
                (x % y, numbers(|x, y| x % y)),
                (-x, numbers(|x, _| -x)),
                (1.5 - x / 2, numbers(|x, _| 1.5 - x / 2.0)),
                (3 / y, numbers(|_, y| 3.0 / y)),
                (x.abs(), numbers(|x, _| x.abs())),
                (x.sign(), numbers(|x, _| x.signum())),
                (x.exp(), numbers(|x, _| x.exp())),
                (x.exp_m1(), numbers(|x, _| x.exp_m1())),
                (x.ln(), numbers(|x, _| x.ln())),
                (y.ln_1p(), numbers(|_, y| y.ln_1p())),
                (y.sqrt(), numbers(|_, y| y.sqrt())),
                (y.rsqrt(), numbers(|_, y| y.sqrt().recip())),
                (x.cbrt(), numbers(|x, _| x.cbrt())),
                (x.sin(), numbers(|x, _| x.sin())),
                (x.cos(), numbers(|x, _| x.cos())),
                (x.tan(), numbers(|x, _| x.tan())),
                (x.tanh(), numbers(|x, _| x.tanh())),
                (x.sigmoid(), numbers(|x, _| 1.0 / (1.0 + (-x).exp()))),
                (x.erf(), numbers(|x, _| libm::erf(x))),
                (x.floor(), numbers(|x, _| x.floor())),
                (x.ceil(), numbers(|x, _| x.ceil())),
                (x.round_ties_even(), numbers(|x, _| x.round_ties_even())),
                (y.pow(x), numbers(|x, y| y.powf(x))),
                (y.atan2(x), numbers(|x, y| y.atan2(x))),
                (x.maximum(y), numbers(f64::max)),
                (x.minimum(y), numbers(f64::min)),
                (x.less(0).select(y, f64::NEG_INFINITY), numbers(|x, y| if x < 0.0 { y } else { f64::NEG_INFINITY })),
                (x.ln().is_finite(), truths(|x, _| *x > 0.0)),
                (x.equal(y), truths(f64::eq)),
                (x.not_equal(y), truths(f64::ne)),
                (x.less(y), truths(f64::lt)),
                (x.less_equal(y), truths(f64::le)),
                (x.greater(y), truths(f64::gt)),
                (x.greater_equal(y), truths(f64::ge)),
            ]
        });
    };
    on_every_device(|| [DataType::F16, DataType::BF16, DataType::F32, DataType::F64].into_iter().for_each(check_type));
}

#[test]
fn integers_and_booleans_follow_rust() {
    let (xs, ys) = ([-7i64, -1, 0, 6, 100], [2i64, 3, 1, 4, 3]);
    let check_type = |ty| {
        let numbers = |f: fn(i64, i64) -> i64| typed(ty, xs.into_iter().zip(ys).map(|(x, y)| f(x, y) as f64));
        check(&[numbers(|x, _| x), numbers(|_, y| y)], |inputs| {
            let (x, y) = (inputs[0], inputs[1]);
            let (is_positive, is_odd) = (x.greater(0), (y & 1).equal(1));
            vec![
                (x * y - x + 1, numbers(|x, y| x * y - x + 1)),
                (x / y, numbers(|x, y| x / y)),
                (x % y, numbers(|x, y| x % y)),
                (x & y, numbers(|x, y| x & y)),
                (x | y, numbers(|x, y| x | y)),
                (x ^ y, numbers(|x, y| x ^ y)),
                (!x, numbers(|x, _| !x)),
                (x << y, numbers(|x, y| x << y)),
                (x >> y, numbers(|x, y| x >> y)),
                (1 << y, numbers(|_, y| 1 << y)),
                (x.pow(y), numbers(|x, y| x.pow(y as u32))),
                (x.abs() + x.sign(), numbers(|x, _| x.abs() + x.signum())),
                (x.maximum(-2).minimum(y), numbers(|x, y| x.clamp(-2, y))),
                (is_positive & is_odd, vector(&[false, false, false, false, true])),
                (is_positive | !is_odd, vector(&[true, false, false, true, true])),
                (is_positive ^ true, vector(&[true, true, true, false, false])),
            ]
        });
    };
    on_every_device(|| {
        [DataType::I32, DataType::I64].into_iter().for_each(check_type);
        let past_f64 = (1i64 << 53) + 1;
        check(&[vector(&[0, i64::MAX])], |x| vec![(x[0] + past_f64, vector(&[past_f64, i64::MIN + past_f64 - 1]))]);
    });
}

#[test]
fn complex_numbers_follow_num_complex() {
    let zs = [Complex64::new(0.5, -1.25), Complex64::new(-0.75, 0.5), Complex64::new(0.0, 2.0)];
    let check_type = |(ty, part)| {
        let numbers = |f: fn(Complex64) -> Complex64| complex(ty, zs.into_iter().map(f));
        check(&[numbers(|z| z)], |inputs| {
            let z = inputs[0];
            vec![
                (z * [1.0, 2.0] - 0.5, numbers(|z| z * Complex64::new(1.0, 2.0) - 0.5)),
                (z.conj() / (z + 1), numbers(|z| z.conj() / (z + 1.0))),
                (z.exp() + z.ln(), numbers(|z| z.exp() + z.ln())),
                (z.exp_m1() + z.ln_1p(), numbers(|z| z.exp() - 1.0 + (z + 1.0).ln())),
                (z.sqrt() - z.rsqrt(), numbers(|z| z.sqrt() - z.sqrt().inv())),
                (z.sin() - z.cos(), numbers(|z| z.sin() - z.cos())),
                (z.tan() - z.tanh(), numbers(|z| z.tan() - z.tanh())),
                (z.sigmoid() - z.sign(), numbers(|z| (1.0 + (-z).exp()).inv() - z / z.norm())),
                (z.pow(z), numbers(|z| z.powc(z))),
                (z.imag().complex(z.real()), numbers(|z| Complex64::new(z.im, z.re))),
                (z.abs(), typed(part, zs.map(Complex64::norm))),
                (z.cast(part), typed(part, zs.map(|z| z.re))),
                (z.cast(DataType::Bool), vector(&[true; 3])),
                (z.equal([0.0, 2.0]), vector(&[false, false, true])),
                (z.mean(&[0]).expand_dims(&[0]), complex(ty, [zs.iter().sum::<Complex64>() / 3.0].into_iter())),
                (z.matmul(z).expand_dims(&[0]), complex(ty, [zs.iter().map(|z| z * z).sum()].into_iter())),
            ]
        });
    };
    let types = [(DataType::Complex64, DataType::F32), (DataType::Complex128, DataType::F64)];
    on_every_device(|| types.into_iter().for_each(check_type));
}

#[test]
fn every_type_casts_to_every_other() {
    let held = |ty| match ty {
        DataType::Bool => [0.0, 1.0, 1.0],
        DataType::I32 | DataType::I64 => [0.0, -2.0, 100.0],
        _ => [0.0, -2.75, 100.5],
    };
    on_every_device(|| {
        check(&Vec::from_iter(DataType::ALL.iter().map(|ty| typed(*ty, held(*ty)))), |inputs| {
            let pairs = inputs.iter().flat_map(|x| DataType::ALL.iter().map(move |to| (x, *to)));
            pairs.map(|(x, to)| (x.cast(to), typed(to, held(x.data_type().unwrap())))).collect()
        });
        let extremes = [f32::NAN, 1e30, -1e30];
        check(&[vector(&extremes)], |x| {
            vec![
                (x[0].cast(DataType::I32), vector(&extremes.map(|x| x as i32))),
                (x[0].cast(DataType::Bool), vector(&[true; 3])),
            ]
        });
    });
}

#[test]
fn every_type_of_number_is_reduced_and_multiplied() {
    on_every_device(|| {
        for ty in DataType::ALL[1..].iter().copied() {
            check(&[typed(ty, [1.0, -2.0, 3.0, 4.0])], |inputs| {
                let x = inputs[0].reshape([2, 2]);
                let mut cases = vec![
                    (x.sum(&[0]), typed(ty, [4.0, 2.0])),
                    (x.product(&[1]), typed(ty, [-2.0, 12.0])),
                    (x.matmul(x).reshape([4]), typed(ty, [-5.0, -10.0, 15.0, 10.0])),
                ];
                if !matches!(ty, DataType::Complex64 | DataType::Complex128) {
                    cases.extend([((-x).max(&[1]), typed(ty, [2.0, -3.0])), (x.min(&[1]), typed(ty, [-2.0, 3.0]))]);
                }
                cases
            });
        }
        // Both the sum and the count are beyond what an f16 holds.
        let ones = tensor(&[70, 1000], &[f16::ONE; 70_000]);
        check(&[ones], |x| vec![(x[0].mean(&[0, 1]), Tensor::scalar(f16::ONE))]);
    });
}
