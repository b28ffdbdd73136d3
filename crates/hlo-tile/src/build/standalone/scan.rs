//! A `reduce_window` that gives running totals.

use hlo_fusion::{Contraction, carry_types};
use hlo_index::delinearize;
use hlo_ir as ir;

use crate::build::Builder;
use crate::ir::{Scan, StepKind};

impl Builder<'_> {
    pub(super) fn scan(&mut self, op: ir::Op, schedule: hlo_fusion::Scan) {
        let contraction = Contraction::of(self.function, op).expect("a scan is a window");
        let types = Vec::from_iter(self.function.results(op).map(|result| self.element_type(result)));
        let inputs = &self.function.operands(op)[..types.len()];
        let terms = self.region(&[contraction.element_count()], &[], |builder, position, _| {
            builder.as_results(op, inputs, &delinearize(&position[0], builder.shape(inputs[0])))
        });
        let initial = self.region(&[], &[], |builder, _, _| builder.initial_values(&contraction));
        let carry =
            contraction.combiner().map(|it| carry_types(it, types[0], schedule.levels[0].length)).unwrap_or(types);
        let parts = Vec::from_iter(schedule.levels[1..].iter().map(|level| {
            let len = schedule.outer * level.length * schedule.stride;
            [(); 2].map(|()| carry.iter().map(|element| self.scratch(*element, len)).collect())
        }));
        let (combiner, results) = (self.combiner(&contraction), self.result_buffers());
        self.push_step(StepKind::Scan(Box::new(Scan { schedule, terms, initial, combiner, carry, results, parts })));
    }
}
