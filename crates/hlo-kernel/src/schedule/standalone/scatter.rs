//! `scatter`: one launch copies the inputs, and the updates to each element are then applied in order, by one lane.

use hlo_index::{Expr, Range, delinearize, linearize};
use hlo_ir::ops::{GatherDimensions, Scatter};
use hlo_ir::{Op, OpKind, Value};

use super::sorter::{Keys, Sorter};
use super::{GPU_THREADS, Lowering, Site, position_type, store_all};
use crate::Val;
use crate::emit::{Emitter, all, widen};
use crate::ir::{Kernel, Prim};

/// With more updates than this for each thread, a GPU does better to sort them by where they go.
const LONG_WALK: i64 = 128;

pub(super) fn lower(lowering: &mut Lowering, op: Op) -> Vec<Kernel> {
    let function = lowering.function;
    let OpKind::Scatter(scatter) = function.kind(op) else { unreachable!("the caller has looked") };
    let (inputs, &indices, values) = Scatter::split(function.operands(op));
    let (shape, target_shape) = (lowering.shape(values[0]), lowering.shape(inputs[0]));
    let updates =
        Updates { op, dims: scatter.scatter_dimension_numbers.mirrored(), indices, values, shape, target_shape };
    let may_collide = scatter.unique_indices != Some(true) && updates.count(&updates.axes(&[Axis::Index])) > 1;
    let walked = updates.axes(if may_collide { &[Axis::Index, Axis::Sliding] } else { &[] });
    let (total, walk) = (shape.iter().product::<i64>(), updates.count(&walked));
    let sorts = lowering.is_for_gpu() && total > 0 && walk > LONG_WALK && total / walk < GPU_THREADS;
    let by_target = sorts.then(|| ByTarget::new(&updates)).map(|keys| {
        let slices = updates.count(&keys.slices);
        (Sorter::new(lowering, [1, slices, slices], &[position_type(keys.dropped)]), keys)
    });

    let elements = target_shape.iter().product();
    let mut launches = vec![lowering.each(lowering.loop_over(elements, elements, 1), |site, start, lanes| {
        let index = delinearize(&(start.clone() + site.emitter.lane(lanes)), target_shape);
        let old: Vec<Val> = inputs.iter().map(|input| site.emitter.exact_element(*input, &index)).collect();
        store_all(site, &start, &site.emitter.as_results(op, &old, lanes));
    })];
    match by_target {
        Some((sorter, keys)) => {
            launches.extend(sorter.launches(lowering, &keys));
            launches.push(keys.apply_runs(lowering, &sorter));
        }
        None if total > 0 => launches.push(updates.walk(lowering, &walked)),
        None => {}
    }
    launches
}

/// What an axis of the updates does. Only steps along `Index` and `Sliding` can lead to the same element.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Axis {
    Batch,
    Index,
    /// An axis of the window along which its start moves.
    Sliding,
    Column,
}

struct Updates<'a> {
    op: Op,
    dims: GatherDimensions,
    indices: Value,
    values: &'a [Value],
    shape: &'a [i64],
    target_shape: &'a [i64],
}

impl Updates<'_> {
    /// The axis of the results that an axis of the window lies along.
    fn target_axis(&self, axis: usize) -> Option<usize> {
        let place = self.dims.offset_dims.iter().position(|offset| *offset == axis)?;
        Some(self.dims.window_axes(self.target_shape.len())[place])
    }

    fn kind(&self, axis: usize) -> Axis {
        let dims = &self.dims;
        if let Some(target) = self.target_axis(axis) {
            let slides = dims.start_index_map.contains(&target) && self.shape[axis] < self.target_shape[target];
            return if slides { Axis::Sliding } else { Axis::Column };
        }
        let place = axis - dims.offset_dims.iter().filter(|offset| **offset < axis).count();
        let of_indices = place + usize::from(place >= dims.index_vector_dim);
        if dims.start_indices_batching_dims.contains(&of_indices) { Axis::Batch } else { Axis::Index }
    }

    fn axes(&self, kinds: &[Axis]) -> Vec<usize> {
        kinds.iter().flat_map(|kind| (0..self.shape.len()).filter(|axis| self.kind(*axis) == *kind)).collect()
    }

    fn sizes(&self, axes: &[usize]) -> Vec<i64> {
        axes.iter().map(|axis| self.shape[*axis]).collect()
    }

    fn count(&self, axes: &[usize]) -> i64 {
        self.sizes(axes).iter().product()
    }

    /// The index with each row-major position spread over its axes, and zero elsewhere.
    fn index(&self, parts: &[(&[usize], &Expr)]) -> Vec<Expr> {
        let mut index = vec![Expr::from(0); self.shape.len()];
        for (axes, position) in parts {
            axes.iter().zip(delinearize(position, &self.sizes(axes))).for_each(|(axis, along)| index[*axis] = along);
        }
        index
    }

    /// How many neighbours along the last of `axes` are also neighbours in the results.
    fn run(&self, axes: &[usize]) -> i64 {
        let is_innermost = |axis: usize| self.target_axis(axis).is_some_and(|it| it + 1 == self.target_shape.len());
        axes.last().filter(|axis| is_innermost(**axis)).map_or(1, |axis| self.shape[*axis])
    }

    /// Where the update at `index` would go if its window started at zero.
    fn offsets(&self, index: &[Expr]) -> Vec<Expr> {
        let mut offsets = vec![Expr::from(0); self.target_shape.len()];
        for (target, axis) in self.dims.window_axes(offsets.len()).into_iter().zip(&self.dims.offset_dims) {
            offsets[target] = index[*axis].clone();
        }
        offsets
    }

    /// Whether the window of the update at `index` fits, and the row-major position that the update goes to.
    fn target<'k>(&self, emitter: &Emitter<'k>, index: &[Expr]) -> (Val<'k>, Expr) {
        let (dims, mut target) = (&self.dims, self.offsets(index));
        let last = self.offsets(&self.shape.iter().map(|size| Expr::from(size - 1)).collect::<Vec<_>>());
        let (batches, starts) = emitter.window_start(dims, self.indices, index);
        dims.operand_batching_dims.iter().zip(batches).for_each(|(axis, batch)| target[*axis] = batch);
        let fits = dims.start_index_map.iter().zip(starts.into_iter().map(widen)).map(|(&axis, start)| {
            let clamped = emitter.clamped_start(start, self.target_shape[axis] - 1 - last[axis].offset());
            target[axis] = target[axis].clone() + clamped.clone();
            emitter.index(&clamped).convert(start.prim()).eq(start)
        });
        (all(fits).unwrap_or_else(|| emitter.k.int(Prim::Bool, 1)), linearize(&target, self.target_shape))
    }

    fn old<'k>(&self, emitter: &Emitter<'k>, start: &Expr, lanes: u32) -> Vec<Val<'k>> {
        (0..self.values.len()).map(|place| emitter.load_result(place, &(start.clone() + emitter.lane(lanes)))).collect()
    }

    /// Applies to `old` as many updates as it has lanes, from `index` on along the window's last axis.
    fn apply<'k>(&self, emitter: &Emitter<'k>, mut index: Vec<Expr>, old: &[Val<'k>]) -> Vec<Val<'k>> {
        if let Some(&axis) = self.dims.offset_dims.last() {
            index[axis] = index[axis].clone() + emitter.lane(old[0].lanes());
        }
        let elements: Vec<Val> = self.values.iter().map(|value| emitter.exact_element(*value, &index)).collect();
        emitter.update(self.op, old, &elements)
    }

    /// Each lane owns one position along the axes that are not `walked`, and steps through those that are.
    fn walk(&self, lowering: &Lowering, walked: &[usize]) -> Kernel {
        let owned: Vec<usize> = (0..self.shape.len()).filter(|axis| !walked.contains(axis)).collect();
        let spread = lowering.loop_over(self.count(&owned), self.run(&owned), self.count(walked));
        lowering.each(spread, |site, start, lanes| {
            let emitter = site.emitter;
            emitter.fold_terms(&self.sizes(walked), &[], &[], &|step, _| {
                let mut index = self.index(&[(&owned, &start)]);
                walked.iter().zip(step).for_each(|(axis, along)| index[*axis] = along.clone());
                let (fits, target) = self.target(emitter, &index);
                emitter.k.when(fits, || {
                    store_all(site, &target, &self.apply(emitter, index.clone(), &self.old(emitter, &target, lanes)));
                });
                Vec::new()
            });
        })
    }
}

/// Orders the slices of the updates, which have an element for each column, by where they go.
struct ByTarget<'a> {
    updates: &'a Updates<'a>,
    slices: Vec<usize>,
    columns: Vec<usize>,
    /// A key is a slice's position in the results, divided by this.
    stride: i64,
    /// The key of a slice that does not fit.
    dropped: i64,
}

impl<'a> ByTarget<'a> {
    fn new(updates: &'a Updates<'a>) -> Self {
        let (shape, columns) = (updates.target_shape, updates.axes(&[Axis::Column]));
        let is_column = |target: &usize| columns.iter().any(|axis| updates.target_axis(*axis) == Some(*target));
        let stride: i64 = (0..shape.len()).rev().take_while(is_column).map(|axis| shape[axis]).product();
        let slices = updates.axes(&[Axis::Batch, Axis::Index, Axis::Sliding]);
        Self { updates, slices, columns, stride, dropped: shape.iter().product::<i64>() / stride }
    }

    /// The threads of the first slice with each key apply all the slices that have it.
    fn apply_runs(&self, lowering: &Lowering, sorter: &Sorter) -> Kernel {
        let updates = self.updates;
        let (count, width) = (updates.count(&self.slices), updates.count(&self.columns));
        lowering.each(lowering.loop_over(count * width, updates.run(&self.columns), 1), |site: &Site, start, lanes| {
            let (emitter, first, column) = (site.emitter, start.floor_div(width), start.modulo(width));
            let key_at = |slot: &Expr| {
                let (is_inside, slot) = emitter.confine(slot, Range::below(count));
                let key = sorter.keys(site, &slot)[0];
                is_inside.map_or(key, |is_inside| is_inside.select(key, -1))
            };
            let key = key_at(&first);
            emitter.k.when(key.lt(self.dropped) & key.ne(key_at(&(first.clone() - 1))), || {
                let offsets = updates.offsets(&updates.index(&[(&self.columns, &column)]));
                let target = emitter.variable(key.convert(emitter.index_type), Range::below(self.dropped))
                    * self.stride
                    + linearize(&offsets, updates.target_shape);
                let initial = [vec![emitter.index(&first)], updates.old(emitter, &target, lanes)].concat();
                let last = emitter.k.repeat(&initial, |state| {
                    let slot = emitter.variable(state[0], Range::below(count));
                    let index = updates.index(&[(&self.slices, &sorter.origin(site, &slot)), (&self.columns, &column)]);
                    let next = [vec![state[0] + 1], updates.apply(emitter, index, &state[1..])].concat();
                    (next, key_at(&(slot + 1)).eq(key))
                });
                store_all(site, &target, &last[1..]);
            });
        })
    }
}

impl Keys for ByTarget<'_> {
    fn read<'k>(&self, emitter: &Emitter<'k>, _: &Expr, slice: &Expr) -> Vec<Val<'k>> {
        let (fits, target) = self.updates.target(emitter, &self.updates.index(&[(&self.slices, slice)]));
        let key = fits.select(emitter.index(&target.floor_div(self.stride)), emitter.number(self.dropped));
        vec![key.convert(position_type(self.dropped))]
    }

    fn goes_before<'k>(&self, _: &Emitter<'k>, a: &[Val<'k>], b: &[Val<'k>]) -> Val<'k> {
        a[0].lt(b[0])
    }
}
