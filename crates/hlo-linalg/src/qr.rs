//! The QR factorization and products of reflectors, in blocks of the compact WY form.

use std::sync::Mutex;

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{MatMut, MatRef};
use hlo_threads::Chunks;

use crate::element::Element;
use crate::matrix::{adjoint, copy, factor_blocks, for_each, is_large, plain, run_of, set_product, subtract_product};
use crate::reflector::{annihilate, reflect};
use crate::vector::{add_multiple, line_start};
use crate::workspace::{Arena, Padded, Tile, stride};

/// The reflectors of a block, and the columns that one task applies it to.
const WIDTH: usize = 32;
/// Up to this length, the columns of a task stay in L1, and reflectors are faster one by one.
const SHORT_COLUMN_BYTES: usize = 1024;

/// Some consecutive reflectors, whose product is `I - v y`.
#[derive(Clone, Copy)]
struct Block<'a, T> {
    /// The row where the first one starts.
    first: usize,
    stride: usize,
    taus: &'a [T],
    /// If so, they are applied first to last, with their `tau`s conjugated.
    is_adjoint: bool,
}

impl<T: Element> Block<'_, T> {
    /// The elements of `v` and `y`.
    fn len(stride: usize, reflectors: usize) -> usize {
        stride.saturating_mul(2 * reflectors.min(WIDTH))
    }

    fn has_y(self) -> bool {
        self.taus.len() == WIDTH && (self.stride - self.first) * size_of::<T>() > SHORT_COLUMN_BYTES
    }

    /// `stored` has the reflectors below its diagonal, and its first row is `first`.
    fn prepare(self, memory: &mut [T], stored: MatRef<T>) {
        let (Self { first, stride, taus, .. }, start) = (self, line_start::<T>(self.first));
        let (v, y) = memory.split_at_mut(taus.len() * stride);
        let explicit = MatMut::from_column_major_slice_mut(v, stride, taus.len());
        copy(explicit.subrows_mut(first, stored.nrows()), stored);
        for (v, diagonal) in v.chunks_exact_mut(stride).zip(first..) {
            v[start..diagonal].fill(T::zero());
            v[diagonal] = T::one();
            v[first + stored.nrows()..].fill(T::zero());
        }
        if !self.has_y() {
            return;
        }
        let v = MatRef::from_column_major_slice(v, stride, WIDTH).get(start.., ..);
        let mut tile = Tile::<{ 2 * WIDTH * WIDTH * 16 }>::new();
        let (t, products) = tile.zeros(2 * WIDTH * WIDTH).split_at_mut(WIDTH * WIDTH);
        set_product(MatMut::from_column_major_slice_mut(products, WIDTH, WIDTH), adjoint(v), plain(v));
        // The product is `I - v t vᴴ`, with `t` upper triangular.
        for (index, (tau, products)) in taus.iter().zip(products.chunks(WIDTH)).enumerate() {
            let (done, rest) = t.split_at_mut(index * WIDTH);
            let terms = done.chunks(WIDTH).zip(products);
            terms.for_each(|(done, product)| add_multiple(&mut rest[..WIDTH], -*tau * *product, done));
            rest[index] = *tau;
        }
        let (t, y) = (MatRef::from_column_major_slice(t, WIDTH, WIDTH), &mut y[start * WIDTH..stride * WIDTH]);
        let t = if self.is_adjoint { adjoint(t) } else { plain(t) };
        set_product(MatMut::from_column_major_slice_mut(y, WIDTH, stride - start), t, adjoint(v));
    }

    fn apply(self, memory: &[T], columns: &mut [T]) {
        let (Self { first, stride, taus, .. }, start) = (self, line_start::<T>(self.first));
        let (v, y) = memory.split_at(taus.len() * stride);
        if !self.has_y() {
            for step in 0..taus.len() {
                let index = if self.is_adjoint { step } else { taus.len() - 1 - step };
                let tau = if self.is_adjoint { taus[index].conj() } else { taus[index] };
                reflect(columns, first + index, &v[index * stride..][..stride], tau);
            }
            return;
        }
        let (count, mut tile) = (columns.len() / stride, Tile::<{ WIDTH * WIDTH * 16 }>::new());
        let c = MatMut::from_column_major_slice_mut(columns, stride, count).get_mut(start.., ..);
        let mut w = MatMut::from_column_major_slice_mut(tile.zeros(WIDTH * count), WIDTH, count);
        let y = MatRef::from_column_major_slice(&y[start * WIDTH..stride * WIDTH], WIDTH, stride - start);
        set_product(w.rb_mut(), plain(y), plain(c.rb()));
        subtract_product(c, plain(MatRef::from_column_major_slice(v, stride, WIDTH).get(start.., ..)), plain(w.rb()));
    }
}

/// The workspace for up to so many reflectors of so many rows.
pub(crate) struct Householder<'a, T> {
    blocks: &'a mut [T],
    v: &'a mut [T],
}

impl<'a, T: Element> Householder<'a, T> {
    pub fn new(arena: &mut Arena<'a>, rows: usize, reflectors: usize) -> Self {
        let stride = stride::<T>(rows);
        let blocks = arena.take(Block::<T>::len(stride, reflectors).saturating_mul(reflectors.div_ceil(WIDTH)));
        Self { blocks, v: arena.take(stride) }
    }

    /// Enough for [`Householder::factor`], which keeps two blocks at a time.
    pub fn for_factoring(arena: &mut Arena<'a>, rows: usize, reflectors: usize) -> Self {
        Self::new(arena, rows, reflectors.min(2 * WIDTH))
    }

    /// Leaves R on and above the diagonal, and the reflectors below.
    pub fn factor(&mut self, a: &mut Padded<T>, taus: &mut [T]) {
        let (stride, rows, columns, steps) = (a.stride, a.rows, a.columns, taus.len());
        let (a, taus) = (Chunks::new(a.elements, WIDTH * stride), Chunks::new(taus, WIDTH));
        let (memory, v) = (Chunks::new(self.blocks, Block::<T>::len(stride, steps)), Mutex::new(&mut self.v[..stride]));
        let block = |panel: usize, taus| Block { first: panel * WIDTH, stride, taus, is_adjoint: true };
        let factor = |panel: usize| {
            // SAFETY: a task writes only its own columns and their reflectors, and reads only those of the panel before.
            let (a, taus, memory) = unsafe { (a.get_mut(panel), taus.get_mut(panel), memory.get_mut(panel % 2)) };
            let (first, mut v) = (panel * WIDTH, v.lock().expect("no panel failed"));
            for (index, tau) in taus.iter_mut().enumerate() {
                let (column, rest) = a[index * stride..].split_at_mut(stride);
                *tau = annihilate(column, first + index, &mut v);
                reflect(rest, first + index, &v, tau.conj());
            }
            if first + WIDTH < columns {
                let stored = MatRef::from_column_major_slice_with_stride(a, rows, taus.len(), stride);
                block(panel, taus).prepare(memory, stored.get(first.., ..));
            }
        };
        // SAFETY: as above.
        let update =
            |panel, index| unsafe { block(panel, taus.get(panel)).apply(memory.get(panel % 2), a.get_mut(index)) };
        let counts = [steps, columns].map(|it| it.div_ceil(WIDTH));
        factor_blocks(is_large::<T>([rows, columns, steps]), counts, &factor, &update);
    }

    /// `c = H₀ H₁ … c`. The reflectors are stored below the diagonal of `stored`, and act on the last rows of `c`.
    pub fn multiply(&mut self, stored: MatRef<T>, taus: &[T], c: &mut Padded<T>) {
        self.product(stored, taus, c, Start::Dense);
    }

    /// Sets `q` to the first columns of `H₀ H₁ …`.
    pub fn expand(&mut self, stored: MatRef<T>, taus: &[T], q: &mut Padded<T>) {
        q.set_identity();
        self.product(stored, taus, q, Start::Identity);
    }

    fn product(&mut self, stored: MatRef<T>, taus: &[T], c: &mut Padded<T>, start: Start) {
        let (stride, rows, columns, shift) = (c.stride, c.rows, c.columns, c.rows - stored.nrows());
        let (blocks, is_parallel) = (taus.len().div_ceil(WIDTH), is_large::<T>([rows, columns, taus.len()]));
        let (memory, c) =
            (Chunks::new(self.blocks, Block::<T>::len(stride, taus.len())), Chunks::new(c.elements, WIDTH * stride));
        let run = |index| run_of(index, WIDTH, taus.len());
        let block = |index| Block { first: shift + index * WIDTH, stride, taus: &taus[run(index)], is_adjoint: false };
        for_each(is_parallel, blocks, &|index| {
            // SAFETY: each task has a block of its own.
            block(index).prepare(unsafe { memory.get_mut(index) }, stored.get(index * WIDTH.., run(index)));
        });
        let tasks = columns.div_ceil(WIDTH);
        for_each(is_parallel, tasks, &|task| {
            // A column of the identity is zero where the later reflectors act. The longest tasks go first.
            let own = tasks - 1 - task;
            for index in (0..if start == Start::Identity { blocks.min(own + 1) } else { blocks }).rev() {
                // SAFETY: each task has columns of its own, and the blocks are only read.
                unsafe { block(index).apply(memory.get(index), c.get_mut(own)) };
            }
        });
    }
}

/// What the reflectors are applied to.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    Dense,
    Identity,
}
