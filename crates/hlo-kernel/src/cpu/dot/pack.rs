//! Computes the factors into the order in which a tile reads them.

use hlo_fusion::{HostBlocking, Packing, Pieces, Side};
use hlo_index::{Expr, linearize};

use super::task::{Task, locate};
use crate::Val;
use crate::ir::Prim;

impl<'k> Task<'_, 'k> {
    /// The element of row `number` of the strip that starts at `row`.
    pub(super) fn left(&self, row: &Expr, number: i64, step: &Expr) -> Val<'k> {
        match self.packed[0] {
            Some(buffer) => self.emitter.load(buffer, &self.left_at(number, step)),
            None => self.entries(Side::Left, &(row.clone() + number), step, 1),
        }
    }

    /// The elements of a vector that starts at `column`, in the tile at `place`.
    pub(super) fn right(&self, place: &Expr, vector: i64, column: &Expr, step: &Expr) -> Val<'k> {
        let at = self.right_at(place, &vector.into(), step) + self.emitter.lane(self.lanes());
        self.packed[1].map_or_else(|| self.columns(column, step), |buffer| self.emitter.load(buffer, &at))
    }

    pub(super) fn pack_left(&self, row: &Expr) {
        let (emitter, rows, Some(buffer)) = (self.emitter, self.blocking.strips.size, self.packed[0]) else { return };
        match self.blocking.packing[0] {
            Packing::AlongK { run, lanes } => self.for_each_run(run, lanes, |step| {
                for number in 0..rows {
                    let entries = step.clone() + emitter.lane(lanes as u32);
                    let entries = self.entries(Side::Left, &(row.clone() + number), &entries, lanes);
                    emitter.store(buffer, &self.left_at(number, step), entries);
                }
            }),
            _ => self.for_each_step(&[], &|step| {
                let entries = self.entries(Side::Left, &(row.clone() + emitter.lane(rows as u32)), step, rows);
                emitter.store(buffer, &self.left_at(0, step), entries);
            }),
        }
    }

    pub(super) fn pack_right(&self) {
        let HostBlocking { vectors, tile_vectors, .. } = *self.blocking;
        let (emitter, Some(buffer)) = (self.emitter, self.packed[1]) else { return };
        let store = |(tile, vector): (&Expr, &Expr), step: &Expr, entries| {
            emitter.store(buffer, &self.right_at(tile, vector, step), entries)
        };
        let for_each_vector = |visit: &dyn Fn(&Expr, (&Expr, &Expr))| {
            self.for_each_tile(|tile, place| {
                self.for_each(tile_vectors, |vector| visit(&self.column(&tile, &vector), (&place, &vector)))
            })
        };
        match self.blocking.packing[1] {
            Packing::AlongK { run, lanes } => for_each_vector(&|column, to| {
                self.for_each_run(run, lanes, |step| {
                    let entries = step.clone() + emitter.lane(lanes as u32);
                    let line = |line: i64| match line < vectors.size {
                        true => self.filled(self.entries(Side::Right, &(column.clone() + line), &entries, lanes)),
                        false => emitter
                            .k
                            .int(self.blocking.grouping.map_or(self.prim, |_| Prim::U32), 0)
                            .splat(self.lanes()),
                    };
                    let transposed = emitter.k.transpose((0..self.blocking.lanes()).map(line).collect());
                    (0..lanes).zip(transposed).for_each(|(lane, entries)| store(to, &(step.clone() + lane), entries));
                })
            }),
            // Long rows are read in the order of memory.
            _ if vectors.run == vectors.extent => self.for_each_step(&[], &|step| {
                self.for_each_tile(|tile, place| {
                    for vector in (0..tile_vectors).map(Expr::from) {
                        store((&place, &vector), step, self.columns(&self.column(&tile, &vector), step));
                    }
                })
            }),
            _ => for_each_vector(&|column, to| {
                self.for_each_step(&[], &|step| store(to, step, self.columns(column, step)))
            }),
        }
    }

    /// Follows [`Task::pack_right`], if the left factor is biased.
    pub(super) fn sum_offsets(&self) {
        let Some((grouping, offsets)) = self.blocking.grouping.zip(self.offsets) else { return };
        self.for_each_tile(|tile, place| {
            for vector in 0..self.blocking.tile_vectors {
                let offset = self.remove_bias(grouping, |step| {
                    self.right(&place, vector, &self.column(&tile, &vector.into()), step)
                });
                self.emitter.store(offsets, &self.offset_at(&place, &vector.into()), offset);
            }
        });
    }

    /// The least exponent field of the packed right factor, if that is in words of bf16.
    pub(super) fn right_exponent(&self) -> Option<Val<'k>> {
        let (blocking, buffer) =
            (self.blocking, self.blocking.grouping.and(self.packed[1]).filter(|_| self.prim == Prim::F32)?);
        let tiles = (self.emitter.number(blocking.tiles()) - self.emitter.index(&self.across) * blocking.block[2])
            .min(blocking.block[2]);
        let words = tiles * (blocking.steps() * blocking.tile_vectors * blocking.lanes());
        Some(self.least_exponent(buffer, words, self.lanes()))
    }

    pub(super) fn offset_at(&self, tile: &Expr, vector: &Expr) -> Expr {
        (tile.clone() * self.blocking.tile_vectors + vector.clone()) * self.blocking.lanes()
    }

    pub(super) fn left_at(&self, row: i64, step: &Expr) -> Expr {
        match self.blocking.packing[0] {
            Packing::AlongK { .. } => step.clone() + row * self.blocking.steps(),
            _ => step.clone() * self.blocking.strips.size + row,
        }
    }

    /// By tile, then by step, then by vector.
    pub(super) fn right_at(&self, tile: &Expr, vector: &Expr, step: &Expr) -> Expr {
        let step = tile.clone() * self.blocking.steps() + step.clone();
        (step * self.blocking.tile_vectors + vector.clone()) * self.blocking.lanes()
    }

    /// One step of the vector of the right factor that starts at `column`.
    fn columns(&self, column: &Expr, step: &Expr) -> Val<'k> {
        let size = self.blocking.vectors.size;
        self.filled(self.entries(Side::Right, &(column.clone() + self.emitter.lane(size as u32)), step, size))
    }

    /// Visits the place of each step of the K block, with a loop for each axis that `outer` has not yet fixed.
    fn for_each_step(&self, outer: &[Expr], visit: &dyn Fn(&Expr)) {
        match self.blocking.k_shape.get(outer.len()) {
            Some(size) => self.for_each(*size, |position| self.for_each_step(&[outer, &[position]].concat(), visit)),
            None => visit(&linearize(outer, &self.blocking.k_shape)),
        }
    }

    /// Visits the place of each piece of `lanes` entries in the K block.
    fn for_each_run(&self, run: i64, lanes: i64, visit: impl Fn(&Expr)) {
        let pieces = Pieces::new(run, run, lanes);
        self.for_each(self.blocking.steps() / run, |outer| {
            self.for_each(pieces.count(), |piece| {
                visit(&(outer.clone() * run + locate(self.emitter, pieces, &piece).0))
            })
        });
    }

    /// `entries`, and zeros to make up a whole register.
    fn filled(&self, entries: Val<'k>) -> Val<'k> {
        match self.lanes() - entries.lanes() {
            0 => entries,
            idle => self.emitter.k.pack(&[entries, self.emitter.k.int(entries.prim(), 0).splat(idle)]),
        }
    }
}
