//! Loop state that counts, and the number of rounds that follows from it.

use hlo_ir::ops::{CompareType, Direction};
use hlo_ir::{Definition, Elementwise, Function, Module, Op, OpKind, Value};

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
        Self::seen_in(None, function, op, place)
    }

    fn seen_in(module: Option<&Module>, function: &Function, op: Op, place: usize) -> Option<Self> {
        let body = *function.regions(op).get(1)?;
        let (state, at) = (function.arguments(body)[place], |value| Source::new(module, function, value));
        function.ty(state).as_tensor().filter(|ty| ty.rank() == 0 && ty.element().is_integer())?;
        let (kind, [a, b]) = at(*function.returned(body).get(place)?).binary()?;
        let step = match kind {
            OpKind::Elementwise(Elementwise::Add) if a.outer() == Some(state) => b.integer()?,
            OpKind::Elementwise(Elementwise::Add) if b.outer() == Some(state) => a.integer()?,
            OpKind::Elementwise(Elementwise::Subtract) if a.outer() == Some(state) => -b.integer()?,
            _ => return None,
        };
        Some(Self { start: at(function.operands(op)[place]).integer()?, step })
    }
}

/// How often the body of the loop `op` runs, if its condition compares a counter that never wraps with a constant.
pub fn trip_count(function: &Function, op: Op) -> Option<u64> {
    count_trips(None, function, op)
}

/// Like [`trip_count`], where the counter's ops may be in the fusions of `module`.
pub fn fused_trip_count(module: &Module, function: &Function, op: Op) -> Option<u64> {
    count_trips(Some(module), function, op)
}

fn count_trips(module: Option<&Module>, function: &Function, op: Op) -> Option<u64> {
    let (OpKind::While(_), &[condition, _]) = (function.kind(op), function.regions(op)) else { return None };
    let test = Source::new(module, function, *function.returned(condition).first()?);
    let (OpKind::Compare(compare), [a, b]) = test.binary()? else { return None };
    let (state, limit, direction) = match b.integer() {
        Some(limit) => (a.outer()?, limit, compare.comparison_direction),
        None => (b.outer()?, a.integer()?, compare.comparison_direction.swapped()),
    };
    let Definition::Argument { region, index } = function.definition(state) else { return None };
    let Counter { start, step } =
        (region == condition).then(|| Counter::seen_in(module, function, op, index as usize))??;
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

/// Where a value is computed: in the function of the loop, or in a fusion of it.
#[derive(Clone, Copy)]
struct Source<'a> {
    module: Option<&'a Module>,
    caller: &'a Function,
    fusion: Option<(Op, &'a Function)>,
    value: Value,
}

impl<'a> Source<'a> {
    /// Fusions are looked into only with a `module`.
    fn new(module: Option<&'a Module>, caller: &'a Function, value: Value) -> Self {
        let outer = Self { module, caller, fusion: None, value };
        let inner = || {
            let Definition::Result { op, index } = caller.definition(value) else { return None };
            let OpKind::Composite(composite) = caller.kind(op) else { return None };
            let body = module?
                .function(&composite.decomposition)
                .filter(|it| composite.is_kernel() && !it.is_declaration())?;
            Some(Self { fusion: Some((op, body)), value: *body.returned(body.body()).get(index as usize)?, ..outer })
        };
        inner().unwrap_or(outer)
    }

    fn function(self) -> &'a Function {
        self.fusion.map_or(self.caller, |(_, body)| body)
    }

    fn outer(self) -> Option<Value> {
        self.fusion.is_none().then_some(self.value)
    }

    /// The op that computes it, if that has two operands.
    fn binary(self) -> Option<(&'a OpKind, [Self; 2])> {
        let function = self.function();
        let source = |value| match (self.fusion, function.definition(value)) {
            (None, _) => Self::new(self.module, self.caller, value),
            (Some((op, _)), Definition::Argument { index, .. }) => {
                Self::new(self.module, self.caller, self.caller.operands(op)[index as usize])
            }
            _ => Self { value, ..self },
        };
        let op = function.defining_op(self.value)?;
        Some((function.kind(op), <[Value; 2]>::try_from(function.operands(op)).ok()?.map(source)))
    }

    fn integer(self) -> Option<i128> {
        uniform_constant(self.function(), self.value).filter(|it| it.ty().is_integer()).map(|it| it.to_int())
    }
}
