//! What the host and a GPU do alike: which tiles are skipped, the online softmax, and the results.

use hlo_index::{Expr, Range};
use hlo_ir::{ElementType, Elementwise};
use hlo_tile::{Chain, ChainFactor, ChainSink};

use crate::emitter::Emitter;
use crate::ir::{Approximation, Prim};
use crate::math::approximate::by;
use crate::ops::elementwise::apply;
use crate::site::Site;
use crate::{Builder, Val};

/// The exponential of less than minus this is zero, even in `f64`.
const UNDERFLOW: f64 = 750.0;

#[derive(Clone, Copy)]
pub(super) struct ChainSite<'a, 'k> {
    pub site: &'a Site<'a, 'k>,
    pub emitter: &'a Emitter<'k>,
    pub k: &'k Builder,
    pub chain: &'a Chain,
    /// Of the accumulators.
    pub prim: Prim,
}

impl<'a, 'k> ChainSite<'a, 'k> {
    pub fn new(site: &'a Site<'a, 'k>, chain: &'a Chain) -> Self {
        Self { site, emitter: site.emitter, k: site.emitter.k, chain, prim: Prim::of(chain.tiling.accumulator) }
    }

    /// The position below `size` that is nearest to `position`.
    pub fn clamp(&self, position: &Expr, size: i64) -> Expr {
        self.emitter.confine(position, Range::below(size)).1
    }

    /// Folds `visit` over the numbers below `count`, which is at most `most`.
    pub fn fold(
        &self,
        (count, most): (Val<'k>, i64),
        state: &[Val<'k>],
        mut visit: impl FnMut(Expr, &[Val<'k>]) -> Vec<Val<'k>>,
    ) -> Vec<Val<'k>> {
        self.k.count((self.emitter.number(0), count, 1), state, |number, state| {
            visit(self.emitter.variable(number, Range::below(most)), state)
        })
    }

    pub fn for_each(&self, count: i64, mut visit: impl FnMut(Expr)) {
        self.fold((self.emitter.number(count), count), &[], |number, _| {
            visit(number);
            Vec::new()
        });
    }

    /// `lanes` elements of a factor, at a batch, a line and a depth.
    pub fn factor(&self, factor: &ChainFactor, index: [Expr; 3], lanes: i64) -> Val<'k> {
        self.site.run(&factor.factor.element.compute, &index, &[])[0].splat(lanes as u32)
    }

    pub fn identity(&self, sink: &ChainSink) -> Val<'k> {
        self.k.float(
            self.prim,
            match sink.combiner {
                Elementwise::Maximum => f64::NEG_INFINITY,
                Elementwise::Minimum => f64::INFINITY,
                _ => 0.0,
            },
        )
    }

    /// A NaN that this drops from a softmax's maximum still reaches its sum, so it counts only if the maximum is stored.
    pub fn combine(&self, sink: &ChainSink, total: Val<'k>, term: Val<'k>) -> Val<'k> {
        match sink.combiner == Elementwise::Maximum && sink.store.is_none() && self.site.machine.warp == 1 {
            true => term.gt(total).select(term, total),
            false => apply(sink.combiner, &[total, term]),
        }
    }

    /// `exp(score - maximum)`, which is zero for a score of minus infinity while no larger one has come.
    pub fn weight(&self, score: Val<'k>, maximum: Val<'k>) -> Val<'k> {
        self.divided_weight(score, maximum, 1.0)
    }

    /// `divisor` is a power of two. Beside products in 16 bits, a GPU's approximation serves.
    pub fn divided_weight(&self, score: Val<'k>, maximum: Val<'k>, divisor: f64) -> Val<'k> {
        let difference = score - maximum.eq(f64::NEG_INFINITY).select(maximum.like(0.0), maximum);
        let (inner, outer) = self.chain.tiling.factors.split_at(self.chain.inner.len());
        let outer = outer.iter().zip(&self.chain.sinks).filter(|(_, sink)| sink.factor.is_some()).map(|it| it.0);
        match inner.iter().chain(outer).all(|element| element.bits() == 16) {
            true => by(Approximation::Exp2, difference.fma(std::f64::consts::LOG2_E, -divisor.log2())),
            false => apply(Elementwise::Exponential, &[difference]) * divisor.recip(),
        }
    }

    /// The power of two by which the terms of the sink at `place` are divided, and its results multiplied.
    ///
    /// Until the last tile, a softmax's weights may each be 1, and their product overflow where the program's does not.
    pub fn headroom(&self, place: usize) -> f64 {
        let Chain { is_softmax, sinks, tiling, inner, size, .. } = self.chain;
        let is_wide = tiling.factors[inner.len() + place] != ElementType::F16;
        if *is_softmax && sinks[place].factor.is_some() && is_wide {
            (size[2] as u64).next_power_of_two() as f64
        } else {
            1.0
        }
    }

    /// Whether the columns of `tile` must be visited for these first and last `rows`, whatever their maxima are.
    pub fn is_live(&self, batch: &Expr, rows: &[Expr; 2], tile: &Expr) -> Val<'k> {
        let (Chain { size, tiling, .. }, mask) = (self.chain, self.chain.mask.as_ref().expect("it has a mask"));
        let columns =
            [0, tiling.columns - 1].map(|place| self.clamp(&(tile.clone() * tiling.columns + place), size[2]));
        let corners =
            rows.iter().flat_map(|row| columns.iter().map(move |column| [batch.clone(), row.clone(), column.clone()]));
        let either = |a: Vec<Val<'k>>, b: Vec<Val<'k>>| a.into_iter().zip(b).map(|(a, b)| a | b).collect();
        let anywhere = corners.map(|corner| self.site.run(&mask.conditions, &corner, &[])).reduce(either);
        let flag =
            self.site.memory(mask.flags).load(self.emitter, &(batch.clone() * self.chain.tiles() + tile.clone()), 1);
        crate::ops::all(anywhere.into_iter().flatten()).expect("it has a condition") | flag.ne(0)
    }

    /// Whether masked scores weigh anything beside this `maximum`, as they do in a row that has no others.
    pub fn needs_masked(&self, maximum: Val<'k>) -> Val<'k> {
        let fill = self.chain.mask.as_ref().expect("it has a mask").fill;
        (maximum.like(fill) - maximum).gt(-UNDERFLOW)
    }

    /// Stores the `total` of the sink at `place`, which has lanes where `index` has. `softmax` is the maximum and the sum of its row.
    pub fn store(&self, place: usize, index: [Expr; 3], total: Val<'k>, softmax: Option<[Val<'k>; 2]>) {
        let sink = &self.chain.sinks[place];
        let Some(store) = &sink.store else { return };
        let result = softmax.filter(|_| sink.combiner == Elementwise::Add).map_or(total, |[maximum, sum]| {
            // The program subtracts minus infinity from itself.
            let total = maximum.eq(f64::NEG_INFINITY).select(total.like(f64::NAN), total);
            (if sink.is_normalised { total / sum } else { total }) * self.headroom(place)
        });
        self.site.run(store, &index, &[result]);
    }

    /// Where a part keeps the first total of the sink at `place`.
    pub fn partial_at(&self, [batch, row, part]: [&Expr; 3], place: usize) -> Expr {
        let Chain { size, tiling, sinks, .. } = self.chain;
        let widths = |sinks: &[ChainSink]| sinks.iter().map(ChainSink::width).sum::<i64>();
        ((batch.clone() * size[1] + row.clone()) * tiling.parts + part.clone()) * widths(sinks)
            + widths(&sinks[..place])
    }
}

/// The starts of the vectors of `lanes` that cover `size`. The last moves back to end with it.
pub(super) fn starts(size: i64, lanes: i64) -> impl Iterator<Item = i64> {
    (0..size).step_by(lanes as usize).map(move |start| start.min(size - lanes))
}
