//! How closely the two sides of a rule must agree in each mode.

use hlo_generate::is_same;
use hlo_ir::{FpMode, Literal, Module, Scalar};
use hlo_passes::Condition;

use crate::example::{Example, Rewritten, main};

/// How many last places a change of rounding may cost.
const ROUNDINGS: f64 = 8.0;

/// Describes inputs on which the results differ by more than the mode and the rule's conditions allow.
pub fn counterexample(example: &Example, after: &Rewritten, conditions: &[Condition]) -> Option<String> {
    let inputs = example.inputs();
    let [expected, found] = [&example.module, &after.module].map(|module| run(module, &inputs));
    let rounds = after.fp == FpMode::Safe && conditions.iter().any(|condition| condition.name == "may_round");
    let zeros_may_differ = example.observer.is_blind_in(after.fp);
    let operands = |row| inputs.iter().map(move |input| input.get(row));
    let agree = |row: usize, a: Scalar, b: Scalar| {
        let (x, y) = (a.to_f64(), b.to_f64());
        is_same(a, b)
            || zeros_may_differ && x == 0.0 && y == 0.0
            || rounds && is_close(a, y, 0.0)
            || after.fp == FpMode::Fast && agrees_if_finite(a, y, operands(row), &example.constants)
    };
    let differs = |row: &usize| {
        let (a, b) = (expected.get(*row), found.get(*row));
        a != b && !(agree(*row, a.parts().0, b.parts().0) && agree(*row, a.parts().1, b.parts().1))
    };
    let row = (expected != found).then(|| (0..expected.len()).find(differs))??;
    let (inputs, results): (Vec<_>, _) = (operands(row).map(Scalar::to_f64).collect(), [&expected, &found]);
    Some(format!("in {:?}, {inputs:?} gives {:?}", after.fp, results.map(|result| result.get(row).to_f64())))
}

pub fn run(module: &Module, inputs: &[Literal]) -> Literal {
    hlo_eval::evaluate(module, main(module), inputs).expect("it runs").remove(0)
}

/// `scale` is the size of terms that may have cancelled.
fn is_close(expected: Scalar, found: f64, scale: f64) -> bool {
    let Some(format) = expected.ty().float_format() else { return false };
    let [x, y] = [expected.to_f64(), found].map(|it| it.clamp(-format.largest_finite(), format.largest_finite()));
    let last_place = x.abs().max(scale) * 0.5f64.powi(format.mantissa_bits as i32);
    (x - y).abs() <= ROUNDINGS * last_place + format.smallest_normal()
}

/// `fast` promises nothing where a value overflows, underflows or is NaN, so only moderate inputs count, and those
/// that cancel a constant.
fn agrees_if_finite(expected: Scalar, found: f64, inputs: impl Iterator<Item = Scalar>, constants: &[Scalar]) -> bool {
    let size = |value: &Scalar| value.to_f64().abs();
    let sizes: Vec<f64> = inputs.map(|input| size(&input)).collect();
    let counts = |it: &f64| *it == 0.0 || (0.25..=8.0).contains(it) || constants.iter().any(|c| size(c) == *it);
    let scale = sizes.iter().copied().chain(constants.iter().map(size)).fold(1.0, f64::max);
    let may_underflow = constants.iter().any(|constant| size(constant) != 0.0 && size(constant) < 0.25);
    !sizes.iter().all(counts)
        || !expected.to_f64().is_finite()
        || found.is_finite() && (may_underflow || is_close(expected, found, scale * scale.min(8.0)))
}
