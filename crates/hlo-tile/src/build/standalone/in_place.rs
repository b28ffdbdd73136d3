//! A `dynamic_update_slice` into the buffer of its operand, as a loop over its update.
//!
//! Everything that reads the old contents runs first, so the last step reads no buffer that it writes.

use hlo_fusion::SliceUpdate;
use hlo_index::{delinearize, linearize};

use crate::build::Builder;
use crate::ir::StepKind;

impl Builder<'_> {
    /// Comes after the steps of all other results.
    pub fn update_slices(&mut self, slices: &[SliceUpdate]) {
        let nests = slices.iter().map(|slice| {
            let operands = self.function.operands(slice.op);
            let (update, shape, sizes) = (operands[1], self.shape(operands[0]), self.shape(operands[1]));
            self.map(&slice.nest, |builder, position| {
                let index =
                    Vec::from_iter(delinearize(position, sizes).into_iter().enumerate().map(|(axis, offset)| {
                        builder.start(operands[2 + axis], &[], shape[axis] - sizes[axis]) + offset
                    }));
                let element = builder.element_at(update, position);
                builder.store(builder.result_buffer(slice.result), linearize(&index, shape), element);
            })
        });
        let nests = nests.collect();
        self.push_step(StepKind::Nests(nests));
    }
}
