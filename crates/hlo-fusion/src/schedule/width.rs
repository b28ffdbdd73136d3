//! When a loop on the host is better off with fewer lanes.

use hlo_ir::OpKind;

use super::{Work, lanes_dividing};

/// LLVM takes quadratic time over the loads of one block, and a strided read is one load for each lane.
const MAX_LOADS: f64 = 512.0;
/// A vector that spans a seam reads every piece of a concatenation. Past this many, searching for the piece is cheaper.
const FEW_PIECES: usize = 8;

impl Work<'_> {
    /// At most `lanes` along a `run`, for a loop that makes so many strided reads for each term of an element.
    pub(super) fn narrowed(&self, lanes: u32, run: i64, strided_reads: f64) -> u32 {
        let affordable = (MAX_LOADS / strided_reads).clamp(1.0, lanes.into()) as u32;
        let function = self.cone.function;
        let between_seams = |lanes, op: &_| match (function.kind(*op), function.operands(*op)) {
            (OpKind::Concatenate(concatenate), pieces) if pieces.len() > FEW_PIECES => {
                let shapes = pieces.iter().map(|piece| function.tensor_type(*piece).shape());
                let stretches = shapes.map(|shape| shape[concatenate.dimension..].iter().product());
                stretches.filter(|stretch: &i64| stretch % run != 0).fold(lanes, lanes_dividing)
            }
            _ => lanes,
        };
        self.cone.ops.iter().fold(1 << affordable.ilog2(), between_seams)
    }
}
