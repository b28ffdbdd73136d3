//! The time that each part of a run takes.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use hlo_exec::{LibraryCall, Part, Profile, Timing};
use hlo_ir::{Function, Span};
use hlo_plan::Plan;
use hlo_target::{Machine, Target};
use rustc_hash::FxHashMap;

use crate::codegen::{Binary, Estimate, Unit};
use crate::compile::Totals;
use crate::source::Source;
use crate::{ErrorKind, Position};

/// What one kernel, or another part of a run, did in it; see [`Bound::profile`](crate::Bound::profile).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelProfile {
    /// That of a fusion's decomposition, a loop's kernel, a library routine or an op.
    pub name: String,
    /// What kind of part it is.
    pub kind: ProfileKind,
    /// How often it was launched. A fusion may take several launches, and a loop repeats them.
    pub launches: usize,
    /// Of all its launches, by the device's clock.
    pub time: Duration,
    /// What the compiler expected that time to be. A kernel that came with its module has no estimate.
    pub estimate: Option<Duration>,
    /// The whole sizes of the operands, results and scratch memory of all its launches.
    pub bytes: u64,
    /// Of its products, transforms and factorizations.
    pub flops: f64,
    /// The bytes that it moves in its time, over the target's nominal bandwidth for the cache or memory that holds them.
    pub bandwidth_share: f64,
    /// Its FLOP/s, over the target's nominal peak for its type.
    pub flops_share: f64,
    /// The place of its last op in the module's text. Of equal fusions, which share a kernel, it is that of the first.
    pub position: Option<Position>,
}

/// The kinds of [`KernelProfile`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProfileKind {
    /// A fusion.
    Kernel,
    /// A loop with the kernels that are inlined in it. Its other steps have entries of their own.
    Loop,
    /// A library routine on the host. From a GPU, its time includes the copies both ways.
    Library,
    /// An op in the interpreter.
    Interpreted,
    /// All copies between buffers.
    Copy,
    /// On the CPU, the rest of the run: the time between launches.
    #[default]
    Dispatch,
}

/// What the compiler knows of the parts of a program.
pub(super) struct Profiler {
    /// One for each of the plan's, and for each of its loops.
    kernels: Vec<Facts>,
    library_calls: Vec<Facts>,
    machine: Machine,
    /// Each is found once, since the cores would fall asleep during a search of the source between two runs.
    positions: Mutex<FxHashMap<Span, Option<Position>>>,
}

/// Of one run of a part.
#[derive(Clone, Default)]
struct Facts {
    name: String,
    kind: ProfileKind,
    span: Option<Span>,
    /// `None` for a part whose bytes are counted as it runs.
    totals: Option<Totals>,
    estimated_seconds: Option<f64>,
    memory_seconds: Option<f64>,
    flops: f64,
    /// What they take at the peak rate.
    arithmetic_seconds: f64,
}

impl Profiler {
    /// `units` and `binaries` are those of `plan`.
    pub fn new(plan: &Plan, units: &[Unit], binaries: &[Binary], target: Target) -> Self {
        let (machine, host) = (target.machine(), Target::host().machine());
        let library_call = |(call, function): (LibraryCall, &Function)| Facts {
            name: call.name.to_owned(),
            kind: ProfileKind::Library,
            span: Some(function.location.span),
            flops: call.flops,
            arithmetic_seconds: call.flops
                / host.peak_flops(part_bytes(function, function.arguments(function.body())[0])),
            ..Facts::default()
        };
        Self {
            kernels: units.iter().zip(binaries).map(|(unit, binary)| Facts::of(unit, binary, &machine)).collect(),
            library_calls: LibraryCall::all_in(plan).zip(&plan.library_calls).map(library_call).collect(),
            machine,
            positions: Mutex::default(),
        }
    }

    /// With the `whole` time of the run, they end with what is left of that.
    pub fn rows(&self, profile: Profile, whole: Option<Duration>, source: &Source) -> Vec<KernelProfile> {
        let rest = whole.map(|whole| whole.saturating_sub(profile.0.values().map(|timing| timing.time).sum()));
        let other = |name: &str, kind, span| Facts { name: name.to_owned(), kind, span, ..Facts::default() };
        let facts = |part: Part| match part {
            Part::Kernel(number) => self.kernels[number].clone(),
            Part::Library(number) => self.library_calls[number].clone(),
            Part::Interpreted(name, span) => other(&name, ProfileKind::Interpreted, Some(span)),
            Part::Copies => other("copies", ProfileKind::Copy, None),
        };
        let rest =
            rest.map(|time| (other("dispatch", ProfileKind::Dispatch, None), Timing { time, ..Timing::default() }));
        let parts = profile.0.into_iter().map(|(part, timing)| (facts(part), timing));
        parts.chain(rest).map(|(facts, timing)| self.row(facts, timing, source)).collect()
    }

    fn row(&self, facts: Facts, Timing { runs, time, bytes }: Timing, source: &Source) -> KernelProfile {
        let share = |seconds: f64| if time.is_zero() { 0.0 } else { seconds * runs as f64 / time.as_secs_f64() };
        let bytes = facts.totals.map_or(bytes, |totals| totals.bytes.saturating_mul(runs as u64));
        let each = bytes as f64 / runs.max(1) as f64;
        let mut positions = self.positions.lock().unwrap_or_else(PoisonError::into_inner);
        let search = |span: &Span| source.error(ErrorKind::Run, *span, "").position().cloned();
        KernelProfile {
            name: facts.name,
            kind: facts.kind,
            launches: runs * facts.totals.map_or(1, |totals| totals.launches as usize),
            time,
            estimate: facts.estimated_seconds.and_then(|each| Duration::try_from_secs_f64(each * runs as f64).ok()),
            bytes,
            flops: facts.flops * runs as f64,
            bandwidth_share: share(facts.memory_seconds.unwrap_or(each / self.machine.bandwidth(each))),
            flops_share: share(facts.arithmetic_seconds),
            position: facts.span.and_then(|span| positions.entry(span).or_insert_with_key(search).clone()),
        }
    }
}

impl Facts {
    fn of(unit: &Unit, binary: &Binary, machine: &Machine) -> Self {
        let total = |part: fn(Estimate) -> f64| binary.launches.iter().map(|launch| launch.estimate.map(part)).sum();
        let mut facts = Self {
            name: unit.name().to_string(),
            kind: ProfileKind::Kernel,
            span: Some(unit.location().span),
            totals: Some(Totals::of(unit, binary.launches.len(), binary.scratch_bytes)),
            estimated_seconds: total(|it| it.seconds),
            memory_seconds: total(|it| it.memory_seconds),
            ..Self::default()
        };
        match unit {
            Unit::Loop(source, _) => {
                facts.kind = ProfileKind::Loop;
                facts.estimated_seconds.take_if(|_| !source.kernel.is_counted);
            }
            Unit::Fusion(fusion) => fusion.products().for_each(|product| {
                let factor = fusion.function.operands(product.op)[0];
                facts.flops += product.flops() as f64;
                facts.arithmetic_seconds +=
                    product.flops() as f64 / machine.peak_flops(part_bytes(fusion.function, factor));
            }),
        }
        facts
    }
}

/// Of a real number in `value`.
fn part_bytes(function: &Function, value: hlo_ir::Value) -> usize {
    function.tensor_type(value).element().real_part().bytes()
}
