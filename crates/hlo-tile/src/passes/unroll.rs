//! Writes out the short loops of reductions, such as the taps of a window, whose offsets and masks are then constants.

use crate::ir::Stmt;

/// The most statements that a loop grows to.
const MAX_STATEMENTS: i64 = 48;

/// Gives the size of `body` afterwards.
pub(super) fn run(body: &mut [Stmt]) -> i64 {
    let size_of = |stmt: &mut Stmt| {
        let mut size = 1 + stmt.bodies_mut().into_iter().map(|inner| run(inner)).sum::<i64>();
        let Stmt::Reduce(reduce) = stmt else { return size };
        for axis in reduce.axes.iter_mut().rev().filter(|axis| axis.layout.rounds > 1) {
            let unrolled = size.saturating_mul(axis.layout.rounds);
            if unrolled > MAX_STATEMENTS || axis.layout.tile() > 1 || axis.block != 0.into() {
                break;
            }
            (axis.is_unrolled, size) = (true, unrolled);
        }
        size
    };
    body.iter_mut().map(size_of).sum()
}
