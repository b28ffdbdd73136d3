//! Slices that step along an axis from run to run, and so are one slice together.

use hlo_ir::{Function, Op, OpKind, Value};

use super::affine::Affines;
use super::batch::{from_front, to_front};
use crate::costed::Draft;
use crate::rules::{Run, shape_of};

/// Run `i` takes `size` positions of `axis` from `start + i * step`. They all lie inside, and no two overlap.
#[derive(Clone, Copy, PartialEq)]
pub struct Windows {
    pub axis: usize,
    pub start: i64,
    pub step: i64,
    pub size: i64,
    pub runs: i64,
}

impl Windows {
    /// For the `starts` of a part of shape `sizes` in `whole`. Each other axis starts at a value that `is_fixed`.
    pub fn of_starts(
        function: &Function,
        affines: &Affines,
        starts: &[Value],
        [whole, sizes]: [&[i64]; 2],
        runs: i64,
        is_fixed: impl Fn(Value) -> bool,
    ) -> Option<Self> {
        let mut moving = (0..starts.len()).filter(|axis| !is_fixed(starts[*axis]));
        let (axis, None) = (moving.next()?, moving.next()) else { return None };
        let affine = affines.get(function, starts[axis])?;
        let [low, high] = affines.bounds(affine)?;
        (low >= 0 && high <= (whole[axis] - sizes[axis]).into() && affine.step.abs() >= sizes[axis].into())
            .then(|| Self { axis, start: affine.start as i64, step: affine.step as i64, size: sizes[axis], runs })
    }

    /// Whether no gap lies between them.
    pub fn are_adjacent(self) -> bool {
        self.step.abs() == self.size
    }

    pub fn lowest(self) -> i64 {
        self.start.min(self.start + self.step * (self.runs - 1))
    }

    /// The windows of `source`, stacked. `None` if gaps lie between windows of several positions.
    pub fn read(self, draft: &mut Draft, source: Value) -> Option<Value> {
        let stride = if self.are_adjacent() { 1 } else { (self.size == 1).then_some(self.step.abs())? };
        let all = draft.slice_along(source, self.axis, Run::new(self.lowest(), stride, self.runs * self.size));
        let mut shape = draft.ty(all).shape().to_vec();
        shape.splice(self.axis..=self.axis, [self.runs, self.size]);
        let split = draft.reshape(all, &shape);
        let stacked = draft.transpose(split, &to_front(self.axis, shape.len()));
        Some(self.in_order(draft, stacked))
    }

    /// Stacked windows, joined along the axis in the order of their positions.
    pub fn join(self, draft: &mut Draft, stacked: Value) -> Value {
        let mut shape = draft.ty(stacked).shape()[1..].to_vec();
        shape[self.axis] *= self.runs;
        let ordered = self.in_order(draft, stacked);
        let beside = draft.transpose(ordered, &from_front(self.axis, shape.len() + 1));
        draft.reshape(beside, &shape)
    }

    fn in_order(self, draft: &mut Draft, stacked: Value) -> Value {
        if self.step < 0 { draft.reverse(stacked, &[0]) } else { stacked }
    }
}

/// A round's write of one window into a loop's state, by a `dynamic_update_slice` or a scatter of one index.
pub struct RowWrite {
    pub op: Op,
    pub row: Value,
    /// That of the window, which has the rank of the state.
    pub shape: Vec<i64>,
    pub windows: Windows,
    /// For each axis. `None` stands for zero.
    pub starts: Vec<Option<Value>>,
}

impl RowWrite {
    /// The write that makes `next` from `state`.
    pub fn of(
        function: &Function,
        affines: &Affines,
        [state, next]: [Value; 2],
        runs: i64,
        is_fixed: impl Fn(Value) -> bool,
    ) -> Option<Self> {
        let op = function.defining_op(next).filter(|op| function.is_plain(*op))?;
        let (operands, whole) = (function.operands(op), shape_of(function, state));
        (operands.first() == Some(&state)).then_some(())?;
        let (row, shape, starts) = match (function.kind(op), operands) {
            (OpKind::DynamicUpdateSlice(_), [_, row, starts @ ..]) => {
                (*row, shape_of(function, *row).to_vec(), starts.iter().copied().map(Some).collect())
            }
            (OpKind::Scatter(scatter), &[_, index, row]) => {
                let (numbers, body) = (scatter.scatter_dimension_numbers.mirrored(), function.regions(op)[0]);
                let overwrites =
                    function.ops(body).count() == 1 && function.returned(body) == &function.arguments(body)[1..];
                let (&[axis], []) = (&numbers.start_index_map[..], &numbers.operand_batching_dims[..]) else {
                    return None;
                };
                let [old, new] = [state, row].map(|it| function.tensor_type(it).element());
                (overwrites && old == new && function.tensor_type(index).element_count() == Some(1)).then_some(())?;
                let mut shape = vec![1; whole.len()];
                for (axis, at) in numbers.window_axes(whole.len()).into_iter().zip(&numbers.offset_dims) {
                    shape[axis] = shape_of(function, row)[*at];
                }
                (row, shape, Vec::from_iter((0..whole.len()).map(|other| (other == axis).then_some(index))))
            }
            _ => return None,
        };
        // The state itself stands in for a start that is not given.
        let given = Vec::from_iter(starts.iter().map(|start: &Option<Value>| start.unwrap_or(state)));
        let windows =
            Windows::of_starts(function, affines, &given, [whole, &shape], runs, |it| it == state || is_fixed(it))?;
        (!shape.contains(&0) && row != state).then_some(Self { op, row, shape, windows, starts })
    }

    /// Whether `op` reads the window that this round goes on to write.
    pub fn is_read_by(&self, function: &Function, affines: &Affines, op: Op) -> bool {
        let is_same = |(written, read): (&Option<Value>, &Value)| match (written, affines.get(function, *read)) {
            (Some(written), affine) => written == read || affine.is_some() && affine == affines.get(function, *written),
            (None, affine) => affine.is_some_and(|it| it.start == 0 && it.step == 0),
        };
        matches!(function.kind(op), OpKind::DynamicSlice(slice) if slice.slice_sizes == self.shape)
            && self.starts.iter().zip(&function.operands(op)[1..]).all(is_same)
    }
}
