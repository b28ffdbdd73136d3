//! What a plan consists of.

use hlo_ir::{Function, Literal, Symbol};

/// A place in [`Routine::bytes`]: a tensor that is written once, or after buffer assignment a buffer.
///
/// A tuple takes one for each tensor in it, a token takes none, and a reshape has that of its operand.
pub type Slot = usize;

pub struct Plan {
    /// The entry, then the functions that calls still reach.
    pub routines: Vec<Routine>,
    /// What is launched, each once.
    pub kernels: Vec<Kernel>,
    /// One op each, as a function of its own.
    pub library_calls: Vec<Function>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Kernel {
    /// Of its decomposition.
    pub name: Symbol,
    /// The updates that it could make in place, or after buffer assignment those that it does.
    pub aliases: Vec<Alias>,
}

/// A result of a kernel that takes the buffer of an argument. Both are places in its signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alias {
    pub argument: usize,
    pub result: usize,
}

/// One function.
#[derive(Default)]
pub struct Routine {
    /// The size of each slot.
    pub bytes: Vec<usize>,
    pub inputs: Vec<Slot>,
    /// The inputs that it may overwrite, or after buffer assignment those that it does.
    pub donated: Vec<Slot>,
    pub constants: Vec<(Slot, Literal)>,
    pub body: Block,
}

#[derive(Default)]
pub struct Block {
    pub steps: Vec<Step>,
    pub results: Vec<Slot>,
}

pub enum Step {
    Run {
        task: Task,
        operands: Vec<Slot>,
        results: Vec<Slot>,
    },
    Loop(Box<Loop>),
    /// Runs the arm that the unsigned `selector` picks, or else the last. After buffer assignment, each arm has the
    /// same `results` as the branch.
    Branch {
        selector: Slot,
        arms: Vec<Block>,
        results: Vec<Slot>,
    },
    /// Made only by buffer assignment, as is a swap.
    Copy {
        to: Slot,
        from: Slot,
    },
    /// Two buffers of one size trade their memory.
    Swap(Slot, Slot),
}

pub enum Task {
    /// A place in [`Plan::kernels`].
    Kernel(usize),
    /// A place in [`Plan::library_calls`].
    Library(usize),
    /// A place in [`Plan::routines`]. It borrows the operands, and its results are copied.
    Call(usize),
    /// One op, as a function of its own. An assertion belongs in the interpreter, and has no `refusal`.
    Interpret { function: Box<Function>, refusal: Option<String> },
}

/// Its state is what the body changes. After buffer assignment, all four lists of the state are the same.
pub struct Loop {
    pub initial: Vec<Slot>,
    pub condition: Condition,
    /// The state as the body reads it.
    pub arguments: Vec<Slot>,
    pub body: Block,
    /// The state as the condition reads it, and after the loop.
    pub results: Vec<Slot>,
}

pub enum Condition {
    /// The trip count is known, so the host need not wait for the device.
    Trips(u64),
    /// Gives one boolean.
    Test(Block),
}

impl Plan {
    /// Every step of every routine, at any depth.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.routines.iter().flat_map(|routine| routine.body.walk().map(|(step, _)| step))
    }
}

impl Block {
    /// Its steps and those inside them, in order, each with the product of the known trip counts around it.
    pub fn walk(&self) -> impl Iterator<Item = (&Step, u64)> {
        let mut pending = Vec::from_iter(self.steps.iter().rev().map(|step| (step, 1u64)));
        std::iter::from_fn(move || {
            let (step, times) = pending.pop()?;
            let trips = if let Step::Loop(it) = step
                && let Condition::Trips(trips) = it.condition
            {
                trips
            } else {
                1
            };
            let inner = step.blocks().into_iter().flat_map(|block| &block.steps);
            pending.extend(inner.rev().map(|step| (step, times.saturating_mul(trips))));
            Some((step, times))
        })
    }
}

impl Step {
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::Loop(it) if let Condition::Test(test) = &it.condition => vec![test, &it.body],
            Self::Loop(it) => vec![&it.body],
            Self::Branch { arms, .. } => arms.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// What it reads itself, apart from the blocks inside it.
    pub fn operands(&self) -> &[Slot] {
        match self {
            Self::Run { operands, .. } => operands,
            Self::Loop(it) => &it.initial,
            Self::Branch { selector: slot, .. } | Self::Copy { from: slot, .. } | Self::Swap(slot, _) => {
                std::slice::from_ref(slot)
            }
        }
    }

    pub fn results(&self) -> &[Slot] {
        match self {
            Self::Run { results, .. } | Self::Branch { results, .. } => results,
            Self::Loop(it) => &it.results,
            Self::Copy { to: slot, .. } | Self::Swap(_, slot) => std::slice::from_ref(slot),
        }
    }
}
