//! Which loops become one kernel, and which of their kernels are inlined.

use hlo_plan::{Block, Condition, Kernel, Loop, LoopKernel, Plan, Step, Task};
use hlo_target::{Launch, Machine};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

/// LLVM takes more than linear time on one function, and works on it with one thread.
const MAX_INLINED_OPS: usize = 6000;
/// Each level of nesting takes stack in the lowering.
const MAX_NESTING: usize = 32;
/// CUDA gives a kernel 4 KiB of parameters, and each buffer takes 8 bytes.
const MAX_GPU_BUFFERS: usize = 500;
/// The share of a kernel's or a loop's time that compiling it in must save, to be worth the compile time.
const LEAST_GAIN: f64 = 0.03;
/// The trip count that is assumed where none is known.
const TYPICAL_TRIPS: f64 = 10.0;

pub struct KernelCost {
    pub launches: Vec<Launch>,
    /// `None` if it must be launched as it is, as when its code is given.
    pub ops: Option<usize>,
}

/// Gives the outermost loops that gain from it a kernel of their own, in a plan whose buffers have been assigned.
/// `cost` is asked only of the kernels that are inside a loop.
pub fn choose(plan: &mut Plan, machine: &Machine, cost: impl FnOnce(&[&Kernel]) -> Vec<KernelCost>) {
    let loops = plan.steps().filter(|step| matches!(step, Step::Loop(_)));
    let inner = loops.flat_map(Step::blocks).flat_map(|block| block.walk()).filter_map(|(step, _)| step.kernel());
    let numbers: IndexSet<usize> = inner.collect();
    let costs = cost(&Vec::from_iter(numbers.iter().map(|number| &plan.kernels[*number])));
    for routine in &mut plan.routines {
        let chooser = Chooser { machine, bytes: &routine.bytes, numbers: &numbers, costs: &costs };
        let mut pending = vec![&mut routine.body];
        while let Some(block) = pending.pop() {
            for step in &mut block.steps {
                if !chooser.compile(step) {
                    pending.extend(step.blocks_mut());
                }
            }
        }
    }
    plan.renumber_kernels();
}

struct Chooser<'a> {
    machine: &'a Machine,
    bytes: &'a [usize],
    /// The kernels that `costs` are of.
    numbers: &'a IndexSet<usize>,
    costs: &'a [KernelCost],
}

/// A step inside a loop, with its time for each run of that loop.
struct Priced<'a> {
    step: &'a Step,
    times: f64,
    launched_seconds: f64,
    /// `None` if it cannot be inlined.
    inlined_seconds: Option<f64>,
    ops: usize,
}

impl Chooser<'_> {
    /// Whether `step` is a loop that gains, and has been marked.
    fn compile(&self, step: &mut Step) -> bool {
        let mut steps = Vec::new();
        if !matches!(step, Step::Loop(_)) || !self.price(step, 1.0, 0, &mut steps) {
            return false;
        }
        let inlined = self.inlined(&steps);
        let launched: f64 = steps.iter().map(|it| it.times * it.launched_seconds).sum();
        let total = |seconds: fn(&Priced) -> f64| inlined.iter().map(|it| it.times * seconds(it)).sum::<f64>();
        let seconds = total(|it| it.inlined_seconds.unwrap_or_default());
        let saved = total(|it| it.launched_seconds) - seconds;
        let is_whole = inlined.len() == steps.len();
        let is_counted = steps.iter().all(|it| match it.step {
            Step::Loop(it) => matches!(it.condition, Condition::Trips(_)),
            other => !matches!(other, Step::Branch { .. }),
        });
        let inlined = FxHashSet::from_iter(inlined.iter().map(|it| std::ptr::from_ref(it.step)));
        let Step::Loop(it) = step else { return false };
        let slots = it.slots();
        if saved <= LEAST_GAIN * launched || !(self.machine.can_call_host || is_whole && slots.len() < MAX_GPU_BUFFERS)
        {
            return false;
        }
        it.kernel = Some(LoopKernel { number: 0, slots, seconds, is_counted });
        step.visit_mut(&mut |step| {
            if inlined.contains(&std::ptr::from_ref(step))
                && let Step::Run { task, .. } = step
                && let Task::Kernel(kernel) = *task
            {
                *task = Task::Inlined(kernel);
            }
        });
        true
    }

    /// Those that save the most for their code. A GPU's loop must take them all, even one that gains nothing.
    fn inlined<'p, 's>(&self, steps: &'p [Priced<'s>]) -> Vec<&'p Priced<'s>> {
        let gains = |it: &Priced, seconds: f64| {
            !self.machine.can_call_host || it.ops == 0 || seconds < (1.0 - LEAST_GAIN) * it.launched_seconds
        };
        let mut chosen = Vec::from_iter(steps.iter().filter(|it| it.inlined_seconds.is_some_and(|s| gains(it, s))));
        chosen.sort_by(|a, b| (b.times / b.ops as f64).total_cmp(&(a.times / a.ops as f64)));
        let mut ops = 0;
        chosen.retain(|it| {
            ops += it.ops;
            ops <= MAX_INLINED_OPS
        });
        chosen
    }

    /// Adds `step` and those inside it to `all`. Gives false if they are nested too deeply.
    fn price<'s>(&self, step: &'s Step, times: f64, depth: usize, all: &mut Vec<Priced<'s>>) -> bool {
        let machine = self.machine;
        let (mut launched_seconds, mut inlined_seconds, mut ops) = (0.0, Some(0.0), 0);
        let inner_times = times * if let Step::Loop(it) = step { trips(it) } else { 1.0 };
        let copy = |slot: usize| Launch::copy(self.bytes[slot], machine);
        match step {
            Step::Run { task: Task::Kernel(kernel), .. } => {
                let cost = &self.costs[self.numbers.get_index_of(kernel).expect("it is in a loop")];
                launched_seconds = cost.launches.iter().map(|launch| launch.seconds(machine)).sum();
                let inlined = cost.launches.iter().map(|launch| launch.inlined_seconds(machine));
                (inlined_seconds, ops) = (cost.ops.and(inlined.sum()), cost.ops.unwrap_or_default());
            }
            Step::Run { .. } => (launched_seconds, inlined_seconds) = (machine.launch_seconds, None),
            Step::Copy { to, .. } => {
                launched_seconds = copy(*to).seconds(machine);
                inlined_seconds = copy(*to).inlined_seconds(machine);
            }
            Step::Swap { to, .. } if !machine.can_call_host => inlined_seconds = copy(*to).inlined_seconds(machine),
            Step::Loop(it) if matches!(it.condition, Condition::Test(_)) => {
                launched_seconds = trips(it) * machine.read_back_seconds;
            }
            Step::Branch { .. } => launched_seconds = machine.read_back_seconds,
            Step::Swap { .. } | Step::Loop(_) => {}
        }
        // The host hands a long copy back to its caller.
        if machine.can_call_host {
            inlined_seconds = inlined_seconds.map(|seconds| seconds.min(launched_seconds));
        }
        all.push(Priced { step, times, launched_seconds, inlined_seconds, ops });
        let mut inner = step.blocks().into_iter().flat_map(|block: &Block| &block.steps);
        depth < MAX_NESTING && inner.all(|step| self.price(step, inner_times, depth + 1, all))
    }
}

fn trips(it: &Loop) -> f64 {
    if let Condition::Trips(trips) = it.condition { trips as f64 } else { TYPICAL_TRIPS }
}
