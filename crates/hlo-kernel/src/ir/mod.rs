//! Structured SSA over short vectors: what one GPU thread, or one task of the host, does.

mod amx;
mod gpu;
mod print;
mod types;

use std::sync::Arc;

pub use self::amx::AmxOp;
pub use self::gpu::{Approximation, GpuOp, SharedMatrix, TensorMap};
pub use self::types::{Prim, Type};

#[derive(Clone, Debug)]
pub struct Kernel {
    /// The arguments come first, in the order in which a launch passes them.
    pub buffers: Vec<Buffer>,
    /// A launch passes these after the arguments. A kernel that has any is persistent: it may be given fewer blocks.
    pub tensor_maps: Vec<TensorMap>,
    /// Whether it shares its work among however many blocks it gets.
    pub is_persistent: bool,
    /// How many neighbouring blocks run together, and can reach one another's shared memory.
    pub cluster: u32,
    /// Blocks on a GPU, tasks on the host. They run in any order.
    pub blocks: i64,
    /// For each block; one on the host.
    pub threads: u32,
    pub body: Vec<Stmt>,
    /// The type of each [`Id`].
    pub types: Vec<Type>,
}

impl Kernel {
    pub fn ty(&self, value: Id) -> Type {
        self.types[value.0 as usize]
    }

    pub fn buffer(&self, buffer: BufferId) -> &Buffer {
        &self.buffers[buffer.0 as usize]
    }

    /// The dynamic shared memory that a launch must give it.
    pub fn arena_bytes(&self) -> usize {
        let views = self.buffers.iter().filter(|buffer| buffer.space == Space::Arena);
        views.map(|view| view.len as usize * view.prim.bytes() as usize).max().unwrap_or(0)
    }

    /// Whether the threads of a block share anything, or wait for one another.
    pub fn threads_meet(&self) -> bool {
        fn meet(body: &[Stmt]) -> bool {
            body.iter().any(|stmt| match stmt {
                Stmt::If { then, otherwise, .. } => meet(&then.body) || meet(&otherwise.body),
                Stmt::Loop { body, .. } => meet(body),
                Stmt::Let(_, inst) => matches!(inst, Inst::Shuffle { .. } | Inst::ShuffleXor { .. }),
                other => matches!(other, Stmt::Barrier | Stmt::Gpu { .. }),
            })
        }
        self.buffers.iter().any(|buffer| matches!(buffer.space, Space::Shared | Space::Arena)) || meet(&self.body)
    }
}

/// A value. It is in scope from its definition to the end of the list of statements that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferId(pub u32);

/// An array, aligned to [`Buffer::ALIGN`] bytes. Its elements are never `Bool`.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub space: Space,
    pub prim: Prim,
    pub len: i64,
}

impl Buffer {
    pub const ALIGN: u32 = 64;
    pub const ARENA_ALIGN: u32 = 1024;

    pub fn is_argument(&self) -> bool {
        matches!(self.space, Space::Input | Space::Output | Space::State | Space::Swapped)
    }

    pub fn is_read_only(&self) -> bool {
        matches!(self.space, Space::Input | Space::Table(_))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Space {
    /// An argument that nothing writes while the kernel runs. Two inputs may be the same memory.
    Input,
    /// An argument that overlaps no other.
    Output,
    /// An argument of a loop's kernel. It may overlap another that is never live at the same time.
    State,
    /// As that, on the host, with an address that [`Stmt::Swap`] changes.
    Swapped,
    /// Belongs to one block or task, and starts unwritten.
    Shared,
    /// The dynamic shared memory of a GPU's block, from its start, so all such buffers overlap.
    Arena,
    /// Constants that are part of the code, as bits.
    Table(Vec<u64>),
}

/// Where a load or a store goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub buffer: BufferId,
    /// In elements, and never negative. A scalar names consecutive elements; a load may give one for each lane.
    pub offset: Id,
    /// What the address is known to be a multiple of, in bytes.
    pub align: u32,
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Let(Id, Inst),
    /// `is_streaming` says that the data will have left the cache before it is read. A [`Stmt::Fence`] must follow.
    Store {
        address: Address,
        value: Id,
        is_streaming: bool,
    },
    /// On the host: the lanes in which `mask` holds. The others may lie outside the buffer.
    MaskedStore {
        address: Address,
        value: Id,
        mask: Id,
    },
    /// Each of `results` takes the value that the branch taken yields for it. `condition` is a scalar.
    If {
        condition: Id,
        then: Branch,
        otherwise: Branch,
        results: Vec<Id>,
    },
    /// Runs `body` once, and again for as long as the scalar `again` holds at its end.
    Loop {
        carried: Vec<Carried>,
        body: Vec<Stmt>,
        again: Id,
    },
    /// Combines an integer of 32 or 64 bits with the scalar `value`, in one step that no other thread can come between.
    Atomic {
        op: Binary,
        address: Address,
        value: Id,
    },
    /// Asks the host to bring a line into its cache.
    Prefetch(Address),
    /// Waits for every thread of the block, and makes their writes to shared buffers visible.
    Barrier,
    /// Completes the streaming stores before it.
    Fence,
    /// Each of `results` is a scalar.
    Gpu {
        op: GpuOp,
        operands: Vec<Id>,
        results: Vec<Id>,
    },
    Amx(AmxOp<Address>),
    /// Does what one thread of one block of `kernel` does, with a view for each of its buffers. If its threads meet,
    /// they are the first of this block.
    Inline {
        kernel: Arc<Kernel>,
        views: Vec<View>,
        block: Id,
        thread: Id,
    },
    /// Two arguments trade addresses, in the caller's table too.
    Swap(BufferId, BufferId),
    /// On the host, after the arguments come a function and its first argument. This calls it with the number of a
    /// step, and ends the kernel unless that gives zero.
    HandBack(u32),
}

/// A buffer from some byte on.
#[derive(Clone, Copy, Debug)]
pub struct View {
    pub buffer: BufferId,
    pub offset_bytes: i64,
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub body: Vec<Stmt>,
    pub yields: Vec<Id>,
}

/// In the body, `variable` is `initial` and then the `next` of the round before. After the loop, `result` is the last
/// `next`.
#[derive(Clone, Copy, Debug)]
pub struct Carried {
    pub variable: Id,
    pub initial: Id,
    pub next: Id,
    pub result: Id,
}

/// Operands have as many lanes as the result, unless the instruction is about lanes. `F16` and `BF16` are only moved,
/// selected and converted. Small types are only moved and selected, and complex ones also split and joined.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Inst {
    /// The same bits in every lane, of a type that is not complex.
    Const(u64),
    /// An integer for each lane.
    Ints(Vec<i64>),
    /// 0, 1, 2 and so on.
    LaneNumbers,
    Splat(Id),
    /// As many lanes as the result has, from `first` on.
    Extract {
        vector: Id,
        first: u32,
    },
    /// Scalars and vectors, joined end to end.
    Pack(Vec<Id>),
    /// Each lane names one of the first vector's, or counting on from there, one of the second's.
    Permute(Id, Id, Vec<u32>),
    /// Whether any lane is true, as a scalar.
    Any(Id),
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
    /// `a * b + c`, rounded once.
    Fma(Id, Id, Id),
    Compare(Relation, Id, Id),
    Select(Id, Id, Id),
    /// Integers wrap or extend by the operand's sign, `Bool` gives 0 or 1, and nothing converts to `Bool`. A float
    /// result is the nearest, ties to even. A float becomes an integer by truncation, and must fit. `F16` and `BF16`
    /// convert only to and from `F32`.
    Convert(Id),
    Bitcast(Id),
    /// The same bits, in lanes of another width.
    Regroup(Id),
    /// On the host: each 32-bit lane of the first, plus the products of the narrow lanes that lie in its place in the
    /// other two. They are `U8` and `I8`, both `I16`, or both `BF16`, of which subnormal terms and sums are flushed.
    AddDots(Id, Id, Id),
    /// The real part of a complex number, or the imaginary one.
    Part {
        complex: Id,
        is_imaginary: bool,
    },
    /// The complex number that has these parts.
    Complex(Id, Id),
    Load(Address),
    /// On the host: the lanes in which the mask holds, and zeros. The others may lie outside the buffer.
    MaskedLoad(Address, Id),
    /// Which block or task this is.
    Block,
    /// Which thread of its block this is.
    Thread,
    /// The 32-bit scalar that the thread numbered `Thread ^ mask` gives here. The whole warp takes part.
    ShuffleXor {
        value: Id,
        mask: u32,
    },
    /// As that, from the thread of this warp whose place in it is the low bits of the `U32` `lane`.
    Shuffle {
        value: Id,
        lane: Id,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Neg,
    /// Of floats and signed integers; the smallest integer wraps.
    Abs,
    Not,
    CountOnes,
    /// The width, for zero.
    LeadingZeros,
    /// Correctly rounded.
    Sqrt,
    /// On a GPU, of an `F32` scalar.
    Approximate(Approximation),
    Floor,
    Ceil,
    Trunc,
    RoundEven,
}

/// Integers wrap, and follow the sign of their type. Floats are IEEE's, with subnormals, and are never contracted.
/// An `F16` or a `BF16` takes all but `Div`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// An integer divisor is not zero, and the quotient fits.
    Div,
    /// Of integers only, under the rules of `Div`.
    Rem,
    /// Of floats: NaN if either is, and -0 is less than +0.
    Min,
    Max,
    And,
    Or,
    Xor,
    /// The amount is less than the width.
    Shl,
    Shr,
}

/// Only `Ne` holds for NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Eq,
    Ne,
    Lt,
    Le,
}
