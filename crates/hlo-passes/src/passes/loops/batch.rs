//! One op for many runs of an op, as `vmap` makes it. The runs lie along a new first axis.

use hlo_ir::ops::{
    Concatenate, ConvDimensions, Convolution, DotDimensions, DotGeneral, Gather, GatherDimensions, Pad, Padding,
    Reduce, ReduceWindow, Reverse, Sort,
};
use hlo_ir::{Function, NewOp, Op, OpKind, Region, Value, ValueMap};

use crate::costed::Draft;
use crate::rules::{Run, count, shape_of};

/// A value in all the runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Lanes {
    Same(Value),
    Stacked(Value),
}

/// Whether [`Batcher::batch`] knows `op`, where `varies` says which operands differ between runs.
pub fn is_batchable(function: &Function, op: Op, varies: impl Fn(Value) -> bool) -> bool {
    use OpKind::*;
    let operands = function.operands(op);
    let only_first = |count: usize| !operands[count..].iter().any(|operand| varies(*operand));
    let is_filled = |value: Value| function.ty(value).as_static_tensor().is_some_and(|ty| ty.element_count() > Some(0));
    let is_known = match function.kind(op) {
        Elementwise(_) | Compare(_) | ReducePrecision(_) | BitcastConvert(_) | BroadcastInDim(_) | Reshape(_)
        | Transpose(_) | Reverse(_) | Slice(_) | Concatenate(_) | DynamicSlice(_) | DotGeneral(_) | Sort(_)
        | TopK(_) | Fft(_) | Cholesky(_) | Gather(_) => true,
        Pad(_) => only_first(1),
        DynamicUpdateSlice(_) => only_first(2),
        Reduce(_) | ReduceWindow(_) => only_first(operands.len() / 2),
        Convolution(convolution) => only_first(1) && convolution.batch_group_count == 1,
        _ => false,
    };
    is_known
        && function.is_plain(op)
        && operands.iter().copied().chain(function.results(op)).all(is_filled)
        && function.regions(op).iter().all(|region| is_closed(function, *region))
}

/// Whether `region` uses no value from outside.
fn is_closed(function: &Function, region: Region) -> bool {
    let free = function.free_values(&Vec::from_iter(function.ops(region)));
    free.iter().all(|value| function.arguments(region).contains(value))
}

pub struct Batcher<'a, 'f> {
    pub draft: &'a mut Draft<'f>,
    pub runs: i64,
}

impl Batcher<'_, '_> {
    /// The stacked results of `op`. At least one of `operands` is stacked.
    pub fn batch(&mut self, op: Op, operands: &[Lanes]) -> Option<Vec<Value>> {
        let function = self.draft.function();
        let (kind, first) = (function.kind(op).clone(), shape_of(function, function.operands(op)[0]).to_vec());
        let shape = shape_of(function, function.result(op)).to_vec();
        let stacked_shape = self.stacked_shape(&shape)?;
        let (kind, stacked): (OpKind, usize) = match &kind {
            OpKind::Elementwise(_) | OpKind::Compare(_) => {
                let operands = Vec::from_iter(operands.iter().map(|operand| self.spread(*operand, &stacked_shape)));
                return self.rebuild(op, kind, &operands);
            }
            OpKind::DotGeneral(dot) => return Some(vec![self.dot(op, dot, operands, &stacked_shape)]),
            OpKind::Convolution(convolution) => return Some(vec![self.convolution(op, convolution, operands)?]),
            OpKind::Gather(gather) => return self.gather(op, gather, operands),
            OpKind::DynamicSlice(_) => return Some(vec![self.dynamic_slice(operands, &shape)]),
            OpKind::DynamicUpdateSlice(_) => {
                let [base, update] = [0, 1].map(|at| self.stacked(operands[at]));
                let starts = self.leading_zero(&operands[2..])?;
                return Some(vec![self.draft.dynamic_update_slice(base, update, &starts)]);
            }
            OpKind::BroadcastInDim(it) => {
                let source = self.stacked(operands[0]);
                return Some(vec![self.draft.broadcast(
                    source,
                    &led_by(0, &shifted(&it.broadcast_dimensions)),
                    &stacked_shape,
                )]);
            }
            OpKind::Transpose(it) => {
                let source = self.stacked(operands[0]);
                return Some(vec![self.draft.transpose(source, &led_by(0, &shifted(&it.permutation)))]);
            }
            OpKind::Slice(it) => {
                let runs = (0..shape.len()).map(|axis| Run::new(it.start_indices[axis], it.strides[axis], shape[axis]));
                (Run::slice(&Vec::from_iter([Run::whole(self.runs)].into_iter().chain(runs))).into(), 1)
            }
            OpKind::Reverse(it) => (Reverse { dimensions: shifted(&it.dimensions) }.into(), 1),
            OpKind::Concatenate(it) => (Concatenate { dimension: it.dimension + 1 }.into(), operands.len()),
            OpKind::Pad(it) => {
                let [edge_padding_low, edge_padding_high, interior_padding] =
                    [&it.edge_padding_low, &it.edge_padding_high, &it.interior_padding]
                        .map(|amounts| led_by(0, amounts));
                (Pad { edge_padding_low, edge_padding_high, interior_padding }.into(), 1)
            }
            OpKind::Reduce(it) => (Reduce { dimensions: shifted(&it.dimensions) }.into(), operands.len() / 2),
            OpKind::ReduceWindow(it) => {
                let [window_strides, base_dilations, window_dilations] =
                    [&it.window_strides, &it.base_dilations, &it.window_dilations]
                        .map(|it| Some(led_by(1, it.as_ref()?)));
                let padding = it.padding.as_ref().map(|padding| Padding(led_by([0, 0], &padding.0)));
                let window_dimensions = led_by(1, &it.window_dimensions);
                (
                    ReduceWindow { window_dimensions, window_strides, base_dilations, window_dilations, padding }
                        .into(),
                    operands.len() / 2,
                )
            }
            OpKind::Sort(it) => {
                (Sort { dimension: Some(it.axis(first.len())? as i64 + 1), ..**it }.into(), operands.len())
            }
            _ => (kind.clone(), 1),
        };
        let value = |(at, operand): (usize, &Lanes)| match *operand {
            Lanes::Same(value) if at >= stacked => value,
            operand => self.stacked(operand),
        };
        let operands = Vec::from_iter(operands.iter().enumerate().map(value));
        self.rebuild(op, kind, &operands)
    }

    /// `None` where the count of elements would overflow.
    pub fn stacked_shape(&self, shape: &[i64]) -> Option<Vec<i64>> {
        count(shape).checked_mul(self.runs).filter(|total| *total < 1 << 48).map(|_| led_by(self.runs, shape))
    }

    pub fn stacked(&mut self, lanes: Lanes) -> Value {
        match lanes {
            Lanes::Stacked(value) => value,
            Lanes::Same(value) => self.spread(lanes, &led_by(self.runs, self.draft.ty(value).shape())),
        }
    }

    /// `lanes` in `shape`, also where each is the scalar operand of a select or a clamp.
    fn spread(&mut self, lanes: Lanes, shape: &[i64]) -> Value {
        let (value, first) = match lanes {
            Lanes::Same(value) => (value, 1),
            Lanes::Stacked(value) => (value, 0),
        };
        self.draft.broadcast(value, &Vec::from_iter(first..first + self.draft.ty(value).rank()), shape)
    }

    fn rebuild(&mut self, op: Op, kind: OpKind, operands: &[Value]) -> Option<Vec<Value>> {
        let ty =
            |result| Some(self.draft.ty(result).with_shape(self.stacked_shape(self.draft.ty(result).shape())?).into());
        let types: Vec<_> = self.draft.function().results(op).map(ty).collect::<Option<_>>()?;
        let regions = self.draft.function_mut().duplicate_regions(op, &mut ValueMap::default());
        let new = self.draft.insert_op(NewOp { regions, ..NewOp::new(kind, operands, types) });
        Some(self.draft.function().results(new).collect())
    }

    fn dot(&mut self, op: Op, dot: &DotGeneral, operands: &[Lanes], shape: &[i64]) -> Value {
        let (function, old) = (self.draft.function(), &dot.dot_dimension_numbers);
        let lhs_rank = shape_of(function, function.operands(op)[0]).len();
        let [(lhs, left), (rhs, right)] = [0, 1].map(|side| match operands[side] {
            Lanes::Same(value) => (value, false),
            Lanes::Stacked(value) => (value, true),
        });
        let moved = |axes: &[usize], is_stacked: bool| if is_stacked { shifted(axes) } else { axes.to_vec() };
        let batch = |axes: &[usize], is_stacked| {
            if left && right { led_by(0, &shifted(axes)) } else { moved(axes, is_stacked) }
        };
        let dot_dimension_numbers = DotDimensions {
            lhs_batching_dimensions: batch(&old.lhs_batching_dimensions, left),
            rhs_batching_dimensions: batch(&old.rhs_batching_dimensions, right),
            lhs_contracting_dimensions: moved(&old.lhs_contracting_dimensions, left),
            rhs_contracting_dimensions: moved(&old.rhs_contracting_dimensions, right),
        };
        // Where one side is stacked, the runs are its first free axis.
        let axis = match (left, right) {
            (true, true) => 0,
            (true, false) => old.lhs_batching_dimensions.len(),
            (false, _) => lhs_rank - old.lhs_contracting_dimensions.len(),
        };
        let mut sizes = shape[1..].to_vec();
        sizes.insert(axis, self.runs);
        let ty = self.draft.ty(function.result(op)).with_shape(sizes);
        let product = self.draft.insert(DotGeneral { dot_dimension_numbers, ..dot.clone() }, &[lhs, rhs], ty);
        self.draft.transpose(product, &to_front(axis, shape.len()))
    }

    /// The runs join the images of the batch.
    fn convolution(&mut self, op: Op, convolution: &Convolution, operands: &[Lanes]) -> Option<Value> {
        let (&[Lanes::Stacked(images), Lanes::Same(kernel)], numbers) = (operands, &convolution.dimension_numbers)
        else {
            return None;
        };
        let &ConvDimensions { input_batch_dimension: input, output_batch_dimension: output, .. } = numbers;
        let mut shape = self.draft.ty(images).shape()[1..].to_vec();
        shape[input] *= self.runs;
        let beside = self.draft.transpose(images, &from_front(input, shape.len() + 1));
        let merged = self.draft.reshape(beside, &shape);
        let ty = self.draft.ty(self.draft.function().result(op));
        let (mut whole, mut split) = (ty.shape().to_vec(), ty.shape().to_vec());
        whole[output] *= self.runs;
        split.insert(output, self.runs);
        let result = self.draft.insert(convolution.clone(), &[merged, kernel], ty.with_shape(whole));
        let result = self.draft.reshape(result, &split);
        Some(self.draft.transpose(result, &to_front(output, split.len())))
    }

    fn gather(&mut self, op: Op, gather: &Gather, operands: &[Lanes]) -> Option<Vec<Value>> {
        let (old, indices) = (&gather.dimension_numbers, self.stacked(operands[1]));
        let mut dimension_numbers = GatherDimensions {
            offset_dims: shifted(&old.offset_dims),
            start_indices_batching_dims: shifted(&old.start_indices_batching_dims),
            index_vector_dim: old.index_vector_dim + 1,
            ..old.clone()
        };
        let (table, slice_sizes) = self.table(operands[0], &mut dimension_numbers, &gather.slice_sizes);
        self.rebuild(op, Gather { dimension_numbers, slice_sizes, indices_are_sorted: None }.into(), &[table, indices])
    }

    /// The operand of a gather whose indices are stacked, and its slice sizes. A stacked one gets a batching axis.
    fn table(&self, table: Lanes, numbers: &mut GatherDimensions, sizes: &[i64]) -> (Value, Vec<i64>) {
        let table = match table {
            Lanes::Same(table) => return (table, sizes.to_vec()),
            Lanes::Stacked(table) => table,
        };
        numbers.collapsed_slice_dims = shifted(&numbers.collapsed_slice_dims);
        numbers.start_index_map = shifted(&numbers.start_index_map);
        numbers.operand_batching_dims = led_by(0, &shifted(&numbers.operand_batching_dims));
        numbers.start_indices_batching_dims.insert(0, 0);
        (table, led_by(1, sizes))
    }

    fn dynamic_slice(&mut self, operands: &[Lanes], sizes: &[i64]) -> Value {
        if let Some(starts) = self.leading_zero(&operands[1..]) {
            let source = self.stacked(operands[0]);
            return self.draft.dynamic_slice(source, &starts, &led_by(self.runs, sizes));
        }
        let column = |start: &Lanes| {
            let starts = self.stacked(*start);
            self.draft.reshape(starts, &[self.runs, 1])
        };
        let columns = Vec::from_iter(operands[1..].iter().map(column));
        let indices = self.draft.concatenate(&columns, 1);
        let mut dimension_numbers = GatherDimensions {
            offset_dims: (1..=sizes.len()).collect(),
            start_index_map: (0..sizes.len()).collect(),
            index_vector_dim: 1,
            ..Default::default()
        };
        let (table, slice_sizes) = self.table(operands[0], &mut dimension_numbers, sizes);
        let ty = self.draft.ty(table).with_shape(led_by(self.runs, sizes));
        self.draft.insert(Gather { dimension_numbers, slice_sizes, indices_are_sorted: None }, &[table, indices], ty)
    }

    /// Starts that are the same in every run, after one for the new axis.
    fn leading_zero(&mut self, starts: &[Lanes]) -> Option<Vec<Value>> {
        let starts: Vec<Value> = starts
            .iter()
            .map(|it| if let Lanes::Same(start) = it { Some(*start) } else { None })
            .collect::<Option<_>>()?;
        let zero = match starts.first() {
            Some(start) => self.draft.splat_like(*start, 0),
            None => self.draft.splat(&[], 0i64.into()),
        };
        Some(led_by(zero, &starts))
    }
}

fn shifted(axes: &[usize]) -> Vec<usize> {
    axes.iter().map(|axis| axis + 1).collect()
}

pub fn led_by<T: Copy>(first: T, rest: &[T]) -> Vec<T> {
    [&[first], rest].concat()
}

/// The permutation that makes `axis` the first.
pub fn to_front(axis: usize, rank: usize) -> Vec<usize> {
    [axis].into_iter().chain((0..rank).filter(|other| *other != axis)).collect()
}

/// The permutation that makes the first axis `axis`.
pub fn from_front(axis: usize, rank: usize) -> Vec<usize> {
    (1..=axis).chain([0]).chain(axis + 1..rank).collect()
}
