//! Telling an activation by its values.
//!
//! Exporters write `erf` as one of several polynomials, and `-O` rewrites those again, so no list of spellings would
//! last. The ops are run on probes instead. Only a name depends on the outcome: the decomposition keeps the ops.

use std::sync::LazyLock;

use hlo_analysis::uniform_constant;
use hlo_eval::{compare_scalars, evaluate_scalar};
use hlo_ir::ElementType::{self, BF16, F16, F64};
use hlo_ir::{Function, Module, Op, OpKind, Scalar, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::table::{Activation, definitions};
use super::{is_coarse, is_reshaping, transparent_callee};
use crate::rewrite::{Head, Pattern};

/// How many ops one search runs, those of callees included.
const MAX_OPS: usize = 400;
/// Admits a polynomial that is as good as `f32`. The two forms of gelu are up to 4e-4 apart.
const TOLERANCE: f64 = 2e-5;
/// For 16-bit types, whose polynomials are shorter. The nearest activation wins.
const NARROW_TOLERANCE: f64 = 1e-3;
/// What an approximation of `erf` may lack of 1, which `x` then multiplies.
const SLOPE_TOLERANCE: f64 = 1e-6;

/// Dense where activations bend, and far out, where a cap or a leak shows.
static PROBES: LazyLock<Samples> = LazyLock::new(|| {
    let exponents = (-6..=12).map(|step| f64::from(step) / 3.0).chain([-12, -8, -4, 6, 10, 16, 30, 60].map(f64::from));
    exponents.map(f64::exp2).flat_map(|size| [size, -size]).chain([0.0]).map(Scalar::from).collect()
});

/// Each activation at the probes, with its constants rounded to each type.
static REFERENCES: LazyLock<Vec<(Activation, ElementType, Samples)>> = LazyLock::new(|| {
    let rounded = |(activation, pattern): (Activation, Pattern)| {
        [F64, BF16, F16].map(|to| (activation, to, PROBES.iter().map(|x| evaluate(&pattern, *x, to)).collect()))
    };
    definitions().into_iter().flat_map(rounded).collect()
});

/// A value at each probe, or just one if it is a constant. Floats are `f64`.
type Samples = Vec<Scalar>;

fn evaluate(pattern: &Pattern, x: Scalar, constants: ElementType) -> Scalar {
    match pattern {
        Pattern::Number(number) => Scalar::from_f64(constants, *number).convert(F64),
        Pattern::Op(Head::Elementwise(op), operands) => {
            let operands = Vec::from_iter(operands.iter().map(|operand| evaluate(operand, x, constants)));
            evaluate_scalar(*op, &operands, F64).expect("a definition has only float ops")
        }
        _ => x,
    }
}

/// Each activation of `x` that is the only use of `x` and of every value on the way, with its ops in order.
pub fn activations_of(module: &Module, function: &Function, x: Value) -> Vec<(Activation, Vec<Op>)> {
    let mut sampler = Sampler { module, ops_left: MAX_OPS, is_narrow: false };
    let (mut samples, mut values, mut ops) = (FxHashMap::from_iter([(x, PROBES.clone())]), vec![x], Vec::new());
    let region = function.defining_op(x).and_then(|op| function.parent(op));
    let mut visited = 0;
    while let Some(&value) = values.get(visited) {
        for op in function.uses(value).iter().take(MAX_OPS).map(|by| by.op) {
            if function.parent(op) == region
                && !ops.contains(&op)
                && let Some(result) = sampler.run(function, op, &samples)
            {
                samples.insert(function.result(op), result);
                values.push(function.result(op));
                ops.push(op);
            }
        }
        visited += 1;
    }
    let ending_at = |last: usize| {
        let activation = nearest(&samples[&function.result(ops[last])], sampler.is_narrow)?;
        Some((activation, closed_cone(function, x, &ops[..=last])?))
    };
    (0..ops.len()).filter_map(ending_at).collect()
}

fn nearest(found: &Samples, is_narrow: bool) -> Option<Activation> {
    let tolerance = if is_narrow { NARROW_TOLERANCE } else { TOLERANCE };
    let distance = |expected: &Samples| {
        let mut points = PROBES.iter().zip(found).zip(expected);
        points.try_fold(0.0, |sum, ((x, found), expected)| {
            let allowed = tolerance * expected.to_f64().abs().max(1.0) + SLOPE_TOLERANCE * x.to_f64().abs();
            let error = (found.to_f64() - expected.to_f64()).abs() / allowed;
            (error <= 1.0 && found.ty() == F64).then_some(sum + error)
        })
    };
    let references = REFERENCES.iter().filter(|(_, constants, _)| is_narrow || *constants == F64);
    let near = references.filter_map(|(activation, _, expected)| Some((*activation, distance(expected)?)));
    near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(activation, _)| activation).filter(|_| found.len() > 1)
}

/// The last of `ops` and those that it needs, if nothing else uses them or `x`.
fn closed_cone(function: &Function, x: Value, ops: &[Op]) -> Option<Vec<Op>> {
    let (last, earlier) = ops.split_last()?;
    let mut cone = FxHashSet::from_iter([*last]);
    let inside = |cone: &FxHashSet<Op>, value| function.uses(value).iter().filter(|by| cone.contains(&by.op)).count();
    for &op in earlier.iter().rev() {
        match inside(&cone, function.result(op)) {
            0 => {}
            uses if uses == function.uses(function.result(op)).len() => _ = cone.insert(op),
            _ => return None,
        }
    }
    (inside(&cone, x) == function.uses(x).len()).then(|| ops.iter().copied().filter(|op| cone.contains(op)).collect())
}

/// The value of every element of a tensor of static shape, also where it is a function of one, as in `rsqrt(2)`.
pub fn constant(function: &Function, value: Value) -> Option<Scalar> {
    let element = function.ty(value).as_static_tensor()?.element();
    uniform_constant(function, value).or_else(|| {
        let op = function.defining_op(value)?;
        match (function.kind(op), function.operands(op)) {
            (OpKind::Elementwise(op), [x]) => evaluate_scalar(*op, &[uniform_constant(function, *x)?], element),
            _ => None,
        }
    })
}

struct Sampler<'a> {
    module: &'a Module,
    ops_left: usize,
    /// Whether it has met a 16-bit float.
    is_narrow: bool,
}

impl Sampler<'_> {
    /// `None` unless `op` works on each element alone, and its operands are constants or in `known`.
    fn run(&mut self, function: &Function, op: Op, known: &FxHashMap<Value, Samples>) -> Option<Samples> {
        (function.results(op).len() == 1 && function.op_attributes(op).is_empty()).then_some(())?;
        let element = function.ty(function.result(op)).as_static_tensor()?.element();
        if let Some(constant) = constant(function, function.result(op)) {
            return Some(widened(constant));
        }
        let operand = |value| known.get(value).cloned().or_else(|| constant(function, *value).map(widened));
        let operands: Vec<Samples> = function.operands(op).iter().map(operand).collect::<Option<_>>()?;
        self.ops_left = self.ops_left.checked_sub(1).filter(|_| !element.is_complex() && !is_coarse(element))?;
        self.is_narrow |= matches!(element, BF16 | F16);
        let probes = 0..operands.iter().map(Vec::len).max()?;
        let at = |probe: usize| Vec::from_iter(operands.iter().map(|samples| samples[probe % samples.len()]));
        match function.kind(op) {
            OpKind::Elementwise(op) => {
                probes.map(|probe| evaluate_scalar(*op, &at(probe), wide_type(element))).collect()
            }
            OpKind::Compare(op) => Some(probes.map(at).map(|x| compare_scalars(op, x[0], x[1]).into()).collect()),
            OpKind::BroadcastInDim(_) if probes.len() == 1 => Some(operands[0].clone()),
            _ if is_reshaping(function, op) => Some(operands[0].clone()),
            kind => self.call(transparent_callee(self.module, kind)?, operands),
        }
    }

    fn call(&mut self, callee: &Function, arguments: Vec<Samples>) -> Option<Samples> {
        let body = callee.body();
        let mut known: FxHashMap<Value, Samples> = callee.arguments(body).iter().copied().zip(arguments).collect();
        for op in callee.ops(body).filter(|op| Some(*op) != callee.last_op(body)) {
            let result = self.run(callee, op, &known)?;
            known.insert(callee.result(op), result);
        }
        known.remove(callee.returned(body).first()?)
    }
}

fn wide_type(element: ElementType) -> ElementType {
    if element.is_float() { F64 } else { element }
}

fn widened(constant: Scalar) -> Samples {
    vec![constant.convert(wide_type(constant.ty()))]
}
