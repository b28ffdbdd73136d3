//! `select_and_scatter`: one launch notes what each window selects, and in the next each element visits its windows.

use hlo_fusion::Tap;
use hlo_index::{Expr, delinearize, linearize};
use hlo_ir::ops::WindowAxis;
use hlo_ir::{Op, OpKind};

use super::sorter::choose;
use super::{Lowering, position_type};
use crate::emit::mask;
use crate::ir::Kernel;
use crate::schedule::ceil_div;

pub(super) fn lower(lowering: &mut Lowering, op: Op) -> Vec<Kernel> {
    let (function, operands) = (lowering.function, lowering.function.operands(op));
    let OpKind::SelectAndScatter(kind) = function.kind(op) else { unreachable!("the caller has looked") };
    let window = kind.window().expect("the verifier has read it");
    let (shape, positions) = (lowering.shape(operands[0]), lowering.shape(operands[1]));
    let (elements, windows) = (shape.iter().product(), positions.iter().product());
    let choices = (windows > 0).then(|| lowering.reserve(position_type(elements), windows));
    let over = |shape: &[i64], steps: &[i64]| {
        lowering.loop_over(shape.iter().product(), shape.last().copied().unwrap_or(1), steps.iter().product())
    };

    let taps: Vec<i64> = window.iter().map(|axis| axis.size).collect();
    let select = choices.map(|choices| {
        lowering.each(over(positions, &taps), |site, start, lanes| {
            let emitter = site.emitter;
            let position = delinearize(&(start.clone() + emitter.lane(lanes)), positions);
            let nothing = [emitter.zero_of(operands[0]), emitter.k.int(choices.prim, -1)].map(|it| it.splat(lanes));
            let best = emitter.fold_terms(&taps, &[], &nothing, &|tap, best| {
                let tap = Tap::new(&window, &position, tap);
                let (is_element, candidate) = emitter.under(&tap, &operands[..1]);
                let stays = emitter.call(function.regions(op)[0], &[best[0], candidate[0]])[0] & best[1].ge(0);
                let place = emitter.index(&linearize(&emitter.confine_index(&tap.index, shape).1, shape));
                let stays = is_element.map_or(stays, |is_element| stays | !is_element);
                choose(stays, best, &[candidate[0], place.convert(choices.prim)])
            });
            choices.open(site).store(emitter, &start, best[1]);
        })
    });

    let overlaps: Vec<i64> = window.iter().map(|axis| ceil_div(axis.size, axis.stride)).collect();
    let scatter = lowering.each(over(shape, &overlaps), |site, start, lanes| {
        let (emitter, own) = (site.emitter, start.clone() + site.emitter.lane(lanes));
        let initial = emitter.as_results(op, &[emitter.exact_element(operands[2], &[])], lanes);
        let total = choices.map_or(initial[0], |choices| {
            let first_window = |(along, axis): (Expr, &WindowAxis)| {
                (along + axis.low).floor_div(axis.stride) - (ceil_div(axis.size, axis.stride) - 1)
            };
            let first: Vec<Expr> = delinearize(&own, shape).into_iter().zip(&window).map(first_window).collect();
            emitter.fold_terms(&overlaps, &[], &initial, &|step, total| {
                let position: Vec<Expr> = first.iter().zip(step).map(|(a, b)| a.clone() + b.clone()).collect();
                let (is_window, position) = emitter.confine_index(&position, positions);
                let choice = choices.open(site).load(emitter, &linearize(&position, positions));
                let updated = emitter.update(op, total, &[emitter.exact_element(operands[1], &position)])[0];
                let is_chosen = choice.eq(emitter.index(&own).convert(choices.prim));
                vec![mask(is_window, is_chosen.select(updated, total[0]), total[0])]
            })[0]
        });
        emitter.store_result(0, &start, total, false);
    });
    select.into_iter().chain([scatter]).collect()
}
