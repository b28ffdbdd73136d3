//! `scatter`: one loop copies the inputs, and the updates are then applied to the copies.

use hlo_fusion::{Combiner, Nest, ScatterMethod, Updates};
use hlo_index::{Expr, delinearize, linearize};
use hlo_ir::ops::Direction;
use hlo_ir::{self as ir, ElementType, Elementwise, Scalar};

use super::common::position_type;
use super::sort::unsigned;
use crate::build::Builder;
use crate::ir::{BufferId, Op, Scatter, StepKind, Value};

impl Builder<'_> {
    pub(super) fn copy_inputs(&mut self, op: ir::Op, schedule: Nest) {
        let inputs = &self.function.operands(op)[..self.results().len()];
        let nest = self.map(&schedule, |builder, position| {
            let elements = builder.as_results(op, inputs, &delinearize(position, builder.shape(inputs[0])));
            for (buffer, element) in builder.result_buffers().into_iter().zip(elements) {
                builder.store(buffer, position.clone(), element);
            }
        });
        self.push_step(StepKind::Nests(vec![nest]));
    }

    pub(super) fn scatter(&mut self, op: ir::Op, schedule: hlo_fusion::Scatter) {
        let (all, shape) = (Updates::of(self.function, op), schedule.shape);
        let scratch = match &schedule.method {
            ScatterMethod::Walk { .. } | ScatterMethod::Atomic { .. } => Vec::new(),
            ScatterMethod::Private { copies, .. } => {
                vec![self.scratch(self.element_type(self.function.result(op)), copies * shape.elements)]
            }
            ScatterMethod::Sorted { sort, .. } => self.sort_by_slot(&all, sort.clone()),
        };
        let slot = self.region(&[shape.slices()], &[], |builder, slice, _| builder.slot(&all, &slice[0]).into());
        let updates = self.region(&[shape.slices(), shape.run], &[], |builder, at, _| {
            builder.as_results(op, all.values, &all.index(&at[0], &at[1]))
        });
        let (body, results) = (self.body(self.function.regions(op)[0]), self.result_buffers());
        let op = Combiner::of(self.function, op).map(|it| (it.op, it.identity));
        self.push_step(StepKind::Scatter(Box::new(Scatter { schedule, slot, updates, body, op, results, scratch })));
    }

    /// Whether the whole window of `slice` fits, and its slot.
    fn slot(&mut self, all: &Updates, slice: &Expr) -> [Value; 2] {
        let (dims, shape, index) = (&all.dims, self.shape(all.inputs[0]), all.index(slice, &0.into()));
        let (mut target, mut extents) = (vec![Expr::from(0); shape.len()], vec![1; shape.len()]);
        for (axis, of_updates) in dims.window_axes(shape.len()).into_iter().zip(&dims.offset_dims) {
            (target[axis], extents[axis]) = (index[*of_updates].clone(), self.shape(all.values[0])[*of_updates]);
        }
        let has_vectors = dims.index_vector_dim < self.shape(all.indices).len();
        let of_component = |component: i64| {
            let mut read = Vec::from_iter(dims.batch_axes(index.len()).into_iter().map(|axis| index[axis].clone()));
            if has_vectors {
                read.insert(dims.index_vector_dim, component.into());
            }
            read
        };
        for (axis, of_indices) in dims.operand_batching_dims.iter().zip(&dims.start_indices_batching_dims) {
            target[*axis] = of_component(0).swap_remove(*of_indices);
        }
        let mut fits = self.constant(true.into());
        for (&axis, read) in dims.start_index_map.iter().zip((0..).map(of_component)) {
            let (start, clamped) =
                (self.element(all.indices, &read), self.start(all.indices, &read, shape[axis] - extents[axis]));
            let nearest = self.op(Op::Index(clamped.clone()), self.ty(start));
            let is_inside = self.compare(Direction::Eq, [start, nearest]);
            fits = self.apply(Elementwise::And, &[fits, is_inside], ElementType::Bool);
            target[axis] = target[axis].clone() + clamped;
        }
        [fits, self.op(Op::Index(linearize(&target, shape).floor_div(all.shape.pitch)), position_type(all.shape.slots))]
    }

    /// The slices that do not fit go last, in a slot past the others.
    fn sort_by_slot(&mut self, all: &Updates, schedule: hlo_fusion::Sort) -> Vec<BufferId> {
        let (slices, ty) = (all.shape.slices(), position_type(all.shape.slots));
        let [slots, origins] = [ty, position_type(slices)].map(|element| self.scratch(element, slices));
        let key = |builder: &mut Self, slice: &Expr| {
            let ([fits, slot], past) =
                (builder.slot(all, slice), builder.constant(Scalar::from_int(ty, all.shape.slots.into())));
            builder.apply(Elementwise::Select, &[fits, slot, past], ty)
        };
        let keys = self.region(&[1, slices], &[], |builder, at, _| {
            let key = key(builder, &at[1]);
            vec![builder.convert(key, unsigned(ty.bits()))]
        });
        self.sort_rows(schedule, keys, None, |builder, [_, place, slice]| {
            let (slot, origin) = (key(builder, slice), builder.op(Op::Index(slice.clone()), position_type(slices)));
            builder.store(slots, place.clone(), slot);
            builder.store(origins, place.clone(), origin);
        });
        vec![slots, origins]
    }
}
