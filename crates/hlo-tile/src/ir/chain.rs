//! Inner products, elementwise work on them, and sinks that sum what comes out, a tile of rows and columns at a time.

use hlo_fusion::{ChainTiling, Major};
use hlo_index::{Var, ceil_div};
use hlo_ir::Elementwise;

use super::dot::Factor;
use super::stmt::{BufferId, Region};

#[derive(Clone, Debug)]
pub struct Chain {
    /// Batches, rows and columns.
    pub size: [i64; 3],
    pub tiling: ChainTiling,
    /// Of each inner product, the factor with a line for each row, and the one with a line for each column.
    pub inner: Vec<[ChainFactor; 2]>,
    /// From a batch, a row, a column and the inner products there: the score of a softmax, or else a term for each sink.
    pub terms: Region,
    /// If so, the sinks are its maximum, its sum and its products.
    pub is_softmax: bool,
    pub sinks: Vec<ChainSink>,
    pub mask: Option<ChainMask>,
    /// If there are several parts: for each batch, row and part, the totals of all sinks.
    pub partials: Option<BufferId>,
}

/// Its axes are a batch, a line and a depth.
#[derive(Clone, Debug)]
pub struct ChainFactor {
    pub factor: Factor,
    /// What its lanes lie along.
    pub major: Major,
}

#[derive(Clone, Debug)]
pub struct ChainSink {
    pub combiner: Elementwise,
    /// For an outer product, what the terms are weights of. It has a depth for each result of a row.
    pub factor: Option<ChainFactor>,
    /// Whether its totals are divided by the sum of the softmax.
    pub is_normalised: bool,
    /// From a batch, a row and a number, and the total there, it stores the result, unless nothing needs that.
    pub store: Option<Region>,
}

/// What lets a softmax skip a tile.
#[derive(Clone, Debug)]
pub struct ChainMask {
    /// From a batch, a row and a column, some booleans. If one is false at each corner of a tile, all its scores are `fill`.
    pub conditions: Region,
    pub fill: f64,
    /// For each batch and each tile of columns, whether an outer factor is not finite there. The first kernel writes it.
    pub flags: BufferId,
}

impl ChainFactor {
    pub fn depth(&self) -> i64 {
        self.factor.element.compute.axes[2].range.max + 1
    }

    /// Whether both are copies of the same elements.
    pub fn is_copied_like(&self, other: &Self) -> bool {
        let source = |it: &Self| {
            let (copy, axes) = (it.factor.copy.as_ref()?, &it.factor.element.compute.axes);
            let numbered =
                |var: Var| Var { id: axes.iter().position(|axis| *axis == var).unwrap_or(0) as u32, ..var }.into();
            Some((copy.buffer, copy.offset.substitute(&mut { numbered }), it.major))
        };
        source(self).is_some_and(|it| Some(it) == source(other))
    }
}

impl ChainSink {
    /// Its results for each row.
    pub fn width(&self) -> i64 {
        self.factor.as_ref().map_or(1, ChainFactor::depth)
    }
}

impl Chain {
    pub fn kernels(&self) -> usize {
        1 + usize::from(self.mask.is_some()) + usize::from(self.partials.is_some())
    }

    /// Along the columns.
    pub fn tiles(&self) -> i64 {
        ceil_div(self.size[2], self.tiling.columns)
    }

    /// Those that have a line for each column.
    pub fn column_factors(&self) -> impl Iterator<Item = &ChainFactor> {
        self.inner.iter().map(|[_, columns]| columns).chain(self.sinks.iter().flat_map(|sink| &sink.factor))
    }

    pub fn factors_mut(&mut self) -> impl Iterator<Item = &mut ChainFactor> {
        self.inner.iter_mut().flatten().chain(self.sinks.iter_mut().flat_map(|sink| &mut sink.factor))
    }

    pub(super) fn heading(&self) -> Vec<String> {
        let (ChainTiling { rows, columns, parts, accumulator, .. }, size) = (&self.tiling, self.size);
        let kind = if self.is_softmax { "online softmax" } else { "sums" };
        let roles = if self.tiling.is_specialised { ", specialised" } else { "" };
        vec![format!("chain {size:?} of {kind} in {accumulator} [tile {rows}x{columns}, parts {parts}{roles}]")]
    }

    pub(super) fn regions(&self) -> Vec<(&'static str, &Region)> {
        let factor = |it: &'_ ChainFactor| if it.factor.copy.is_some() { "copied factor" } else { "factor" };
        let inner = self.inner.iter().flatten().map(|it| (factor(it), &it.factor.element.compute));
        let sinks = self.sinks.iter().flat_map(|sink| {
            let outer = sink.factor.iter().map(|it| (factor(it), &it.factor.element.compute));
            outer.chain(sink.store.iter().map(|store| ("store", store)))
        });
        let mask = self.mask.iter().map(|mask| ("mask", &mask.conditions));
        inner.chain(mask).chain([("terms", &self.terms)]).chain(sinks).collect()
    }

    pub(super) fn largest_counter(&self) -> i64 {
        self.tiling.blocks(self.size).max(self.size[1].max(self.size[2]).saturating_mul(2) + 1024)
    }

    pub(super) fn is_consistent(&self) -> bool {
        self.terms.arguments.len() == self.inner.len()
            && self.terms.yields.len() == if self.is_softmax { 1 } else { self.sinks.len() }
            && self.partials.is_some() == (self.tiling.parts > 1)
            && (self.is_softmax || self.mask.is_none())
            && !(self.tiling.is_specialised
                && self.column_factors().any(|it| it.factor.copy.as_ref().is_none_or(|it| it.strided.is_none())))
    }
}
