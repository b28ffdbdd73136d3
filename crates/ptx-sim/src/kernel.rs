//! A decoded entry: what `decode` writes and `exec` runs.

use crate::matrix::{Mma, Wgmma};
use crate::memory::Layout;
use crate::registers::{Guard, Mask, Reg, Registers};
use crate::types::{Space, Type};

/// An entry of a loaded module, ready to launch.
#[derive(Default)]
pub struct Kernel {
    pub(crate) name: String,
    /// Ends with [`Op::Exit`].
    pub(crate) code: Vec<Instruction>,
    /// Where each [`Label`] is in `code`.
    pub(crate) labels: Vec<usize>,
    /// The first value of each register, which a constant keeps.
    pub(crate) registers: Vec<u64>,
    pub(crate) specials: Vec<(Reg, Special)>,
    pub(crate) params: Layout,
    pub(crate) local: Layout,
    pub(crate) shared: Layout,
    /// The narrowest access that may reach shared memory: races are tracked in cells of this size.
    pub(crate) shared_cell_bytes: u64,
    pub(crate) required_block: Option<[u32; 3]>,
    pub(crate) max_threads: u32,
    /// The blocks of a cluster, along each axis.
    pub(crate) cluster: [u32; 3],
    /// The registers that each thread starts with, if the kernel says.
    pub(crate) register_limit: Option<u32>,
    pub(crate) has_wgmma: bool,
}

pub struct Instruction {
    pub op: Op,
    pub guard: Option<Guard>,
    pub line: u32,
    /// The registers that it reads or writes, other than as the matrices of a `wgmma`.
    pub touches: Vec<Reg>,
}

#[derive(Clone, Copy)]
pub struct Label(pub usize);

/// An operation on registers alone, in the lanes of a mask.
pub type Compute = Box<dyn Fn(&mut Registers, Mask) + Send + Sync>;
/// The new contents of memory, from the old and two operands.
pub type Update = Box<dyn Fn(u64, u64, u64) -> u64 + Send + Sync>;

pub enum Op {
    Compute(Compute),
    /// Waits for the lanes named by `members`, then acts on them together.
    Collective {
        members: Reg,
        action: Collective,
    },
    Load {
        access: Access,
        to: Vec<Reg>,
        non_coherent: bool,
    },
    Store {
        access: Access,
        from: Vec<Reg>,
    },
    Atomic {
        access: Access,
        to: Reg,
        operands: [Reg; 2],
        update: Update,
    },
    /// `cp.async`. Past `source_bytes`, or throughout where `ignore` holds, it writes zeros.
    Copy {
        to: Access,
        from: Access,
        source_bytes: Reg,
        ignore: Option<Guard>,
    },
    /// Closes a group of each thread's copies if `commit`, then completes all but the last `pending` groups.
    GroupCopies {
        commit: bool,
        pending: Option<u64>,
    },
    Bulk(Box<Bulk>),
    /// As [`Self::GroupCopies`].
    GroupBulkStores {
        commit: bool,
        pending: Option<u64>,
    },
    Mbarrier {
        access: Access,
        op: MbarrierOp,
        operand: Reg,
    },
    Fence,
    ProxyFence,
    Matrix(MatrixOp),
    Branch(Label),
    BranchIndexed {
        index: Reg,
        targets: Vec<Label>,
    },
    Barrier {
        id: Reg,
        threads: Option<Reg>,
        aligned: bool,
        waits: bool,
    },
    Stop(Stop),
    Trap,
    Exit,
}

/// What all 32 lanes of a warp must do together.
pub enum MatrixOp {
    Load(Fragments),
    Store(Fragments),
    Mma(Mma),
    Wgmma(Box<Wgmma>),
    Fence,
    Commit,
    Wait { pending: u64 },
}

/// Matrices of 8 by 8 halfwords, one in each register. Eight lanes give the addresses of the rows of each.
pub struct Fragments {
    pub rows: Access,
    pub registers: Vec<Reg>,
    pub transposed: bool,
}

pub enum Collective {
    Compute(Compute),
    /// Orders the warp's accesses to memory.
    Sync,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Barrier {
    pub id: u32,
    pub threads: Option<u32>,
    /// Whether threads must arrive by the same instruction: those of a warp, or without a count, of the block.
    pub aligned: bool,
    /// `bar.arrive` does not.
    pub waits: bool,
}

/// Where a whole warp may have to wait for others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Barrier(Barrier),
    ClusterArrive {
        releases: bool,
    },
    ClusterWait,
    /// `setmaxnreg`.
    Registers {
        count: u32,
        grows: bool,
    },
}

/// The operand is a count of arrivals or of bytes, or a phase.
#[derive(Clone, Copy)]
pub enum MbarrierOp {
    Init,
    Invalidate,
    Arrive { to: Reg, expects_bytes: bool, arrives: bool },
    Wait { to: Reg, by_parity: bool },
}

/// `cp.async.bulk`. For a box, `global` is the address of a tensor map.
pub struct Bulk {
    pub shared: Access,
    pub global: Access,
    pub extent: Extent,
    pub direction: Direction,
}

pub enum Extent {
    Bytes(Reg),
    /// By its corner.
    Box(Vec<Reg>),
}

pub enum Direction {
    /// `multicast` has a bit for each block of the cluster that receives the data.
    Load {
        mbarrier: Access,
        multicast: Option<Reg>,
    },
    Store,
}

/// The memory that a lane touches: `bytes` bytes at `base + offset`, as elements of type `element`.
pub struct Access {
    pub space: Space,
    pub base: Reg,
    /// The bits of the sum that count: a base register may be 32 bits wide.
    pub address_mask: u64,
    pub offset: u64,
    pub element: Type,
    pub bytes: u64,
}

/// A read-only register whose value depends on the thread or the launch. The number is an axis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Special {
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    Lane,
    Warp,
    DynamicSharedBytes,
    Cluster(usize),
    Clusters(usize),
    /// Of the block in its cluster.
    Rank,
    Ranks,
}
