//! Choosing to compute a dot or a convolution a tile at a time.

use hlo_index::Expr;
use hlo_ir::ElementType;

use super::{Work, contractions, gpu_matmul};
use crate::reads::{Read, Variables, element_count};
use crate::{Product, Side};
use hlo_target::Target;

/// The results are read from a product only at their own position, so they are made while its tile is at hand.
#[derive(Clone, Debug)]
pub struct Matmul {
    pub product: Product,
    /// For the left factor and the right one, the direction in which it is cheapest to read a run of lanes.
    pub grains: [Grain; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    /// Successive terms of one line.
    Depth,
    /// The same term of neighbouring lines.
    Lines,
}

impl Work<'_> {
    pub(super) fn matmul(&self) -> Option<Matmul> {
        let (function, mut variables) = (self.cone.function, Variables::default());
        let products = contractions(function, self.cone.ops).filter_map(|it| Product::of(function, it.op()));
        let mut products = products.filter(|product| self.is_worth_tiling(product)).peekable();
        products.peek()?;
        let position = variables.below(element_count(function, self.results[0]));
        let starts = self.results.iter().map(|result| Read::at(function, *result, &position));
        let reads = self.cone.trace(starts, &mut variables)?;
        let product = products
            .filter(|product| self.is_read_only_at(&reads, function.result(product.op), &position))
            .max_by_key(|product| product.depth)?;
        Some(Matmul { grains: [Side::Left, Side::Right].map(|side| self.grain(&product, side)), product })
    }

    fn grain(&self, product: &Product, side: Side) -> Grain {
        let strided_reads = |size: i64, is_along_depth: bool| {
            // Lanes that divide the axis keep a run inside one row of a tensor with more axes.
            let lanes = Some(1 << size.trailing_zeros().min(3)).filter(|lanes| *lanes > 1).unwrap_or(size);
            let mut variables = Variables::default();
            let lane = variables.below(lanes);
            let along: Expr = variables.below(size / lanes) * lanes + lane.clone();
            let (line, depth) = match is_along_depth {
                true => (variables.below(product.lines(side)), along),
                false => (along, variables.below(product.depth)),
            };
            let read = product.read(self.cone.function, side, [&variables.below(product.batches), &line, &depth]);
            if size == 1 { f64::INFINITY } else { self.cone.strided_reads([read], &lane, &mut variables) }
        };
        let is_depth_better = strided_reads(product.depth, true) < strided_reads(product.lines(side), false);
        if is_depth_better { Grain::Depth } else { Grain::Lines }
    }

    /// A thinner product reads each element of its larger factor about once, as the other schedules do.
    fn is_worth_tiling(&self, product: &Product) -> bool {
        let function = self.cone.function;
        match self.target {
            Target::Cpu(_) => {
                function.tensor_type(function.result(product.op)).element() != ElementType::Bool
                    && product.rows >= 4
                    && product.columns >= 4
                    && product.depth >= 4
            }
            Target::Gpu(_) => gpu_matmul::is_worth_tiling(function, product, |side| self.grain(product, side)),
        }
    }
}
