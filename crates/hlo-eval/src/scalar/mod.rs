//! What each elementwise op does to one element.

mod base_two;
mod compare;
mod complex;
mod integer;
mod real;
mod rounding;
mod special;

use hlo_ir::{ElementClass, ElementType, Elementwise, Scalar};
use num_complex::Complex64;

pub use self::compare::compare_scalars;
pub(crate) use self::complex::widen as to_complex;
pub(crate) use self::rounding::reduce_precision;

/// Applies `op` to operands of the types that it takes. Only `convert` needs `result` to know what to do.
///
/// Gives `None` where the op has no meaning for the element type.
pub fn evaluate_scalar(op: Elementwise, operands: &[Scalar], result: ElementType) -> Option<Scalar> {
    let first = operands.first().filter(|_| operands.len() == op.arity())?;
    Some(ScalarFunction::new(op, first.ty(), result)?.apply(operands))
}

/// An op at one element type. A formula takes the first and the last operand, so a unary one ignores its second.
#[derive(Clone, Copy)]
pub(crate) struct ScalarFunction {
    formula: Formula,
    result: ElementType,
}

#[derive(Clone, Copy)]
enum Formula {
    /// Also takes the width. The result wraps; a boolean one is true unless it is zero.
    Integer(fn(i128, i128, u32) -> i128),
    Real(fn(f64, f64) -> f64),
    Complex(fn(Complex64, Complex64) -> Complex64),
    /// Takes the operands as they are, and the result type.
    Direct(fn(&[Scalar], ElementType) -> Scalar),
}

impl ScalarFunction {
    /// `operand` is the type of the first operand.
    pub fn new(op: Elementwise, operand: ElementType, result: ElementType) -> Option<Self> {
        let formula = match operand.class() {
            _ if !op.accepts(operand) => None,
            _ if op == Elementwise::Select => Some(Formula::Direct(|x, _| if x[0].bits() != 0 { x[1] } else { x[2] })),
            _ if op == Elementwise::Convert => Some(Formula::Direct(|x, to| x[0].convert(to))),
            _ if op == Elementwise::Clamp => Some(Formula::Direct(clamp)),
            ElementClass::Bool | ElementClass::Signed | ElementClass::Unsigned => integer::formula(op),
            ElementClass::Float => real::formula(op),
            ElementClass::Complex => complex::formula(op),
        };
        Some(Self { formula: formula?, result })
    }

    #[inline]
    pub fn apply(&self, operands: &[Scalar]) -> Scalar {
        let (first, last, result) = (operands[0], operands[operands.len() - 1], self.result);
        match self.formula {
            Formula::Integer(f) => Scalar::from_int(result, f(first.to_int(), last.to_int(), result.bits())),
            Formula::Real(f) => Scalar::from_f64(result, f(first.to_f64(), last.to_f64())),
            Formula::Complex(f) => {
                let value = f(to_complex(first), to_complex(last));
                Scalar::from_parts(result, value.re, value.im)
            }
            Formula::Direct(f) => f(operands, result),
        }
    }

    /// The function of real numbers that this one rounds, if that is all it does.
    pub fn as_real(&self) -> Option<fn(f64, f64) -> f64> {
        match self.formula {
            Formula::Real(f) => Some(f),
            _ => None,
        }
    }
}

/// The upper bound wins where the bounds cross.
fn clamp(operands: &[Scalar], ty: ElementType) -> Scalar {
    let bound = |op, a, b| evaluate_scalar(op, &[a, b], ty).expect("every type has a maximum and a minimum");
    bound(Elementwise::Minimum, bound(Elementwise::Maximum, operands[1], operands[0]), operands[2])
}
