//! One kernel being written: its buffers, and the block and the thread that run it.

use hlo_index::{Expr, Range};
use hlo_target::Machine;
use hlo_tile as tile;

use crate::emitter::Emitter;
use crate::ir::BufferId;

pub(crate) struct Grid {
    pub blocks: i64,
    pub threads: u32,
}

pub(crate) struct Site<'a, 'k> {
    pub emitter: &'a Emitter<'k>,
    pub program: &'a tile::Program,
    pub machine: Machine,
    pub scratch: Option<BufferId>,
}

impl Site<'_, '_> {
    /// This block's number, out of `blocks`.
    pub fn block(&self, blocks: i64) -> Expr {
        self.emitter.variable(self.emitter.k.block(self.emitter.index_type), Range::below(blocks))
    }

    pub fn thread(&self, threads: u32) -> Expr {
        self.emitter.variable(self.emitter.k.thread(self.emitter.index_type), Range::below(threads.into()))
    }

    /// Runs `work` where `number` lies in `range`, and gives it the distance from the start of that range.
    pub fn when_within(&self, number: &Expr, range: Range, mut work: impl FnMut(Expr)) {
        let emitter = self.emitter;
        if range.covers(number.range()) {
            work(number.clone() - range.min);
        } else if range.min <= range.max {
            let (value, unsigned) = (emitter.index(number), emitter.index_type.unsigned());
            let is_within = (value - emitter.number(range.min)).bitcast(unsigned).le(range.max - range.min);
            emitter.k.when(is_within, || work(emitter.variable(value, range) - range.min));
        }
    }
}
