//! Runs the ops whose regions take single elements.

use hlo_ir::{Literal, Op, Scalar};

use super::{Frame, Interpreter};
use crate::error::Result;
use crate::scalar_body::ScalarBody;
use crate::tensor;

impl Interpreter<'_> {
    pub(super) fn with_element_regions(
        &mut self,
        frame: &mut Frame,
        op: Op,
        operands: &[Literal],
    ) -> Result<Vec<Literal>> {
        let (function, site) = (frame.function, frame.site(op, operands));
        let regions = function.regions(op);
        let decode = |region: &_| ScalarBody::new(function, *region, |captured| frame.get(captured));
        let bodies: Vec<_> = regions.iter().map(decode).collect();
        let mut runners: Vec<_> = bodies.iter().map(|body| body.as_ref().map(ScalarBody::runner)).collect();
        tensor::compute_with_regions(
            function.kind(op).plain(),
            operands,
            &site,
            regions.first().and_then(|body| function.combiner(*body)),
            &mut |index, arguments: &mut [Scalar]| {
                match &mut runners[index] {
                    Some(run) => run(arguments),
                    None => {
                        let results = self.region_on_scalars(frame, regions[index], arguments)?;
                        arguments[..results.len()].copy_from_slice(&results);
                    }
                }
                Ok(())
            },
        )
    }
}
