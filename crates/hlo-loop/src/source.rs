//! What the kernel of a loop is made from.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use hlo_plan::{Condition, Loop, LoopKernel, Slot, Step, Task};
use indexmap::IndexSet;

/// A loop that has been [chosen](crate::choose). Its hash covers all but the code of the inlined kernels.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub root: &'a Loop,
    pub kernel: &'a LoopKernel,
    /// The size of each slot of its routine.
    pub bytes: &'a [usize],
}

impl Source<'_> {
    /// Places in [`Plan::inlined`](hlo_plan::Plan::inlined), each once.
    pub fn inlined(&self) -> IndexSet<usize> {
        let kernel = |step: &Step| if let Step::Run { task: Task::Inlined(it), .. } = step { Some(*it) } else { None };
        self.root.steps().filter_map(kernel).collect()
    }

    /// The place of `slot` among the kernel's arguments.
    pub(crate) fn argument(&self, slot: Slot) -> usize {
        self.kernel.slots.get_index_of(&slot).expect("the loop uses it")
    }
}

impl Hash for Source<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let (inlined, arguments) =
            (self.inlined(), |slots: &[Slot]| Vec::from_iter(slots.iter().map(|slot| self.argument(*slot))));
        let shape = |it: &Loop| {
            let trips = if let Condition::Trips(trips) = it.condition { Some(trips) } else { None };
            (trips, Vec::from_iter(it.blocks().iter().map(|block| (block.steps.len(), arguments(&block.results)))))
        };
        (Vec::from_iter(self.kernel.slots.iter().map(|slot| self.bytes[*slot])), shape(self.root)).hash(state);
        for step in self.root.steps() {
            (discriminant(step), arguments(step.operands()), arguments(step.results())).hash(state);
            match step {
                Step::Run { task: Task::Inlined(kernel), .. } => inlined.get_index_of(kernel).hash(state),
                Step::Loop(it) => shape(it).hash(state),
                Step::Branch { arms, .. } => Vec::from_iter(arms.iter().map(|arm| arm.steps.len())).hash(state),
                Step::Swap { is_mutual, .. } => is_mutual.hash(state),
                _ => None::<usize>.hash(state),
            }
        }
    }
}
