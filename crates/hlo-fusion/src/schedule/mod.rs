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
    fn of(function: &Function, target: Target, fp: FpMode) -> Option<Self> {
        let chain = Chain::of(function, fp)?;
        let tiling = ChainTiling::choose(function, &chain, target)?;
        let launches = |has_mask: bool, target: Target| tiling.launches(function, &chain, has_mask, target);
        let machine = target.reference_machine();
        let seconds =
            |has_mask| launches(has_mask, target.reference()).iter().map(|it| it.seconds(&machine)).sum::<f64>();
        let mask = Mask::of(function, &chain).filter(|_| seconds(true) < seconds(false));
        Some(Self { launches: launches(mask.is_some(), target), chain, tiling, mask })
    }
}

/// The sections of `function`, which has passed [`check_kernel`](crate::check_kernel), in the order in which they run.
///
/// The caller passes one buffer as the argument and the result of each of `overwrites`. A result with no elements is in
/// no section.
pub fn schedule(function: &Function, overwrites: &[Overwrite], target: Target, fp: FpMode) -> Vec<Section> {
    if let Some((op, kind)) = Standalone::root(function) {
        let (schedule, launches) = StandaloneSchedule::choose(function, op, kind, !overwrites.is_empty(), target);
        let results = (0..function.results(op).count()).collect();
        return vec![Section { results, schedule: Schedule::Standalone(op, Box::new(schedule), launches) }];
    }
    if let Some(chain) = ChainSchedule::of(function, target, fp) {
        let results = (0..function.result_types.len()).collect();
        return vec![Section { results, schedule: Schedule::Chain(Box::new(chain)) }];
    }
    let (ops, results) = (Vec::from_iter(function.ops(function.body())), function.returned(function.body()));
    let mut left = Vec::from_iter((0..results.len()).filter(|place| element_count(function, results[*place]) > 0));
    let (mut sections, overwritten) = (Vec::new(), Vec::from_iter(overwrites.iter().map(|it| it.result)));
    left.retain(|place| !overwritten.contains(place));
    while !left.is_empty() {
        let section = Section::first(Fusion::of(function, &ops[..ops.len() - 1]), results, &left, target, fp);
        left.retain(|place| !section.results.contains(place));
        sections.push(section);
    }
    sections.sort_by_key(|section| (!matches!(section.schedule, Schedule::Matmul(_)), section.is_plain_loop()));
    if !overwrites.is_empty() {
        let (slices, launches) = SliceUpdate::all(function, overwrites, &target.machine());
        sections.push(Section { results: overwritten, schedule: Schedule::SliceUpdates(slices, launches) });
    }
    sections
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
    /// The fastest that computes the largest of the results at `places`, and as many others as share its axes.
    pub(crate) fn first(fusion: Fusion, results: &[Value], places: &[usize], target: Target, fp: FpMode) -> Self {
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
        let nest = |lead: Option<&Contraction>| {
            let (values, results) = with_sizes([most, lead.map_or(most, Contraction::element_count)]);
            Some(Self { results, schedule: Schedule::Nest(Nest::new(fusion, &values, lead, target)?) })
        };
        let nest = leads.iter().map(Some).chain([None]).find_map(nest).expect("a plain loop always fits");
        let (values, results) = with_sizes([most; 2]);
        let tiled = |target: Target| {
            let matmul = matmul::choose(fusion, &values, target, fp).filter(|_| results.len() == nest.results.len())?;
            let has_rereads = matmul.product.size.rows.min(matmul.product.size.columns) > 1;
            let section = Self { results: results.clone(), schedule: Schedule::Matmul(Box::new(matmul)) };
            Some((section, if has_rereads { MATMUL_MARGIN } else { 1.0 }))
        };
        // The two sum in different orders, so the cores at hand only decide how the tiles are shared out.
        let (reference, machine) = (target.reference(), target.reference_machine());
        match tiled(reference).filter(|(it, margin)| it.seconds(&machine) < margin * nest.seconds(&machine)) {
            Some((section, _)) if target == reference => section,
            Some(_) => tiled(target).expect("it was tiled for other cores").0,
            None => nest,
        }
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
