//! Notes the tiles in which an outer factor is not finite. Those are never skipped, since zero times that is NaN.

use hlo_index::{ceil_div, delinearize};

use super::common::{ChainSite, starts};
use crate::ir::Prim;
use crate::ops::widen;
use crate::site::Grid;

pub(super) fn emit(chain_site: &ChainSite) -> Grid {
    let &ChainSite { site, emitter, k, chain, prim } = chain_site;
    let (threads, blocks, columns) = (site.machine.warp, chain.size[0] * chain.tiles(), chain.tiling.columns);
    let [batch, tile] = delinearize(&site.block(blocks), &[chain.size[0], chain.tiles()]).try_into().expect("two axes");
    let rounds = ceil_div(columns, threads);
    let mut found = k.int(Prim::Bool, 0);
    for factor in chain.sinks.iter().flat_map(|sink| &sink.factor) {
        let lanes = factor.depth().min(site.machine.vector_bytes / i64::from(chain.tiling.factors[0].bytes() as u32));
        let zeros = chain_site.fold(
            (emitter.number(rounds), rounds),
            &[k.float(prim, 0.0).splat(lanes as u32)],
            |round, zeros| {
                let place = (round * threads + site.thread(threads as u32)).modulo(columns);
                let column = chain_site.clamp(&(tile.clone() * columns + place), chain.size[2]);
                let run = |start| {
                    chain_site.factor(
                        factor,
                        [batch.clone(), column.clone(), emitter.lane(lanes as u32) + start],
                        lanes,
                    )
                };
                let products = starts(factor.depth(), lanes).map(|start| widen(run(start)) * 0.0);
                vec![zeros[0] + products.reduce(|a, b| a + b).expect("it has a depth")]
            },
        );
        found = found | zeros[0].is_nan().any();
    }
    let flag = (0..threads.ilog2()).fold(found.convert(Prim::U32), |flag, bit| flag | flag.shuffle_xor(1 << bit));
    let flags = site.memory(chain.mask.as_ref().expect("it has a mask").flags);
    k.when(k.thread(Prim::U32).eq(0), || flags.store(emitter, &site.block(blocks), flag));
    Grid { blocks, threads: threads as u32 }
}
