//! `arith`, whose integers have no sign: each op says how it reads them.

use hlo_ir::Elementwise::*;
use hlo_ir::ops::{
    ArithConstant, BitcastConvert, Core, CoreOp, Direction, FLOAT_PREDICATES, INTEGER_PREDICATES, ROUNDING_MODES,
};
use hlo_ir::{Attribute, ElementClass, ElementType, Elementwise, Value};

use super::types::lowered_literal;
use super::{Replacement, Result};

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Signed,
    Unsigned,
}

pub(super) fn constant(writer: &mut Replacement, constant: &ArithConstant) -> Result<()> {
    let literal = match &constant.value {
        Attribute::Dense(literal) => literal.clone(),
        Attribute::Scalar(number) => (*number).into(),
        _ => return Ok(()),
    };
    // Where no type was lowered, an `index` stays one.
    let literal = if writer.result_type()? == *literal.ty() { literal } else { lowered_literal(&literal) };
    writer.constant(literal).and_then(|value| writer.replace(&[value]))
}

pub(super) fn lower(writer: &mut Replacement, core: &Core) -> Result<Value> {
    use Reading::{Signed, Unsigned};
    let (operands, result) = (writer.operands(), writer.result_type()?);
    let (op, reading) = match core.op {
        CoreOp::AddI => (Add, Signed),
        CoreOp::SubI => (Subtract, Signed),
        CoreOp::MulI => (Multiply, Signed),
        CoreOp::ShlI => (ShiftLeft, Signed),
        CoreOp::DivSI | CoreOp::CeilDivSI | CoreOp::FloorDivSI => (Divide, Signed),
        CoreOp::DivUI | CoreOp::CeilDivUI => (Divide, Unsigned),
        CoreOp::ShrSI => (ShiftRightArithmetic, Signed),
        CoreOp::ShrUI => (ShiftRightLogical, Unsigned),
        CoreOp::RemSI => (Remainder, Signed),
        CoreOp::RemUI => (Remainder, Unsigned),
        CoreOp::MaxSI => (Maximum, Signed),
        CoreOp::MaxUI => (Maximum, Unsigned),
        CoreOp::MinSI => (Minimum, Signed),
        CoreOp::MinUI => (Minimum, Unsigned),
        CoreOp::AndI => return writer.apply(And, &operands),
        CoreOp::OrI => return writer.apply(Or, &operands),
        CoreOp::XorI => return writer.apply(Xor, &operands),
        CoreOp::AddF => return writer.apply(Add, &operands),
        CoreOp::SubF => return writer.apply(Subtract, &operands),
        CoreOp::MulF => return writer.apply(Multiply, &operands),
        CoreOp::DivF => return writer.apply(Divide, &operands),
        CoreOp::RemF => return writer.apply(Remainder, &operands),
        CoreOp::NegF => return writer.apply(Negate, &operands),
        CoreOp::MaximumF => return writer.apply(Maximum, &operands),
        CoreOp::MinimumF => return writer.apply(Minimum, &operands),
        CoreOp::MaxNumF => return ignoring_nan(writer, Maximum, operands[0], operands[1]),
        CoreOp::MinNumF => return ignoring_nan(writer, Minimum, operands[0], operands[1]),
        CoreOp::Select => return writer.apply(Select, &operands),
        CoreOp::CmpI => return compare_integers(writer, predicate(core, INTEGER_PREDICATES), operands[0], operands[1]),
        CoreOp::CmpF => return compare_floats(writer, predicate(core, FLOAT_PREDICATES), operands[0], operands[1]),
        _ => return cast(writer, core, &operands),
    };
    let (x, y) = (read(writer, operands[0], reading)?, read(writer, operands[1], reading)?);
    let value = match core.op {
        CoreOp::FloorDivSI => rounded_quotient(writer, x, y, Direction::Ne, Subtract)?,
        CoreOp::CeilDivSI | CoreOp::CeilDivUI => rounded_quotient(writer, x, y, Direction::Eq, Add)?,
        _ => writer.apply(op, &[x, y])?,
    };
    truncate(writer, value, result.element())
}

fn predicate(core: &Core, words: &[&'static str]) -> &'static str {
    core.case("predicate", words).expect("the verifier checks the predicate")
}

fn cast(writer: &mut Replacement, core: &Core, operands: &[Value]) -> Result<Value> {
    let result = writer.result_type()?;
    let (&[operand], 1) = (operands, writer.function.results(writer.op).len()) else {
        return Err("is not from one value to one".into());
    };
    let source = match core.op {
        CoreOp::Bitcast => return writer.write(BitcastConvert {}, operands, Some(result)),
        CoreOp::TruncF if core.case("roundingmode", ROUNDING_MODES).is_some_and(|mode| mode != ROUNDING_MODES[0]) => {
            return Err("does not round to the nearest even".into());
        }
        CoreOp::ExtF | CoreOp::TruncF | CoreOp::UnrealizedCast => return writer.convert(operand, result.element()),
        CoreOp::FPToSI => writer.convert(operand, as_read(result.element(), Reading::Signed))?,
        CoreOp::FPToUI => writer.convert(operand, as_read(result.element(), Reading::Unsigned))?,
        CoreOp::ExtUI | CoreOp::IndexCastUI | CoreOp::UIToFP => read(writer, operand, Reading::Unsigned)?,
        _ => read(writer, operand, Reading::Signed)?,
    };
    truncate(writer, source, result.element())
}

/// The type in which StableHLO computes what `arith` does on `element`. It has no arithmetic on `i1`.
fn as_read(element: ElementType, reading: Reading) -> ElementType {
    let class = if reading == Reading::Signed { ElementClass::Signed } else { ElementClass::Unsigned };
    let bits = if element == ElementType::Bool { 8 } else { element.bits() };
    ElementType::ALL.iter().copied().find(|it| it.class() == class && it.bits() == bits).unwrap_or(element)
}

fn read(writer: &mut Replacement, value: Value, reading: Reading) -> Result<Value> {
    let element = writer.ty(value)?.element();
    let number = writer.convert(value, as_read(element, reading))?;
    // The one bit of a signed `i1` is its sign.
    if element == ElementType::Bool && reading == Reading::Signed {
        writer.apply(Negate, &[number])
    } else {
        Ok(number)
    }
}

/// A conversion in which `i1` too keeps the lowest bit.
fn truncate(writer: &mut Replacement, mut value: Value, element: ElementType) -> Result<Value> {
    if element == ElementType::Bool {
        let one = writer.like(value, 1)?;
        value = writer.apply(And, &[value, one])?;
    }
    writer.convert(value, element)
}

/// An inexact quotient moves a `step` away from zero where the signs of `x` and `y` compare so.
fn rounded_quotient(
    writer: &mut Replacement,
    x: Value,
    y: Value,
    signs: Direction,
    step: Elementwise,
) -> Result<Value> {
    let (quotient, remainder) = (writer.apply(Divide, &[x, y])?, writer.apply(Remainder, &[x, y])?);
    let (x_sign, y_sign) = (writer.compare_with(Direction::Lt, x, 0)?, writer.compare_with(Direction::Lt, y, 0)?);
    let conditions = [writer.compare_with(Direction::Ne, remainder, 0)?, writer.compare(signs, x_sign, y_sign)?];
    let moves = writer.apply(And, &conditions)?;
    let distance = writer.builder.convert(moves, writer.ty(x)?.element())?;
    writer.apply(step, &[quotient, distance])
}

fn ignoring_nan(writer: &mut Replacement, op: Elementwise, x: Value, y: Value) -> Result<Value> {
    let mut or_other = |value: Value, other: Value| {
        let is_nan = writer.compare(Direction::Ne, value, value)?;
        writer.apply(Select, &[is_nan, other, value])
    };
    let operands = [or_other(x, y)?, or_other(y, x)?];
    writer.apply(op, &operands)
}

fn direction(predicate: &str) -> Direction {
    let name = predicate[predicate.len() - 2..].to_uppercase();
    Direction::from_name(&name).expect("such a predicate ends with its direction")
}

pub(super) fn compare_integers(writer: &mut Replacement, predicate: &str, x: Value, y: Value) -> Result<Value> {
    let reading = if predicate.starts_with('u') { Reading::Unsigned } else { Reading::Signed };
    let (x, y) = (read(writer, x, reading)?, read(writer, y, reading)?);
    writer.compare(direction(predicate), x, y)
}

/// An ordered predicate is false for NaN, and an unordered one true.
fn compare_floats(writer: &mut Replacement, predicate: &str, x: Value, y: Value) -> Result<Value> {
    let is_nan = [writer.compare(Direction::Ne, x, x)?, writer.compare(Direction::Ne, y, y)?];
    let unordered = writer.apply(Or, &is_nan)?;
    let ordered = writer.apply(Not, &[unordered])?;
    let (op, first, second) = match predicate {
        "uno" => return Ok(unordered),
        "ord" => return Ok(ordered),
        "true" => (Or, ordered, unordered),
        "false" => (And, ordered, unordered),
        _ if predicate.starts_with('u') => (Or, unordered, writer.compare(direction(predicate), x, y)?),
        _ => (And, ordered, writer.compare(direction(predicate), x, y)?),
    };
    writer.apply(op, &[first, second])
}
