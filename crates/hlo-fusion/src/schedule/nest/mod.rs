//! The schedule of a loop nest over named axes: elementwise work, transposes, and reductions along any axes with the
//! ops that read them back. The layouts of the axes are all that differs between those, and the cheapest are taken.

mod estimate;
mod space;
mod tiled;
mod tilings;
mod trace;
mod traffic;

use hlo_ir::Value;
use hlo_target::{Launch, Machine, Target};

use self::estimate::Estimate;
use self::space::{Access, Space};
pub use self::space::{Pass, Stages};
use self::tilings::Tiling;
use super::Layout;
use crate::Contraction;
use crate::fusion::Fusion;
use crate::shortlist::shortlist;

/// Of two tilings that are about as fast, the one with less code wins: this many instructions count as much again.
/// A warp shares its code.
const CODE_PRICE: f64 = 6000.0;

/// The kept axes are the outer loops, and each pass is a loop over the reduced ones.
#[derive(Clone, Debug)]
pub struct Nest {
    /// In the order in which the wide results lie in memory.
    pub axes: Vec<NestAxis>,
    pub threads: i64,
    /// The most lanes of one vector.
    pub vector_lanes: i64,
    pub stages: Stages,
    /// If the reduced axes have several blocks, each leaves its part of the reductions in scratch memory. This nest then
    /// reduces the parts, its first axis, and computes the narrow results.
    pub join: Option<Box<Nest>>,
    pub launch: Launch,
}

#[derive(Clone, Copy, Debug)]
pub struct NestAxis {
    pub size: i64,
    pub is_reduced: bool,
    pub layout: Layout,
}

impl Nest {
    /// Up to `count` with `lead` as their first anchor, from the cheapest. `None` if `results` do not read that at its
    /// own position.
    pub(super) fn best(
        fusion: Fusion,
        results: &[Value],
        lead: Option<&Contraction>,
        target: Target,
        count: usize,
    ) -> Option<Vec<Self>> {
        let machine = target.reference_machine();
        let space = Space::new(fusion, results, lead, &machine)?;
        let flat = (space.reduced == 0 && space.sizes.len() > 1).then(|| space.flattened(&machine));
        let best = cheapest([Some(&space), flat.as_ref()].into_iter().flatten(), &machine, count);
        Some(best.into_iter().map(|(space, tiling)| Self::tiled(space, tiling, &machine)).collect())
    }

    /// It, and then its join.
    pub fn launches(&self) -> impl Iterator<Item = Launch> {
        [self.launch].into_iter().chain(self.join.as_ref().map(|join| join.launch))
    }

    fn tiled(space: &Space, tiling: Tiling, machine: &Machine) -> Self {
        let (estimate, mut stages) = (Estimate::new(space, &tiling, machine), space.stages.clone());
        let axis = |axis: usize| NestAxis {
            size: space.sizes[axis],
            is_reduced: space.is_reduced(axis),
            layout: tiling.layouts[axis],
        };
        let axes = Vec::from_iter((0..space.sizes.len()).map(axis));
        if !tiling.caches_rows(space) {
            stages.passes.iter_mut().for_each(|pass| pass.cached.clear());
        }
        let join = (estimate.parts > 1).then(|| {
            let parts = space_of_parts(space, estimate.parts);
            Box::new(Self::tiled(&parts, cheapest([&parts], machine, 1).remove(0).1, machine))
        });
        Self { axes, threads: tiling.threads, vector_lanes: tiling.vector_lanes, stages, join, launch: estimate.launch }
    }
}

/// There is at least one, since one lane always fits.
fn cheapest<'s>(
    spaces: impl IntoIterator<Item = &'s Space>,
    machine: &Machine,
    count: usize,
) -> Vec<(&'s Space, Tiling)> {
    let all = spaces.into_iter().flat_map(|space| tilings::all(space, machine).into_iter().map(move |it| (space, it)));
    let cost = |(space, tiling): &(&Space, Tiling)| {
        let estimate = Estimate::new(space, tiling, machine);
        (estimate.seconds(machine) * (1.0 + estimate.code / (CODE_PRICE * machine.warp as f64))).to_bits()
    };
    // Many tilings differ only in how their rounds are dealt to blocks.
    let tile =
        |(_, tiling): &(_, Tiling)| Vec::from_iter(tiling.layouts.iter().map(|it| (it.repeats, it.threads, it.lanes)));
    shortlist(all, count, cost, tile)
}

/// That of the nest which joins the `parts` of the reductions of `space`.
fn space_of_parts(space: &Space, parts: i64) -> Space {
    let kept: i64 = (0..space.sizes.len()).filter(|axis| !space.is_reduced(*axis)).map(|it| space.sizes[it]).product();
    let sizes = [parts, kept].into_iter().filter(|size| *size > 1).collect::<space::PerAxis>();
    let words = space.accumulators.iter().map(|accumulator| accumulator.words).sum::<i64>() as usize;
    let loads = (0..words).map(|word| Access { is_store: false, ..Access::dense(word, 4, &sizes, !0) });
    let accesses = loads.chain([Access::dense(words, 4, &sizes, !1)]).collect();
    let narrow = space.work.iter().filter(|work| work.axes & space.reduced == 0);
    let work =
        narrow.map(|work| space::Work { axes: if kept > 1 { 2 } else { 0 }, repeated_over: 0, ..*work }).collect();
    let stages = Stages { passes: vec![Pass::default()], ..Stages::default() };
    let accumulators = space.accumulators.clone();
    Space { sizes, reduced: 1, accesses, work, accumulators, seams: Vec::new(), stages, may_split: false }
}
