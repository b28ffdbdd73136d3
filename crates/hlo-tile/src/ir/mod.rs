//! A program, its buffers and its steps.

mod axis;
mod chain;
mod dot;
mod print;
mod scan;
mod scatter;
mod sort;
mod stmt;
mod verify;

use hlo_ir::{ElementType, FpMode};

pub use self::axis::{Axis, Edge};
pub use self::chain::{Chain, ChainFactor, ChainMask, ChainSink};
pub use self::dot::{AsyncCopy, Dot, Factor, Staged};
pub use self::scan::Scan;
pub use self::scatter::Scatter;
pub use self::sort::Sort;
pub use self::stmt::{Arm, BufferId, Combiner, Fold, Known, Nest, Op, Reduce, Region, Stmt, Value};

/// One fusion. Each of its kernels takes the arguments, the results, and then scratch memory if there is any.
#[derive(Clone, Debug)]
pub struct Program {
    /// The arguments come first, and then the results.
    pub buffers: Vec<Buffer>,
    pub scratch_words: i64,
    /// The element type of each [`Value`].
    pub types: Vec<ElementType>,
    pub steps: Vec<Step>,
    pub fp: FpMode,
}

#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    pub space: Space,
    pub element: ElementType,
    pub len: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Argument,
    Result,
    /// It outlives a kernel. Each 32-bit word of an element has a plane of its own, and the first starts here.
    Scratch {
        first_word: i64,
    },
    /// It belongs to one block.
    Shared,
}

/// One kernel, or a few that belong together.
#[derive(Clone, Debug)]
pub struct Step {
    pub kind: StepKind,
    /// 32 or 64.
    pub index_bits: u32,
}

#[derive(Clone, Debug)]
pub enum StepKind {
    /// One kernel, in which each nest has blocks of its own.
    Nests(Vec<Nest>),
    Dot(Box<Dot>),
    Chain(Box<Chain>),
    Scan(Box<Scan>),
    Sort(Box<Sort>),
    Scatter(Box<Scatter>),
}

impl Program {
    pub fn ty(&self, value: Value) -> ElementType {
        self.types[value.0 as usize]
    }

    pub fn buffer(&self, buffer: BufferId) -> Buffer {
        self.buffers[buffer.0 as usize]
    }
}

impl StepKind {
    pub fn nests(&self) -> &[Nest] {
        match self {
            Self::Nests(nests) => nests,
            _ => &[],
        }
    }

    pub fn regions(&self) -> Vec<&Region> {
        match self {
            Self::Nests(_) => Vec::new(),
            Self::Dot(dot) => dot.stages().into_iter().flat_map(|it| [&it.loads, &it.compute]).collect(),
            Self::Chain(it) => it.regions().into_iter().map(|(_, region)| region).collect(),
            Self::Scan(it) => it.regions().into_iter().map(|(_, region)| region).collect(),
            Self::Sort(it) => it.regions().into_iter().map(|(_, region)| region).collect(),
            Self::Scatter(it) => it.regions().into_iter().map(|(_, region)| region).collect(),
        }
    }

    /// The largest number that its lowering counts to, apart from the indices in its nests and regions.
    pub fn largest_counter(&self) -> i64 {
        match self {
            Self::Nests(nests) => nests.iter().map(Nest::blocks).sum(),
            Self::Dot(dot) => dot.largest_counter(),
            Self::Chain(it) => it.largest_counter(),
            Self::Scan(it) => it.largest_counter(),
            Self::Sort(it) => it.largest_counter(),
            Self::Scatter(it) => it.largest_counter(),
        }
    }
}
