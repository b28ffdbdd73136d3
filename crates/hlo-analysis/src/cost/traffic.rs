//! The bytes and launches of one op.
//!
//! An op's figure depends on the ops that make its operands, and never on its users: whoever needs a fused value in
//! memory pays for writing it. So a rewrite can be priced by the ops that it adds and removes.

use hlo_ir::ops::DotGeneral;
use hlo_ir::{Function, Op, OpKind, Trait, Use, Value};

use super::{Cost, bytes, shape};

/// The launches that an op inside a fusion counts as.
const FUSED_LAUNCH: f64 = 1.0 / 8.0;
/// Bounds the walk through reshapes.
const MAX_VIEWS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It hands values on where they lie.
    Forwards,
    /// It is computed inside its readers.
    Fuses,
    /// It reads fused operands, and writes its results.
    EndsFusion,
    /// It reads from and writes to memory.
    Alone,
}

fn role(kind: &OpKind) -> Role {
    use OpKind::*;
    match kind.plain() {
        Constant(_)
        | ArithConstant(_)
        | ChloConstant(_)
        | Reshape(_)
        | Tuple(_)
        | GetTupleElement(_)
        | TensorCast(_)
        | GetDimensionSize(_)
        | ShardingConstraint(_)
        | ShardingGroup(_)
        | PropagationBarrier(_)
        | Call(_)
        | Composite(_)
        | NamedComputation(_) => Role::Forwards,
        Reduce(_) | DynamicUpdateSlice(_) => Role::EndsFusion,
        Iota(_)
        | BitcastConvert(_)
        | Broadcasting(_)
        | ConstantLike(_)
        | UniformQuantize(_)
        | UniformDequantize(_)
        | DynamicBroadcastInDim(_)
        | DynamicIota(_)
        | DynamicReshape(_) => Role::Fuses,
        kind if kind.has(Trait::Elementwise) || kind.has(Trait::MovesData) => Role::Fuses,
        _ => Role::Alone,
    }
}

/// Whether `value` is in no memory until a reader needs it there.
pub fn is_fused(function: &Function, mut value: Value) -> bool {
    for _ in 0..MAX_VIEWS {
        let Some(op) = function.defining_op(value) else { break };
        match function.kind(op) {
            OpKind::Reshape(_) | OpKind::ShardingConstraint(_) => value = function.operands(op)[0],
            OpKind::Constant(constant) => return constant.value.as_splat().is_some(),
            kind => return role(kind) == Role::Fuses,
        }
    }
    false
}

/// What it would cost `by` to read `value`, which has the type of the operand there.
pub fn read_cost(function: &Function, by: Use, value: Value) -> Cost {
    use OpKind::*;
    let (kind, whole) = (function.kind(by.op).plain(), bytes(function, value));
    let is_control = kind.has(Trait::Terminator) || matches!(kind, While(_) | If(_) | Case(_) | ManualComputation(_));
    let is_updated_in_place = by.index == 0 && matches!(kind, DynamicUpdateSlice(_) | Scatter(_));
    let read = match kind {
        _ if is_control || is_updated_in_place => 0.0,
        Slice(_) | DynamicSlice(_) | Gather(_) if by.index == 0 => bytes(function, function.result(by.op)),
        DotGeneral(dot) if !is_matrix_layout(function, dot, by) => 3.0 * whole,
        _ => whole,
    };
    // A dot names its axes, so it reads a transposed operand where it lies.
    let transposed = function.defining_op(value).filter(|op| matches!(function.kind(*op), Transpose(_)));
    let is_fused = match (kind, transposed) {
        (DotGeneral(_), Some(op)) => is_fused(function, function.operands(op)[0]),
        _ => is_fused(function, value),
    };
    match (role(kind), is_fused) {
        (Role::Forwards, _) => Cost::default(),
        (_, false) => Cost { bytes: read, ..Cost::default() },
        (Role::Fuses | Role::EndsFusion, true) if !is_updated_in_place => Cost::default(),
        (_, true) => Cost { bytes: whole + read, launches: 1.0 - FUSED_LAUNCH, ..Cost::default() },
    }
}

/// Whether a matmul library can read the operand as it lies: batches first, then rows and columns in either order.
fn is_matrix_layout(function: &Function, dot: &DotGeneral, by: Use) -> bool {
    let shapes = [0, 1].map(|side| shape(function, function.operands(by.op)[side]));
    let (side, sides) = (by.index as usize, dot.dot_dimension_numbers.axes(shapes.map(<[i64]>::len)));
    let long = (0..shapes[side].len()).filter(|axis| shapes[side][*axis] != 1);
    let matrix = Vec::from_iter(long.skip_while(|axis| sides[side].batching.contains(axis)));
    let is_summed = |axis: &usize| sides[side].contracting.contains(axis);
    let changes = matrix.windows(2).filter(|pair| is_summed(&pair[0]) != is_summed(&pair[1])).count();
    changes <= 1 && !matrix.iter().any(|axis| sides[side].batching.contains(axis))
}

pub(super) fn traffic(function: &Function, op: Op) -> Cost {
    use OpKind::*;
    let (kind, operands) = (function.kind(op).plain(), function.operands(op));
    let is_first_use = |index: &usize| operands.len() > 3 || !operands[..*index].contains(&operands[*index]);
    let read = |index: usize| read_cost(function, Use { op, index: index as u32 }, operands[index]);
    let results = || function.results(op).map(|result| bytes(function, result)).sum();
    let (bytes, launches) = match (role(kind), kind) {
        (_, Reshape(_)) => (0.0, FUSED_LAUNCH),
        (Role::Forwards, _) => (0.0, 0.0),
        _ if kind.has(Trait::Terminator) => (0.0, 0.0),
        (_, While(_) | If(_) | Case(_) | ManualComputation(_) | OptimizationBarrier(_)) => (0.0, 1.0),
        (Role::Fuses, _) => (0.0, FUSED_LAUNCH),
        (_, DynamicUpdateSlice(_)) => (bytes(function, operands[1]), 1.0),
        (_, Scatter(_)) => (2.0 * bytes(function, operands[operands.len() - 1]), 1.0),
        _ => (results(), 1.0),
    };
    (0..operands.len()).filter(is_first_use).map(read).sum::<Cost>() + Cost { bytes, launches, ..Cost::default() }
}
