//! Computes the factors into the order in which a tile reads them.

use hlo_fusion::{HostBlocking, Packing, Pieces, Side};
use hlo_index::{Expr, linearize};

use super::task::{Task, locate};
use crate::Val;

impl<'k> Task<'_, 'k> {
    /// The element of row `number` of the strip that starts at `row`.
    pub(super) fn left(&self, row: &Expr, number: i64, term: &Expr) -> Val<'k> {
        match self.packed[0] {
            Some(buffer) => self.emitter.load(buffer, &self.left_at(number, term)),
            None => self.factor(Side::Left, &(row.clone() + number), term, 1),
        }
    }

    /// The elements of a vector that starts at `column`, in the tile at `place`.
    pub(super) fn right(&self, place: &Expr, vector: i64, column: &Expr, term: &Expr) -> Val<'k> {
        let at = self.right_at(place, &vector.into(), term) + self.emitter.lane(self.lanes());
        self.packed[1].map_or_else(|| self.columns(column, term), |buffer| self.emitter.load(buffer, &at))
    }

    pub(super) fn pack_left(&self, row: &Expr) {
        let (emitter, rows, Some(buffer)) = (self.emitter, self.blocking.strips.size, self.packed[0]) else { return };
        match self.blocking.packing[0] {
            Packing::AlongK { run, lanes } => self.for_each_run(run, lanes, |term| {
                for number in 0..rows {
                    let terms = term.clone() + emitter.lane(lanes as u32);
                    let terms = self.factor(Side::Left, &(row.clone() + number), &terms, lanes);
                    emitter.store(buffer, &self.left_at(number, term), terms);
                }
            }),
            _ => self.for_each_term(&[], &|term| {
                let terms = self.factor(Side::Left, &(row.clone() + emitter.lane(rows as u32)), term, rows);
                emitter.store(buffer, &self.left_at(0, term), terms);
            }),
        }
    }

    pub(super) fn pack_right(&self) {
        let HostBlocking { vectors, tile_vectors, .. } = *self.blocking;
        let (emitter, Some(buffer)) = (self.emitter, self.packed[1]) else { return };
        let store = |(tile, vector): (&Expr, &Expr), term: &Expr, terms| {
            emitter.store(buffer, &self.right_at(tile, vector, term), terms)
        };
        let for_each_vector = |visit: &dyn Fn(&Expr, (&Expr, &Expr))| {
            self.for_each_tile(|tile, place| {
                self.for_each(tile_vectors, |vector| visit(&self.column(&tile, &vector), (&place, &vector)))
            })
        };
        match self.blocking.packing[1] {
            Packing::AlongK { run, lanes } => for_each_vector(&|column, to| {
                self.for_each_run(run, lanes, |term| {
                    let terms = term.clone() + emitter.lane(lanes as u32);
                    let line = |line: i64| match line < vectors.size {
                        true => self.filled(self.factor(Side::Right, &(column.clone() + line), &terms, lanes)),
                        false => self.zeros(self.lanes()),
                    };
                    let transposed = emitter.k.transpose((0..self.blocking.lanes()).map(line).collect());
                    (0..lanes).zip(transposed).for_each(|(step, terms)| store(to, &(term.clone() + step), terms));
                })
            }),
            // Long rows are read in the order of memory.
            _ if vectors.run == vectors.extent => self.for_each_term(&[], &|term| {
                self.for_each_tile(|tile, place| {
                    for vector in (0..tile_vectors).map(Expr::from) {
                        store((&place, &vector), term, self.columns(&self.column(&tile, &vector), term));
                    }
                })
            }),
            _ => for_each_vector(&|column, to| {
                self.for_each_term(&[], &|term| store(to, term, self.columns(column, term)))
            }),
        }
    }

    fn left_at(&self, row: i64, term: &Expr) -> Expr {
        match self.blocking.packing[0] {
            Packing::AlongK { .. } => term.clone() + row * self.blocking.k_blocks.size,
            _ => term.clone() * self.blocking.strips.size + row,
        }
    }

    /// By tile, then by term, then by vector.
    fn right_at(&self, tile: &Expr, vector: &Expr, term: &Expr) -> Expr {
        let term = tile.clone() * self.blocking.k_blocks.size + term.clone();
        (term * self.blocking.tile_vectors + vector.clone()) * self.blocking.lanes()
    }

    /// One term of the vector of the right factor that starts at `column`.
    fn columns(&self, column: &Expr, term: &Expr) -> Val<'k> {
        let size = self.blocking.vectors.size;
        self.filled(self.factor(Side::Right, &(column.clone() + self.emitter.lane(size as u32)), term, size))
    }

    /// Visits the place of each term of the K block, with a loop for each axis that `outer` has not yet fixed.
    fn for_each_term(&self, outer: &[Expr], visit: &dyn Fn(&Expr)) {
        match self.blocking.k_shape.get(outer.len()) {
            Some(size) => self.for_each(*size, |position| self.for_each_term(&[outer, &[position]].concat(), visit)),
            None => visit(&linearize(outer, &self.blocking.k_shape)),
        }
    }

    /// Visits the place of each piece of `lanes` terms in the K block.
    fn for_each_run(&self, run: i64, lanes: i64, visit: impl Fn(&Expr)) {
        let pieces = Pieces::new(run, run, lanes);
        self.for_each(self.blocking.k_blocks.size / run, |outer| {
            self.for_each(pieces.count(), |piece| {
                visit(&(outer.clone() * run + locate(self.emitter, pieces, &piece).0))
            })
        });
    }

    /// `terms`, and zeros to make up a whole register.
    fn filled(&self, terms: Val<'k>) -> Val<'k> {
        match self.lanes() - terms.lanes() {
            0 => terms,
            idle => self.emitter.k.pack(&[terms, self.zeros(idle)]),
        }
    }
}
