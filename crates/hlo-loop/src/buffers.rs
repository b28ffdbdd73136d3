//! Where a loop's kernel keeps each tensor: in its caller's memory, or in a local buffer of its own.
//!
//! A local buffer is on the stack of the host, from where LLVM promotes it to registers, or in a GPU's shared memory.

use hlo_kernel::Builder;
use hlo_kernel::ir::{Buffer, BufferId, Kernel, Prim, Space};
use hlo_plan::{Step, Task};
use hlo_target::Machine;
use petgraph::unionfind::UnionFind;

use crate::source::Source;

/// A GPU's local buffers take at most this much, each and in all.
const GPU_LOCAL_BYTES: [usize; 2] = [4 << 10, 15 << 10];
/// Registers of the host.
const HOST_LOCAL_VECTORS: usize = 4;

/// One argument of the kernel.
#[derive(Clone, Copy)]
pub(crate) struct Tensor {
    pub argument: BufferId,
    pub local: Option<BufferId>,
    pub prim: Prim,
    pub len: i64,
    /// Whether the loop may read it before it writes it.
    pub is_live_in: bool,
}

impl Tensor {
    pub fn buffer(self) -> BufferId {
        self.local.unwrap_or(self.argument)
    }
}

/// What the loop does with one argument.
#[derive(Clone, Default)]
struct Usage {
    prim: Option<Prim>,
    /// `None` until it is met.
    is_live_in: Option<bool>,
    is_written: bool,
    is_swapped: bool,
    /// Whether something needs it in the caller's memory while the loop runs.
    is_pinned: bool,
}

/// Whether the host's kernel hands a copy of `bytes` back to its caller, who may use all cores.
pub(crate) fn is_long_copy(bytes: usize, machine: &Machine) -> bool {
    machine.can_call_host && bytes as i64 > machine.cache_share(0) / 2
}

/// The largest local buffer.
pub(crate) fn local_bytes(machine: &Machine) -> usize {
    if machine.can_call_host { HOST_LOCAL_VECTORS * machine.vector_bytes as usize } else { GPU_LOCAL_BYTES[0] }
}

/// Declares the arguments, which end with `scratch_words` of scratch memory if that is any, and then the local buffers.
pub(crate) fn declare<'a>(
    k: &Builder,
    source: Source,
    launches: &dyn Fn(usize) -> &'a [Kernel],
    scratch_words: i64,
    machine: &Machine,
) -> (Vec<Tensor>, Option<BufferId>) {
    let (usages, swapped) = usages(source, launches, machine);
    let bytes = |place: usize| source.bytes[source.kernel.slots[place]];
    let declare = |(place, usage): (usize, &Usage)| {
        let prim = usage.prim.unwrap_or(if bytes(place) % 4 == 0 { Prim::U32 } else { Prim::U8 });
        let space = match usage {
            Usage { is_swapped: true, .. } if machine.can_call_host => Space::Swapped,
            Usage { is_written: true, .. } => Space::State,
            _ => Space::Input,
        };
        let len = (bytes(place) / prim.bytes() as usize) as i64;
        Tensor {
            argument: k.buffer(space, prim, len),
            local: None,
            prim,
            len,
            is_live_in: usage.is_live_in == Some(true),
        }
    };
    let mut tensors = Vec::from_iter(usages.iter().enumerate().map(declare));
    let scratch = (scratch_words > 0).then(|| k.buffer(Space::State, Prim::U32, scratch_words));

    // Buffers that are swapped are all local, or none is.
    let mut classes = vec![Vec::new(); usages.len()];
    (0..usages.len()).for_each(|place| classes[swapped.find(place)].push(place));
    classes.retain(|class| {
        let fits = |place: &usize| (1..=local_bytes(machine)).contains(&bytes(*place)) && !usages[*place].is_pinned;
        !class.is_empty() && class.iter().all(fits)
    });
    classes.sort_by_key(|class| bytes(class[0]));
    let inlined = source.inlined().into_iter().flat_map(launches);
    let has_room = inlined.map(Kernel::arena_bytes).all(|bytes| bytes as i64 <= machine.shared_bytes);
    let mut room = if machine.can_call_host { usize::MAX } else { usize::from(has_room) * GPU_LOCAL_BYTES[1] };
    for class in classes {
        let Some(left) = room.checked_sub(class.len() * bytes(class[0]).next_multiple_of(Buffer::ALIGN as usize))
        else {
            break;
        };
        room = left;
        for tensor in class {
            tensors[tensor].local = Some(k.buffer(Space::Shared, tensors[tensor].prim, tensors[tensor].len));
        }
    }
    (tensors, scratch)
}

/// One for each argument, and which of them are swapped with one another.
fn usages<'a>(
    source: Source,
    launches: &dyn Fn(usize) -> &'a [Kernel],
    machine: &Machine,
) -> (Vec<Usage>, UnionFind<usize>) {
    let count = source.kernel.slots.len();
    let (mut usages, mut swapped, mut alike) =
        (vec![Usage::default(); count], UnionFind::new(count), UnionFind::new(count));
    let mut handed_back = Vec::new();
    source.root.initial.iter().for_each(|slot| usages[source.argument(*slot)].is_live_in = Some(true));
    for step in source.root.steps() {
        let [operands, results] =
            [step.operands(), step.results()].map(|slots| Vec::from_iter(slots.iter().map(|it| source.argument(*it))));
        operands.iter().for_each(|place| _ = usages[*place].is_live_in.get_or_insert(true));
        let is_read = matches!(step, Step::Swap { is_mutual: true, .. });
        results.iter().for_each(|place| _ = usages[*place].is_live_in.get_or_insert(is_read));
        results.iter().for_each(|place| usages[*place].is_written = true);
        let all = [&operands[..], &results].concat();
        match step {
            Step::Run { task: Task::Inlined(kernel), .. } => {
                for kernel in launches(*kernel) {
                    for (place, buffer) in all.iter().zip(&kernel.buffers) {
                        usages[*place].prim = Some(buffer.prim);
                        // An asynchronous copy reads only global memory.
                        usages[*place].is_pinned |= kernel.arena_bytes() > 0;
                    }
                }
            }
            Step::Run { .. } => handed_back.extend(all),
            Step::Copy { to, .. } if is_long_copy(source.bytes[*to], machine) => handed_back.extend(all),
            Step::Copy { .. } => _ = alike.union(all[0], all[1]),
            Step::Swap { .. } => {
                all.iter().for_each(|place| (usages[*place].is_swapped, usages[*place].is_written) = (true, true));
                alike.union(all[0], all[1]);
                swapped.union(all[0], all[1]);
            }
            Step::Loop(_) | Step::Branch { .. } => {}
        }
    }
    // What only a condition reads comes from outside.
    usages.iter_mut().for_each(|usage| _ = usage.is_live_in.get_or_insert(true));
    for place in handed_back {
        usages[place].is_pinned |= usages[place].is_written;
    }
    let mut prims = vec![None; count];
    (0..count).for_each(|place| prims[alike.find(place)] = prims[alike.find(place)].or(usages[place].prim));
    (0..count).for_each(|place| usages[place].prim = prims[alike.find(place)]);
    (usages, swapped)
}
