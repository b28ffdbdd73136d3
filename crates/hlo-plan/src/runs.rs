//! How often each step runs.

use petgraph::graph::DiGraph;
use petgraph::visit::{DfsPostOrder, Walker};

use crate::plan::{Plan, Step, Task};

impl Plan {
    /// Each step, with how often one run takes it. A known trip count multiplies, and so does each call.
    /// Any other loop, every arm of a branch and a recursion count once.
    pub fn runs(&self) -> Vec<(&Step, u64)> {
        let callee =
            |step: &Step| if let Step::Run { task: Task::Call(callee), .. } = step { Some(*callee) } else { None };
        let calls = self.routines.iter().enumerate().flat_map(|(caller, routine)| {
            routine.body.walk().filter_map(move |(step, _)| Some((caller, callee(step)?)))
        });
        let graph = DiGraph::<(), (), usize>::from_edges(calls.chain([(0, 0)]));
        let callees_first = Vec::from_iter(DfsPostOrder::new(&graph, 0.into()).iter(&graph));
        let (mut entries, mut runs) = (vec![0u64; self.routines.len()], Vec::new());
        entries[0] = 1;
        for place in callees_first.into_iter().rev().map(|node| node.index()) {
            let (routine, entered) = (&self.routines[place], entries[place]);
            for (step, times) in routine.body.walk() {
                let times = times.saturating_mul(entered);
                callee(step).into_iter().for_each(|callee| entries[callee] = entries[callee].saturating_add(times));
                runs.push((step, times));
            }
        }
        runs
    }

    /// How often one run takes each of [`Plan::kernels`] and then each compiled loop, counted as in [`Plan::runs`].
    pub fn kernel_runs(&self) -> Vec<u64> {
        let mut counts = vec![0u64; self.kernels.len() + self.compiled_loops().count()];
        for (kernel, times) in self.runs().into_iter().filter_map(|(step, times)| Some((step.kernel()?, times))) {
            counts[kernel] = counts[kernel].saturating_add(times);
        }
        counts
    }
}
