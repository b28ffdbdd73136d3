//! The partial results of split-K in scratch memory, and the launch that adds them in order.

use hlo_fusion::{Combiner, Join, Pieces, Product};
use hlo_index::Expr;
use hlo_ir::{Elementwise, Scalar};

use super::words::Array;
use super::{Grid, Site};
use crate::Val;
use crate::emit::add;
use crate::ir::Prim;

pub(super) fn store_part<'k>(site: &Site<'_, 'k>, join: Join, part: &Expr, position: &Expr, totals: Val<'k>) {
    parts(site, join).store(site.emitter, &(part.clone() * join.elements + position.clone()), totals);
}

pub(super) fn join(site: &Site, product: &Product, join: Join, places: &[usize]) -> Grid {
    let (emitter, parts, lanes) = (site.emitter, parts(site, join), join.lanes as u32);
    let add_vector = |vector: Expr| {
        let start = site.locate(Pieces::new(join.elements, join.elements, join.lanes), &vector).0;
        let position = start.clone() + emitter.lane(lanes);
        let sum = Combiner { op: Elementwise::Add, identity: Scalar::zero(parts.prim.element()) };
        let add_part = |part: Expr, total: &[_]| {
            vec![add(total[0], parts.load(emitter, &(part * join.elements + position.clone())))]
        };
        let zeros = [emitter.identity(sum, lanes)];
        let total = emitter.sum_in_blocks(emitter.counters_below(join.parts), &[sum], &zeros, &add_part)[0];
        emitter.run_epilogue(product, places, &start, total);
    };
    let thread = site.block(join.blocks()) * join.threads + site.thread(join.threads as u32);
    site.for_each_in_chunk(thread, join.rounds, join.vectors(), add_vector);
    Grid { blocks: join.blocks(), threads: join.threads as u32 }
}

fn parts(site: &Site, join: Join) -> Array {
    let (buffer, prim) = (site.scratch.expect("split-K has scratch memory"), Prim::of(join.accumulator).widened());
    Array { buffer, first_word: 0, len: join.parts * join.elements, prim }
}
