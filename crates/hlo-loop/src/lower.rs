//! Writes the kernel of a loop.

use std::sync::Arc;

use hlo_kernel::ir::{Buffer, BufferId, Kernel, Prim, Space, Stmt, View};
use hlo_kernel::{Builder, Val};
use hlo_plan::{Block, Condition, Loop, Slot, Step, Task};
use hlo_target::{GpuArch, Machine};

use crate::buffers::{Tensor, declare, is_long_copy, local_bytes};
use crate::source::Source;

impl Source<'_> {
    /// `launches` gives those of an inlined kernel.
    ///
    /// The kernel takes the loop's slots, and then scratch memory if it has more arguments than that.
    pub fn lower<'a>(self, launches: &dyn Fn(usize) -> &'a [Kernel], machine: &Machine) -> Kernel {
        let (k, all) = (Builder::default(), Vec::from_iter(self.inlined().into_iter().flat_map(launches)));
        let scratch = self.root.steps().filter_map(|step| {
            let Step::Run { task: Task::Inlined(kernel), operands, results } = step else { return None };
            launches(*kernel).first()?.buffers.get(operands.len() + results.len()).filter(|it| it.is_argument())
        });
        let scratch_words = scratch.map(|buffer| buffer.len).max().unwrap_or(0);
        let (tensors, scratch) = declare(&k, self, launches, scratch_words, machine);
        let threads = all.iter().map(|kernel| wanted_threads(kernel, machine)).max().unwrap_or(1);
        let arena_bytes = all.iter().map(|launch| arena_offsets(launch, machine).1).max().filter(|bytes| *bytes > 0);
        let space = if machine.can_call_host { Space::Shared } else { Space::Arena };
        let arena = arena_bytes.map(|bytes| k.buffer(space, Prim::U8, bytes));
        let mut writer =
            Writer { k: &k, source: self, launches, machine, tensors, scratch, arena, threads, next_step: 0 };
        writer.whole();
        k.finish(1, threads)
    }
}

struct Writer<'a, 'l> {
    k: &'a Builder,
    source: Source<'a>,
    launches: &'a dyn Fn(usize) -> &'l [Kernel],
    machine: &'a Machine,
    /// One for each slot of the loop.
    tensors: Vec<Tensor>,
    scratch: Option<BufferId>,
    /// The stack or the shared memory that the inlined kernels use in turn.
    arena: Option<BufferId>,
    threads: u32,
    /// Steps are numbered as [`Loop::steps`] gives them.
    next_step: u32,
}

impl<'a> Writer<'a, '_> {
    fn whole(&mut self) {
        for tensor in &self.tensors {
            match tensor.local {
                Some(local) if tensor.is_live_in => self.copy(*tensor, &[[local, tensor.argument]]),
                Some(local) => self.start_local(local, tensor.prim, tensor.len),
                None => {}
            }
        }
        self.barrier();
        self.repeat(self.source.root);
        for tensor in self.source.root.results.iter().map(|slot| self.tensor(*slot)) {
            tensor.local.into_iter().for_each(|local| self.copy(tensor, &[[tensor.argument, local]]));
        }
    }

    /// LLVM promotes a buffer that is accessed in overlapping parts only if it also sees an access to all of it.
    fn start_local(&self, local: BufferId, prim: Prim, len: i64) {
        if self.machine.can_call_host {
            self.k.store(local, self.number(0), self.k.int(prim, 0).splat(len as u32), 0);
        }
    }

    fn repeat(&mut self, it: &Loop) {
        let k = self.k;
        match &it.condition {
            Condition::Trips(0) => self.next_step += it.steps().count() as u32,
            Condition::Trips(trips) => {
                k.repeat(&[k.int(Prim::U64, *trips as i64)], |left| {
                    self.block(&it.body);
                    (vec![left[0] - 1], (left[0] - 1).ne(0))
                });
            }
            Condition::Test(test) => {
                k.repeat(&[], |_| {
                    self.block(test);
                    let holds = self.decision(test.results[0]).ne(0);
                    k.when(holds, || self.block(&it.body));
                    (Vec::new(), holds)
                });
            }
        }
    }

    fn block(&mut self, block: &Block) {
        for step in &block.steps {
            let number = self.next_step;
            self.next_step += 1;
            match step {
                Step::Run { task: Task::Inlined(kernel), operands, results } => self.inline(*kernel, operands, results),
                Step::Run { .. } => self.k.hand_back(number),
                Step::Copy { to, .. } if is_long_copy(self.source.bytes[*to], self.machine) => self.k.hand_back(number),
                Step::Copy { to, from } => {
                    self.copy(self.tensor(*to), &[[to, from].map(|slot| self.tensor(*slot).buffer())]);
                    self.barrier();
                }
                Step::Swap { to, from, is_mutual } => self.swap(self.tensor(*to), self.tensor(*from), *is_mutual),
                Step::Branch { selector, arms, .. } => self.branch(self.decision(*selector), arms),
                Step::Loop(it) => self.repeat(it),
            }
        }
    }

    /// Halves the arms, the last of which takes every selector beyond it.
    fn branch(&mut self, selector: Val<'a>, arms: &[Block]) {
        let (k, (low, high)) = (self.k, arms.split_at(arms.len() / 2));
        if low.is_empty() {
            return self.block(&high[0]);
        }
        k.either(selector.lt(low.len() as i64), |is_low| {
            if is_low {
                self.branch(selector, low)
            } else {
                self.branch(selector - low.len() as i64, high)
            }
            Vec::new()
        });
    }

    /// A boolean or an index, as an unsigned number. No thread overwrites it before all have read it.
    fn decision(&self, slot: Slot) -> Val<'a> {
        let value = self.k.load(self.tensor(slot).buffer(), self.number(0));
        self.barrier();
        value.bitcast(value.prim().unsigned()).convert(Prim::U32)
    }

    /// The host trades the addresses of two arguments. Otherwise the contents move, so that nothing has to be read back.
    fn swap(&self, one: Tensor, other: Tensor, is_mutual: bool) {
        if self.machine.can_call_host && one.local.is_none() {
            return self.k.swap(one.argument, other.argument);
        }
        let pairs = [[one.buffer(), other.buffer()], [other.buffer(), one.buffer()]];
        self.copy(one, &pairs[..1 + usize::from(is_mutual)]);
        self.barrier();
    }

    /// Copies the second of each of `pairs` to its first, all at once. They have the size of `like`.
    fn copy(&self, like: Tensor, pairs: &[[BufferId; 2]]) {
        let (k, threads) = (self.k, i64::from(self.threads));
        let run = |at: Val, lanes: i64, multiple: i64| {
            let values = Vec::from_iter(pairs.iter().map(|[_, from]| k.load_run(*from, at, lanes as u32, multiple)));
            pairs.iter().zip(values).for_each(|([to, _], value)| k.store(*to, at, value, multiple));
        };
        let widest = if self.machine.can_call_host { local_bytes(self.machine) as i64 } else { 4 };
        let lanes = (widest / i64::from(like.prim.bytes())).max(1);
        let (whole, first) =
            (like.len / lanes * lanes, if threads > 1 { k.thread(Prim::I64) * lanes } else { self.number(0) });
        match whole == lanes && threads == 1 {
            true => run(first, lanes, lanes),
            false => drop(k.count((first, self.number(whole), threads * lanes), &[], |at, _| {
                run(at, lanes, lanes);
                Vec::new()
            })),
        }
        if whole < like.len {
            k.when(first.lt(1), || run(self.number(whole), like.len - whole, whole));
        }
    }

    fn inline(&self, kernel: usize, operands: &[Slot], results: &[Slot]) {
        let (k, launches) = (self.k, (self.launches)(kernel));
        let tensors = operands.iter().chain(results).map(|slot| self.tensor(*slot).buffer());
        let arguments = Vec::from_iter(tensors.chain(self.scratch));
        for launch in launches.iter().filter(|launch| launch.blocks > 0) {
            let (views, launch) = (self.views(launch, &arguments), Arc::new(launch.clone()));
            let run = |block: Val, thread: Val| k.inline(Arc::clone(&launch), views.clone(), block, thread);
            let (blocks, thread) =
                (launch.blocks, if self.threads > 1 { k.thread(Prim::U32) } else { k.int(Prim::U32, 0) });
            if self.threads == 1 && (blocks == 1 || has_code_for_each_block(&launch)) {
                (0..blocks).for_each(|block| run(self.number(block), thread));
                continue;
            }
            // Blocks whose threads never meet run side by side, and any others in turn.
            let (each, meets) = (i64::from(launch.threads), launch.threads_meet());
            let abreast = if meets { 1 } else { blocks.min(i64::from(self.threads) / each) };
            let (is_busy, own) = (thread.lt(abreast * each), if abreast == 1 { thread } else { thread % each });
            let first = if abreast == 1 { self.number(0) } else { (thread / each).convert(Prim::I64) };
            k.count((first, self.number(blocks), abreast), &[], |block, _| {
                k.when(is_busy, || run(block, own));
                if meets {
                    self.barrier();
                }
                Vec::new()
            });
            if !meets {
                self.barrier();
            }
        }
    }

    /// What stands for each buffer of `launch`.
    fn views(&self, launch: &Kernel, arguments: &[BufferId]) -> Vec<View> {
        let offsets = arena_offsets(launch, self.machine).0;
        let view = |(place, buffer): (usize, &Buffer)| {
            let whole = |buffer: BufferId| View { buffer, offset_bytes: 0 };
            match (&buffer.space, offsets[place].zip(self.arena)) {
                _ if buffer.is_argument() => whole(arguments[place]),
                (Space::Table(bits), _) => whole(self.k.table(buffer.prim, bits)),
                (_, Some((offset_bytes, buffer))) => View { buffer, offset_bytes },
                (_, None) => whole(self.k.buffer(Space::Shared, buffer.prim, buffer.len.max(1))),
            }
        };
        launch.buffers.iter().enumerate().map(view).collect()
    }

    fn barrier(&self) {
        if self.threads > 1 {
            self.k.barrier();
        }
    }

    fn tensor(&self, slot: Slot) -> Tensor {
        self.tensors[self.source.argument(slot)]
    }

    fn number(&self, number: i64) -> Val<'a> {
        self.k.int(Prim::I64, number)
    }
}

/// As when each of several results has a block to itself, so that writing the blocks out repeats no code.
fn has_code_for_each_block(launch: &Kernel) -> bool {
    launch.body.iter().filter(|stmt| matches!(stmt, Stmt::If { .. })).count() as i64 >= launch.blocks
}

/// Enough to run its blocks side by side, up to the usual size of a block.
fn wanted_threads(launch: &Kernel, machine: &Machine) -> u32 {
    let abreast =
        if launch.threads_meet() { 1 } else { launch.blocks.clamp(1, (GpuArch::BLOCK / launch.threads).max(1).into()) };
    (abreast as u32 * launch.threads).min(machine.block_threads as u32)
}

/// Where each buffer of `launch` lies in the arena, unless it may be promoted to registers; and the size of all.
fn arena_offsets(launch: &Kernel, machine: &Machine) -> (Vec<Option<i64>>, i64) {
    let mut end = launch.arena_bytes();
    let place = |buffer: &Buffer| {
        let bytes = buffer.len as usize * buffer.prim.bytes() as usize;
        if buffer.space != Space::Shared || machine.can_call_host && bytes <= local_bytes(machine) {
            return (buffer.space == Space::Arena).then_some(0);
        }
        end = end.next_multiple_of(Buffer::ALIGN as usize) + bytes;
        Some((end - bytes) as i64)
    };
    (launch.buffers.iter().map(place).collect(), end as i64)
}
