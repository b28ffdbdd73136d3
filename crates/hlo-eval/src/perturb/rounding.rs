//! How much each op may err.

use hlo_ir::ops::{Broadcasted, ComputeType, Precision as Stated};
use hlo_ir::{ElementType, Elementwise, FpMode, Function, Id, LinearAlgebra, Literal, Op, OpKind, Trait, Value};

use super::noise::{Noise, Precision};
use super::sum::{addition_with_error, sum_with_error};
use super::{Leeway, Run};
use crate::error::Result;

/// A fused multiply-add, a merged scale and a reciprocal cost a last place or two, and a function four. Errors that
/// small would often cancel, and many runs be needed to show them.
const PLACES: f64 = 8.0;
/// These are from `docs/accuracy.md`.
const SPECIAL_PLACES: f64 = 32.0;
const COMPLEX128_PLACES: f64 = 4096.0;
const TF32_MANTISSA_BITS: u32 = 10;
const BF16_MANTISSA_BITS: u32 = 7;

#[derive(Clone, Copy)]
pub(crate) enum Rounding {
    /// Errs by so many last places of its result, or of `least_size` if terms cancel inside it.
    Relative { places: f64, least_size: f64, zeros: Zeros },
    /// An addition that may be reassociated.
    Addition,
    /// Adds its terms in any order. Its factors may be rounded to so many bits of mantissa.
    Sum { factor_bits: Option<u32> },
    /// Takes many steps, and is backward stable: it gives the rounded result for nearby operands. Without a count of
    /// `steps`, there is one for each operand element that a result element stands for.
    Algorithm { steps: Option<usize> },
}

impl Rounding {
    /// `None` for an op with one right result.
    pub(super) fn of(function: &Function, op: Op, leeway: Leeway) -> Option<Self> {
        let element_of = |value: Value| Some(function.ty(value).expressed_tensor()?.element());
        let element = function.results(op).filter_map(element_of).find(|element| element.real_part().is_float())?;
        let operands = Vec::from_iter(function.operands(op).iter().map(|operand| element_of(*operand)));
        let operands: Vec<ElementType> = operands.into_iter().collect::<Option<_>>()?;
        let kind = function.kind(op).plain();
        // An FMA breaks a tie the other way. Errors in the product alone would show that only by chance.
        if leeway.fp == FpMode::Safe && element.bits() >= 32 && products_added(function, op) == 1 {
            return Some(Self::Relative { places: 1.0, least_size: 0.0, zeros: Zeros::Exact });
        }
        // An online softmax rounds its weights before it knows their scale.
        if leeway.fp == FpMode::Safe && element.bits() == 16 && rounds_weights(function, op) {
            return Some(Self::Relative { places: 0.0, least_size: 0.0, zeros: Zeros::Exact });
        }
        if let Some(op) = elementwise(kind) {
            return Self::of_elementwise(op, *operands.first()?, element, leeway);
        }
        let (sum, algorithm) = (Self::Sum { factor_bits: None }, Self::Algorithm { steps: None });
        let fast_tf32 = |stated: &Option<Vec<Stated>>| {
            let is_highest = stated.iter().flatten().any(|precision| *precision == Stated::Highest);
            (leeway.fp == FpMode::Fast && element == ElementType::F32 && !is_highest).then_some(TF32_MANTISSA_BITS)
        };
        match kind {
            OpKind::DotGeneral(dot) => Some(Self::Sum {
                factor_bits: match &dot.algorithm {
                    Some(algorithm) if algorithm.num_primitive_operations == 1 => match algorithm.lhs_precision_type {
                        ComputeType::Float(ElementType::F32 | ElementType::F64) => None,
                        ComputeType::Float(ElementType::BF16) => Some(BF16_MANTISSA_BITS),
                        _ => Some(TF32_MANTISSA_BITS),
                    },
                    Some(_) => None,
                    None => fast_tf32(&dot.precision_config),
                },
            }),
            OpKind::Convolution(op) => Some(Self::Sum { factor_bits: fast_tf32(&op.precision_config) }),
            OpKind::Dot(_) | OpKind::Einsum(_) | OpKind::DynamicConv(_) => {
                Some(Self::Sum { factor_bits: fast_tf32(&None) })
            }
            OpKind::UnaryEinsum(_) | OpKind::RaggedDot(_) => Some(sum),
            OpKind::Reduce(_) | OpKind::ReduceWindow(_) | OpKind::Scatter(_)
                if function.written_combiner(function.regions(op)[0]) == Some(Elementwise::Add) =>
            {
                Some(sum)
            }
            OpKind::Reduce(_)
            | OpKind::ReduceWindow(_)
            | OpKind::Scatter(_)
            | OpKind::SelectAndScatter(_)
            | OpKind::Map(_) => computes(function, op).then_some(algorithm),
            OpKind::BatchNormInference(_) | OpKind::BatchNormTraining(_) | OpKind::BatchNormGrad(_) => Some(algorithm),
            _ if !leeway.other_functions => None,
            _ if let Some(it) = LinearAlgebra::of(function, op) => {
                Some(Self::Algorithm { steps: Some(it.rows.max(it.columns) as usize) })
            }
            OpKind::Fft(_) | OpKind::Cholesky(_) | OpKind::TriangularSolve(_) => Some(algorithm),
            _ => None,
        }
    }

    fn of_elementwise(op: Elementwise, operand: ElementType, result: ElementType, leeway: Leeway) -> Option<Self> {
        use Elementwise::*;
        let relative = |places| Some(Self::Relative { places, least_size: 0.0, zeros: Zeros::Exact });
        let (is_fast, is_f64) = (leeway.fp == FpMode::Fast, result.real_part() == ElementType::F64);
        let is_open = leeway.other_functions || leeway.fp != FpMode::Strict;
        match op {
            Add | Subtract | Fma => is_fast.then_some(Self::Addition),
            Convert => relative(0.0).filter(|_| is_fast && result.bits() < 32),
            Negate | Real | Imag | Conj | Complex | Maximum | Minimum | Clamp | Select | NextAfter => None,
            Multiply | Square if operand.is_complex() => relative(PLACES).filter(|_| is_open),
            _ if operand.is_complex() => Some(Self::Relative {
                places: if is_f64 { COMPLEX128_PLACES } else { PLACES },
                least_size: if op == Atan2 { 1.0 } else { 0.0 },
                zeros: Zeros::Exact,
            })
            .filter(|_| is_open),
            Abs | Sign | Floor | Ceil | RoundNearestAfz | RoundNearestEven | Remainder => None,
            Sqrt => relative(PLACES).filter(|_| is_fast),
            Multiply | Square | Divide => {
                relative(PLACES).filter(|_| is_fast || leeway.fp == FpMode::Safe && result.bits() > 8)
            }
            _ if !is_open => None,
            Lgamma | Digamma if is_f64 => {
                Some(Self::Relative { places: SPECIAL_PLACES, least_size: 8.0, zeros: Zeros::Exact })
            }
            BesselI1e | Zeta | Polygamma => relative(SPECIAL_PLACES),
            Exp2 | Exponential | Logistic | Erfc => {
                Some(Self::Relative { places: PLACES, least_size: 0.0, zeros: Zeros::MayBeUnderflow })
            }
            Acos | Acosh | Asin | Asinh | Atan | Atan2 | Atanh | Cbrt | ChloTan | Cosh | Cosine | Digamma | Erf
            | ErfInv | ExponentialMinusOne | Lgamma | Log | Log2 | LogPlusOne | Power | Rsqrt | Sine | Sinh | Tan
            | Tanh => relative(PLACES),
            // Their results are not floats.
            And | CountLeadingZeros | IsFinite | IsInf | IsNegInf | IsPosInf | MulHi | Not | Or | Popcnt
            | ShiftLeft | ShiftRightArithmetic | ShiftRightLogical | Xor => None,
        }
    }

    /// The results of `kind` with errors. `run` gives its exact ones for any operands.
    pub fn apply(self, kind: &OpKind, operands: Vec<Literal>, noise: Noise, run: Run) -> Result<Vec<Literal>> {
        match self {
            Self::Relative { places, least_size, zeros } => {
                let moved = |result: &Literal| relative_error(result, places, least_size, zeros, noise);
                run(operands)?.iter().map(moved).collect()
            }
            Self::Addition => Ok(vec![addition_with_error(&operands, run(operands.clone())?.remove(0), noise)?]),
            Self::Sum { factor_bits } => Ok(vec![sum_with_error(kind, operands, factor_bits, noise, run)?]),
            Self::Algorithm { steps } => {
                let exact = run(operands.clone())?;
                let longest = operands.iter().map(Literal::len).max().unwrap_or(0);
                let steps = steps.unwrap_or(longest / exact.iter().map(Literal::len).min().unwrap_or(0).max(1));
                let places = PLACES * (steps.max(1) as f64).sqrt();
                // What only picks a place is not computed with.
                let picks = usize::from(matches!(kind, OpKind::SelectAndScatter(_)));
                let nearby = |(index, operand): (usize, &Literal)| match index < picks {
                    true => Ok(operand.clone()),
                    false => relative_error(operand, places, 0.0, Zeros::Exact, noise.other(index as u64)),
                };
                let results = run(operands.iter().enumerate().map(nearby).collect::<Result<_>>()?)?;
                results.iter().map(|result| relative_error(result, PLACES, 0.0, Zeros::Exact, noise)).collect()
            }
        }
    }
}

/// Which errors `op` draws. Two products that are added draw the same: neither is fused, so equal ones cancel.
pub(super) fn stream(function: &Function, op: Op) -> u64 {
    let users = if is_product(function, op) { function.uses(function.result(op)) } else { &[] };
    users.iter().map(|by| by.op).find(|user| products_added(function, *user) == 2).unwrap_or(op).index() as u64
}

/// How many operands of `op` are products, if it adds or subtracts.
fn products_added(function: &Function, op: Op) -> usize {
    let adds = matches!(elementwise(function.kind(op)), Some(Elementwise::Add | Elementwise::Subtract));
    let addends = function.operands(op).iter().take_while(|_| adds).filter_map(|addend| function.defining_op(*addend));
    addends.filter(|addend| is_product(function, *addend)).count()
}

/// Whether `op` converts exponentials of a wider type, or their quotients, for a dot.
fn rounds_weights(function: &Function, op: Op) -> bool {
    let is = |op: Op, kind: Elementwise| elementwise(function.kind(op)) == Some(kind);
    let is_view =
        |op: Op| matches!(function.kind(op), OpKind::Reshape(_) | OpKind::Transpose(_) | OpKind::BroadcastInDim(_));
    let source = |op: &Op| function.defining_op(*function.operands(*op).first()?);
    let reader = |op: &Op| function.uses(function.results(*op).next()?).first().map(|by| by.op);
    is(op, Elementwise::Convert)
        && function.ty(function.operands(op)[0]).expressed_tensor().is_some_and(|it| it.element().bits() > 16)
        && std::iter::successors(source(&op), source)
            .find(|op| !is_view(*op) && !is(*op, Elementwise::Divide))
            .is_some_and(|op| is(op, Elementwise::Exponential))
        && std::iter::successors(reader(&op), reader)
            .find(|op| !is_view(*op))
            .is_some_and(|op| matches!(function.kind(op), OpKind::DotGeneral(_)))
}

fn is_product(function: &Function, op: Op) -> bool {
    matches!(elementwise(function.kind(op)), Some(Elementwise::Multiply | Elementwise::Square))
}

fn elementwise(kind: &OpKind) -> Option<Elementwise> {
    match kind {
        OpKind::Elementwise(op) => Some(*op),
        OpKind::Broadcasting(broadcasting) => match broadcasting.op {
            Broadcasted::Elementwise(op) => Some(op),
            Broadcasted::Compare(_) => None,
        },
        OpKind::CustomCall(call) => call.maths_function(),
        _ => None,
    }
}

/// Whether the regions of `op` round anything, and do not only choose.
fn computes(function: &Function, op: Op) -> bool {
    use Elementwise::*;
    let rounds = |inner: Op| {
        let is_float =
            |value| function.ty(value).expressed_tensor().is_some_and(|it| it.element().real_part().is_float());
        let kind = function.kind(inner).plain();
        let chooses = matches!(kind, OpKind::Elementwise(Maximum | Minimum | Select | Clamp | Abs | Negate | Convert));
        let rounds = !chooses && !kind.has(Trait::MovesData) && !matches!(kind, OpKind::Constant(_));
        rounds && function.results(inner).any(is_float)
    };
    function.regions(op).iter().any(|region| function.walk(*region).any(rounds))
}

/// An underflow which a rewrite hides must not be explained, so most zeros are exact.
#[derive(Clone, Copy, PartialEq)]
pub enum Zeros {
    Exact,
    MayBeUnderflow,
}

fn relative_error(tensor: &Literal, places: f64, least_size: f64, zeros: Zeros, noise: Noise) -> Result<Literal> {
    let Some(precision) = Precision::of(tensor.ty().element()) else { return Ok(tensor.clone()) };
    noise.add_to(tensor, |value, size| match size.max(least_size) {
        0.0 if zeros == Zeros::Exact => 0.0,
        size => precision.error(places, size, value),
    })
}
