//! Buffer assignment: which tensors share a buffer, and the copies and swaps that loops and branches then need.
//!
//! A tensor starts in the buffer of its own number. It gives that up to an in-place update or to a loop at its last
//! read, unless that is in a block further in, which may run again. A branch runs once, so it may take a buffer too.

use indexmap::{IndexMap, IndexSet};

use crate::nested;
use crate::plan::{Alias, Block, Condition, Kernel, Loop, Plan, Routine, Slot, Step, Task};

impl Plan {
    /// Turns the slots of a new plan from tensors into buffers.
    #[must_use]
    pub fn assign_buffers(mut self) -> Self {
        let mut variants = IndexSet::new();
        for routine in &mut self.routines {
            Assignment::run(routine, &self.kernels, &mut variants);
        }
        Self { kernels: variants.into_iter().collect(), ..self }
    }
}

#[derive(Clone, Default)]
struct Tensor {
    buffer: Slot,
    reads_left: usize,
    /// Of the block that defines it.
    depth: usize,
    /// The tensors whose buffer it could end up in.
    sources: Vec<Slot>,
}

#[derive(Clone, Default)]
struct Buffer {
    /// The tensor that may give it up.
    owner: Option<Slot>,
    first_use: usize,
    last_use: usize,
    is_taken_over: bool,
    merged_into: Option<Slot>,
}

struct Assignment<'a> {
    kernels: &'a [Kernel],
    variants: &'a mut IndexSet<Kernel>,
    bytes: &'a mut Vec<usize>,
    tensors: Vec<Tensor>,
    buffers: Vec<Buffer>,
    clock: usize,
    depth: usize,
}

impl Assignment<'_> {
    fn run(routine: &mut Routine, kernels: &[Kernel], variants: &mut IndexSet<Kernel>) {
        let Routine { bytes, donated, body, .. } = routine;
        let mut tensors = Vec::from_iter((0..bytes.len()).map(|buffer| Tensor { buffer, ..Tensor::default() }));
        reads(body).for_each(|tensor| tensors[tensor].reads_left += 1);
        for (step, _) in body.walk() {
            let mut link = |result: Slot, source: Slot| tensors[result].sources.push(source);
            match step {
                Step::Run { task: Task::Kernel(kernel), operands, results } => {
                    kernels[*kernel].aliases.iter().for_each(|it| link(results[it.result], operands[it.argument]));
                }
                Step::Loop(it) => it.results.iter().zip(&it.initial).for_each(|(result, from)| link(*result, *from)),
                Step::Branch { arms, results, .. } => {
                    let pairs = arms.iter().flat_map(|arm| results.iter().zip(&arm.results));
                    pairs.for_each(|(result, from)| link(*result, *from));
                }
                _ => {}
            }
        }
        let buffers = vec![Buffer::default(); bytes.len()];
        let mut this = Assignment { kernels, variants, bytes, tensors, buffers, clock: 0, depth: 0 };
        donated.iter().for_each(|input| this.put(*input, *input));
        this.block(body, None);
        donated.retain(|input| this.buffers[*input].is_taken_over);
        this.rename(body);
    }

    /// Leaves the results of `block` in `targets`, or else where they are.
    fn block(&mut self, block: &mut Block, targets: Option<&[Slot]>) {
        for mut step in std::mem::take(&mut block.steps) {
            self.clock += 1;
            match &mut step {
                Step::Run { task, operands, results } => self.task(task, operands, results),
                Step::Loop(it) => nested(|| self.repeat(it, &mut block.steps)),
                Step::Branch { selector, arms, results } => {
                    *selector = self.read(*selector);
                    nested(|| self.branch(arms, results));
                }
                Step::Copy { .. } | Step::Swap { .. } => unreachable!("buffers are assigned once"),
            }
            block.steps.push(step);
        }
        self.clock += 1;
        for (place, result) in block.results.iter_mut().enumerate() {
            *result = match targets {
                Some(targets) => self.settle(*result, targets[place], &mut block.steps),
                None => self.read(*result),
            };
        }
    }

    fn task(&mut self, task: &mut Task, operands: &mut Vec<Slot>, results: &mut [Slot]) {
        let buffers = Vec::from_iter(operands.iter().map(|operand| self.read(*operand)));
        let mut aliases = Vec::new();
        if let Task::Kernel(kernel) = task {
            let is_free = |tensor| self.is_spent(tensor) && operands.iter().filter(|it| **it == tensor).count() == 1;
            let Kernel { name, aliases: possible } = &self.kernels[*kernel];
            for alias in possible.iter().filter(|alias| is_free(operands[alias.argument])) {
                if aliases.iter().all(|taken: &Alias| taken.argument != alias.argument && taken.result != alias.result)
                {
                    aliases.push(*alias);
                }
            }
            *kernel = self.variants.insert_full(Kernel { name: name.clone(), aliases: aliases.clone() }).0;
        }
        for (place, result) in results.iter_mut().enumerate() {
            let taken = aliases.iter().find(|alias| alias.result == place).map(|alias| buffers[alias.argument]);
            *result = self.define(*result, taken);
        }
        *operands = buffers;
    }

    /// A result takes the buffer of a tensor that some arm returns, updated or not, and that nothing reads afterwards.
    fn branch(&mut self, arms: &mut [Block], results: &mut [Slot]) {
        let sources = Vec::from_iter(results.iter().map(|result| self.owned_source(*result)));
        // How often each arm reads each of those.
        let mut taken =
            IndexMap::<Slot, Vec<usize>>::from_iter(sources.iter().flatten().map(|it| (*it, vec![0; arms.len()])));
        for (place, arm) in arms.iter().enumerate().filter(|_| sources.iter().any(Option::is_some)) {
            reads(arm).for_each(|tensor| taken.get_mut(&tensor).into_iter().for_each(|reads| reads[place] += 1));
        }
        taken.retain(|tensor, reads| reads.iter().sum::<usize>() == self.tensors[*tensor].reads_left);
        let (mut lent, mut targets) = (Vec::new(), Vec::new());
        for (result, source) in results.iter().zip(sources) {
            let given = source.and_then(|it| Some((it, self.tensors[it].buffer, taken.swap_remove(&it)?)));
            targets.push(self.define(*result, given.as_ref().map(|(_, buffer, _)| *buffer)));
            lent.extend(given);
        }
        for (place, arm) in arms.iter_mut().enumerate() {
            self.inside(|this| {
                targets.iter().for_each(|target| this.buffers[*target].owner = None);
                for (tensor, buffer, reads) in &lent {
                    this.tensors[*tensor].reads_left = reads[place];
                    this.put(*tensor, *buffer);
                }
                this.block(arm, Some(&targets));
            });
        }
        results.iter().zip(&targets).for_each(|(result, buffer)| self.put(*result, *buffer));
        results.copy_from_slice(&targets);
    }

    /// A tensor of the current block that has a buffer to give up, and from which `tensor` may come in place.
    fn owned_source(&self, tensor: Slot) -> Option<Slot> {
        let (mut all, mut visited) = (IndexSet::from([tensor]), 0);
        while let Some(&tensor) = all.get_index(visited) {
            let Tensor { buffer, depth, sources, .. } = &self.tensors[tensor];
            if *depth == self.depth && self.buffers[*buffer].owner == Some(tensor) {
                return Some(tensor);
            }
            all.extend(sources);
            visited += 1;
        }
        None
    }

    /// Each round begins with its state in the same buffers.
    fn repeat(&mut self, it: &mut Loop, before: &mut Vec<Step>) {
        for (initial, result) in it.initial.iter_mut().zip(&it.results) {
            let from = self.read(*initial);
            *initial = self.define(*result, self.is_spent(*initial).then_some(from));
            before.extend((*initial != from).then_some(Step::Copy { to: *initial, from }));
        }
        self.inside(|this| {
            if let Condition::Test(test) = &mut it.condition {
                this.block(test, None);
            }
            it.arguments.iter().zip(&it.initial).for_each(|(argument, buffer)| this.put(*argument, *buffer));
            this.block(&mut it.body, Some(&it.initial));
        });
        it.results.iter().zip(&it.initial).for_each(|(result, buffer)| self.put(*result, *buffer));
        (it.arguments, it.results) = (it.initial.clone(), it.initial.clone());
    }

    /// Gets `tensor` into `target`, at the end of a block, and keeps whatever is there and has yet to be settled.
    fn settle(&mut self, tensor: Slot, target: Slot, steps: &mut Vec<Step>) -> Slot {
        let from = self.read(tensor);
        let displaced = self.buffers[target].owner.filter(|owner| self.tensors[*owner].reads_left > 0);
        if from == target {
            // It was updated in place.
        } else if !self.is_spent(tensor) {
            if let Some(displaced) = displaced {
                let aside = self.bytes.len();
                self.bytes.push(self.bytes[target]);
                self.buffers.push(Buffer::default());
                self.open(aside);
                steps.push(Step::Swap { to: aside, from: target, is_mutual: false });
                self.put(displaced, aside);
            }
            steps.push(Step::Copy { to: target, from });
        } else if displaced.is_none() && self.buffers[target].last_use < self.buffers[from].first_use {
            self.buffers[from].merged_into = Some(target);
        } else {
            steps.push(Step::Swap { to: target, from, is_mutual: displaced.is_some() });
            self.buffers[from].owner = None;
            displaced.into_iter().for_each(|displaced| self.put(displaced, from));
        }
        (self.buffers[target].owner, self.buffers[target].last_use) = (None, self.clock);
        target
    }

    fn inside(&mut self, work: impl FnOnce(&mut Self)) {
        self.depth += 1;
        work(self);
        self.depth -= 1;
    }

    /// Puts `tensor` in the buffer that it has `taken` over, or else in its own.
    fn define(&mut self, tensor: Slot, taken: Option<Slot>) -> Slot {
        match taken {
            Some(buffer) => self.buffers[buffer].is_taken_over = true,
            None => self.open(tensor),
        }
        self.put(tensor, taken.unwrap_or(tensor));
        taken.unwrap_or(tensor)
    }

    fn open(&mut self, buffer: Slot) {
        (self.buffers[buffer].first_use, self.buffers[buffer].last_use) = (self.clock, self.clock);
    }

    fn put(&mut self, tensor: Slot, buffer: Slot) {
        (self.tensors[tensor].buffer, self.tensors[tensor].depth) = (buffer, self.depth);
        (self.buffers[buffer].owner, self.buffers[buffer].last_use) = (Some(tensor), self.clock);
    }

    fn read(&mut self, tensor: Slot) -> Slot {
        let Tensor { buffer, reads_left, .. } = &mut self.tensors[tensor];
        *reads_left -= 1;
        self.buffers[*buffer].last_use = self.clock;
        *buffer
    }

    /// Whether the buffer of a tensor that has just been read may be written.
    fn is_spent(&self, tensor: Slot) -> bool {
        let Tensor { buffer, reads_left, depth, .. } = self.tensors[tensor];
        reads_left == 0 && depth == self.depth && self.buffers[buffer].owner == Some(tensor)
    }

    /// Replaces each buffer that was merged into another.
    fn rename(&self, block: &mut Block) {
        let rename = |slot: &mut Slot| {
            while let Some(other) = self.buffers[*slot].merged_into {
                *slot = other;
            }
        };
        block.results.iter_mut().for_each(rename);
        for step in &mut block.steps {
            match step {
                Step::Run { operands, results, .. } => operands.iter_mut().chain(results).for_each(rename),
                Step::Copy { to, from } | Step::Swap { to, from, .. } => [to, from].into_iter().for_each(rename),
                Step::Branch { selector, arms, results } => {
                    results.iter_mut().chain([selector]).for_each(rename);
                    arms.iter_mut().for_each(|arm| nested(|| self.rename(arm)));
                }
                Step::Loop(it) => {
                    it.initial.iter_mut().chain(&mut it.arguments).chain(&mut it.results).for_each(rename);
                    if let Condition::Test(test) = &mut it.condition {
                        nested(|| self.rename(test));
                    }
                    nested(|| self.rename(&mut it.body));
                }
            }
        }
    }
}

/// Each read of a tensor in `block`, at any depth.
fn reads(block: &Block) -> impl Iterator<Item = Slot> {
    let of_step = |(step, _): (&Step, u64)| {
        let returned = step.blocks().into_iter().flat_map(|block| &block.results);
        Vec::from_iter(step.operands().iter().chain(returned).copied())
    };
    block.walk().flat_map(of_step).chain(block.results.iter().copied())
}
