//! Factors whose terms are grouped in 32-bit words, for the host's dot-product instructions.

use hlo_fusion::{Grouping, Side};
use hlo_index::Expr;

use super::task::Task;
use crate::Val;
use crate::ir::{BufferId, Prim};

/// Each byte of a word, moved from one sign's range to the other's.
const SIGN_BITS: i64 = 0x8080_8080;
/// The bf16 instruction flushes subnormals. No sum is one if the exponent fields of any two factors add up to this.
const LEAST_EXPONENTS: i64 = 2 * (127 + 7) - 126;

impl<'k> Task<'_, 'k> {
    /// `lanes` entries of the K block, at the place `step` in it: terms, or words if the terms are grouped. Either
    /// `line` or `step` has that many lanes.
    pub(super) fn entries(&self, side: Side, line: &Expr, step: &Expr, lanes: i64) -> Val<'k> {
        let (emitter, Some(grouping)) = (self.emitter, self.blocking.grouping) else {
            return self.factor(side, line, step, lanes);
        };
        let size = grouping.size();
        // What the K block before has summed may end within a word.
        let terms = |term: Expr, lanes: i64| {
            let terms = self.factor(side, line, &term, lanes);
            let bits = terms.bitcast(terms.prim().unsigned());
            if self.overlap.range().max == 0 {
                return bits;
            }
            let [term, overlap] = [&term, &self.overlap].map(|it| emitter.index(it).convert(Prim::I16));
            term.ge(overlap).select(bits, 0)
        };
        let words = if emitter.lanes_of(step) > 1 {
            let first = (step.clone() - emitter.lane(lanes as u32)) * size;
            terms(first + emitter.lane((lanes * size) as u32), lanes * size).regroup(Prim::U32)
        } else {
            let place = |term: i64| terms(step.clone() * size + term, lanes).convert(Prim::U32) << (32 / size * term);
            (1..size).fold(place(0), |word, term| word | place(term))
        };
        if side == Side::Left && is_biased(grouping) { words ^ SIGN_BITS } else { words }
    }

    /// Adds the products of the terms in each lane's two words to `total`.
    pub(super) fn add_words(&self, grouping: Grouping, [left, right]: [Val<'k>; 2], total: Val<'k>) -> Val<'k> {
        let right = right.regroup(Prim::of(grouping.terms[1]));
        match right.prim() {
            Prim::I8 => total.add_dots(left.regroup(Prim::U8), right),
            Prim::U8 => total.add_dots(right, left.regroup(Prim::I8)),
            prim => total.add_dots(left.regroup(prim), right),
        }
    }

    /// What the instruction gives for two words of bf16, if it flushes nothing.
    pub(super) fn add_halves(&self, words: [Val<'k>; 2], total: Val<'k>) -> Val<'k> {
        let [[a, b], [c, d]] =
            [words.map(|it| it & 0xffff_0000), words.map(|it| it << 16)].map(|it| it.map(|it| it.bitcast(Prim::F32)));
        c.fma(d, a.fma(b, total))
    }

    /// What the bias of the left factor adds to the sums of `right`, negated.
    pub(super) fn remove_bias(&self, grouping: Grouping, right: impl Fn(&Expr) -> Val<'k>) -> Val<'k> {
        let bias = self.emitter.k.int(Prim::U32, SIGN_BITS).splat(self.lanes());
        let zeros = self.emitter.k.int(Prim::I32, 0).splat(self.lanes());
        -self.fold_steps(&[zeros], &|step, total| vec![self.add_words(grouping, [bias, right(step)], total[0])])[0]
    }

    /// The least exponent field among the bf16 terms that are not zero, in so many `words` of `buffer`.
    pub(super) fn least_exponent(&self, buffer: BufferId, words: Val<'k>, lanes: u32) -> Val<'k> {
        let k = self.emitter.k;
        let start = k.int(Prim::U16, 0x7fff).splat(2 * lanes);
        let least = k.count((self.emitter.number(0), words, lanes.into()), &[start], |at, least| {
            // A zero wraps round to the largest.
            vec![least[0].min((k.load_run(buffer, at, lanes, lanes.into()).regroup(Prim::U16) & 0x7fff) - 1)]
        });
        let halve = |it: Val<'k>, _| it.extract(0, it.lanes() / 2).min(it.extract(it.lanes() / 2, it.lanes() / 2));
        ((0..(2 * lanes).ilog2()).fold(least[0], halve) + 1) >> 7
    }
}

/// VNNI wants one factor of each sign, so the left one is moved by 128 if they are alike.
pub(super) fn is_biased(grouping: Grouping) -> bool {
    !grouping.is_in_amx && grouping.size() == 4 && grouping.terms[0] == grouping.terms[1]
}

/// Whether the bf16 instruction is exact on factors with these least exponent fields.
pub(super) fn flushes_nothing<'k>([left, right]: [Val<'k>; 2]) -> Val<'k> {
    left.min(right).gt(0) & (left + right).ge(LEAST_EXPONENTS)
}
