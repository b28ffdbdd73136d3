//! What only a GPU does: copies that run behind the threads, and tensor cores.
//!
//! Tensor cores take their factors in matrices of 8 lines by 16 bytes of depth. The fragment of thread `4 * g + t` of a
//! warp is word `t` of line `g`, as any value of 32 bits. Of each 8 by 8 accumulators, it holds columns `2 * t` and
//! `2 * t + 1` of row `g`.

use super::{Address, BufferId, Prim};

/// Operands and results are listed by [`Stmt::Gpu`](super::Stmt::Gpu).
#[derive(Clone, Debug)]
pub enum GpuOp {
    /// Starts to copy 4, 8 or 16 bytes of an input to shared memory. If it has an operand and that is false, it reads
    /// nothing and writes zeros.
    Copy { to: Address, from: Address, bytes: u32 },
    /// Makes a group of this thread's copies that are in none yet. A group may be empty.
    CommitCopies,
    /// Waits for all but this thread's latest `pending` groups.
    WaitCopies { pending: u32 },
    /// Gives a fragment of each of four matrices. Thread `8 * m + r` names row `r` of matrix `m`: one line, or if
    /// `is_transposed`, one 16-bit term of all its lines.
    LdMatrix { row: Address, is_transposed: bool },
    /// The `F32` that is nearest to its operand and has 10 bits of mantissa.
    RoundToTf32,
    /// `mma.sync`: gives 16 by 8 accumulators, after 32 more bytes of depth. It takes four fragments of the left factor,
    /// by depth and then by line, two of the right one, and four accumulators. `F32` factors have been rounded to tf32.
    Mma { factors: [Prim; 2] },
    /// Lets [`Self::Wgmma`] see what this thread has written to shared memory, once it has passed a barrier.
    FenceProxyAsync,
    /// A warpgroup starts to add each of `products` to the accumulators, of which each warp has 16 rows, and then waits
    /// for its previous such op. Only another one, or [`Self::WaitWgmma`], may take the results. Without
    /// operands it starts from zero, and waits for itself.
    Wgmma { products: Vec<[SharedMatrix; 2]> },
    /// A warpgroup adds a product with each of `rights` to the accumulators, and waits for that. The operands are four
    /// fragments of the left factor for each, as [`Self::Mma`] takes them, and then the accumulators.
    WgmmaOfFragments { rights: Vec<SharedMatrix> },
    /// Gives the accumulators of the last [`Self::Wgmma`], when they are complete.
    WaitWgmma,
    /// As [`Stmt::Barrier`](super::Stmt::Barrier), for one warp.
    SyncWarp,
    /// The same for the blocks of a cluster, which then see the mbarriers that each has made.
    SyncCluster,
    /// How many blocks were launched, as a `U32`.
    CountBlocks,
    /// Gives its 32-bit operand. What is computed from that is not hoisted out of a loop, where it would hold registers.
    Pin,
    /// A warpgroup gives up registers, or waits for those that others have.
    SetRegisters { count: u32, grows: bool },
    /// Each phase completes after so many `arrivals`, once the bytes that it expects have landed.
    InitMbarrier { mbarrier: Address, arrivals: u32 },
    /// Arrives, if its first operand holds. A second, a `U32`, names the block of the cluster in which it does.
    Arrive { mbarrier: Address },
    /// Arrives, and adds to the bytes that the phase expects.
    ExpectBytes { mbarrier: Address, bytes: u32 },
    /// Waits until the last phase to complete has the parity of its `U32` operand.
    WaitPhase { mbarrier: Address },
    /// TMA starts to copy a box of one of the kernel's tensor maps. The operands are its corner, as `I32`. The box
    /// lands at the same addresses in this block, or else in all the `blocks` of its cluster.
    LoadBox { to: Address, map: usize, mbarrier: Address, blocks: u32 },
}

/// The instructions of the special function unit. Each is within 2 ULP of an `F32`, except as it says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Approximation {
    /// Zero where that is subnormal.
    Exp2,
    /// Within 2⁻²² of a result below 1.
    Log2,
    Reciprocal,
    /// It takes a subnormal operand for zero, and gives zero for a subnormal result, in fewer instructions.
    NormalReciprocal,
    Rsqrt,
    Sqrt,
    /// Within 2⁻¹¹ of its size.
    Tanh,
}

/// A tensor inside an input. A box of it lands in the layout of a [`SharedMatrix`], with zeros past the edges.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TensorMap {
    pub buffer: BufferId,
    pub start_bytes: i64,
    /// The fastest axis comes first, and its stride is the size of an element.
    pub sizes: Vec<i64>,
    pub stride_bytes: Vec<i64>,
    pub box_sizes: Vec<i64>,
}

/// 32 bytes of depth, in rows of 128 bytes. In each 8 rows, which are aligned to their size, chunk `p` of 16 bytes
/// of row `r` lies at `p ^ r`.
#[derive(Clone, Copy, Debug)]
pub struct SharedMatrix {
    pub start: Address,
    /// If a row is one term of 64 lines, the bytes from those lines to the next 64. Otherwise a row is one line.
    pub panel_bytes: Option<u32>,
}
