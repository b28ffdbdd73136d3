//! The updates of a scatter, as slices that each go to one slot of the results.

use hlo_index::{Expr, delinearize};
use hlo_ir::ops::{GatherDimensions, Scatter};
use hlo_ir::{Function, Op, OpKind, Value};

/// Each of `owners` has `steps` slices of `run` consecutive elements. Slices of different owners never meet, and two of
/// one owner either do not meet or go to the same slot.
#[derive(Clone, Copy, Debug)]
pub struct UpdateShape {
    pub owners: i64,
    pub steps: i64,
    pub run: i64,
    /// Slot `n` starts at element `n * pitch` of the results, which have `elements`.
    pub slots: i64,
    pub pitch: i64,
    pub elements: i64,
}

impl UpdateShape {
    pub fn slices(self) -> i64 {
        self.owners * self.steps
    }
}

pub struct Updates<'a> {
    pub dims: GatherDimensions,
    pub inputs: &'a [Value],
    pub indices: Value,
    pub values: &'a [Value],
    pub shape: UpdateShape,
    sizes: &'a [i64],
    /// The axes of the updates: those of the owners, of the steps, and of the run.
    axes: Vec<usize>,
}

impl<'a> Updates<'a> {
    /// `op` is a scatter whose results have elements.
    pub fn of(function: &'a Function, op: Op) -> Self {
        let OpKind::Scatter(scatter) = function.kind(op) else { unreachable!("the caller has looked") };
        let (inputs, &indices, values) = Scatter::split(function.operands(op));
        let [sizes, target] = [values[0], inputs[0]].map(|value| function.tensor_type(value).shape());
        let dims = scatter.scatter_dimension_numbers.mirrored();
        let (window_axes, batch_axes) = (dims.window_axes(target.len()), dims.batch_axes(sizes.len()));
        let along = |axis: usize| Some(window_axes[dims.offset_dims.iter().position(|offset| *offset == axis)?]);
        let slides =
            |axis: usize| along(axis).is_some_and(|it| dims.start_index_map.contains(&it) && sizes[axis] < target[it]);
        let is_batch = |place: usize| {
            dims.start_indices_batching_dims.contains(&(place + usize::from(place >= dims.index_vector_dim)))
        };
        let count = |axes: &[usize]| axes.iter().map(|axis| sizes[*axis]).product::<i64>();
        // Only other starts, and other places in a window that slides, can lead to the same element.
        let mut steps = Vec::from_iter(batch_axes.iter().enumerate().filter(|it| !is_batch(it.0)).map(|it| *it.1));
        if scatter.unique_indices == Some(true) || count(&steps) <= 1 {
            steps.clear();
        } else {
            steps.extend((0..sizes.len()).filter(|axis| slides(*axis)));
        }
        let (mut run, mut pitch) = (Vec::new(), 1);
        for (axis, target_axis) in (0..sizes.len()).rev().zip((0..target.len()).rev()) {
            if along(axis) != Some(target_axis) || steps.contains(&axis) || count(&run) != pitch {
                break;
            }
            run.insert(0, axis);
            if slides(axis) {
                break;
            }
            pitch *= target[target_axis];
        }
        let owners = Vec::from_iter((0..sizes.len()).filter(|axis| !steps.contains(axis) && !run.contains(axis)));
        let elements = target.iter().product();
        let slots = (elements - count(&run)) / pitch + 1;
        let shape =
            UpdateShape { owners: count(&owners), steps: count(&steps), run: count(&run), slots, pitch, elements };
        Self { dims, inputs, indices, values, shape, sizes, axes: [owners, steps, run].concat() }
    }

    /// The index into the updates of element `along` of a slice. The slices of one owner are numbered together.
    pub fn index(&self, slice: &Expr, along: &Expr) -> Vec<Expr> {
        let sizes = Vec::from_iter(self.axes.iter().map(|axis| self.sizes[*axis]));
        let mut index = vec![Expr::from(0); sizes.len()];
        let digits = delinearize(&(slice.clone() * self.shape.run + along.clone()), &sizes);
        self.axes.iter().zip(digits).for_each(|(axis, digit)| index[*axis] = digit);
        index
    }
}
