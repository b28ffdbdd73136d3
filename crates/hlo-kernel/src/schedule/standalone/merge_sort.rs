//! Sorting on the host, a row to a task: by merging runs, or by insertion where few items are wanted.

use hlo_index::{Expr, Range};

use super::sorter::{Keys, Sorter, choose};
use super::{Lowering, Site};
use crate::Val;
use crate::ir::Kernel;

/// Up to this many wanted items, most others are turned away by one comparison, and the rest move few.
const FEW: i64 = 64;

/// How many copies of the rows scratch memory holds, and how many items of each.
pub(super) fn room(length: i64, wanted: i64) -> (i64, i64) {
    if wanted <= FEW { (1, wanted + 1) } else { (2, length) }
}

pub(super) fn kernel(lowering: &Lowering, sorter: &Sorter, keys: &dyn Keys) -> Kernel {
    let passes = i64::from((sorter.length as u64).next_power_of_two().ilog2());
    lowering.each(lowering.loop_over(sorter.rows, 1, sorter.length * (passes + 1)), |site, row, _| {
        if sorter.wanted <= FEW { insert(site, sorter, keys, &row) } else { merge(site, sorter, keys, &row, passes) }
    })
}

fn insert(site: &Site, sorter: &Sorter, keys: &dyn Keys, row: &Expr) {
    let (emitter, items, wanted) = (site.emitter, sorter.items(site), sorter.wanted);
    let slot = |place| row.clone() * sorter.pitch + emitter.variable(place, Range::below(sorter.pitch));
    emitter.fold_terms(&[sorter.length], &[], &[], &|position, _| {
        let item = sorter.read(emitter, keys, row, &position[0]);
        // An item that falls off the end lands in the row's spare slot.
        emitter.k.repeat(&[emitter.index(&position[0]).min(wanted)], |hole| {
            let moves = emitter.k.either(hole[0].gt(0), |has_neighbour| {
                if !has_neighbour {
                    items.store(emitter, &slot(hole[0]), &item);
                    return vec![hole[0].gt(0)];
                }
                let neighbour = items.load(emitter, &slot(hole[0] - 1));
                let moves = keys.goes_before(emitter, &item, &neighbour);
                items.store(emitter, &slot(hole[0]), &choose(moves, &neighbour, &item));
                vec![moves]
            });
            (vec![hole[0] - 1], moves[0])
        });
        Vec::new()
    });
}

/// Each pass merges from one copy of the items into the other, and the last ends in the first copy.
fn merge<'k>(site: &Site<'_, 'k>, sorter: &Sorter, keys: &dyn Keys, row: &Expr, passes: i64) {
    let (emitter, items, length) = (site.emitter, sorter.items(site), sorter.length);
    let slot = |copy: Val<'k>, place: Val<'k>| {
        let row = emitter.variable(copy, Range::below(2)) * sorter.rows + row.clone();
        row * length + emitter.variable(place, Range::below(length))
    };
    emitter.fold_terms(&[length], &[], &[], &|position, _| {
        let slot = slot(emitter.number(passes % 2), emitter.index(&position[0]));
        items.store(emitter, &slot, &sorter.read(emitter, keys, row, &position[0]));
        Vec::new()
    });
    emitter.k.count((emitter.number(0), emitter.number(passes), 1), &[], |pass, _| {
        let (width, from) = (emitter.number(1) << pass, (pass + passes) & 1);
        emitter.k.repeat(&[emitter.number(0)], |start| {
            let middle = (start[0] + width).min(length);
            let end = (middle + width).min(length);
            emitter.k.count((start[0], end, 1), &[start[0], middle], |place, heads| {
                let left = items.load(emitter, &slot(from, heads[0].min(middle - 1)));
                let right = items.load(emitter, &slot(from, heads[1].min(end - 1)));
                let takes_right = heads[1].lt(end) & (heads[0].ge(middle) | keys.goes_before(emitter, &right, &left));
                items.store(emitter, &slot(from ^ 1, place), &choose(takes_right, &right, &left));
                let step = takes_right.convert(emitter.index_type);
                vec![heads[0] + (step ^ 1), heads[1] + step]
            });
            (vec![end], end.lt(length))
        });
        Vec::new()
    });
}
