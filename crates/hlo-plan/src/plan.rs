//! What a plan consists of.

use hlo_ir::{Function, Literal, Location, Symbol};
use indexmap::IndexSet;

/// A place in [`Routine::bytes`]: a tensor that is written once, or after buffer assignment a buffer.
///
/// A tuple takes one for each tensor in it, a token takes none, and a reshape has that of its operand.
pub type Slot = usize;

pub struct Plan {
    /// The entry, then the functions that calls still reach.
    pub routines: Vec<Routine>,
    /// What is launched, each once.
    pub kernels: Vec<Kernel>,
    /// What is inlined in the kernels of loops, each once.
    pub inlined: Vec<Kernel>,
    /// One op each, as a function of its own.
    pub library_calls: Vec<Function>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Kernel {
    /// Of its decomposition.
    pub name: Symbol,
    /// The buffers that its results could take, or after buffer assignment those that they do.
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
    /// Two buffers of one size trade their memory. Unless it `is_mutual`, nothing needs what `to` held.
    Swap {
        to: Slot,
        from: Slot,
        is_mutual: bool,
    },
}

pub enum Task {
    /// A place in [`Plan::kernels`].
    Kernel(usize),
    /// A place in [`Plan::inlined`].
    Inlined(usize),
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
    pub location: Location,
    /// The one that runs all of it, if a back end has made that choice. No loop inside it has one then.
    pub kernel: Option<LoopKernel>,
}

pub struct LoopKernel {
    /// Counting on from the last of [`Plan::kernels`].
    pub number: usize,
    /// What it takes.
    pub slots: IndexSet<Slot>,
    /// The estimated time of all that is inlined.
    pub seconds: f64,
    /// Whether that rests on no guess of a trip count or a branch.
    pub is_counted: bool,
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

    /// In the order of their numbers.
    pub fn compiled_loops(&self) -> impl Iterator<Item = (&Routine, &Loop, &LoopKernel)> {
        self.routines.iter().flat_map(|routine| {
            routine.body.walk().filter_map(move |(step, _)| match step {
                Step::Loop(it) => Some((routine, &**it, it.kernel.as_ref()?)),
                _ => None,
            })
        })
    }

    /// Sorts the kernels into those that are launched and those that are inlined, once some tasks have been marked as
    /// inlined under their old numbers. Then it numbers the kernels of loops.
    pub fn renumber_kernels(&mut self) {
        let (mut launched, mut inlined) = (IndexSet::new(), IndexSet::new());
        self.visit_mut(&mut |step| match step {
            Step::Run { task: Task::Kernel(kernel), .. } => *kernel = launched.insert_full(*kernel).0,
            Step::Run { task: Task::Inlined(kernel), .. } => *kernel = inlined.insert_full(*kernel).0,
            _ => {}
        });
        [self.kernels, self.inlined] =
            [launched, inlined].map(|old| old.iter().map(|kernel| self.kernels[*kernel].clone()).collect());
        let mut numbers = self.kernels.len()..;
        self.visit_mut(&mut |step| {
            if let Step::Loop(it) = step {
                it.kernel.iter_mut().zip(&mut numbers).for_each(|(kernel, number)| kernel.number = number);
            }
        });
    }

    fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Step)) {
        self.routines.iter_mut().flat_map(|routine| &mut routine.body.steps).for_each(|step| step.visit_mut(visit));
    }
}

impl Loop {
    /// The condition's, if it has one, and the body.
    pub fn blocks(&self) -> Vec<&Block> {
        if let Condition::Test(test) = &self.condition { vec![test, &self.body] } else { vec![&self.body] }
    }

    /// Every step inside it, in order.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.blocks().into_iter().flat_map(Block::walk).map(|(step, _)| step)
    }

    /// All that it uses, after buffer assignment.
    pub fn slots(&self) -> IndexSet<Slot> {
        let blocks = self.blocks().into_iter().chain(self.steps().flat_map(Step::blocks));
        let of_steps = self.steps().flat_map(|step| step.operands().iter().chain(step.results()));
        self.results.iter().chain(of_steps).chain(blocks.flat_map(|block| &block.results)).copied().collect()
    }
}

impl LoopKernel {
    pub fn name(&self) -> Symbol {
        format!("loop_{}", self.number).into()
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
            Self::Loop(it) => it.blocks(),
            Self::Branch { arms, .. } => arms.iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Self::Loop(it) => match &mut **it {
                Loop { condition: Condition::Test(test), body, .. } => vec![test, body],
                Loop { body, .. } => vec![body],
            },
            Self::Branch { arms, .. } => arms.iter_mut().collect(),
            _ => Vec::new(),
        }
    }

    /// Visits it and the steps inside it, in order.
    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        let mut pending = vec![self];
        while let Some(step) = pending.pop() {
            visit(step);
            pending.extend(step.blocks_mut().into_iter().flat_map(|block| &mut block.steps).rev());
        }
    }

    /// The number of the kernel that it launches.
    pub fn kernel(&self) -> Option<usize> {
        match self {
            Self::Run { task: Task::Kernel(kernel), .. } => Some(*kernel),
            Self::Loop(it) => it.kernel.as_ref().map(|kernel| kernel.number),
            _ => None,
        }
    }

    /// What it reads itself, apart from the blocks inside it.
    pub fn operands(&self) -> &[Slot] {
        match self {
            Self::Run { operands, .. } => operands,
            Self::Loop(it) => &it.initial,
            Self::Branch { selector: slot, .. } | Self::Copy { from: slot, .. } | Self::Swap { from: slot, .. } => {
                std::slice::from_ref(slot)
            }
        }
    }

    pub fn results(&self) -> &[Slot] {
        match self {
            Self::Run { results, .. } | Self::Branch { results, .. } => results,
            Self::Loop(it) => &it.results,
            Self::Copy { to: slot, .. } | Self::Swap { to: slot, .. } => std::slice::from_ref(slot),
        }
    }
}
