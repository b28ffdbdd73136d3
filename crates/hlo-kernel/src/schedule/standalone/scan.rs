//! Running totals along one axis, in linear work.
//!
//! A lane carries the total along its line. Where a GPU could not read neighbouring lines together, a warp shares each;
//! where it has too few lines, they are cut into parts, whose totals an earlier launch finds.

use hlo_fusion::{Combiner, Contraction};
use hlo_index::{Expr, Range, delinearize};
use hlo_ir::{Op, Value};
use hlo_target::GpuArch;

use super::carry::Carry;
use super::{GPU_THREADS, Lowering, Site, store_all};
use crate::Val;
use crate::emit::{Emitter, mask, widen};
use crate::ir::{Kernel, Prim};
use crate::schedule::ceil_div;
use crate::schedule::words::shuffle;

/// A line that takes fewer rounds than this is not worth a second launch.
const LONG_LINE: i64 = 64;

struct Scan<'a> {
    contraction: Contraction<'a>,
    combiner: Combiner,
    carry: Carry,
    is_reversed: bool,
    length: i64,
    /// From one element of a line to the next.
    stride: i64,
    team: i64,
    parts: i64,
    /// In each part. A team takes an element for each of its members in a round.
    rounds: i64,
}

pub(super) fn lower(lowering: &mut Lowering, op: Op, axis: usize, is_reversed: bool) -> Vec<Kernel> {
    let contraction = Contraction::of(lowering.function, op).expect("a scan is a window");
    let Some(combiner) = contraction.combiner() else { return vec![in_order(lowering, &contraction, axis)] };
    let (result, warp) = (lowering.function.result(op), i64::from(GpuArch::WARP));
    let shape = lowering.shape(result);
    let (length, stride) = (shape[axis], shape[axis + 1..].iter().product::<i64>());
    let lines = contraction.element_count() / length;
    let team = if lowering.is_for_gpu() && stride < warp && length >= warp { warp } else { 1 };
    let all_rounds = ceil_div(length, team);
    let is_cut = lowering.is_for_gpu() && all_rounds >= LONG_LINE;
    let parts = if is_cut { (GPU_THREADS / (lines * team)).clamp(1, all_rounds.isqrt()) } else { 1 };
    let (prim, rounds) = (lowering.prim(result).widened(), ceil_div(all_rounds, parts));
    let carry = Carry::new(combiner, prim, all_rounds);
    let scan = Scan { contraction, combiner, carry, is_reversed, length, stride, team, parts, rounds };

    let totals = (parts > 1).then(|| lowering.reserve(prim, lines * parts));
    let spread =
        lowering.loop_over(lines * parts * team, if team == 1 && stride > 1 { stride } else { 1 }, scan.rounds);
    let sum_parts = totals.map(|totals| {
        lowering.each(spread, |site, number, lanes| {
            let total = scan.walk(site, &number, &carry.start(site.emitter, lanes), &|_, _| ());
            site.when_within(&number.modulo(team), Range::exactly(0), |_| {
                totals.open(site).store(site.emitter, &number.floor_div(team), total);
            });
        })
    });
    let finish = lowering.each(spread, |site, number, lanes| {
        let (emitter, (outer, part, inner)) = (site.emitter, scan.locate(&number));
        let nothing = carry.start(emitter, lanes);
        let before = totals.map_or(nothing.clone(), |totals| {
            emitter.k.count((emitter.number(0), emitter.index(&part), 1), &nothing, |earlier, total| {
                let line = outer.clone() * parts + emitter.variable(earlier, Range::below(parts));
                let slot = line * stride + inner.clone() + emitter.lane(lanes);
                carry.add(total, totals.open(site).load(emitter, &slot))
            })
        });
        scan.walk(site, &number, &before, &|start, total| {
            emitter.store_result(0, start, emitter.conclude(&scan.contraction, combiner, total), false);
        });
    });
    sum_parts.into_iter().chain([finish]).collect()
}

/// With any other body, each lane runs forwards through a whole line.
fn in_order(lowering: &Lowering, contraction: &Contraction, axis: usize) -> Kernel {
    let (op, initial) = (contraction.op(), contraction.initial_values());
    let inputs = &lowering.function.operands(op)[..initial.len()];
    let shape = lowering.shape(inputs[0]);
    let (length, stride) = (shape[axis], shape[axis + 1..].iter().product::<i64>());
    lowering.each(lowering.loop_over(contraction.element_count() / length, stride, length), |site, line, lanes| {
        let emitter = site.emitter;
        let read = |values: &[Value], index: &[Expr]| {
            values.iter().map(|it| emitter.exact_element(*it, index)).collect::<Vec<_>>()
        };
        emitter.fold_terms(&[length], &[], &emitter.as_results(op, &read(initial, &[]), lanes), &|along, totals| {
            let start = (line.floor_div(stride) * length + along[0].clone()) * stride + line.modulo(stride);
            let totals =
                emitter.update(op, totals, &read(inputs, &delinearize(&(start.clone() + emitter.lane(lanes)), shape)));
            store_all(site, &start, &totals);
            totals
        });
    })
}

impl Scan<'_> {
    /// For one lane of the launch: its position before the axis, its part, and its position after the axis.
    fn locate(&self, number: &Expr) -> (Expr, Expr, Expr) {
        let (team, line) = (number.floor_div(self.team), number.floor_div(self.team * self.stride));
        (line.floor_div(self.parts), line.modulo(self.parts), team.modulo(self.stride))
    }

    /// Gives `visit` each position of one part with the total up to it, and returns the last total.
    fn walk<'k>(
        &self,
        site: &Site<'_, 'k>,
        number: &Expr,
        before: &[Val<'k>],
        visit: &dyn Fn(&Expr, Val<'k>),
    ) -> Val<'k> {
        let (emitter, op, lanes) = (site.emitter, self.contraction.op(), before[0].lanes());
        let ((outer, part, inner), member) = (self.locate(number), number.modulo(self.team));
        let (input, combine) = (emitter.function.operands(op)[0], |a, b| Emitter::combine(self.combiner, a, b));
        let after = emitter.fold_terms(&[self.rounds], &[], before, &|round, before| {
            let step = (part.clone() * self.rounds + round[0].clone()) * self.team + member.clone();
            let (is_inside, step) = emitter.confine(&step, Range::below(self.length));
            let along = if self.is_reversed { Expr::from(self.length - 1) - step } else { step };
            let start = (outer.clone() * self.length + along) * self.stride + inner.clone();
            let index = delinearize(&(start.clone() + emitter.lane(lanes)), emitter.shape(input));
            let element = widen(emitter.as_results(op, &[emitter.exact_element(input, &index)], lanes)[0]);
            let mut total = mask(is_inside, element, emitter.identity(self.combiner, lanes));
            let mut prefix = total;
            for bit in (0..self.team.ilog2()).map(|bit| 1 << bit) {
                let other = shuffle(total, bit);
                prefix = (emitter.index(&member) & i64::from(bit)).ne(0).select(combine(other, prefix), prefix);
                total = combine(total, other);
            }
            let is_inside = is_inside.unwrap_or_else(|| emitter.k.int(Prim::Bool, 1));
            emitter.k.when(is_inside, || visit(&start, self.carry.total(&self.carry.add(before, prefix))));
            self.carry.add(before, total)
        });
        self.carry.total(&after)
    }
}
