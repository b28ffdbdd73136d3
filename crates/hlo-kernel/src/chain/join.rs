//! Joins the totals of the parts into which the columns were split. A warp has one row.

use hlo_index::{Expr, Range, ceil_div, delinearize};
use hlo_ir::Elementwise;

use super::common::ChainSite;
use crate::site::Grid;

pub(super) fn emit(chain_site: &ChainSite) -> Grid {
    let &ChainSite { site, emitter, k, chain, .. } = chain_site;
    let (threads, blocks, parts) = (site.machine.warp, chain.size[0] * chain.size[1], chain.tiling.parts);
    let [batch, row] = delinearize(&site.block(blocks), &chain.size[..2]).try_into().expect("two axes");
    let partials = site.memory(chain.partials.expect("it has parts"));
    let partial = |part: &Expr, place: usize, number: &Expr| {
        partials.load(emitter, &(chain_site.partial_at([&batch, &row, part], place) + number.clone()), 1)
    };
    let total = |place: usize, number: &Expr, maximum: Option<_>| {
        let sink = &chain.sinks[place];
        chain_site.fold((emitter.number(parts), parts), &[chain_site.identity(sink)], |part, total| {
            let term = partial(&part, place, number);
            let scale = maximum
                .filter(|_| sink.combiner == Elementwise::Add)
                .map(|it| chain_site.weight(partial(&part, 0, &0.into()), it));
            vec![chain_site.combine(sink, total[0], scale.map_or(term, |scale| term * scale))]
        })[0]
    };
    let maximum = chain.is_softmax.then(|| total(0, &0.into(), None));
    let softmax = maximum.map(|it| [it, total(1, &0.into(), maximum)]);
    for (place, sink) in chain.sinks.iter().enumerate().filter(|(_, sink)| sink.store.is_some()) {
        chain_site.for_each(ceil_div(sink.width(), threads), |round| {
            let (is_inside, number) =
                emitter.confine(&(round * threads + site.thread(threads as u32)), Range::below(sink.width()));
            let store = || {
                chain_site.store(
                    place,
                    [batch.clone(), row.clone(), number.clone()],
                    total(place, &number, maximum),
                    softmax,
                )
            };
            is_inside.map_or_else(store, |is_inside| k.when(is_inside, store));
        });
    }
    Grid { blocks, threads: threads as u32 }
}
