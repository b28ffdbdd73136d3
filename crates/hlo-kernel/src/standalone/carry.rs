//! The total that a scan carries along a line: how terms become one, how two are joined, and what is stored of one.

use hlo_tile::{Combiner, Scan};

use super::spread::{choose, splat};
use crate::Val;
use crate::ir::Prim;
use crate::ops::{convert, elementwise};
use crate::site::Site;

pub(super) struct Carry<'a, 'k> {
    pub site: &'a Site<'a, 'k>,
    pub scan: &'a Scan,
}

impl<'k> Carry<'_, 'k> {
    /// Whether the initial values are the total before the first term. Otherwise they are joined to each result, since a
    /// scan that goes backwards puts each term in front of its total.
    pub fn starts_from_initial(&self) -> bool {
        !self.scan.schedule.is_reversed || matches!(self.scan.combiner, Combiner::Op { .. })
    }

    pub fn initial(&self, lanes: u32) -> Vec<Val<'k>> {
        self.of_terms(&self.site.run(&self.scan.initial, &[], &[]), lanes)
    }

    pub fn of_terms(&self, terms: &[Val<'k>], lanes: u32) -> Vec<Val<'k>> {
        let field = |(number, element): (usize, _)| match terms.get(number) {
            Some(term) => convert(*term, Prim::of(element)).splat(lanes),
            None => self.site.emitter.k.int(Prim::of(element), 0).splat(lanes),
        };
        self.scan.carry.iter().copied().enumerate().map(field).collect()
    }

    /// `earlier` is the total of the terms that the scan meets first.
    pub fn join(&self, earlier: &[Val<'k>], later: &[Val<'k>]) -> Vec<Val<'k>> {
        let op = match &self.scan.combiner {
            Combiner::Op { op, .. } => *op,
            Combiner::Region(region) => {
                let sides = if self.scan.schedule.is_reversed { [later, earlier] } else { [earlier, later] };
                return splat(&self.site.run(region, &[], &sides.concat()), later[0].lanes());
            }
        };
        let total = elementwise::apply(op, &[earlier[0], later[0]]);
        let (&[a, a_error], &[b, b_error]) = (earlier, later) else { return vec![total] };
        // Knuth's two-sum.
        let error = by_parts([a, b, total, a_error, b_error], |[a, b, sum, a_error, b_error]| {
            let taken = sum - a;
            a_error + (b_error + ((a - (sum - taken)) + (b - taken)))
        });
        vec![total, error]
    }

    /// As [`Self::join`], where `earlier` counts only if `has_terms`. A body need have no identity.
    pub fn join_if(&self, has_terms: Option<Val<'k>>, earlier: &[Val<'k>], later: &[Val<'k>]) -> Vec<Val<'k>> {
        let joined = self.join(earlier, later);
        has_terms.map_or(joined.clone(), |has_terms| choose(has_terms, &joined, later))
    }

    pub fn results(&self, total: &[Val<'k>]) -> Vec<Val<'k>> {
        let prim = Prim::of(self.site.program.buffer(self.scan.results[0]).element);
        match (&self.scan.combiner, total) {
            // The error is NaN once the sum is infinite, and adding a zero could change a zero's sign.
            (Combiner::Op { .. }, &[sum, error]) => {
                vec![by_parts([sum, error], |[sum, error]| error.abs().gt(0).select(sum + error, sum))]
            }
            (Combiner::Op { .. }, _) => vec![convert(total[0], prim)],
            _ if self.starts_from_initial() => total.to_vec(),
            _ => self.join(total, &self.initial(total[0].lanes())),
        }
    }
}

fn by_parts<'k, const N: usize>(operands: [Val<'k>; N], compute: impl Fn([Val<'k>; N]) -> Val<'k>) -> Val<'k> {
    if !operands[0].prim().is_complex() {
        return compute(operands);
    }
    let part = |part: usize| compute(operands.map(|operand| operand.parts()[part]));
    part(0).with_imaginary(part(1))
}
