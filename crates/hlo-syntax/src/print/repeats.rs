//! Most ops of a large function differ from some earlier op only in their values. Each such op is spelt once.

use hlo_ir::{Likeness, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Printer;
use super::text::{put, written};

/// These bound what a function that does not repeat itself pays.
const LONGEST_TEXT: usize = 512;
const MOST_REMEMBERED: usize = 256;

/// For ops of one region: the text before, between and after their operands.
pub(super) type Repeats<'a> = FxHashMap<Likeness<'a>, SmallVec<[Box<str>; 4]>>;

impl<'a> Printer<'a> {
    /// Writes what [`Self::op`] does.
    pub(super) fn op_or_repeat(&self, op: Op, depth: usize, repeats: &mut Repeats<'a>, out: &mut String) {
        let Some(likeness) = self.function.likeness(op).filter(|_| self.style.vhlo.is_none()) else {
            return self.op(op, depth, out);
        };
        if let Some(pieces) = repeats.get(&likeness) {
            put!(out, &*pieces[0]);
            for (operand, piece) in self.function.operands(op).iter().zip(&pieces[1..]) {
                put!(out, self.names[*operand], &**piece);
            }
            return;
        }
        let start = out.len();
        self.op(op, depth, out);
        if repeats.len() < MOST_REMEMBERED
            && let Some(pieces) = self.around_operands(op, &out[start..])
        {
            repeats.insert(likeness, pieces);
        }
    }

    /// A form without regions names its operands in order. `None` if a string holds a `%` as well.
    fn around_operands(&self, op: Op, text: &str) -> Option<SmallVec<[Box<str>; 4]>> {
        let (mut pieces, mut rest) = (SmallVec::new(), Some(text).filter(|text| text.len() <= LONGEST_TEXT)?);
        for operand in self.function.operands(op) {
            let (before, from) = rest.split_at(rest.find('%')?);
            pieces.push(before.into());
            rest = from.strip_prefix(&written(self.names[*operand]))?;
        }
        pieces.push(rest.into());
        (!rest.contains('%')).then_some(pieces)
    }
}
