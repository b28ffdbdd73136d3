//! Stable sorting of rows of keys, in scratch memory. Whatever the comparison says, each row stays a permutation.

use hlo_index::{Expr, Range};

use super::{Lowering, Reserved, Site, bitonic, merge_sort, position_type};
use crate::Val;
use crate::emit::Emitter;
use crate::ir::{Kernel, Prim};
use crate::schedule::words::Array;

/// What is sorted, and by which order.
pub(super) trait Keys {
    fn read<'k>(&self, emitter: &Emitter<'k>, row: &Expr, position: &Expr) -> Vec<Val<'k>>;

    fn goes_before<'k>(&self, emitter: &Emitter<'k>, a: &[Val<'k>], b: &[Val<'k>]) -> Val<'k>;
}

/// An item is some keys, then the position that they had. Item `n` of a sorted row has the slot `row * pitch + n`.
pub(super) struct Sorter {
    pub rows: i64,
    pub length: i64,
    /// How many items at the start of each row have to be right.
    pub wanted: i64,
    pub pitch: i64,
    pub fields: Vec<Reserved>,
}

impl Sorter {
    pub fn new(lowering: &mut Lowering, [rows, length, wanted]: [i64; 3], keys: &[Prim]) -> Self {
        let (copies, pitch) = if lowering.is_for_gpu() { (1, length) } else { merge_sort::room(length, wanted) };
        let prims = keys.iter().copied().chain([position_type(length)]);
        Self {
            rows,
            length,
            wanted,
            pitch,
            fields: prims.map(|prim| lowering.reserve(prim, copies * rows * pitch)).collect(),
        }
    }

    pub fn launches(&self, lowering: &Lowering, keys: &dyn Keys) -> Vec<Kernel> {
        match lowering.is_for_gpu() {
            true => bitonic::launches(lowering, self, keys),
            false => vec![merge_sort::kernel(lowering, self, keys)],
        }
    }

    pub fn keys<'k>(&self, site: &Site<'_, 'k>, slot: &Expr) -> Vec<Val<'k>> {
        self.fields[..self.fields.len() - 1].iter().map(|field| field.open(site).load(site.emitter, slot)).collect()
    }

    /// Where in its row the item at `slot` came from.
    pub fn origin(&self, site: &Site, slot: &Expr) -> Expr {
        let (emitter, origins) = (site.emitter, self.fields[self.fields.len() - 1].open(site));
        emitter.variable(origins.load(emitter, slot).convert(emitter.index_type), Range::below(self.length))
    }

    /// An item of the unsorted rows.
    pub fn read<'k>(&self, emitter: &Emitter<'k>, keys: &dyn Keys, row: &Expr, position: &Expr) -> Vec<Val<'k>> {
        [keys.read(emitter, row, position), vec![emitter.index(position).convert(position_type(self.length))]].concat()
    }

    pub fn items(&self, site: &Site) -> Items {
        Items(self.fields.iter().map(|field| field.open(site)).collect())
    }
}

/// An array for each field.
pub(super) struct Items(pub Vec<Array>);

impl Items {
    pub fn load<'k>(&self, emitter: &Emitter<'k>, slot: &Expr) -> Vec<Val<'k>> {
        self.0.iter().map(|array| array.load(emitter, slot)).collect()
    }

    pub fn store<'k>(&self, emitter: &Emitter<'k>, slot: &Expr, item: &[Val<'k>]) {
        self.0.iter().zip(item).for_each(|(array, field)| array.store(emitter, slot, *field));
    }
}

pub(super) fn choose<'k>(condition: Val<'k>, then: &[Val<'k>], otherwise: &[Val<'k>]) -> Vec<Val<'k>> {
    then.iter().zip(otherwise).map(|(a, b)| condition.select(*a, *b)).collect()
}
