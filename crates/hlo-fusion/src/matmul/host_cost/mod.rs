//! Choosing a [`HostBlocking`] by a count of clocks: first the register tile and the packing, then the tasks.

mod clocks;
mod tiles;

use hlo_index::ceil_div;
use hlo_ir::ElementType;
use hlo_target::{Machine, Target};

use super::factor::Factor;
use super::grouping::Grouping;
use super::host::HostBlocking;
use super::pieces::gcd;
use super::price::Price;
use crate::shortlist::shortlist;
use crate::{Product, accumulator_type};

/// What a task should take at least, in clocks, to hide the cost of handing it out.
const TASK_CLOCKS: f64 = 20_000.0;

/// Up to `count`, from the cheapest. Each has the product with the factor that it puts in the lanes.
pub(super) fn best(
    product: &Product,
    [left, right]: &[Factor; 2],
    result: ElementType,
    target: Target,
    count: usize,
) -> Vec<(Product, HostBlocking, Price)> {
    let (reference, swapped) = (target.reference_machine(), product.swapped());
    let problems = [(product, [left, right]), (&swapped, [right, left])].into_iter().flat_map(|(product, factors)| {
        let grouping = Grouping::of(factors.map(|it| it.narrowest), result, reference.dot_instructions);
        let plain = Problem { product, factors, result, grouping: None, machine: &reference };
        let groupings = grouping.into_iter().chain(grouping.and_then(|it| it.in_amx(reference.dot_instructions)));
        [plain].into_iter().chain(groupings.map(move |it| Problem { grouping: Some(it), ..plain }))
    });
    let problems = Vec::from_iter(problems);
    let tiled = problems.iter().flat_map(|problem| problem.tiles().into_iter().map(move |it| (problem, it)));
    let cost = |(problem, it): &(&Problem, HostBlocking)| problem.clocks(it).total(it, problem.product).to_bits();
    let best = shortlist(tiled, count, cost, |(problem, _)| std::ptr::from_ref(*problem));
    let in_tasks = |(problem, mut blocking): (&Problem, HostBlocking)| {
        // The parts fix the order of the sum, so they do not depend on the cores at hand. With fewer cores than the
        // reference has, they are only a cost.
        blocking.parts = cheapest(problem.parts(&blocking), |parts| {
            problem.tasks(&blocking, *parts).1 * (1.0 + 0.05 * f64::from(parts.ilog2()))
        });
        let problem = Problem { machine: &target.machine(), ..*problem };
        blocking.block = problem.tasks(&blocking, blocking.parts).0;
        let price = problem.price(&blocking, &problem.clocks(&blocking));
        (problem.product.clone(), blocking, price)
    };
    best.into_iter().map(in_tasks).collect()
}

fn cheapest<T>(all: impl IntoIterator<Item = T>, mut cost: impl FnMut(&T) -> f64) -> T {
    all.into_iter().map(|it| (cost(&it), it)).min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a candidate").1
}

#[derive(Clone, Copy)]
struct Problem<'a> {
    product: &'a Product,
    factors: [&'a Factor; 2],
    result: ElementType,
    grouping: Option<Grouping>,
    machine: &'a Machine,
}

impl Problem<'_> {
    fn accumulator(&self) -> ElementType {
        self.grouping.map_or(accumulator_type(self.result), Grouping::accumulator)
    }

    fn group(&self) -> i64 {
        self.grouping.map_or(1, Grouping::size)
    }

    fn bytes(&self) -> i64 {
        self.accumulator().bytes().max(4) as i64
    }

    fn lanes(&self) -> i64 {
        self.machine.simd_bytes / self.bytes()
    }

    /// The best block, and its time. Cores seldom keep in step, so part of a task is added for the one that ends last.
    fn tasks(&self, blocking: &HostBlocking, parts: i64) -> ([i64; 3], f64) {
        let (mut it, cores, batches) =
            (HostBlocking { parts, ..blocking.clone() }, self.machine.cores, self.product.size.batches);
        let (clocks, widest) = (self.clocks(&it), self.most_tiles(&it));
        let batches_each = (TASK_CLOCKS * batches as f64 / clocks.total(&it, self.product)) as i64;
        // About as many blocks as there must be, or more, to make whole rounds of tasks.
        let shares = |total: i64, most: i64, others: i64| {
            let (fewest, round) = (ceil_div(total, most), cores / gcd(cores, others));
            let counts = [1, 2, round, 2 * round, 4 * round].map(|unit| ceil_div(fewest, unit) * unit);
            counts.map(|count| ceil_div(total, count))
        };
        let mut best = (it.block, f64::INFINITY);
        for tiles in shares(it.tiles(), widest, batches * parts) {
            it.block = [batches_each.min(batches / (4 * cores)).max(1), 1, tiles];
            let others = batches * parts * ceil_div(it.tiles(), tiles);
            for strips in shares(it.strips.count(), self.most_strips(&it), others) {
                it.block[1] = strips;
                let price = self.price(&it, &clocks);
                let seconds = price.seconds(self.machine) * (1.0 + 0.1 / ceil_div(price.launch.blocks, cores) as f64);
                if seconds < best.1 {
                    best = (it.block, seconds);
                }
            }
        }
        best
    }
}
