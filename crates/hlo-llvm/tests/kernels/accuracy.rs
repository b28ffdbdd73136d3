//! Sweeps each elementary function against a reference. `crates/hlo-kernel/README.md` describes the method.

use std::f64::consts::{FRAC_PI_2, LN_2, SQRT_2};

use hlo_ir::{Elementwise, Scalar};
use hlo_kernel::ir::Prim::{self, F32, F64};
use hlo_kernel::ir::{Space, Stmt};
use hlo_kernel::{Builder, Val, math};
use rayon::prelude::*;
use rustc_apfloat::ieee::Quad;

use crate::device::{DEVICES, Device, random_bits};
use crate::quad;

type Expansion = for<'k> fn(&[Val<'k>]) -> Val<'k>;

/// A name, its expansion, and its value in `f64` and in quadruple precision.
type Function = (&'static str, Expansion, fn(f64, f64) -> f64, fn(Quad, Quad) -> Quad);

const UNARY: [Function; 23] = [
    ("exp", |x| math::exp(x[0]), |x, _| x.exp(), quad::exp),
    ("exp2", |x| math::exp2(x[0]), |x, _| x.exp2(), quad::exp2),
    ("expm1", |x| math::expm1(x[0]), |x, _| x.exp_m1(), quad::expm1),
    ("log", |x| math::log(x[0]), |x, _| x.ln(), quad::log),
    ("log2", |x| math::log2(x[0]), |x, _| x.log2(), quad::log2),
    ("log1p", |x| math::log1p(x[0]), |x, _| x.ln_1p(), quad::log1p),
    ("logistic", |x| math::logistic(x[0]), |x, _| 1.0 / (1.0 + (-x).exp()), quad::logistic),
    ("tanh", |x| math::tanh(x[0]), |x, _| x.tanh(), quad::tanh),
    ("sin", |x| math::sin(x[0]), |x, _| x.sin(), quad::sin),
    ("cos", |x| math::cos(x[0]), |x, _| x.cos(), quad::cos),
    ("tan", |x| math::tan(x[0]), |x, _| x.tan(), quad::tan),
    ("cbrt", |x| math::cbrt(x[0]), |x, _| x.cbrt(), quad::cbrt),
    ("rsqrt", |x| math::rsqrt(x[0]), |x, _| 1.0 / x.sqrt(), quad::rsqrt),
    ("asin", |x| math::asin(x[0]), |x, _| libm::asin(x), quad::asin),
    ("acos", |x| math::acos(x[0]), |x, _| libm::acos(x), quad::acos),
    ("atan", |x| math::atan(x[0]), |x, _| libm::atan(x), quad::atan),
    ("sinh", |x| math::sinh(x[0]), |x, _| libm::sinh(x), quad::sinh),
    ("cosh", |x| math::cosh(x[0]), |x, _| libm::cosh(x), quad::cosh),
    ("asinh", |x| math::asinh(x[0]), |x, _| libm::asinh(x), quad::asinh),
    ("acosh", |x| math::acosh(x[0]), |x, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) }, quad::acosh),
    ("atanh", |x| math::atanh(x[0]), |x, _| libm::atanh(x), quad::atanh),
    ("erf", |x| math::erf(x[0]), |x, _| libm::erf(x), quad::erf),
    ("erfc", |x| math::erfc(x[0]), |x, _| libm::erfc(x), quad::erfc),
];

const BINARY: [Function; 3] = [
    ("atan2", |x| math::atan2(x[0], x[1]), f64::atan2, quad::atan2),
    ("pow", |x| math::pow(x[0], x[1]), f64::powf, quad::pow),
    ("fmod", |x| math::fmod(x[0], x[1]), |x, y| x % y, quad::fmod),
];

/// The interpreter is the reference for these. It computes in `f64`, by other methods.
const SPECIAL: [(Elementwise, Expansion); 6] = [
    (Elementwise::ErfInv, |x| math::erf_inv(x[0])),
    (Elementwise::BesselI1e, |x| math::bessel_i1e(x[0])),
    (Elementwise::Lgamma, |x| math::lgamma(x[0])),
    (Elementwise::Digamma, |x| math::digamma(x[0])),
    (Elementwise::Polygamma, |x| math::polygamma(x[0], x[1])),
    (Elementwise::Zeta, |x| math::zeta(x[0], x[1])),
];

fn encode(prim: Prim, value: f64) -> u64 {
    if prim == F32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

fn decode(prim: Prim, bits: u64) -> f64 {
    if prim == F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// Infinite if the sign is wrong, or if a NaN, a zero or an infinity is not the one wanted. The true value is
/// `wanted + rest`.
fn ulps(prim: Prim, got: f64, (wanted, rest): (f64, f64)) -> f64 {
    let (digits, lowest) = if prim == F32 { (24, -149) } else { (53, -1074) };
    if got.is_nan() && wanted.is_nan() || got.is_infinite() && encode(prim, got) == encode(prim, wanted) {
        return 0.0;
    }
    if !got.is_finite() || !wanted.is_finite() || got.signum() != wanted.signum() || wanted == 0.0 && got != 0.0 {
        return f64::INFINITY;
    }
    let place = libm::ilogb(wanted).saturating_sub(digits - 1).max(lowest);
    (got - wanted - rest).abs() / libm::ldexp(1.0, place)
}

/// Values at which a function or its expansion changes behaviour, with their neighbours and both signs.
fn landmarks(prim: Prim) -> Vec<u64> {
    let (tiny, huge) =
        if prim == F32 { (f32::MIN_POSITIVE.into(), f32::MAX.into()) } else { (f64::MIN_POSITIVE, f64::MAX) };
    let smallest = decode(prim, 1);
    // The nearest that an f32 and an f64 come to a multiple of π/2.
    let hardest = [16_367_173.0 * 2f64.powi(72), 6_381_956_970_095_103.0 * 2f64.powi(797)];
    let values = [
        &[0.0, smallest, tiny, huge, f64::INFINITY, 0.5, 1.0, 2.0, 3.0, 2.5, SQRT_2, LN_2 / 2.0, LN_2 / 4.0][..],
        &[huge.ln(), tiny.ln(), smallest.ln(), 20.0, 120.0, 800.0],
        &[20, 23, 24, 40, 52, 53].map(|exponent| 2f64.powi(exponent)),
        &hardest,
    ];
    let (sign, nan) = (1 << (prim.bits() - 1), encode(prim, f64::NAN));
    let around = |value: f64| encode(prim, value.abs()).saturating_sub(1)..=encode(prim, value.abs()) + 1;
    // The neighbour above infinity is a signalling NaN, for which C's `pow` has other rules.
    let quiet = |bits: u64| if decode(prim, bits).is_nan() { nan } else { bits };
    values.concat().into_iter().flat_map(around).map(quiet).flat_map(|bits| [bits, bits | sign]).collect()
}

/// Operands spread over all exponents, and over the places where each function is hardest.
fn operands(prim: Prim, count: usize) -> [Vec<u64>; 2] {
    let (marks, mut random) = (landmarks(prim), random_bits());
    let mut pairs: Vec<_> = marks.iter().flat_map(|x| marks.iter().map(move |y| (*x, *y))).collect();
    let mut unit = || random.next().expect("it never ends") as i64 as f64 / 2f64.powi(63);
    let range = if prim == F32 { 104.0 } else { 745.0 };
    for index in 0..count {
        let (a, b, c) = (unit(), unit(), unit());
        let x = match index % 8 {
            0 | 1 => (a * range).exp().copysign(c),
            2 => a * range,
            3 => a * 8.0,
            4 | 5 => a * 1.5,
            6 => 1.0 + a * (-20.0 * c.abs()).exp(),
            _ => (a * (30.0 * c.abs()).exp()).round() * FRAC_PI_2,
        };
        let x = decode(prim, encode(prim, x));
        let y = match index / 8 % 4 {
            0 => (b * range).exp(),
            1 => b * range / x.abs().ln(),
            2 => (b * 12.0).round(),
            _ => b * 2.0 * x,
        };
        pairs.push((encode(prim, x), encode(prim, y)));
    }
    <(Vec<_>, Vec<_>)>::from_iter(pairs).into()
}

fn evaluate(device: Device, lanes: u32, prim: Prim, [x, y]: &[Vec<u64>; 2], expansion: Expansion) -> Vec<u64> {
    device.map(lanes, &[(prim, x), (prim, y)], prim, |operands| vec![expansion(operands)]).remove(0)
}

/// The largest error, and where it is.
fn worst(prim: Prim, operands: &[Vec<u64>; 2], (_, expansion, double, quadruple): Function) -> (f64, f64, f64) {
    let results = evaluate(Device::Host, 8, prim, operands, expansion);
    let errors = (&results, &operands[0], &operands[1]).into_par_iter().map(|(got, x, y)| {
        let [got, x, y] = [got, x, y].map(|bits| decode(prim, *bits));
        let wanted = if prim == F32 { (double(x, y), 0.0) } else { quad::split(quadruple(quad::of(x), quad::of(y))) };
        (ulps(prim, got, wanted), x, y)
    });
    errors.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are operands")
}

fn sample_count() -> usize {
    std::env::var("HLO_ACCURACY_SAMPLES").map_or(400_000, |count| count.parse().unwrap())
}

#[test]
fn special_functions_agree_with_the_interpreter() {
    let mut failures = Vec::new();
    for (prim, (op, expansion)) in [F32, F64].into_iter().flat_map(|prim| SPECIAL.map(|it| (prim, it))) {
        let [mut x, mut y] = operands(prim, sample_count() / if op.arity() == 2 { 40 } else { 4 });
        if op.arity() == 2 {
            // Most orders have no value. The reference is slow, so few samples are spent on them.
            let order = |index: usize| (index % 23) as f64 + if index % 5 == 4 { 0.37 } else { 0.0 };
            let usual: Vec<u64> = (0..x.len()).map(|index| encode(prim, order(index))).collect();
            y = [&x[..], &y[..2000]].concat();
            x = [&usual[..], &x[..2000]].concat();
        }
        let operands = [x, y];
        let results = evaluate(Device::Host, 8, prim, &operands, expansion);
        let errors = (&results, &operands[0], &operands[1]).into_par_iter().map(|(got, x, y)| {
            let [got, x, y] = [got, x, y].map(|bits| decode(prim, *bits));
            let wanted = hlo_eval::evaluate_scalar(op, &[x, y].map(Scalar::from)[..op.arity()], F64.element());
            let wanted = wanted.expect("it takes floats").to_f64();
            // Terms of about this size cancel at the roots, which leaves `f64` an absolute error.
            let terms = match op {
                Elementwise::Lgamma | Elementwise::Digamma if prim == F64 => 8.0,
                Elementwise::Polygamma if prim == F64 && x == 0.0 => 8.0,
                Elementwise::Polygamma if y < 0.0 => libm::tgamma(x + 1.0) * x.exp2() * cancelling(prim),
                // It is a factorial times a zeta function, which may be subnormal.
                Elementwise::Polygamma if prim == F64 => libm::tgamma(x + 1.0) * f64::MIN_POSITIVE,
                Elementwise::Zeta if y < 0.0 => x.exp2() * cancelling(prim),
                _ => 0.0,
            };
            let error = if wanted.abs() < terms { ulps(prim, got - wanted + terms, (terms, 0.0)) } else { f64::NAN };
            (error.min(ulps(prim, got, (wanted, 0.0))), x, y)
        });
        let (error, x, y) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are operands");
        println!("{op:?} {prim}: {error:.2} ULP at {x:e}, {y:e}");
        if error > if prim == F32 { 4.0 } else { 32.0 } {
            failures.push((op, prim));
        }
    }
    assert_eq!(failures, []);
}

/// The rounding of an `f64` term, in last places of that term as a `prim`.
fn cancelling(prim: Prim) -> f64 {
    if prim == F32 { 2f64.powi(-24) } else { 1.0 }
}

#[test]
fn every_function_is_within_four_ulp() {
    let count = sample_count();
    let mut failures = Vec::new();
    // Quadruple precision is slow.
    for (prim, count) in [(F32, count), (F64, count / 10)] {
        let operands = operands(prim, count);
        for function @ (name, ..) in UNARY.into_iter().chain(BINARY) {
            let (error, x, y) = worst(prim, &operands, function);
            println!("{name} {prim}: {error:.2} ULP at {x:e}, {y:e}");
            if error > if name == "fmod" { 0.0 } else { 4.0 } {
                failures.push((name, prim));
            }
        }
    }
    assert_eq!(failures, []);
}

#[test]
fn every_device_and_lane_count_gives_the_same_bits() {
    for prim in [F32, F64] {
        let operands = operands(prim, 2000);
        let special = SPECIAL[..4].iter().map(|(op, expansion)| (op.spec().name, *expansion));
        for (name, expansion) in UNARY.into_iter().chain(BINARY).map(|it| (it.0, it.1)).chain(special) {
            let results = |device, lanes| {
                let numbers = evaluate(device, lanes, prim, &operands, expansion).into_iter();
                numbers.map(|bits| (!decode(prim, bits).is_nan()).then_some(bits)).collect::<Vec<_>>()
            };
            let expected = results(Device::Host, 8);
            for (device, lanes) in DEVICES.into_iter().flat_map(|device| [(device, 1), (device, 3)]) {
                assert!(results(device, lanes) == expected, "{name} of {prim}x{lanes} on {device:?}");
            }
        }
    }
}

#[test]
fn results_that_people_know_are_exact() {
    let table = |prim, name: &str, cases: &[(f64, f64, f64)]| {
        let expansion = UNARY.into_iter().chain(BINARY).find(|entry| entry.0 == name).unwrap().1;
        let operands: (Vec<_>, Vec<_>) = cases.iter().map(|case| (encode(prim, case.0), encode(prim, case.1))).unzip();
        for (case, got) in cases.iter().zip(evaluate(Device::Host, 4, prim, &operands.into(), expansion)) {
            assert_eq!(decode(prim, got), case.2, "{name} of {prim}: {case:?}");
        }
    };
    for prim in [F32, F64] {
        let fits = |value: f64| decode(prim, encode(prim, value)) == value && value.abs() < 2f64.powi(53);
        let wholes = || (-200..=200).map(f64::from);
        let powers = wholes().flat_map(|x| (0..53).map(move |y| (x, f64::from(y), x.powi(y))));
        let roots = wholes().map(|x| (x * x, 0.5, x.abs()));
        let twos = (-149..128).map(|y| (2.0, f64::from(y), 2f64.powi(y)));
        table(prim, "pow", &powers.filter(|case| fits(case.2)).chain(roots).chain(twos).collect::<Vec<_>>());
        table(prim, "cbrt", &wholes().map(|x| (x * x * x, 0.0, x)).collect::<Vec<_>>());
        table(prim, "exp", &[(0.0, 0.0, 1.0)]);
        table(prim, "cos", &[(0.0, 0.0, 1.0)]);
        table(prim, "expm1", &[(-50.0, 0.0, -1.0), (f64::NEG_INFINITY, 0.0, -1.0)]);
        table(prim, "logistic", &[(0.0, 0.0, 0.5), (50.0, 0.0, 1.0), (f64::INFINITY, 0.0, 1.0)]);
        table(prim, "cosh", &[(0.0, 0.0, 1.0)]);
        table(prim, "erf", &[(6.0, 0.0, 1.0), (f64::NEG_INFINITY, 0.0, -1.0)]);
        table(prim, "erfc", &[(0.0, 0.0, 1.0), (f64::INFINITY, 0.0, 0.0), (-6.0, 0.0, 2.0)]);
        table(prim, "tanh", &[(20.0, 0.0, 1.0), (-20.0, 0.0, -1.0), (f64::INFINITY, 0.0, 1.0)]);
    }
}

#[test]
fn a_sine_and_a_cosine_share_a_reduction_that_is_in_scope() {
    let k = Builder::default();
    let x = k.load(k.buffer(Space::Input, F32, 1), k.int(Prim::I32, 0));
    k.when(x.gt(0.0), || _ = math::tan(x));
    _ = math::sin(x) + math::cos(x);
    let branches = k.finish(1, 1).body.into_iter().filter(|stmt| matches!(stmt, Stmt::If { .. }));
    assert_eq!(branches.count(), 2);
}

#[test]
fn a_scalar_operand_meets_every_lane() {
    let values: Vec<_> = [7.5, -2.0, 0.25, 3.0].map(|value| encode(F32, value)).into();
    for (name, expansion, ..) in BINARY {
        let results = Device::Host.map(4, &[(F32, &values)], F32, |x| {
            let (vector, scalar) = (x[0], x[0].extract(3, 1));
            [[scalar, vector], [scalar.splat(4), vector], [vector, scalar], [vector, scalar.splat(4)]]
                .map(|operands| expansion(&operands))
                .into()
        });
        assert!(results[0] == results[1] && results[2] == results[3], "{name}");
    }
}
