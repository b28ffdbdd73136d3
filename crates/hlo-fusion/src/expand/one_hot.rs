//! A scatter with one index for each row, as the gradient of `take_along_axis` has, written as a `select`.
//!
//! Its readers then compute it where they need it, and no tensor of zeros is stored.

use hlo_index::{Expr, Range};
use hlo_ir::{ElementType, Elementwise, FpMode, Function, Op, OpKind, Value};

use super::array::{Array, replace};
use crate::Updates;
use crate::reads::{Variables, element_count};

pub(super) fn expand(function: &mut Function, op: Op, fp: FpMode) {
    let Some(one_hot) = OneHot::of(function, op) else { return };
    replace(function, op, fp, |operands| vec![one_hot.select(operands[0], operands[1], operands[2])]);
}

struct OneHot {
    /// `None` if an update replaces the old element.
    combiner: Option<Elementwise>,
    index_vector_dim: usize,
    /// For each axis of the updates, and of the indices, the axis of the result that it runs along, unless its size is 1.
    update_axes: Vec<Option<usize>>,
    index_axes: Vec<Option<usize>>,
    /// The other axes of the result, each with the component of the index that gives its position, unless that is zero.
    indexed: Vec<(usize, Option<usize>)>,
}

impl OneHot {
    fn of(function: &Function, op: Op) -> Option<Self> {
        let (&[old, indices, updates], body) = (function.operands(op), function.regions(op)[0]) else { return None };
        // Any other operand is in memory already, and may be updated in place.
        let is_computed = match function.kind(function.defining_op(old)?) {
            OpKind::Constant(constant) => constant.value.as_splat().is_some(),
            kind => matches!(kind, OpKind::Elementwise(_) | OpKind::BroadcastInDim(_)),
        };
        let [target, of_indices, sizes] = [old, indices, updates].map(|it| function.tensor_type(it).shape());
        let is_plain = is_computed
            && function.ty(old) == function.ty(function.result(op))
            && element_count(function, updates).min(element_count(function, old)) > 0
            && target.iter().all(|size| Range::I32.covers(Range::exactly(*size)));
        let combiner = function.combiner(body);
        (is_plain && (combiner.is_some() || function.returned(body) == &function.arguments(body)[1..])).then_some(())?;

        let dims = Updates::of(function, op).dims;
        let (mut update_axes, mut index_axes) = (vec![None; sizes.len()], vec![None; of_indices.len()]);
        for (axis, along) in dims.offset_dims.iter().zip(dims.window_axes(target.len())).filter(|it| sizes[*it.0] > 1) {
            (sizes[*axis] == target[along] && !dims.start_index_map.contains(&along)).then_some(())?;
            update_axes[*axis] = Some(along);
        }
        for (place, axis) in dims.batch_axes(sizes.len()).into_iter().enumerate().filter(|it| sizes[it.1] > 1) {
            let own = place + usize::from(place >= dims.index_vector_dim);
            let along = match dims.start_indices_batching_dims.iter().position(|it| *it == own) {
                Some(pair) => dims.operand_batching_dims[pair],
                None => {
                    let counts = |component| is_iota(function, indices, (dims.index_vector_dim, component), own);
                    dims.start_index_map[(0..dims.start_index_map.len()).position(counts)?]
                }
            };
            (sizes[axis] == target[along]).then_some(())?;
            (update_axes[axis], index_axes[own]) = (Some(along), Some(along));
        }
        let others = (0..target.len()).filter(|axis| !update_axes.contains(&Some(*axis)));
        let indexed = others.map(|axis| (axis, dims.start_index_map.iter().position(|it| *it == axis))).collect();
        Some(Self { combiner, index_vector_dim: dims.index_vector_dim, update_axes, index_axes, indexed })
    }

    fn select<'a>(&self, old: Array<'a>, indices: Array<'a>, updates: Array<'a>) -> Array<'a> {
        let (rank, vector) = (old.ty().rank(), self.index_vector_dim);
        let indices = if indices.element().bits() < 32 { indices.convert(ElementType::I32) } else { indices };
        let hits = self.indexed.iter().map(|&(axis, component)| {
            let Some(component) = component.map(|it| it as i64) else { return old.positions(axis).eq(0) };
            let is_listed = vector < indices.ty().rank();
            let start = if is_listed { indices.slice([(vector, component..component + 1)]) } else { indices };
            old.positions(axis).convert(start.element()).eq(placed(start, &self.index_axes, rank))
        });
        let updates = placed(updates, &self.update_axes, rank);
        let new = self.combiner.map_or_else(|| updates.expand(old.ty().shape()), |it| old.with(it, updates));
        hits.reduce(|a, b| a.with(Elementwise::And, b)).map_or(new, |is_hit| old.unless(is_hit, new))
    }
}

/// `array` with its axes moved to `places`, among `rank` axes of which the others have size 1.
fn placed<'a>(array: Array<'a>, places: &[Option<usize>], rank: usize) -> Array<'a> {
    let (mut order, mut shape) = (Vec::from_iter(0..places.len()), vec![1; rank]);
    order.sort_by_key(|axis| places[*axis]);
    places.iter().enumerate().for_each(|(axis, place)| place.iter().for_each(|place| shape[*place] = array.dim(axis)));
    if places.iter().flatten().is_sorted() { array } else { array.transpose(&order) }.reshape(&shape)
}

/// Whether one component of each index vector is its position along `axis`, as that of `x.at[arange(n), labels]` is.
fn is_iota(function: &Function, indices: Value, (vector, component): (usize, usize), axis: usize) -> bool {
    let mut index = Variables::default().index(function.tensor_type(indices).shape());
    index.get_mut(vector).into_iter().for_each(|at| *at = Expr::from(component as i64));
    let (wanted, mut value) = (index[axis].clone(), indices);
    while let Some(op) = function.defining_op(value) {
        let sources = match function.kind(op) {
            OpKind::Iota(iota) => {
                let bounds = function.tensor_type(value).element().integer_bounds();
                let never_wraps = bounds.is_some_and(|(_, most)| i128::from(wanted.range().max) <= most);
                return index[iota.iota_dimension] == wanted && never_wraps;
            }
            OpKind::Concatenate(_) | OpKind::Reshape(_) | OpKind::BroadcastInDim(_) => {
                function.sources(op, &index, |_, _, _| unreachable!("these load no position"))
            }
            _ => None,
        };
        let only = sources.into_iter().flatten().find(|it| it.constraints.iter().all(|it| it.always_holds()));
        let Some(source) = only else { break };
        (value, index) = (function.operands(op)[source.operand], source.index);
    }
    false
}
