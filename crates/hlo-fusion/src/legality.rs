//! Which ops have a compiled form, and what part each can play in a fusion.

use std::fmt;

use hlo_index::Range;
use hlo_ir::ops::{RngAlgorithm, WindowAxis};
use hlo_ir::{ElementType, Elementwise, Function, Op, OpKind, Type};

use crate::standalone::Standalone;
use crate::window::is_countable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Only index arithmetic, or a splat: every consumer may have a copy.
    View,
    /// A few instructions for each element.
    Cheap,
    /// Worth a trip through memory to compute each element only once.
    Expensive,
    /// Combines many elements into one, so it is the root of its fusion.
    Contraction,
    /// A root that joins no other: see [`Standalone`].
    Standalone,
}

impl Role {
    pub(crate) fn is_root(self) -> bool {
        matches!(self, Self::Contraction | Self::Standalone)
    }
}

/// Why an op, or a whole function, cannot be a kernel.
#[derive(Clone, Debug)]
pub enum Refusal {
    Op(String),
    Type { op: String, ty: Type },
    TooLarge,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Op(op) => write!(f, "`{op}` has no compiled form"),
            Self::Type { op, ty } => write!(f, "`{op}` has no compiled form for {ty}"),
            Self::TooLarge => f.write_str("it is too large for one kernel"),
        }
    }
}

/// Tensors end well before an index into them, scaled by a stride, could overflow.
const MAX_ELEMENTS: i64 = 1 << 48;

pub fn role(function: &Function, op: Op) -> Result<Role, Refusal> {
    let kind = function.kind(op);
    let refusal = || match kind {
        OpKind::CustomCall(call) => Refusal::Op(format!("{} @{}", kind.name(), call.call_target_name.escape_debug())),
        _ => Refusal::Op(kind.name().to_owned()),
    };
    let role = role_of_kind(function, op).ok_or_else(refusal)?;
    let mut values = function.operands(op).iter().copied().chain(function.results(op));
    if let Some(value) = values.find(|value| !is_compiled_type(function.ty(*value))) {
        return Err(Refusal::Type { op: kind.name().to_owned(), ty: function.ty(value).clone() });
    }
    for region in function.regions(op) {
        for inner in function.ops(*region).filter(|inner| !matches!(function.kind(*inner), OpKind::Return(_))) {
            let is_scalar = |value: &_| function.tensor_type(*value).rank() == 0;
            if self::role(function, inner)?.is_root() || !function.operands(inner).iter().all(is_scalar) {
                return Err(refusal());
            }
        }
    }
    Ok(role)
}

fn role_of_kind(function: &Function, op: Op) -> Option<Role> {
    let operand = |index: usize| function.tensor_type(function.operands(op)[index]);
    let result = || function.tensor_type(function.result(op));
    let slides = |window: Vec<WindowAxis>| is_countable(&window, operand(0).shape().iter().copied().max().unwrap_or(1));
    match function.kind(op) {
        OpKind::Elementwise(elementwise) => role_of_elementwise(*elementwise, operand(0).element()),
        OpKind::Constant(constant) => constant.value.as_splat().map(|_| Role::View),
        OpKind::Iota(_)
        | OpKind::BroadcastInDim(_)
        | OpKind::Reshape(_)
        | OpKind::Transpose(_)
        | OpKind::Reverse(_)
        | OpKind::Slice(_) => Some(Role::View),
        OpKind::Compare(_) | OpKind::Concatenate(_) | OpKind::DynamicSlice(_) | OpKind::DynamicUpdateSlice(_) => {
            Some(Role::Cheap)
        }
        OpKind::BitcastConvert(_) | OpKind::ReducePrecision(_) => Some(Role::Cheap),
        OpKind::Pad(pad) => {
            let mut amounts = pad.edge_padding_low.iter().chain(&pad.interior_padding);
            amounts.all(|amount| Range::I32.covers(Range::exactly(*amount))).then_some(Role::Cheap)
        }
        // An empty slice has no element to collapse to.
        OpKind::Gather(gather) => {
            (!gather.slice_sizes.contains(&0) || result().shape().contains(&0)).then_some(Role::Cheap)
        }
        // Kernels compute in the type of the result, so such a product is expanded first.
        _ if function.wider_product_element(op).is_some() => None,
        OpKind::Reduce(_) | OpKind::DotGeneral(_) => Some(Role::Contraction),
        OpKind::Convolution(convolution) => slides(convolution.window(operand(1)).ok()?).then_some(Role::Contraction),
        OpKind::ReduceWindow(reduce) => slides(reduce.window().ok()?)
            .then(|| Standalone::of(function, op).map_or(Role::Contraction, |_| Role::Standalone)),
        OpKind::SelectAndScatter(select) => slides(select.window().ok()?).then_some(Role::Standalone),
        OpKind::Scatter(_) | OpKind::Sort(_) | OpKind::TopK(_) => Some(Role::Standalone),
        OpKind::RngBitGenerator(generator) => {
            let most = if generator.rng_algorithm == RngAlgorithm::ThreeFry { 2 } else { 3 };
            let is_real = function.results(op).all(|it| !function.tensor_type(it).element().is_complex());
            let has_words = matches!(operand(0).shape(), [words] if (2..=most).contains(words));
            (has_words && is_real && operand(0).element().bits() == 64).then_some(Role::Standalone)
        }
        OpKind::Map(_) => Some(if result().element().is_float() { Role::Expensive } else { Role::Cheap }),
        _ => None,
    }
}

fn role_of_elementwise(op: Elementwise, element: ElementType) -> Option<Role> {
    use Elementwise::*;
    Some(match op {
        Atan2 | Cbrt | ChloTan | Cosine | Exp2 | Exponential | ExponentialMinusOne | Log | Log2 | LogPlusOne
        | Logistic | Power | Rsqrt | Sine | Sqrt | Tan | Tanh => Role::Expensive,
        Acos | Acosh | Asin | Asinh | Atan | Atanh | BesselI1e | Cosh | Digamma | Erf | ErfInv | Erfc | Lgamma
        | Polygamma | Sinh | Zeta => Role::Expensive,
        // The specification admits it, but does not define it.
        Remainder if element.is_complex() => return None,
        Abs | Divide | Sign if element.is_complex() => Role::Expensive,
        // Integers are mostly divided by constants, which takes a multiplication.
        Divide | Remainder if element.is_float() => Role::Expensive,
        Abs | Add | And | Ceil | Clamp | Complex | Conj | Convert | CountLeadingZeros | Divide | Floor | Fma | Imag
        | IsFinite | IsInf | IsNegInf | IsPosInf | Maximum | Minimum | MulHi | Multiply | Negate | NextAfter | Not
        | Or | Popcnt | Real | Remainder | RoundNearestAfz | RoundNearestEven | Select | ShiftLeft
        | ShiftRightArithmetic | ShiftRightLogical | Sign | Square | Subtract | Xor => Role::Cheap,
    })
}

pub(crate) fn is_compiled_type(ty: &Type) -> bool {
    ty.as_tensor().is_some_and(|tensor| {
        tensor.shape().iter().map(|size| (*size).max(1)).fold(1, i64::saturating_mul) <= MAX_ELEMENTS
            && tensor.is_static()
            && !matches!(tensor.element(), ElementType::Index | ElementType::F8E8M0FNU)
    })
}
