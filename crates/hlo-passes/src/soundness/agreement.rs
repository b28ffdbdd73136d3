//! How closely the two sides of a rule must agree in each mode.

use std::fmt;

use hlo_ir::{ElementType, FpMode, Literal, Module, Scalar, Type};

use super::example::{Example, Rewritten, main};
use crate::{Condition, Pattern};

/// How many last places a change of rounding may cost.
const ROUNDINGS: f64 = 8.0;
/// How many counterexamples are compared for the simplest.
const MAX_COMPARED: usize = 4096;

/// Values on which the two sides of a rule differ.
pub struct Counterexample {
    /// One element of each, for an elementwise rule.
    values: Vec<(Pattern, Literal)>,
    /// Of the pattern, and of the replacement.
    results: [Literal; 2],
}

impl Counterexample {
    /// Whether the two sides differ only in the signs of zeros.
    pub fn is_zero_sign(&self) -> bool {
        let [expected, found] = &self.results;
        expected.elements().zip(found.elements()).all(|(a, b)| a == b || a.ty().is_float() && a.to_f64() == b.to_f64())
    }

    /// Whether the two sides are finite, and a few roundings apart.
    pub fn is_rounding(&self) -> bool {
        let [expected, found] = &self.results;
        let is_finite = |it: Scalar| it.ty().is_float() && it.to_f64().is_finite();
        expected
            .elements()
            .zip(found.elements())
            .all(|(a, b)| is_finite(a) && is_finite(b) && is_close(a, b.to_f64(), 0.0))
    }

    /// The lowest is the easiest to check by hand.
    pub fn difficulty(&self) -> f64 {
        let of_element = |it: Scalar| match it.to_f64() {
            0.0 => 0.5 * f64::from(it.to_f64().is_sign_negative()),
            value if value.is_finite() => {
                1.0 + value.abs().log2().abs() + f64::from(value < 0.0) + f64::from(value.fract() != 0.0)
            }
            _ => 20.0,
        };
        let values = self.values.iter().flat_map(|(_, value)| value.elements());
        values.map(of_element).sum::<f64>() + 8.0 * f64::from(self.is_zero_sign())
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = Vec::from_iter(self.values.iter().map(|(name, value)| format!("{name} = {}", shown(value))));
        let [expected, found] = self.results.each_ref().map(shown);
        let place = if values.is_empty() { String::new() } else { format!("at {}, ", values.join(", ")) };
        write!(f, "{place}the pattern gives {expected} and the replacement {found}")
    }
}

fn shown(value: &Literal) -> String {
    let number = |it: Scalar| {
        let text =
            if it.ty().bits() <= 32 { format!("{:?}", it.to_f64() as f32) } else { format!("{:?}", it.to_f64()) };
        text.trim_end_matches(".0").to_owned()
    };
    let element = |it: Scalar| match it.ty() {
        ElementType::Bool => (it.to_int() != 0).to_string(),
        ty if ty.is_complex() => format!("({}, {})", number(it.parts().0), number(it.parts().1)),
        ty if ty.is_float() => number(it),
        _ => it.to_int().to_string(),
    };
    let rows = |items: Vec<String>, size: &i64| {
        items.chunks(*size as usize).map(|row| format!("[{}]", row.join(", "))).collect()
    };
    value.ty().shape().iter().rev().fold(value.elements().map(element).collect(), rows).concat()
}

/// The simplest inputs on which the results differ by more than the mode and the rule's conditions allow.
pub fn counterexample(example: &Example, after: &Rewritten, conditions: &[Condition]) -> Option<Counterexample> {
    let rounds = after.fp == FpMode::Safe && conditions.iter().any(|condition| condition.name == "may_round");
    let zeros_may_differ = example.observer.is_blind_in(after.fp);
    let constants = Vec::from_iter(example.constants.iter().map(|(_, constant)| *constant));
    // Integers wrap in every mode.
    let (function, is_inexact) =
        (main(&example.module), |ty: &Type| ty.as_tensor().is_some_and(|ty| ty.element().integer_bounds().is_none()));
    let mut values = function.walk(function.body()).flat_map(|op| function.operands(op));
    let is_lax = after.fp == FpMode::Fast && values.any(|value| is_inexact(function.ty(*value)));
    example.inputs().into_iter().find_map(|inputs| {
        let results = [&example.module, &after.module].map(|module| run(module, &inputs));
        // An element of a shaped result may depend on any element of the inputs.
        let part =
            |tensor: &Literal, at: usize| if example.rows.is_some() { tensor.get(at).into() } else { tensor.clone() };
        let largest = results[0]
            .elements()
            .map(|it| it.to_f64().abs())
            .filter(|it| it.is_finite() && example.rows.is_none())
            .fold(0.0, f64::max);
        let agree = |at: usize, a: Scalar, b: Scalar| {
            let (x, y) = (a.to_f64(), b.to_f64());
            let operands = || inputs.iter().flat_map(move |input| Vec::from_iter(Literal::elements(&part(input, at))));
            a == b
                || x.is_nan() && y.is_nan()
                || zeros_may_differ && x == 0.0 && y == 0.0
                || rounds && is_close(a, y, 0.0)
                || is_lax
                    && (example.rows.is_none() && y.is_finite() && is_close(a, y, largest)
                        || agrees_if_finite(a, y, operands(), &constants))
        };
        let differs = |at: &usize| {
            let [a, b] = results.each_ref().map(|result| result.get(*at));
            a != b && !(agree(*at, a.parts().0, b.parts().0) && agree(*at, a.parts().1, b.parts().1))
        };
        let found = |at: usize| {
            let variables = example.variables.iter().cloned().zip(inputs.iter().map(|input| part(input, at)));
            let constants = example.constants.iter().map(|(name, constant)| (name.clone(), (*constant).into()));
            Counterexample {
                values: variables.chain(constants).collect(),
                results: results.each_ref().map(|it| part(it, at)),
            }
        };
        let places = (results[0] != results[1]).then(|| 0..results[0].len())?;
        places.filter(differs).take(MAX_COMPARED).map(found).min_by(|a, b| a.difficulty().total_cmp(&b.difficulty()))
    })
}

pub fn run(module: &Module, inputs: &[Literal]) -> Literal {
    hlo_eval::evaluate(module, main(module), inputs).expect("a verified example runs").remove(0)
}

/// `scale` is the size of terms that may have cancelled.
fn is_close(expected: Scalar, found: f64, scale: f64) -> bool {
    let Some(format) = expected.ty().float_format() else { return false };
    let [x, y] = [expected.to_f64(), found].map(|it| it.clamp(-format.largest_finite(), format.largest_finite()));
    let last_place = x.abs().max(scale) * 0.5f64.powi(format.mantissa_bits as i32);
    (x - y).abs() <= ROUNDINGS * last_place + format.smallest_normal()
}

/// `fast` promises nothing where a value overflows, underflows or is NaN, so only moderate inputs count in full,
/// and those that cancel a constant.
fn agrees_if_finite(expected: Scalar, found: f64, inputs: impl Iterator<Item = Scalar>, constants: &[Scalar]) -> bool {
    let size = |value: &Scalar| value.to_f64().abs();
    let sizes: Vec<f64> = inputs.map(|input| size(&input)).collect();
    let counts = |it: &f64| *it == 0.0 || (0.25..=8.0).contains(it) || constants.iter().any(|c| size(c) == *it);
    let scale = sizes.iter().copied().chain(constants.iter().map(size)).fold(1.0, f64::max);
    let may_underflow = constants.iter().any(|constant| size(constant) != 0.0 && size(constant) < 0.25);
    if !sizes.iter().all(counts) {
        return !is_far(expected, found, &sizes, scale);
    }
    // The largest finite value is one rounding from infinity.
    !expected.to_f64().is_finite()
        || is_close(expected, found, 0.0)
        || found.is_finite() && (may_underflow || is_close(expected, found, scale * scale.min(8.0)))
}

/// Whether inputs of any ordinary size give finite results that no rounding, however magnified, sets so far apart.
fn is_far(expected: Scalar, found: f64, sizes: &[f64], scale: f64) -> bool {
    let (x, is_ordinary) = (expected.to_f64(), |size: &f64| *size == 0.0 || (1e-3..1e7).contains(size));
    let is_wide = expected.ty().bits() >= 32 && sizes.iter().chain([&scale]).all(is_ordinary);
    is_wide
        && x.is_finite()
        && found.is_finite()
        && (x - found).abs() > x.abs() / 100.0
        && !is_close(expected, found, scale * scale)
}
