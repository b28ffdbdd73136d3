//! Loop state that counts, and the number of rounds that follows from it.

use hlo_ir::ops::{CompareType, Direction};
use hlo_ir::{Definition, Elementwise, Function, Op, OpKind, Value};

use crate::uniform_constant;

/// Scalar state of a `while` that holds `start + step * round`, until it wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counter {
    pub start: i128,
    pub step: i128,
}

impl Counter {
    /// State number `place` of the loop `op`, if it is a counter.
    pub fn of(function: &Function, op: Op, place: usize) -> Option<Self> {
        let body = *function.regions(op).get(1)?;
        let state = function.arguments(body)[place];
        function.ty(state).as_tensor().filter(|ty| ty.rank() == 0 && ty.element().is_integer())?;
        let update = function.defining_op(*function.returned(body).get(place)?)?;
        let step = match (function.kind(update), function.operands(update)) {
            (OpKind::Elementwise(Elementwise::Add), &[a, b]) if a == state => integer(function, b)?,
            (OpKind::Elementwise(Elementwise::Add), &[a, b]) if b == state => integer(function, a)?,
            (OpKind::Elementwise(Elementwise::Subtract), &[a, b]) if a == state => -integer(function, b)?,
            _ => return None,
        };
        Some(Self { start: integer(function, function.operands(op)[place])?, step })
    }
}

/// How often the body of the loop `op` runs, if its condition compares a counter that never wraps with a constant.
pub fn trip_count(function: &Function, op: Op) -> Option<u64> {
    let (OpKind::While(_), &[condition, _]) = (function.kind(op), function.regions(op)) else { return None };
    let test = function.defining_op(*function.returned(condition).first()?)?;
    let (OpKind::Compare(compare), &[a, b]) = (function.kind(test), function.operands(test)) else { return None };
    let (state, limit, direction) = match integer(function, b) {
        Some(limit) => (a, limit, compare.comparison_direction),
        None => (b, integer(function, a)?, compare.comparison_direction.swapped()),
    };
    let Definition::Argument { region, index } = function.definition(state) else { return None };
    let Counter { start, step } = (region == condition).then(|| Counter::of(function, op, index as usize))??;
    let (least, most) = function.tensor_type(state).element().integer_bounds()?;
    if compare.compare_type == Some(if least < 0 { CompareType::Unsigned } else { CompareType::Signed }) {
        return None;
    }
    let rounds = |distance: i128, step: i128| match distance {
        ..=0 => Some(0),
        _ => (step > 0).then(|| (distance + step - 1) / step),
    };
    let trips = match direction {
        Direction::Lt => rounds(limit - start, step)?,
        Direction::Le => rounds(limit + 1 - start, step)?,
        Direction::Gt => rounds(start - limit, -step)?,
        Direction::Ge => rounds(start + 1 - limit, -step)?,
        Direction::Ne if step != 0 && (limit - start) % step == 0 => (limit - start) / step,
        Direction::Ne | Direction::Eq => return None,
    };
    u64::try_from(trips).ok().filter(|_| (least..=most).contains(&(start + step * trips)))
}

fn integer(function: &Function, value: Value) -> Option<i128> {
    uniform_constant(function, value).filter(|it| it.ty().is_integer()).map(|it| it.to_int())
}
