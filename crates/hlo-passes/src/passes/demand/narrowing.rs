//! Computing a part of an op's results from parts of its operands.

use std::sync::Arc;

use hlo_ir::ops::{Gather, Reduce, WindowAxis};
use hlo_ir::{Function, NewOp, Op, OpKind, Value, ValueMap};

use super::axes::{SINGLE_TAP, Sources, parallel_axes};
use super::part::{Part, Pick};
use super::readers::Reader;
use super::windows;
use crate::costed::Draft;
use crate::rules::{Movement, Run, shape_of};

pub struct Narrowing {
    /// What it computes, which holds the part that was asked for.
    pub part: Part,
    /// `None` for an operand that drops out.
    pub operands: Vec<Option<Part>>,
    pub(super) kind: OpKind,
    /// From what `kind` gives to the shape of the part, where those differ.
    last: Option<Movement>,
}

impl Narrowing {
    /// `None` if `op` can only be computed whole.
    pub fn of(function: &Function, op: Op, wanted: &Part) -> Option<Self> {
        let (sources, shape) = (parallel_axes(function, op)?, shape_of(function, function.result(op)));
        let operands = function.operands(op).iter().map(|it| Some(Part::whole(shape_of(function, *it)))).collect();
        let mut this = Self { part: wanted.clone(), operands, kind: function.kind(op).clone(), last: None };
        if matches!(this.kind, OpKind::Slice(_) | OpKind::DynamicSlice(_)) {
            this.operands[0] = Some(Reader::of(function, op)?.part);
        }
        if this.pass_diagonal(function, op, &sources).is_none() {
            this.part.drop_diagonal(shape);
        }
        for (axis, sources) in sources.iter().enumerate() {
            match (this.part.picks[axis], sources) {
                (pick, _) if pick == Pick::whole(shape[axis]) => {}
                (pick, Some(sources)) => sources.iter().for_each(|(operand, axis)| this.set(*operand, *axis, pick)),
                (Pick::Run(run), None) => {
                    let computed = this.cut(function, op, axis, run);
                    this.part.picks[axis] = computed.map_or(Pick::whole(shape[axis]), Pick::Run);
                }
                (_, None) => this.part.picks[axis] = Pick::whole(shape[axis]),
            }
        }
        this.finish(function, op, wanted, &sources);
        (!this.part.is_whole(shape)).then_some(this)
    }

    pub(super) fn set(&mut self, operand: usize, axis: usize, pick: Pick) {
        self.operands[operand].iter_mut().for_each(|part| part.picks[axis] = pick);
    }

    fn pass_diagonal(&mut self, function: &Function, op: Op, sources: &[Option<Sources>]) -> Option<()> {
        let [first, second] = self.part.diagonal?;
        let (a, b) = (sources[first].as_ref()?, sources[second].as_ref()?);
        if a.iter().map(|(operand, _)| operand).eq(b.iter().map(|(operand, _)| operand)) {
            for ((operand, a), (_, b)) in a.iter().zip(b) {
                self.operands[*operand].as_mut()?.diagonal = Some([*a, *b]);
            }
            return Some(());
        }
        match (&mut self.kind, &a[..], &b[..]) {
            (OpKind::BroadcastInDim(_), _, []) => {}
            (OpKind::BroadcastInDim(broadcast), [], _) => {
                let swapped = |axis: usize| {
                    if axis == first {
                        second
                    } else if axis == second {
                        first
                    } else {
                        axis
                    }
                };
                Arc::make_mut(broadcast).broadcast_dimensions.iter_mut().for_each(|axis| *axis = swapped(*axis));
            }
            // A row of one operand meets just one column of the other, so the two axes become a batch.
            (OpKind::DotGeneral(dot), &[(0, row)], &[(1, column)])
            | (OpKind::DotGeneral(dot), &[(1, column)], &[(0, row)]) => {
                let numbers = &mut Arc::make_mut(dot).dot_dimension_numbers;
                let (batch, shape) = (numbers.lhs_batching_dimensions.len(), self.part.shape());
                numbers.lhs_batching_dimensions.push(row);
                numbers.rhs_batching_dimensions.push(column);
                let free =
                    (batch..shape_of(function, function.result(op)).len()).filter(|it| ![first, second].contains(it));
                let axes = Vec::from_iter((0..batch).chain([first]).chain(free));
                let from = Vec::from_iter(axes.iter().map(|axis| shape[*axis]));
                self.last = Some(Movement::along(&from, &shape, axes.into_iter().map(Some)));
            }
            _ => return None,
        }
        Some(())
    }

    /// Narrows an axis along which the op moves or combines elements, and gives the positions that it then computes.
    fn cut(&mut self, function: &Function, op: Op, axis: usize, run: Run) -> Option<Run> {
        let size = |operand: usize| shape_of(function, function.operands(op)[operand])[axis];
        match &mut self.kind {
            OpKind::Slice(_) | OpKind::DynamicSlice(_) => {
                let Pick::Run(own) = self.operands[0].as_ref()?.picks[axis] else { return None };
                self.set(0, axis, Pick::Run(own.then(run)));
            }
            OpKind::Reverse(_) => self.set(0, axis, Pick::Run(run.mirrored(size(0)))),
            OpKind::Concatenate(_) => {
                let mut start = 0;
                for piece in 0..self.operands.len() {
                    match overlap(run, start, size(piece)) {
                        Some((_, inside)) => self.set(piece, axis, Pick::Run(inside)),
                        None => self.operands[piece] = None,
                    }
                    start += size(piece);
                }
            }
            OpKind::Pad(pad) if pad.interior_padding[axis] == 0 => {
                let (before, inside) = overlap(run, pad.edge_padding_low[axis], size(0))?;
                let pad = Arc::make_mut(pad);
                (pad.edge_padding_low[axis], pad.edge_padding_high[axis]) = (before, run.count - before - inside.count);
                self.set(0, axis, Pick::Run(inside));
            }
            OpKind::Convolution(_) => {
                let (source, read) = windows::cut_convolution(&mut self.kind, function, op, axis, run)?;
                self.set(0, source, Pick::Run(read));
            }
            OpKind::ReduceWindow(_) => {
                let (read, computed) = windows::cut_reduction(&mut self.kind, function, op, axis, run)?;
                (0..function.operands(op).len() / 2).for_each(|operand| self.set(operand, axis, Pick::Run(read)));
                return Some(computed);
            }
            _ => return None,
        }
        Some(run)
    }

    /// What depends on several axes at once.
    fn finish(&mut self, function: &Function, op: Op, wanted: &Part, sources: &[Option<Sources>]) {
        let (from, to) = (shape_of(function, function.operands(op)[0]), shape_of(function, function.result(op)));
        match &self.kind {
            OpKind::Reshape(_) => {
                let merge = Movement::reshape(to, from);
                for (source, axes) in (0..from.len()).filter_map(|source| Some((source, merge.merged_into(source)?))) {
                    if axes.len() > 1
                        && let Some(run) = merged_run(wanted, &axes, to)
                    {
                        axes.iter().for_each(|axis| self.part.picks[*axis] = wanted.picks[*axis]);
                        self.set(0, source, Pick::Run(run));
                    }
                }
            }
            OpKind::Gather(gather) => {
                let (mut gather, shape) =
                    (Gather { indices_are_sorted: None, ..Gather::clone(gather) }, self.part.shape());
                for &axis in &gather.dimension_numbers.offset_dims {
                    sources[axis].iter().flatten().for_each(|(_, source)| gather.slice_sizes[*source] = shape[axis]);
                }
                self.kind = gather.into();
            }
            OpKind::ReduceWindow(reduce) => {
                let (Ok(window), Some(input)) = (reduce.window(), &self.operands[0]) else { return };
                let (input, shape) = (input.shape(), self.part.shape());
                let dimensions = Vec::from_iter((0..shape.len()).filter(|axis| window[*axis] != SINGLE_TAP));
                let covers = |&axis: &usize| window[axis] == WindowAxis { size: input[axis], ..SINGLE_TAP };
                if dimensions.iter().all(covers) {
                    let kept = (0..shape.len()).filter(|axis| !dimensions.contains(axis));
                    self.last = Some(Movement::reshape(&Vec::from_iter(kept.map(|axis| shape[axis])), &shape));
                    self.kind = Reduce { dimensions }.into();
                }
            }
            _ => {}
        }
    }

    /// The part of each result of `op`, from the parts of the operands that are left.
    pub fn build(&self, draft: &mut Draft, op: Op, operands: &[Value]) -> Vec<Value> {
        if matches!(self.kind, OpKind::Slice(_) | OpKind::DynamicSlice(_)) {
            return vec![operands[0]];
        }
        let shape = self.last.as_ref().map_or(self.part.shape(), |last| last.from.clone());
        let types = draft.function().results(op).map(|result| draft.ty(result).with_shape(shape.clone()).into());
        let mut new = NewOp::new(self.kind.clone(), operands, types);
        new.regions = draft.function_mut().duplicate_regions(op, &mut ValueMap::default());
        let new = draft.insert_op(new);
        let results = draft.function().results(new);
        let moved = |result: Value| match &self.last {
            Some(last) => draft.insert(last.kind(), &[result], draft.ty(result).with_shape(last.to.clone())),
            None => result,
        };
        results.map(moved).collect()
    }
}

/// How many positions of `run` come before a piece of `size` at `start`, and where the next ones lie in the piece.
fn overlap(run: Run, start: i64, size: i64) -> Option<(i64, Run)> {
    let before = |position: i64| {
        let distance = i128::from(position) - i128::from(run.start);
        num_integer::div_ceil(distance, run.stride.into()).clamp(0, run.count.into()) as i64
    };
    let (first, end) = (before(start), before(start.checked_add(size)?));
    (first < end).then(|| (first, Run::new(run.start + first * run.stride - start, run.stride, end - first)))
}

/// The picks of `axes`, as one run along the axis that a reshape split them from.
fn merged_run(part: &Part, axes: &[usize], shape: &[i64]) -> Option<Run> {
    axes.iter().try_fold(Run::whole(1), |outer, &axis| {
        let Pick::Run(inner) = Some(part.picks[axis]).filter(|_| !part.is_on_diagonal(axis))? else { return None };
        let (start, outer_stride) = (outer.start * shape[axis] + inner.start, outer.stride * shape[axis]);
        let stride = if inner.count == 1 { outer_stride } else { inner.stride };
        (outer.count == 1 || stride * inner.count == outer_stride)
            .then(|| Run::new(start, stride, outer.count * inner.count))
    })
}
