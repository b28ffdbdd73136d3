//! Whether the body of a reduction may be applied as a tree.
//!
//! The specification allows that for any body, if the leaves stay in order. But a body such as `acc + x * x` is written
//! to be folded from the left, as the interpreter does, so one that fails on a sample keeps that order.

use hlo_eval::{compare_scalars, evaluate_scalar};
use hlo_ir::{ElementClass, ElementType, Elementwise, Function, OpKind, Region, Scalar, Value};
use rustc_hash::FxHashMap;

const TRIALS: usize = 96;
/// Floats are evaluated as `f64`, so this has to cover only the rounding of the body's constants.
const TOLERANCE: f64 = 1e-6;
/// The sizes of the samples, trial by trial. Small whole numbers tie, and large ones reach a clamp.
const SCALES: [f64; 8] = [1.0, 2.0, 1.0, 3.0, 0.9, 7.7, 300.3, 1e12];

/// Whether `(a . b) . c` and `a . (b . c)` agree on a fixed set of finite samples. `body` takes the accumulators and
/// then the elements, as that of a `reduce` does.
pub fn is_associative(function: &Function, body: Region) -> bool {
    use Elementwise::{Add, And, Maximum, Minimum, Multiply, Or, Xor};
    matches!(function.combiner(body), Some(Add | And | Maximum | Minimum | Multiply | Or | Xor))
        || Body::decode(function, body).is_some_and(|body| body.passes_trials())
}

/// Each value has a register, and the arguments have the first ones.
#[derive(Default)]
struct Body<'a> {
    registers: Vec<Scalar>,
    numbers: FxHashMap<Value, usize>,
    /// An op, the registers of its operands, and that of its result.
    steps: Vec<(&'a OpKind, Vec<usize>, usize)>,
    results: Vec<usize>,
    constants: Vec<f64>,
}

impl<'a> Body<'a> {
    fn decode(function: &'a Function, region: Region) -> Option<Self> {
        let (mut body, arguments) = (Self::default(), function.arguments(region));
        for argument in arguments {
            body.define(*argument, Scalar::zero(working_type(function, *argument)?));
        }
        let results = function.returned(region).iter().map(|result| body.register(function, *result));
        body.results = results.collect::<Option<_>>()?;
        (arguments.len() == 2 * body.results.len()).then_some(body)
    }

    fn define(&mut self, value: Value, content: Scalar) -> usize {
        self.numbers.insert(value, self.registers.len());
        self.registers.push(content);
        self.registers.len() - 1
    }

    /// Adds the steps that compute `value`, inside the body or before it.
    fn register(&mut self, function: &'a Function, value: Value) -> Option<usize> {
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            if self.numbers.contains_key(&value) {
                continue;
            }
            let (op, ty) = (function.defining_op(value)?, working_type(function, value)?);
            let operands = function.operands(op);
            if let Some(missing) = operands.iter().find(|operand| !self.numbers.contains_key(operand)) {
                pending.extend([value, *missing]);
                continue;
            }
            let operands: Vec<usize> = operands.iter().map(|operand| self.numbers[operand]).collect();
            match function.kind(op) {
                OpKind::Constant(constant) => {
                    let constant = constant.value.get(0).convert(ty);
                    self.constants.push(constant.convert(ElementType::F64).to_f64());
                    self.define(value, constant);
                }
                OpKind::BroadcastInDim(_) | OpKind::Reshape(_) => drop(self.numbers.insert(value, operands[0])),
                kind @ (OpKind::Elementwise(_) | OpKind::Compare(_)) => {
                    let result = self.define(value, Scalar::zero(ty));
                    self.steps.push((kind, operands, result));
                }
                _ => return None,
            }
        }
        Some(self.numbers[&value])
    }

    fn apply(&self, left: &[Scalar], right: &[Scalar]) -> Option<Vec<Scalar>> {
        let mut registers = [left, right, &self.registers[2 * left.len()..]].concat();
        for (kind, operands, result) in &self.steps {
            let x = [0, 1, 2].map(|place| registers[operands[place.min(operands.len() - 1)]]);
            registers[*result] = match kind {
                OpKind::Elementwise(op) => evaluate_scalar(*op, &x[..operands.len()], registers[*result].ty())?,
                OpKind::Compare(compare) => compare_scalars(compare, x[0], x[1]).into(),
                _ => return None,
            };
        }
        Some(self.results.iter().map(|result| registers[*result]).collect())
    }

    /// A plain sum in a body that divides, such as the count of a running mean, is never meant to be negative.
    fn is_count(&self, place: usize) -> bool {
        let is = |kind: &OpKind, op| matches!(kind, OpKind::Elementwise(found) if *found == op);
        let sums = |(kind, operands, result): &(&OpKind, Vec<usize>, usize)| {
            let terms = [place, place + self.results.len()];
            is(kind, Elementwise::Add) && *result == self.results[place] && terms.iter().all(|it| operands.contains(it))
        };
        self.steps.iter().any(sums) && self.steps.iter().any(|step| is(step.0, Elementwise::Divide))
    }

    fn passes_trials(&self) -> bool {
        let counts: Vec<bool> = (0..self.results.len()).map(|place| self.is_count(place)).collect();
        // Samples also reach past each constant, which may be a threshold.
        let thresholds = self.constants.iter().filter(|it| it.is_normal()).map(|it| 1.5 * it.abs());
        let scales: Vec<f64> = SCALES.into_iter().chain(thresholds.take(SCALES.len())).collect();
        let (mut samples, mut finite_trials) = (Samples(1), 0);
        for scale in scales.into_iter().cycle().take(TRIALS) {
            let [a, b, c] = [(); 3].map(|()| {
                let types = self.registers.iter().map(|register| register.ty());
                Vec::from_iter(types.zip(&counts).map(|(ty, is_count)| samples.next(ty, scale, *is_count)))
            });
            let left = self.apply(&a, &b).and_then(|first| self.apply(&first, &c));
            let right = self.apply(&b, &c).and_then(|last| self.apply(&a, &last));
            let (Some(left), Some(right)) = (left, right) else { return false };
            if left.iter().chain(&right).all(|value| size(*value).is_finite()) {
                finite_trials += 1;
                if !left.iter().zip(&right).all(|(left, right)| agree(*left, *right, scale)) {
                    return false;
                }
            }
        }
        finite_trials >= TRIALS / 4
    }
}

/// Floats are held at their widest, so that rounding cannot hide a difference or pass for one.
fn working_type(function: &Function, value: Value) -> Option<ElementType> {
    let element = function.ty(value).as_tensor().filter(|ty| ty.rank() == 0)?.element();
    Some(match element.class() {
        ElementClass::Float => ElementType::F64,
        ElementClass::Complex => ElementType::C128,
        _ => element,
    })
}

fn parts(value: Scalar) -> [f64; 2] {
    let parts: [Scalar; 2] = value.convert(ElementType::C128).parts().into();
    parts.map(Scalar::to_f64)
}

fn size(value: Scalar) -> f64 {
    parts(value).iter().map(|part| part.abs()).sum()
}

fn agree(left: Scalar, right: Scalar, scale: f64) -> bool {
    let is_near = |(a, b): (f64, f64)| (a - b).abs() <= TOLERANCE * size(left).max(scale);
    let is_exact = !left.ty().is_float() && !left.ty().is_complex();
    if is_exact { left.bits() == right.bits() } else { parts(left).into_iter().zip(parts(right)).all(is_near) }
}

/// A linear congruential generator.
struct Samples(u64);

impl Samples {
    /// Between -1 and 1.
    fn fraction(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 as i64 >> 11) as f64 / (1u64 << 52) as f64
    }

    fn next(&mut self, ty: ElementType, scale: f64, is_count: bool) -> Scalar {
        let [real, imaginary] = [self.fraction(), self.fraction()].map(|fraction| match scale.fract() {
            _ if is_count => (fraction.abs() * 9.0).floor() + 1.0,
            0.0 => (fraction * (scale + 0.49)).round() + 0.0,
            _ => fraction * scale,
        });
        match ty.class() {
            ElementClass::Bool => (real > 0.0).into(),
            ElementClass::Float => Scalar::from_f64(ty, real),
            ElementClass::Complex => Scalar::from_parts(ty, real, imaginary),
            ElementClass::Signed | ElementClass::Unsigned => Scalar::from_int(ty, real as i128),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The accumulators are `%a0`, `%a1` and so on, and the elements `%b0` and so on. Ops have their short names.
    fn holds(types: &[&str], ops: &str, results: &str) -> bool {
        let list = |each: &dyn Fn(usize, &str) -> String| {
            Vec::from_iter(types.iter().enumerate().map(|(place, ty)| each(place, ty))).join(", ")
        };
        let arguments = ["a", "b"].map(|side| list(&|place, ty| format!("%{side}{place}: tensor<{ty}>"))).join(", ");
        let result_types = list(&|_, ty| format!("tensor<{ty}>"));
        let ops = (ops.replace("= ", "= stablehlo.").replace(":cf", ": (tensor<f32>, tensor<f32>) -> tensor<i1>"))
            .replace(":ci", ": (tensor<i32>, tensor<i32>) -> tensor<i1>")
            .replace(":sf", ": tensor<i1>, tensor<f32>")
            .replace(":si", ": tensor<i1>, tensor<i32>");
        let ops = ops.replace(":f", ": tensor<f32>").replace(":i", ": tensor<i32>").replace(":b", ": tensor<i1>");
        let text =
            format!("func.func @f({arguments}) -> ({result_types}) {{ {ops} return {results} : {result_types} }}");
        let module = hlo_syntax::parse(&text).unwrap_or_else(|error| panic!("{error:?}\n{text}"));
        let function = module.functions().next().unwrap();
        is_associative(function, function.body())
    }

    #[test]
    fn folds_from_the_left_are_refused() {
        assert!(!holds(&["f32"], "%0 = subtract %a0, %b0 :f", "%0"));
        assert!(!holds(&["f32"], "%0 = multiply %b0, %b0 :f %1 = add %a0, %0 :f", "%1"));
        assert!(!holds(&["f32"], "%0 = abs %b0 :f %1 = maximum %a0, %0 :f", "%1"));
        assert!(!holds(&["f32"], "%c = constant dense<0.9999> :f %0 = multiply %a0, %c :f %1 = add %0, %b0 :f", "%1"));
        assert!(!holds(&["i32"], "%c = constant dense<99999> :i %0 = add %a0, %b0 :i %1 = minimum %0, %c :i", "%1"));
        assert!(!holds(&["f32", "f32"], "%0 = add %a0, %b0 :f %1 = maximum %a1, %0 :f", "%0, %1"));
    }

    #[test]
    fn extremes_with_their_index() {
        let first = "%0 = compare GE, %a0, %b0 :cf %1 = select %0, %a0, %b0 :sf %2 = select %0, %a1, %b1 :si";
        assert!(holds(&["f32", "i32"], first, "%1, %2"));
        let argmax = "%0 = compare GT, %a0, %b0 :cf %1 = compare NE, %a0, %a0 :cf %2 = or %0, %1 :b
            %3 = compare EQ, %a0, %b0 :cf %4 = compare LT, %a1, %b1 :ci %5 = and %3, %4 :b %6 = or %2, %5 :b
            %7 = select %2, %a0, %b0 :sf %8 = select %6, %a1, %b1 :si";
        assert!(holds(&["f32", "i32"], argmax, "%7, %8"));
        // Only a tie shows this one.
        assert!(!holds(
            &["f32", "i32"],
            &format!("%9 = subtract %a1, %b1 :i {argmax} %r = select %3, %9, %8 :si"),
            "%7, %r"
        ));
    }

    #[test]
    fn logaddexp_recurrences_and_moments() {
        let logaddexp = "%0 = maximum %a0, %b0 :f %1 = subtract %a0, %b0 :f %2 = abs %1 :f %3 = negate %2 :f
            %4 = exponential %3 :f %5 = log_plus_one %4 :f %6 = add %0, %5 :f";
        assert!(holds(&["f32"], logaddexp, "%6"));
        let linear = "%0 = multiply %a0, %b0 :f %1 = multiply %a1, %b0 :f %2 = add %1, %b1 :f";
        assert!(holds(&["f32", "f32"], linear, "%0, %2"));
        let welford = "%one = constant dense<1.0> :f %n = add %a0, %b0 :f %0 = maximum %n, %one :f
            %d = subtract %b1, %a1 :f %w = divide %b0, %0 :f %1 = multiply %d, %w :f %mean = add %a1, %1 :f
            %2 = multiply %d, %1 :f %3 = multiply %2, %a0 :f %4 = add %a2, %b2 :f %m2 = add %4, %3 :f";
        assert!(holds(&["f32"; 3], welford, "%n, %mean, %m2"));
    }
}
