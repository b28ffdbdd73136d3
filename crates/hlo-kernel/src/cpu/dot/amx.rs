//! A register tile in Intel's AMX, on words of four bytes as they are packed for VNNI.
//!
//! Tiles 0 to 3 are accumulators, 4 and 5 the halves of a strip of the left factor, and 6 and 7 vectors of the right one.

use hlo_fusion::HostBlocking;
use hlo_index::{Expr, Range};

use super::task::Task;
use crate::ir::{AmxOp, BufferId, Prim};
use crate::{Builder, Val};

const LEFT: u8 = 4;
const RIGHT: u8 = 6;

/// Gives every tile its shape.
pub(super) fn configure(k: &Builder, blocking: &HostBlocking) {
    let ([rows, steps], row_bytes) = (blocking.amx_shape(), 4 * blocking.lanes());
    let mut bytes = [0; 64];
    // The only palette.
    bytes[0] = 1;
    for tile in 0..8 {
        let shape = match tile as u8 {
            ..LEFT => [rows, row_bytes],
            LEFT..RIGHT => [rows, 4 * steps],
            _ => [steps, row_bytes],
        };
        [bytes[48 + tile], bytes[16 + 2 * tile]] = shape.map(|size| size as u64);
    }
    k.amx(AmxOp::Configure(k.address(k.table(Prim::U8, &bytes), k.int(Prim::I64, 0), 0).0));
}

impl<'k> Task<'_, 'k> {
    /// As [`Task::multiply_strip`]. The terms that the K block before has summed were packed as zeros.
    pub(super) fn multiply_strip_in_amx(&self, first: &Expr, is_first: Option<Val<'k>>) {
        let (emitter, k, blocking) = (self.emitter, self.emitter.k, self.blocking);
        let ([Some(left), Some(right)], Some(grouping)) = (self.packed, blocking.grouping) else {
            unreachable!("words are always packed")
        };
        let ([rows, steps], vectors) = (blocking.amx_shape(), blocking.tile_vectors as u8);
        let halves = (blocking.strips.size / rows) as u8;
        let cells = || (0..halves).flat_map(|half| (0..vectors).map(move |vector| (half, vector)));
        let rows_at =
            |buffer: BufferId, at: Expr, stride: i64| (k.address(buffer, emitter.index(&at), 1).0, 4 * stride);
        self.for_each_tile(|_, place| {
            let sums = |(half, vector): (u8, u8)| {
                let vector = place.clone() * blocking.tile_vectors + i64::from(vector);
                let stride = blocking.block[2] * blocking.tile_vectors * blocking.lanes();
                rows_at(
                    self.accumulators,
                    self.accumulator_at(first, &(i64::from(half) * rows).into(), &vector),
                    stride,
                )
            };
            k.either(is_first.unwrap_or(k.int(Prim::Bool, 1)), |is_first| {
                for cell @ (half, vector) in cells() {
                    let tile = 2 * half + vector;
                    k.amx(if is_first { AmxOp::Zero(tile) } else { AmxOp::Load(tile, sums(cell)) });
                }
                Vec::new()
            });
            let count = blocking.steps() / steps;
            k.count((emitter.number(0), emitter.number(count), 1), &[], |round, _| {
                let step = emitter.variable(round, Range::below(count)) * steps;
                for (half, vector) in cells() {
                    if vector == 0 {
                        let at = self.left_at(i64::from(half) * rows, &step);
                        k.amx(AmxOp::Load(LEFT + half, rows_at(left, at, blocking.steps())));
                    }
                    if half == 0 {
                        let at = self.right_at(&place, &i64::from(vector).into(), &step);
                        k.amx(AmxOp::Load(
                            RIGHT + vector,
                            rows_at(right, at, blocking.tile_vectors * blocking.lanes()),
                        ));
                    }
                    let are_signed = grouping.terms.map(|term| Prim::of(term).is_signed());
                    k.amx(AmxOp::AddDots([2 * half + vector, LEFT + half, RIGHT + vector], are_signed));
                }
                Vec::new()
            });
            cells().for_each(|cell| k.amx(AmxOp::Store(2 * cell.0 + cell.1, sums(cell))));
        });
    }
}
