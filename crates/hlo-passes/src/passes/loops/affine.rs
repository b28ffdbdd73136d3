//! Integers that go up by a fixed step from round to round.

use hlo_analysis::{Counter, uniform_constant};
use hlo_ir::Elementwise::{Add, Convert, Multiply, Negate, Select, Subtract};
use hlo_ir::ops::Direction;
use hlo_ir::{ElementType, Function, Op, OpKind, Scalar, TensorType, Value};
use rustc_hash::FxHashMap;

use super::CountedLoop;
use crate::costed::Draft;

/// The values of a loop's body that hold one integer or boolean, `start + step * round`, which never wraps.
pub struct Affines {
    known: FxHashMap<Value, Counter>,
    trips: i128,
}

impl Affines {
    pub fn of(function: &Function, counted: &CountedLoop) -> Self {
        let mut affines = Self { known: FxHashMap::default(), trips: counted.trips.into() };
        for (place, state) in function.arguments(counted.body).iter().enumerate() {
            affines.note(function, *state, Counter::of(function, counted.op, place));
        }
        for op in function.ops(counted.body).filter(|op| function.results(*op).len() == 1) {
            affines.note(function, function.result(op), affines.through(function, op));
        }
        affines
    }

    pub fn get(&self, function: &Function, value: Value) -> Option<Counter> {
        let constant = || uniform_constant(function, value).filter(|it| it.ty().integer_bounds().is_some());
        self.known.get(&value).copied().or_else(|| Some(Counter { start: constant()?.to_int(), step: 0 }))
    }

    /// The least and the greatest value.
    pub fn bounds(&self, affine: Counter) -> Option<[i128; 2]> {
        let last = affine.step.checked_mul(self.trips - 1)?.checked_add(affine.start)?;
        Some([affine.start.min(last), affine.start.max(last)])
    }

    fn note(&mut self, function: &Function, value: Value, affine: Option<Counter>) -> Option<()> {
        let ty = function.ty(value).as_tensor().filter(|ty| ty.element_count() == Some(1))?;
        let (affine, (least, most)) = (affine?, ty.element().integer_bounds()?);
        let [low, high] = self.bounds(affine)?;
        (least <= low && high <= most).then(|| _ = self.known.insert(value, affine))
    }

    fn through(&self, function: &Function, op: Op) -> Option<Counter> {
        let operand = |at: usize| self.get(function, *function.operands(op).get(at)?);
        let scaled =
            |it: Counter, by: i128| Some(Counter { start: it.start.checked_mul(by)?, step: it.step.checked_mul(by)? });
        let sum = |a: Counter, b: Counter| Counter { start: a.start + b.start, step: a.step + b.step };
        function.is_plain(op).then_some(())?;
        match function.kind(op) {
            OpKind::Reshape(_) | OpKind::BroadcastInDim(_) | OpKind::Elementwise(Convert) => operand(0),
            OpKind::Elementwise(Add) => Some(sum(operand(0)?, operand(1)?)),
            OpKind::Elementwise(Subtract) => Some(sum(operand(0)?, scaled(operand(1)?, -1)?)),
            OpKind::Elementwise(Negate) => scaled(operand(0)?, -1),
            OpKind::Elementwise(Multiply) => match (operand(0)?, operand(1)?) {
                (Counter { start, step: 0 }, other) | (other, Counter { start, step: 0 }) => scaled(other, start),
                _ => None,
            },
            OpKind::Elementwise(Select) => {
                operand(0).filter(|it| it.step == 0).and_then(|it| operand(2 - it.start as usize))
            }
            // JAX wraps a negative index, by a test that comes out the same in every round.
            OpKind::Compare(compare) => {
                let [low, high] = self.bounds(sum(operand(0)?, scaled(operand(1)?, -1)?))?;
                let holds = |difference: i128| match compare.comparison_direction {
                    Direction::Lt => Some(difference < 0),
                    Direction::Le => Some(difference <= 0),
                    Direction::Gt => Some(difference > 0),
                    Direction::Ge => Some(difference >= 0),
                    Direction::Eq | Direction::Ne => None,
                };
                (holds(low) == holds(high)).then_some(Counter { start: holds(low)?.into(), step: 0 })
            }
            _ => None,
        }
    }
}

/// The value of `affine` in each of `trips` rounds.
pub fn sequence(draft: &mut Draft, affine: Counter, trips: i64, element: ElementType) -> Value {
    let mut value = draft.iota(TensorType::new([trips], element), 0);
    for (op, number, identity) in [(Multiply, affine.step, 1), (Add, affine.start, 0)] {
        if number != identity {
            let number = draft.splat(&[trips], Scalar::from_int(element, number));
            value = draft.elementwise(op, &[value, number]);
        }
    }
    value
}
