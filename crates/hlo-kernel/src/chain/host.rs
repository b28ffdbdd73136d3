//! A chain on the host.
//!
//! Lanes lie along the rows, so a reduction over the columns moves nothing between lanes. Both kinds of product multiply
//! vectors of rows by broadcast scalars of a factor that has a line for each column.

use hlo_fusion::{ChainTiling, Major};
use hlo_index::{Expr, Range, ceil_div, delinearize};
use hlo_tile::ChainFactor;

use super::common::{ChainSite, starts};
use crate::Val;
use crate::ir::{BufferId, Prim, Space};
use crate::ops::multiply_add;
use crate::site::Grid;

const SCALARS: i64 = ChainTiling::HOST_SCALARS;
/// Room before each row of a packed tile, for a vector of columns that moves back from the edge.
const MARGIN: i64 = 16;

/// From a line and a step, the offset of a scalar.
type Locate<'a> = &'a dyn Fn(&Expr, &Expr) -> Expr;

struct Task<'a, 'k> {
    site: ChainSite<'a, 'k>,
    batch: Expr,
    first_row: Expr,
    lanes: i64,
    /// For each inner product: its factor by depth and row, its other factor by column and depth, and its results.
    inner: Vec<[BufferId; 3]>,
    /// For each sink, by number and row.
    totals: Vec<BufferId>,
    /// For each outer product: the place of its sink, its weights by column and row, and its factor by column and number.
    outer: Vec<(usize, [BufferId; 2])>,
    /// For each row of a softmax, by what its totals shrink with this tile.
    scales: BufferId,
}

pub(super) fn emit(site: &ChainSite) -> Grid {
    let (chain, &ChainTiling { rows, columns, lanes, .. }) = (site.chain, &site.chain.tiling);
    let (blocks, down) = (chain.tiling.blocks(chain.size), ceil_div(chain.size[1], rows));
    let [batch, block] = delinearize(&site.site.block(blocks), &[chain.size[0], down]).try_into().expect("two axes");
    let buffer = |len: i64| site.k.buffer(Space::Shared, site.prim, len);
    let pitch = columns + MARGIN;
    let inner = Vec::from_iter(
        chain.inner.iter().map(|it| [it[0].depth() * rows, pitch * it[0].depth(), columns * rows].map(buffer)),
    );
    // The weights of a softmax take the place of its scores.
    let weights = || if chain.is_softmax { inner[0][2] } else { buffer(columns * rows) };
    let products = chain.sinks.iter().enumerate().filter(|(_, sink)| sink.factor.is_some());
    let outer = products.map(|(place, sink)| (place, [weights(), buffer(pitch * sink.width())])).collect();
    let totals = chain.sinks.iter().map(|sink| buffer(sink.width() * rows)).collect();
    Task { site: *site, batch, first_row: block * rows, lanes, inner, totals, outer, scales: buffer(rows) }.run();
    Grid { blocks, threads: 1 }
}

impl<'k> Task<'_, 'k> {
    fn run(&self) {
        let (ChainSite { k, chain, .. }, site) = (self.site, &self.site);
        self.for_each_vector(|vector| {
            for (factors, [packed, ..]) in chain.inner.iter().zip(&self.inner) {
                site.for_each(factors[0].depth(), |depth| {
                    let index = [self.batch.clone(), self.rows(vector), depth.clone()];
                    self.put(*packed, &depth, vector, site.factor(&factors[0], index, self.lanes));
                });
            }
            for (sink, totals) in chain.sinks.iter().zip(&self.totals) {
                site.for_each(sink.width(), |number| self.put(*totals, &number, vector, site.identity(sink)));
            }
        });
        if chain.mask.is_none() {
            site.for_each(chain.tiles(), |tile| self.visit(&tile));
            return self.finish();
        }
        let rows = [0, chain.tiling.rows - 1].map(|place| site.clamp(&(self.first_row.clone() + place), chain.size[1]));
        // A vector that has moved back starts before the task's own rows.
        let rows = [site.clamp(&rows[0], chain.size[1] - self.lanes + 1), rows[1].clone()];
        // The masked tiles come in a second pass, if any row turns out to need them.
        k.repeat(&[k.int(Prim::Bool, 0)], |is_second| {
            site.for_each(chain.tiles(), |tile| {
                k.when(site.is_live(&self.batch, &rows, &tile) ^ is_second[0], || self.visit(&tile))
            });
            let needs = (0..self.vectors())
                .map(|vector| site.needs_masked(self.get(self.totals[0], &0.into(), &vector.into())).any());
            (vec![k.int(Prim::Bool, 1)], needs.fold(k.int(Prim::Bool, 0), |a, b| a | b) & !is_second[0])
        });
        self.finish();
    }

    fn visit(&self, tile: &Expr) {
        let (ChainSite { emitter, chain, .. }, columns) = (self.site, self.site.chain.tiling.columns);
        let first = tile.clone() * columns;
        let count = ((emitter.number(chain.size[2]) - emitter.index(&first)).min(columns), columns);
        for (factors, &[rows, lines, sums]) in chain.inner.iter().zip(&self.inner) {
            let depth = factors[1].depth();
            self.pack(&factors[1], lines, &first, 1.0);
            let at = |column: &Expr, step: &Expr| self.packed_at(&factors[1], column, step);
            self.multiply(columns, (emitter.number(depth), depth), (lines, &at), rows, &|column, vector, sum| {
                self.put(sums, column, vector, sum)
            });
        }
        self.for_each_vector(|vector| {
            if chain.is_softmax { self.softmax(&first, count, vector) } else { self.sums(&first, count, vector) }
        });
        for &(place, [weights, lines]) in &self.outer {
            let (sink, totals) = (&chain.sinks[place], self.totals[place]);
            let factor = sink.factor.as_ref().expect("it is a product");
            self.pack(factor, lines, &first, self.site.headroom(place).recip());
            let at = |number: &Expr, column: &Expr| self.packed_at(factor, column, number);
            self.multiply(sink.width(), count, (lines, &at), weights, &|number, vector, sum| {
                let old = self.get(totals, number, vector);
                let new = if chain.is_softmax {
                    self.multiply_add(old, self.get(self.scales, &0.into(), vector), sum)
                } else {
                    old + sum
                };
                self.put(totals, number, vector, new);
            });
        }
    }

    /// Turns the first inner product into weights, and updates the maximum and the sum.
    fn softmax(&self, first: &Expr, count: (Val<'k>, i64), vector: &Expr) {
        let (site, scores, only) = (&self.site, self.inner[0][2], &Expr::from(0));
        let old = self.get(self.totals[0], only, vector);
        let maximum = site.fold(count, &[old], |column, maximum| {
            let score = self.terms(first, &column, vector)[0];
            self.put(scores, &column, vector, score);
            vec![site.combine(&site.chain.sinks[0], maximum[0], score)]
        })[0];
        let sum = site.fold(count, &[old.like(0.0)], |column, sum| {
            let weight = site.weight(self.get(scores, &column, vector), maximum);
            self.put(scores, &column, vector, weight);
            vec![sum[0] + weight]
        })[0];
        let scale = site.weight(old, maximum);
        self.put(self.scales, only, vector, scale);
        self.put(self.totals[0], only, vector, maximum);
        self.put(self.totals[1], only, vector, self.multiply_add(self.get(self.totals[1], only, vector), scale, sum));
    }

    /// Gives each outer product its weights, and each reduction its terms.
    fn sums(&self, first: &Expr, count: (Val<'k>, i64), vector: &Expr) {
        let (site, sinks) = (&self.site, &self.site.chain.sinks);
        let identities = Vec::from_iter(sinks.iter().map(|sink| site.identity(sink).splat(self.lanes as u32)));
        let sums = site.fold(count, &identities, |column, sums| {
            let terms = self.terms(first, &column, vector);
            self.outer.iter().for_each(|(place, [weights, _])| self.put(*weights, &column, vector, terms[*place]));
            sinks.iter().zip(sums).zip(terms).map(|((sink, sum), term)| site.combine(sink, *sum, term)).collect()
        });
        for ((sink, totals), sum) in sinks.iter().zip(&self.totals).zip(sums).filter(|it| it.0.0.factor.is_none()) {
            self.put(*totals, &0.into(), vector, site.combine(sink, self.get(*totals, &0.into(), vector), sum));
        }
    }

    fn terms(&self, first: &Expr, column: &Expr, vector: &Expr) -> Vec<Val<'k>> {
        let (ChainSite { site, emitter, chain, .. }, lanes) = (self.site, self.lanes as u32);
        let sums = Vec::from_iter(self.inner.iter().map(|[.., sums]| self.get(*sums, column, vector)));
        let column = emitter.variable(emitter.index(&(first.clone() + column.clone())), Range::below(chain.size[2]));
        let terms = site.run(&chain.terms, &[self.batch.clone(), self.rows(vector), column], &sums);
        terms.into_iter().map(|term| term.splat(lanes)).collect()
    }

    /// The lines of a tile that starts at the column `first`, times `scale`. Those past the edge have no use.
    fn pack(&self, factor: &ChainFactor, buffer: BufferId, first: &Expr, scale: f64) {
        let (ChainSite { site, emitter, chain, prim, .. }, depth) = (self.site, factor.depth());
        let widest = site.machine.vector_bytes / i64::from(prim.bytes());
        if factor.major == Major::Mn {
            let lanes = chain.tiling.columns.min(widest).min(MARGIN);
            for start in starts(chain.tiling.columns, lanes) {
                let line = self.site.clamp(&(first.clone() + start), chain.size[2] - lanes + 1);
                let place = emitter.index(&(line.clone() - first.clone() + MARGIN));
                let column = emitter.variable(place, Range::below(start + MARGIN + 1)) - Expr::from(MARGIN);
                self.site.for_each(depth, |step| {
                    let index = [self.batch.clone(), line.clone() + emitter.lane(lanes as u32), step.clone()];
                    let run = self.site.factor(factor, index, lanes);
                    emitter.store(buffer, &self.packed_at(factor, &column, &step), run * scale);
                });
            }
            return;
        }
        let lanes = depth.min(widest);
        self.site.for_each(chain.tiling.columns, |column| {
            let line = self.site.clamp(&(first.clone() + column.clone()), chain.size[2]);
            for start in starts(depth, lanes) {
                let run = self.site.factor(
                    factor,
                    [self.batch.clone(), line.clone(), emitter.lane(lanes as u32) + start],
                    lanes,
                );
                emitter.store(buffer, &self.packed_at(factor, &column, &start.into()), run * scale);
            }
        });
    }

    /// A packed tile keeps the order that its factor has in memory.
    fn packed_at(&self, factor: &ChainFactor, column: &Expr, depth: &Expr) -> Expr {
        match factor.major {
            Major::K => column.clone() * factor.depth() + depth.clone(),
            Major::Mn => depth.clone() * (self.site.chain.tiling.columns + MARGIN) + column.clone() + MARGIN,
        }
    }

    /// For each of `lines`, sums over the `steps` a scalar times a line of `vectors`.
    fn multiply(
        &self,
        lines: i64,
        steps: (Val<'k>, i64),
        (scalars, at): (BufferId, Locate),
        vectors: BufferId,
        finish: &dyn Fn(&Expr, &Expr, Val<'k>),
    ) {
        let register_tile = |first: Expr, count: i64| {
            let cells =
                Vec::from_iter((0..count).flat_map(|line| (0..self.vectors()).map(move |vector| (line, vector))));
            let zeros = vec![self.site.k.float(self.site.prim, 0.0).splat(self.lanes as u32); cells.len()];
            let sums = self.site.fold(steps, &zeros, |step, sums| {
                let rights = Vec::from_iter((0..self.vectors()).map(|vector| self.get(vectors, &step, &vector.into())));
                let lefts = (0..count).map(|line| self.site.emitter.load(scalars, &at(&(first.clone() + line), &step)));
                let pairs = lefts.flat_map(|left| rights.iter().map(move |right| (left.splat(right.lanes()), *right)));
                pairs.zip(sums).map(|((left, right), sum)| self.multiply_add(left, right, *sum)).collect()
            });
            cells
                .into_iter()
                .zip(sums)
                .for_each(|((line, vector), sum)| finish(&(first.clone() + line), &vector.into(), sum));
        };
        if lines >= SCALARS {
            self.site.for_each(lines / SCALARS, |group| register_tile(group * SCALARS, SCALARS));
        }
        if lines % SCALARS > 0 {
            register_tile((lines / SCALARS * SCALARS).into(), lines % SCALARS);
        }
    }

    /// Stores the task's own rows, with lanes along each.
    fn finish(&self) {
        let (ChainSite { site, emitter, chain, prim, .. }, rows) = (self.site, self.site.chain.tiling.rows);
        let count = (emitter.number(chain.size[1]) - emitter.index(&self.first_row)).min(rows);
        self.site.fold((count, rows), &[], |place, _| {
            let (row, vector) = (self.first_row.clone() + place.clone(), place.floor_div(self.lanes));
            let held = emitter.index(&(row.clone() - self.start(&vector) + vector * self.lanes));
            let (held, row) = (emitter.variable(held, Range::below(rows)), self.site.clamp(&row, chain.size[1]));
            let softmax = chain.is_softmax.then(|| [0, 1].map(|place| emitter.load(self.totals[place], &held)));
            for (place, (sink, totals)) in chain.sinks.iter().zip(&self.totals).enumerate() {
                let lanes = sink.width().min(site.machine.vector_bytes / i64::from(prim.bytes()));
                for numbers in starts(sink.width(), lanes).map(|start| emitter.lane(lanes as u32) + start) {
                    let total = emitter.load(*totals, &(numbers.clone() * rows + held.clone()));
                    self.site.store(place, [self.batch.clone(), row.clone(), numbers], total, softmax);
                }
            }
            Vec::new()
        });
    }

    fn vectors(&self) -> i64 {
        self.site.chain.tiling.rows / self.lanes
    }

    fn for_each_vector(&self, visit: impl Fn(&Expr)) {
        self.site.for_each(self.vectors(), |vector| visit(&vector));
    }

    /// The first row of a vector. One that would reach past the last row moves back.
    fn start(&self, vector: &Expr) -> Expr {
        self.site
            .clamp(&(self.first_row.clone() + vector.clone() * self.lanes), self.site.chain.size[1] - self.lanes + 1)
    }

    fn rows(&self, vector: &Expr) -> Expr {
        self.start(vector) + self.site.emitter.lane(self.lanes as u32)
    }

    /// From a buffer that has all the task's rows in each of its lines.
    fn get(&self, buffer: BufferId, line: &Expr, vector: &Expr) -> Val<'k> {
        self.site.emitter.load(buffer, &(self.offset(line, vector) + self.site.emitter.lane(self.lanes as u32)))
    }

    fn put(&self, buffer: BufferId, line: &Expr, vector: &Expr, value: Val<'k>) {
        self.site.emitter.store(buffer, &self.offset(line, vector), value.splat(self.lanes as u32));
    }

    fn offset(&self, line: &Expr, vector: &Expr) -> Expr {
        line.clone() * self.site.chain.tiling.rows + vector.clone() * self.lanes
    }

    fn multiply_add(&self, a: Val<'k>, b: Val<'k>, sum: Val<'k>) -> Val<'k> {
        multiply_add(a, b, sum, self.site.site.machine.has_fma)
    }
}
