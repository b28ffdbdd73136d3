//! The order of a program's launches, the jumps between them, and the buffers that they share.

mod catalogue;
mod control;
mod planner;
mod slots;

use hlo_fusion::Refusal;
use hlo_ir::{Function, Literal, Location, Module, Symbol, Type};

use self::catalogue::Catalogue;
use self::planner::Planner;
use hlo_kernel::Overwrite;

/// A place in [`Routine::buffer_bytes`]. A tuple takes one for each tensor in it, and a token takes none.
pub type Slot = usize;

pub struct Plan {
    /// The entry, then the functions that calls still reach.
    pub routines: Vec<Routine>,
    /// What is launched, each once.
    pub kernels: Vec<Variant>,
}

/// A decomposition, and the arguments that a launch of it gives up to its results.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variant {
    pub name: Symbol,
    pub overwrites: Vec<Overwrite>,
}

/// One function. No step writes or swaps an input or a constant, so it can run again and again.
#[derive(Default)]
pub struct Routine {
    pub buffer_bytes: Vec<usize>,
    pub inputs: Vec<Slot>,
    pub constants: Vec<(Slot, Literal)>,
    pub steps: Vec<Step>,
    pub outputs: Vec<Slot>,
    /// The size of every fusion's operands and results, summed.
    bytes_moved: u64,
}

/// What the host does. A target is a place in [`Routine::steps`], or its end.
pub enum Step {
    /// Work that the device does in order, with no help from the host.
    Queue(Vec<Work>),
    /// Two slots of one size trade buffers.
    Swap(Slot, Slot),
    Jump(usize),
    /// Goes to the target that an unsigned number of `bytes` picks, or else to the last.
    Switch {
        selector: Slot,
        bytes: usize,
        targets: Vec<usize>,
    },
    /// Lends `inputs` to a routine, and copies so many bytes of each of its results to `outputs`.
    Call {
        routine: usize,
        inputs: Vec<Slot>,
        outputs: Vec<(Slot, usize)>,
    },
    /// One op, as a function of its own for the interpreter. An assertion belongs there, and has no `refusal`.
    Interpret {
        function: Box<Function>,
        inputs: Vec<Slot>,
        outputs: Vec<Slot>,
        refusal: Option<Refusal>,
    },
}

pub enum Work {
    /// `kernel` is a place in [`Plan::kernels`]. It takes operands, then results.
    Launch {
        kernel: usize,
        buffers: Vec<Slot>,
    },
    Copy {
        to: Slot,
        from: Slot,
        bytes: usize,
    },
}

/// A value that no buffer can hold, since its size is unknown or too large.
pub struct Unplannable {
    pub ty: Type,
    pub location: Location,
}

impl Plan {
    /// `module` has been fused, and `entry` is one of its functions.
    pub fn new(module: &Module, entry: &Function) -> Result<Self, Unplannable> {
        let (mut catalogue, mut routines) = (Catalogue::new(module, entry), Vec::new());
        while let Some(function) = catalogue.routine(routines.len()) {
            routines.push(Planner::plan(&mut catalogue, function)?);
        }
        Ok(Self { routines, kernels: catalogue.into_kernels() })
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> + Clone {
        self.routines.iter().flat_map(|routine| &routine.steps)
    }

    /// The kernel of each launch. One in a loop or a branch counts once.
    pub fn launches(&self) -> impl Iterator<Item = usize> + Clone {
        self.routines.iter().flat_map(Routine::launches).map(|(kernel, _)| kernel)
    }

    /// `costs` has an entry for each of [`Self::kernels`]. They all share one scratch buffer.
    pub fn totals(&self, costs: &[Cost]) -> Totals {
        let launched = self.launches().map(|kernel| costs[kernel]);
        let scratch_traffic = launched.clone().map(|cost| cost.launches.saturating_mul(cost.scratch_bytes));
        let mut temporaries = Vec::from_iter(costs.iter().map(|cost| cost.scratch_bytes).max());
        for (place, routine) in self.routines.iter().enumerate() {
            let (mut sizes, outputs) = (routine.buffer_bytes.clone(), routine.outputs.iter().filter(|_| place == 0));
            let constants = routine.constants.iter().map(|(slot, _)| slot);
            routine.inputs.iter().chain(constants).chain(outputs).for_each(|slot| sizes[*slot] = 0);
            temporaries.extend(sizes);
        }
        let moved = self.routines.iter().map(|routine| routine.bytes_moved);
        Totals {
            launches: launched.map(|cost| cost.launches).sum(),
            bytes_moved: moved.fold(total(scratch_traffic), u64::saturating_add),
            temp_bytes: total(temporaries),
        }
    }
}

impl Routine {
    pub fn work(&self) -> impl Iterator<Item = &Work> + Clone {
        self.steps.iter().flat_map(|step| if let Step::Queue(work) = step { &work[..] } else { &[] })
    }

    /// The kernel and the buffers of each launch.
    pub fn launches(&self) -> impl Iterator<Item = (usize, &[Slot])> + Clone {
        self.work().filter_map(|work| match work {
            Work::Launch { kernel, buffers } => Some((*kernel, &buffers[..])),
            Work::Copy { .. } => None,
        })
    }

    /// The size of all its buffers.
    pub fn bytes(&self) -> u64 {
        total(self.buffer_bytes.iter().copied())
    }
}

/// What running one fusion takes on a device.
#[derive(Clone, Copy)]
pub struct Cost {
    pub launches: usize,
    pub scratch_bytes: usize,
}

pub struct Totals {
    pub launches: usize,
    /// The size of what every launch reads and writes, summed.
    pub bytes_moved: u64,
    /// The memory that a run needs beyond its inputs, constants and outputs.
    pub temp_bytes: u64,
}

fn total(sizes: impl IntoIterator<Item = usize>) -> u64 {
    sizes.into_iter().map(|bytes| bytes as u64).fold(0, u64::saturating_add)
}
