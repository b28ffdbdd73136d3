//! What a tiling costs, and the launch that ends split-K.

use hlo_index::ceil_div;
use hlo_ir::ElementType;
use hlo_target::{Launch, Machine};

#[derive(Clone, Copy)]
pub(super) struct Price {
    pub launch: Launch,
    pub join: Option<Join>,
    /// Of the left factor and the right one.
    pub prologues: [Evaluations; 2],
    pub epilogue: Evaluations,
}

/// A computation runs `count` times over all blocks and threads, on `lanes` elements each time.
#[derive(Clone, Copy, Debug)]
pub struct Evaluations {
    pub count: f64,
    pub lanes: i64,
}

/// Adds up `parts` partial results of `elements` each, which lie one after another in scratch memory.
/// Each thread takes `rounds` vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Join {
    pub parts: i64,
    pub elements: i64,
    pub accumulator: ElementType,
    pub lanes: i64,
    pub threads: i64,
    pub rounds: i64,
}

impl Price {
    pub fn seconds(&self, machine: &Machine) -> f64 {
        self.launch.seconds(machine) + self.join.map_or(0.0, |join| join.launch().seconds(machine))
    }
}

impl Join {
    pub(super) fn vectors(self) -> i64 {
        ceil_div(self.elements, self.lanes)
    }

    fn blocks(self) -> i64 {
        ceil_div(self.vectors(), self.threads * self.rounds)
    }

    pub(super) fn scratch_bytes(self) -> f64 {
        self.parts as f64 * self.elements as f64 * self.accumulator.bytes().max(4) as f64
    }

    pub(super) fn launch(self) -> Launch {
        let (bytes, at_once) = (self.scratch_bytes() * (1.0 + 1.0 / self.parts as f64), self.parts.min(8));
        Launch {
            blocks: self.blocks(),
            threads: self.threads,
            bytes,
            footprint: bytes,
            instructions: 4.0 * self.parts as f64 * self.vectors() as f64,
            bytes_per_wait: (at_once * self.lanes * 4) as f64,
            waits: (self.rounds * self.parts / at_once) as f64,
            ..Launch::default()
        }
    }
}
