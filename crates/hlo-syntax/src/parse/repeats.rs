//! Most lines of a large program differ from some earlier line only in their values. Each such op is read once.
//!
//! Any doubt about a line leaves it to the grammar, so every error comes from there.

use std::ops::Range;

use hlo_ir::{Dictionary, Location, NewOp, OpKind, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::op::Draft;
use super::token::skip_trivia;
use super::{Parser, Result};

/// These bound what a program that does not repeat itself pays.
const LONGEST_LINE: usize = 512;
const MOST_REMEMBERED: usize = 1 << 13;

const LOCATION: &str = "loc(";

#[derive(Default)]
pub(super) struct Repeats {
    by_key: FxHashMap<Box<[u8]>, Remembered>,
    /// All that decides how the current line reads: its surroundings, and its text without the names of its values.
    key: Vec<u8>,
}

struct Remembered {
    /// Where the op's name is in its line.
    name: Range<usize>,
    kind: OpKind,
    attributes: Dictionary,
    operand_types: Vec<Type>,
    result_type: Type,
}

impl Repeats {
    pub fn forget(&mut self) {
        self.by_key = FxHashMap::default();
    }
}

impl<'a> Parser<'a> {
    /// What [`Self::drafted_op`] gives for an op with results, which is a copy if its line has been met before.
    pub(super) fn repeated_op(&mut self) -> Result<(&'a str, NewOp)> {
        let (start, mut operands) = (self.rest, SmallVec::new());
        let after = self.line(&mut operands);
        if let Some(after) = after
            && let Some(known) = self.repeats.by_key.get(&self.repeats.key[..])
            && operands.iter().zip(&known.operand_types).all(|(operand, ty)| self.function.ty(*operand) == ty)
        {
            self.rest = after;
            let copy = NewOp {
                kind: known.kind.clone(),
                operands,
                result_types: [known.result_type.clone()].into(),
                regions: Vec::new(),
                attributes: known.attributes.clone(),
                location: Location::default(),
            };
            return Ok((&start[known.name.clone()], copy));
        }

        self.rest = start;
        let has_results = true;
        let (name, kind, draft) = self.drafted_op(has_results)?;
        if after.is_some_and(|after| after.len() == self.rest.len())
            && let [result_type] = &draft.result_types[..]
            && is_settled_by_line(&draft, operands.len())
            && self.repeats.by_key.len() < MOST_REMEMBERED
        {
            let name_start = (self.span(name).start - self.span(start).start) as usize;
            let remembered = Remembered {
                name: name_start..name_start + name.len(),
                kind: kind.clone(),
                attributes: draft.attributes.clone(),
                operand_types: self.function.types(&operands),
                result_type: result_type.clone(),
            };
            self.repeats.by_key.insert(self.repeats.key[..].into(), remembered);
        }
        Ok((name, draft.finish(kind)))
    }

    /// Makes the key of the text up to the next location or line, and finds the values in it. Gives what follows, and
    /// leaves `rest` anywhere.
    fn line(&mut self, values: &mut SmallVec<[Value; 4]>) -> Option<&'a str> {
        let start = self.rest;
        let mut text = &start[..memchr::memchr(b'\n', &start.as_bytes()[..start.len().min(LONGEST_LINE)])?];
        if text.trim_ascii_end().ends_with(')') {
            text = text.rsplit_once(LOCATION).map_or(text, |(before, _)| before);
        }
        // Any other token might go on with the op.
        let after = skip_trivia(&start[text.len()..]);
        if !after.starts_with('%') && !after.starts_with(LOCATION) {
            return None;
        }

        let [low, high] = (self.depth as u16).to_le_bytes();
        self.repeats.key.clear();
        self.repeats.key.extend_from_slice(&[low, high, after.as_bytes()[0]]);
        loop {
            let unread = text.as_bytes().get(start.len() - self.rest.len()..)?;
            let Some(sigil) = memchr::memchr(b'%', unread) else {
                self.repeats.key.extend_from_slice(unread);
                return Some(after);
            };
            self.repeats.key.extend_from_slice(&unread[..=sigil]);
            self.rest = &self.rest[sigil..];
            values.push(self.operand().ok()?.value);
        }
    }
}

/// Whether an op took each of the `values` in its line as an operand, in order, and defined none of its own.
fn is_settled_by_line(draft: &Draft, values: usize) -> bool {
    draft.regions.is_empty()
        && draft.operands.len() == values
        && draft.operands.is_sorted_by(|a, b| a.name.as_ptr() < b.name.as_ptr())
}
