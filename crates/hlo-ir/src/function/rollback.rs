//! Taking back ops that were inserted on trial.

use super::Function;
use crate::{Id, Op};

/// See [`Function::checkpoint`].
#[derive(Clone, Copy, Debug)]
pub struct Checkpoint {
    ops: usize,
    revision: u64,
}

impl Checkpoint {
    /// Whether `op` was inserted later.
    pub fn precedes(self, op: Op) -> bool {
        op.index() >= self.ops
    }
}

impl Function {
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { ops: self.ops.len(), revision: self.revision }
    }

    /// The ops inserted since `checkpoint` and not erased, oldest first.
    pub fn ops_since(&self, checkpoint: Checkpoint) -> Vec<Op> {
        (checkpoint.ops..self.ops.len()).map(|index| Op::new(index as u32)).filter(|op| !self.is_erased(*op)).collect()
    }

    /// Erases the ops inserted since `checkpoint`, and restores the revision. No older op may have been edited since.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        for op in self.ops_since(checkpoint).into_iter().rev() {
            if !self.is_erased(op) {
                self.erase(op);
            }
        }
        self.revision = checkpoint.revision;
    }
}
