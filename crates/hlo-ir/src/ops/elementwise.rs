//! Ops that work on each element by itself.

use super::define::{enum_attribute, op};
use super::site::{check_same_element, check_same_shape, one};
use super::{Inferred, OpSpec, Site, Syntax, Trait, TypeSyntax, ensure};
use crate::ElementClass::{self, Bool, Complex, Float, Signed, Unsigned};
use crate::tensor_type::sizes_agree;
use crate::{ElementType, TensorType};

/// The element types that an op accepts, and how to say so.
#[derive(Clone, Copy)]
struct Domain(&'static [ElementClass], &'static str);

const ANY: Domain = Domain(&[Bool, Signed, Unsigned, Float, Complex], "any");
const NUMBER: Domain = Domain(&[Signed, Unsigned, Float, Complex], "integer, float or complex");
const SIGNED: Domain = Domain(&[Signed, Float, Complex], "signed integer, float or complex");
const INEXACT: Domain = Domain(&[Float, Complex], "float or complex");
const FLOAT: Domain = Domain(&[Float], "float");
const INTEGER: Domain = Domain(&[Signed, Unsigned], "integer");
const BITS: Domain = Domain(&[Bool, Signed, Unsigned], "boolean or integer");

macro_rules! elementwise_ops {
    ($($op:ident $name:literal ($arity:literal $domain:ident $(, $trait:ident)?) $infer:ident $types:ident;)*) => {
        /// The elementwise ops that have no attributes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Elementwise {
            $($op,)*
        }

        impl Elementwise {
            pub const ALL: &[Self] = &[$(Self::$op,)*];

            pub fn spec(self) -> &'static OpSpec {
                match self {
                    $(Self::$op => const {
                        &OpSpec {
                            name: $name,
                            operands: $arity..=$arity,
                            regions: 0..=0,
                            traits: &[Trait::Pure, Trait::Elementwise $(, Trait::$trait)?],
                            syntax: Syntax::Keywords(&[], TypeSyntax::$types),
                            build: |_| Ok(Self::$op.into()),
                        }
                    },)*
                }
            }

            fn entry(self) -> (Domain, fn(&[&TensorType], &Site) -> Inferred) {
                match self {
                    $(Self::$op => ($domain, $infer),)*
                }
            }
        }
    };
}

// Each row: the op, its name, (operand count, element types, extra trait), result type, syntax of its types.
elementwise_ops! {
    Abs "stablehlo.abs" (1 SIGNED) real_type Same;
    Cbrt "stablehlo.cbrt" (1 INEXACT) same_type Same;
    Ceil "stablehlo.ceil" (1 FLOAT) same_type Same;
    Cosine "stablehlo.cosine" (1 INEXACT) same_type Same;
    CountLeadingZeros "stablehlo.count_leading_zeros" (1 INTEGER) same_type Same;
    Exp2 "stablehlo.exp2" (1 INEXACT) same_type Same;
    Exponential "stablehlo.exponential" (1 INEXACT) same_type Same;
    ExponentialMinusOne "stablehlo.exponential_minus_one" (1 INEXACT) same_type Same;
    Floor "stablehlo.floor" (1 FLOAT) same_type Same;
    Imag "stablehlo.imag" (1 INEXACT) real_type Same;
    IsFinite "stablehlo.is_finite" (1 FLOAT) boolean_type Functional;
    Log "stablehlo.log" (1 INEXACT) same_type Same;
    Log2 "stablehlo.log2" (1 INEXACT) same_type Same;
    LogPlusOne "stablehlo.log_plus_one" (1 INEXACT) same_type Same;
    Logistic "stablehlo.logistic" (1 INEXACT) same_type Same;
    Negate "stablehlo.negate" (1 NUMBER) same_type Same;
    Not "stablehlo.not" (1 BITS) same_type Same;
    Popcnt "stablehlo.popcnt" (1 INTEGER) same_type Same;
    Real "stablehlo.real" (1 INEXACT) real_type Same;
    RoundNearestAfz "stablehlo.round_nearest_afz" (1 FLOAT) same_type Same;
    RoundNearestEven "stablehlo.round_nearest_even" (1 FLOAT) same_type Same;
    Rsqrt "stablehlo.rsqrt" (1 INEXACT) same_type Same;
    Sign "stablehlo.sign" (1 SIGNED) same_type Same;
    Sine "stablehlo.sine" (1 INEXACT) same_type Same;
    Sqrt "stablehlo.sqrt" (1 INEXACT) same_type Same;
    Square "chlo.square" (1 NUMBER) same_type Arrow;
    Tan "stablehlo.tan" (1 INEXACT) same_type Same;
    Tanh "stablehlo.tanh" (1 INEXACT) same_type Same;
    Convert "stablehlo.convert" (1 ANY) converted_type Same;

    Add "stablehlo.add" (2 ANY, Commutative) same_type Same;
    And "stablehlo.and" (2 BITS, Commutative) same_type Same;
    Atan2 "stablehlo.atan2" (2 INEXACT) same_type Same;
    Complex "stablehlo.complex" (2 FLOAT) complex_type Complex;
    Divide "stablehlo.divide" (2 NUMBER) same_type Same;
    Maximum "stablehlo.maximum" (2 ANY, Commutative) same_type Same;
    Minimum "stablehlo.minimum" (2 ANY, Commutative) same_type Same;
    Multiply "stablehlo.multiply" (2 ANY, Commutative) same_type Same;
    Or "stablehlo.or" (2 BITS, Commutative) same_type Same;
    Power "stablehlo.power" (2 NUMBER) same_type Same;
    Remainder "stablehlo.remainder" (2 NUMBER) same_type Same;
    ShiftLeft "stablehlo.shift_left" (2 INTEGER) same_type Same;
    ShiftRightArithmetic "stablehlo.shift_right_arithmetic" (2 INTEGER) same_type Same;
    ShiftRightLogical "stablehlo.shift_right_logical" (2 INTEGER) same_type Same;
    Subtract "stablehlo.subtract" (2 NUMBER) same_type Same;
    Xor "stablehlo.xor" (2 BITS, Commutative) same_type Same;

    // A clamp's bounds and a select's predicate may have rank zero, and then apply to every element.
    Clamp "stablehlo.clamp" (3 ANY) clamped_type Same;
    Select "stablehlo.select" (3 ANY) selected_type Select;
    Fma "stablehlo.fma" (3 FLOAT) same_type Same;

    Acos "chlo.acos" (1 INEXACT) same_type Arrow;
    Acosh "chlo.acosh" (1 INEXACT) same_type Arrow;
    Asin "chlo.asin" (1 INEXACT) same_type Arrow;
    Asinh "chlo.asinh" (1 INEXACT) same_type Arrow;
    Atan "chlo.atan" (1 INEXACT) same_type Arrow;
    Atanh "chlo.atanh" (1 INEXACT) same_type Arrow;
    BesselI1e "chlo.bessel_i1e" (1 FLOAT) same_type Arrow;
    ChloTan "chlo.tan" (1 INEXACT) same_type Arrow;
    Conj "chlo.conj" (1 INEXACT) same_type Arrow;
    Cosh "chlo.cosh" (1 INEXACT) same_type Arrow;
    Digamma "chlo.digamma" (1 FLOAT) same_type Arrow;
    Erf "chlo.erf" (1 FLOAT) same_type Arrow;
    ErfInv "chlo.erf_inv" (1 FLOAT) same_type Arrow;
    Erfc "chlo.erfc" (1 FLOAT) same_type Arrow;
    IsInf "chlo.is_inf" (1 FLOAT) boolean_type Arrow;
    IsNegInf "chlo.is_neg_inf" (1 FLOAT) boolean_type Arrow;
    IsPosInf "chlo.is_pos_inf" (1 FLOAT) boolean_type Arrow;
    Lgamma "chlo.lgamma" (1 FLOAT) same_type Arrow;
    Sinh "chlo.sinh" (1 INEXACT) same_type Arrow;
    MulHi "chlo.mulhi" (2 INTEGER, Commutative) same_type Arrow;
    NextAfter "chlo.next_after" (2 FLOAT) same_type Arrow;
    Polygamma "chlo.polygamma" (2 FLOAT) same_type Arrow;
    Zeta "chlo.zeta" (2 FLOAT) same_type Arrow;
}

impl Elementwise {
    pub fn arity(self) -> usize {
        *self.spec().operands.start()
    }

    pub fn accepts(self, element: ElementType) -> bool {
        self.entry().0.0.contains(&element.class())
    }

    pub(super) fn infer(self, site: &Site) -> Inferred {
        let (Domain(_, expected), infer) = self.entry();
        let operands = site.operands_from(0)?;
        ensure!(self.accepts(operands[0].element()), "expects {expected} elements, found {}", operands[0]);
        // A dynamic size agrees with any other, so the result is checked against each full operand.
        if let Ok(result) = site.written_result() {
            let mut full = operands.iter().filter(|operand| operand.rank() > 0 && !operands[0].is_static());
            full.try_for_each(|operand| check_same_shape(operand, result))?;
        }
        infer(&operands, site)
    }
}

fn common_type<'a>(operands: &[&'a TensorType]) -> Result<&'a TensorType, super::TypeError> {
    for other in &operands[1..] {
        check_same_element(operands[0], other)?;
        check_same_shape(operands[0], other)?;
    }
    Ok(operands[0])
}

fn same_type(operands: &[&TensorType], _: &Site) -> Inferred {
    one(common_type(operands)?.clone())
}

fn real_type(operands: &[&TensorType], _: &Site) -> Inferred {
    one(operands[0].with_element(operands[0].element().real_part()))
}

fn boolean_type(operands: &[&TensorType], _: &Site) -> Inferred {
    one(common_type(operands)?.with_element(ElementType::Bool))
}

fn converted_type(operands: &[&TensorType], site: &Site) -> Inferred {
    one(operands[0].with_element(site.written_result()?.element()))
}

fn complex_type(operands: &[&TensorType], _: &Site) -> Inferred {
    let part = common_type(operands)?;
    let complex = part.element().as_complex().ok_or_else(|| format!("expects f32 or f64 elements, found {part}"))?;
    one(part.with_element(complex))
}

fn clamped_type(operands: &[&TensorType], _: &Site) -> Inferred {
    let operand = operands[1];
    for bound in [operands[0], operands[2]] {
        check_same_element(bound, operand)?;
        if bound.rank() > 0 {
            check_same_shape(bound, operand)?;
        }
    }
    one(operand.clone())
}

fn selected_type(operands: &[&TensorType], _: &Site) -> Inferred {
    let (predicate, branch) = (operands[0], common_type(&operands[1..])?);
    ensure!(predicate.element() == ElementType::Bool, "expects a predicate of i1 elements, found {predicate}");
    if predicate.rank() > 0 {
        check_same_shape(predicate, branch)?;
    }
    one(branch.clone())
}

enum_attribute! {
    Direction "comparison_direction" { Eq "EQ", Ne "NE", Ge "GE", Gt "GT", Le "LE", Lt "LT" }
}

enum_attribute! {
    CompareType "comparison_type" {
        NoType "NOTYPE", Float "FLOAT", TotalOrder "TOTALORDER", Signed "SIGNED", Unsigned "UNSIGNED"
    }
}

impl Direction {
    /// The direction that gives the same answer once the operands are swapped.
    pub fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Ge => Self::Le,
            Self::Gt => Self::Lt,
            Self::Le => Self::Ge,
            Self::Lt => Self::Gt,
        }
    }
}

op! {
    /// Integers compare as their element type says, whatever `compare_type` is.
    Compare "stablehlo.compare" {
        operands: 2..=2,
        attributes: { comparison_direction: Direction, compare_type: Option<CompareType> },
        traits: [Pure, Elementwise],
        syntax: Syntax::Special,
        infer: |_, site| boolean_type(&site.operands_from(0)?, site),
    }
}

impl Compare {
    /// Whether floats compare by IEEE's total order, which tells the zeros apart and ranks NaNs.
    pub fn is_total_order(&self) -> bool {
        self.compare_type == Some(CompareType::TotalOrder)
    }
}

op! {
    /// Reinterprets bits. Between widths, the narrow side has a last axis that holds the pieces, lowest first.
    BitcastConvert "stablehlo.bitcast_convert" {
        operands: 1..=1,
        traits: [Pure],
        syntax: Syntax::Keywords(&[], TypeSyntax::Functional),
        infer: bitcast_type,
    }
}

fn bitcast_type(_: &BitcastConvert, site: &Site) -> Inferred {
    let (operand, to) = (site.operand(0)?, site.written_result()?.element());
    let from = operand.element();
    ensure!(from.is_complex() == to.is_complex(), "cannot reinterpret {from} as {to}");
    let (wide, narrow) = (from.bits().max(to.bits()), from.bits().min(to.bits()));
    ensure!(wide % narrow == 0, "cannot reinterpret {from} as {to}");
    let (pieces, mut shape) = (i64::from(wide / narrow), operand.shape().to_vec());
    if from.bits() > to.bits() {
        shape.push(pieces);
    } else if from.bits() < to.bits() {
        ensure!(
            shape.pop().is_some_and(|last| sizes_agree(last, pieces)),
            "expects a last axis of size {pieces}, found {operand}"
        );
    }
    one(TensorType::new(shape, to))
}
