//! How a fusion's work is spread over lanes, threads and blocks, and how long that takes.

mod layout;
mod matmul;
mod nest;
mod plain;
mod scan;
mod scatter;
mod sort;
mod spread;
mod standalone;

use hlo_ir::{FpMode, Function, Op, Value};
use hlo_target::{Launch, Machine, Target};

pub use self::layout::Layout;
pub use self::nest::{Nest, NestAxis, Pass, Stages};
pub use self::scan::{Scan, ScanLevel};
pub use self::scatter::{Scatter, ScatterMethod};
pub use self::sort::{Network, Sort, SortPass};
pub use self::spread::Spread;
pub use self::standalone::{SliceUpdate, StandaloneSchedule, carry_types};
use crate::fusion::Fusion;
use crate::overwrite::Overwrite;
use crate::reads::element_count;
use crate::standalone::Standalone;
use crate::{Chain, ChainTiling, Contraction, Mask, Matmul};

/// A nest's multiply-adds are priced at the issue rate, which may be above the FMA rate, so it has to win by this much.
const MATMUL_MARGIN: f64 = 1.25;

/// Of a nest and a tiled product, the slower is still timed if its estimate is within this factor.
const WORTH_TIMING: f64 = 3.0;

/// Some results of a fusion that are computed together.
#[derive(Clone, Debug)]
pub struct Section {
    /// Places among the function's results.
    pub results: Vec<usize>,
    pub schedule: Schedule,
}

#[derive(Clone, Debug)]
pub enum Schedule {
    Nest(Nest),
    Matmul(Box<Matmul>),
    Chain(Box<ChainSchedule>),
    Standalone(Op, Box<StandaloneSchedule>, Vec<Launch>),
    /// They overwrite what other sections read, and so come last.
    SliceUpdates(Vec<SliceUpdate>, Vec<Launch>),
}

#[derive(Clone, Debug)]
pub struct ChainSchedule {
    pub chain: Chain,
    pub tiling: ChainTiling,
    pub mask: Option<Mask>,
    pub launches: Vec<Launch>,
}

impl ChainSchedule {
    /// Tiles are skipped where that is estimated to pay for the check of the outer factors.
    fn best(function: &Function, target: Target, fp: FpMode, count: usize) -> Vec<Self> {
        let Some(chain) = Chain::of(function, fp) else { return Vec::new() };
        let mask = Mask::of(function, &chain);
        let with_mask = |tiling: ChainTiling| {
            let seconds = |mask| tiling.seconds(function, &chain, mask, target.reference());
            let mask = mask.clone().filter(|_| seconds(mask.as_ref()) < seconds(None));
            Self {
                launches: tiling.launches(function, &chain, mask.as_ref(), target),
                chain: chain.clone(),
                tiling,
                mask,
            }
        };
        ChainTiling::best(function, &chain, target, count).into_iter().map(with_mask).collect()
    }
}

/// The sections of `function`, which has passed [`check_kernel`](crate::check_kernel), in the order in which they run.
///
/// The caller passes one buffer as the argument and the result of each of `overwrites`. A result with no elements is in
/// no section.
pub fn schedule(function: &Function, overwrites: &[Overwrite], target: Target, fp: FpMode) -> Vec<Section> {
    schedules(function, overwrites, target, fp, 1).remove(0)
}

/// Up to `count` that are worth timing, from the one that [`schedule`] gives.
pub fn schedules(
    function: &Function,
    overwrites: &[Overwrite],
    target: Target,
    fp: FpMode,
    count: usize,
) -> Vec<Vec<Section>> {
    let whole = |schedule| vec![Section { results: (0..function.result_types.len()).collect(), schedule }];
    if let Some((op, kind)) = Standalone::root(function) {
        let (schedule, launches) = StandaloneSchedule::choose(function, op, kind, !overwrites.is_empty(), target);
        return vec![whole(Schedule::Standalone(op, Box::new(schedule), launches))];
    }
    let chains = ChainSchedule::best(function, target, fp, count);
    if !chains.is_empty() {
        return chains.into_iter().map(|chain| whole(Schedule::Chain(Box::new(chain)))).collect();
    }
    let (ops, results) = (Vec::from_iter(function.ops(function.body())), function.returned(function.body()));
    let mut left = Vec::from_iter((0..results.len()).filter(|place| element_count(function, results[*place]) > 0));
    let (mut choices, overwritten) = (Vec::new(), Vec::from_iter(overwrites.iter().map(|it| it.result)));
    left.retain(|place| !overwritten.contains(place));
    while !left.is_empty() {
        let best = Section::best(Fusion::of(function, &ops[..ops.len() - 1]), results, &left, (target, fp), count);
        left.retain(|place| !best[0].results.contains(place));
        choices.push(best);
    }
    let updates = (!overwrites.is_empty()).then(|| {
        let (slices, launches) = SliceUpdate::all(function, overwrites, &target.machine());
        Section { results: overwritten, schedule: Schedule::SliceUpdates(slices, launches) }
    });
    let with_rank = |rank: usize| {
        let mut sections = Vec::from_iter(choices.iter().map(|best| best.get(rank).unwrap_or(&best[0]).clone()));
        sections.sort_by_key(|section| (!matches!(section.schedule, Schedule::Matmul(_)), section.is_plain_loop()));
        sections.into_iter().chain(updates.clone()).collect()
    };
    (0..choices.iter().map(Vec::len).max().unwrap_or(1)).map(with_rank).collect()
}

/// One for each kernel of `sections`, in order.
pub fn launches(sections: &[Section]) -> Vec<Launch> {
    let of_kernel = |sections: &[Section]| match sections {
        [only] => only.launches(),
        _ => Vec::from_iter(sections.iter().flat_map(Section::launches).reduce(Launch::beside)),
    };
    sections.chunk_by(|a, b| a.is_plain_loop() && b.is_plain_loop()).flat_map(of_kernel).collect()
}

impl Section {
    /// Up to `most_kept`, from the fastest, that compute the largest of the results at `places`, and as many others as
    /// share its axes.
    pub(crate) fn best(
        fusion: Fusion,
        results: &[Value],
        places: &[usize],
        (target, fp): (Target, FpMode),
        most_kept: usize,
    ) -> Vec<Self> {
        let count = |place: &usize| element_count(fusion.function, results[*place]);
        let most = places.iter().map(count).max().expect("there is a result");
        let with_sizes = |sizes: [i64; 2]| {
            let places = Vec::from_iter(places.iter().copied().filter(|place| sizes.contains(&count(place))));
            (Vec::from_iter(places.iter().map(|place| results[*place])), places)
        };
        let mut leads = Vec::from_iter(fusion.ops.iter().rev().filter_map(|op| Contraction::of(fusion.function, *op)));
        let is_wide = |it: &Contraction| it.element_count().checked_mul(it.term_count()) == Some(most);
        leads.retain(|lead| lead.term_count() > 1 && (is_wide(lead) || lead.element_count() == most));
        leads.sort_by_key(|lead| (!is_wide(lead), -lead.term_count()));
        let nests = |lead: Option<&Contraction>| {
            let (values, results) = with_sizes([most, lead.map_or(most, Contraction::element_count)]);
            let section = |nest| Self { results: results.clone(), schedule: Schedule::Nest(nest) };
            Some(Vec::from_iter(Nest::best(fusion, &values, lead, target, most_kept)?.into_iter().map(section)))
        };
        let nests = leads.iter().map(Some).chain([None]).find_map(nests).expect("a plain loop always fits");
        let (values, results) = with_sizes([most; 2]);
        let tiled = |target| {
            matmul::best(fusion, &values, target, fp, most_kept).filter(|_| results.len() == nests[0].results.len())
        };
        // The two sum in different orders, so the cores at hand only decide how the tiles are shared out.
        let (reference, machine) = (target.reference(), target.reference_machine());
        let Some(mut matmuls) = tiled(reference) else { return nests };
        let has_rereads = matmuls[0].product.size.rows.min(matmuls[0].product.size.columns) > 1;
        let ratio = matmuls[0].seconds(&machine) / nests[0].seconds(&machine);
        let is_tiled = ratio < if has_rereads { MATMUL_MARGIN } else { 1.0 };
        if target != reference && (is_tiled || most_kept > 1) {
            matmuls = tiled(target).expect("it was tiled for other cores");
        }
        let section = |matmul| Self { results: results.clone(), schedule: Schedule::Matmul(Box::new(matmul)) };
        let matmuls = Vec::from_iter(matmuls.into_iter().map(section));
        let [mut best, others] = if is_tiled { [matmuls, nests] } else { [nests, matmuls] };
        best.splice(1..1, others.into_iter().take((ratio.max(ratio.recip()) < WORTH_TIMING).into()));
        best.truncate(most_kept);
        best
    }

    /// One for each of its kernels.
    pub fn launches(&self) -> Vec<Launch> {
        match &self.schedule {
            Schedule::Nest(nest) => nest.launches().collect(),
            Schedule::Matmul(matmul) => matmul.launches.clone(),
            Schedule::Chain(chain) => chain.launches.clone(),
            Schedule::Standalone(_, _, launches) | Schedule::SliceUpdates(_, launches) => launches.clone(),
        }
    }

    /// Whether a warpgroup of its own loads its factors by TMA. Such a kernel cannot be inlined in a loop's.
    pub fn has_producer(&self) -> bool {
        match &self.schedule {
            Schedule::Matmul(matmul) => matmul.is_persistent(),
            Schedule::Chain(chain) => chain.tiling.is_specialised,
            _ => false,
        }
    }

    /// Such sections are neighbours, and share a launch.
    pub fn is_plain_loop(&self) -> bool {
        matches!(&self.schedule, Schedule::Nest(nest) if nest.stages.passes.is_empty())
    }

    pub fn seconds(&self, machine: &Machine) -> f64 {
        self.launches().iter().map(|launch| launch.seconds(machine)).sum()
    }

    /// Whether it sums one of its anchors a second time, term by term, for a reader at another position.
    pub(crate) fn sums_twice(&self) -> bool {
        matches!(&self.schedule, Schedule::Nest(nest) if nest.stages.repeats_anchor)
    }
}
