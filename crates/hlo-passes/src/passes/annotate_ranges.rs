//! Writes what the range analysis found on the ops, for people to read. Nothing reads it back.

use hlo_analysis::{Fact, Ranges};
use hlo_ir::{Attribute, Function, Module, Op, OpKind, names};

use crate::{Options, Pass, PassError, for_each_function};

pub struct AnnotateRanges;

impl Pass for AnnotateRanges {
    fn run(&self, module: &mut Module, options: &Options) -> Result<(), PassError> {
        let ranges = Ranges::of(module, options.fp);
        for_each_function(module, |function| {
            let found = |op| {
                let note = describe(function, op, &ranges[function.name()]);
                (op, note.map(|note| Attribute::String(note.into_bytes().into())))
            };
            let mut notes: Vec<_> = function.walk(function.body()).map(found).collect();
            notes.retain(|(op, note)| function.op_attributes(*op).get(names::RANGE) != note.as_ref());
            for (op, note) in notes {
                match note {
                    Some(note) => _ = function.op_attributes_mut(op).insert(names::RANGE, note),
                    None => _ = function.op_attributes_mut(op).remove(names::RANGE),
                }
            }
            Ok(())
        })
    }
}

/// `None` for a constant, and where the types say it all.
fn describe(function: &Function, op: Op, ranges: &Ranges) -> Option<String> {
    let facts = function.results(op).map(|result| ranges.get(function, result));
    let is_news = function.results(op).any(|result| ranges.get(function, result) != Fact::of_type(function.ty(result)));
    let is_plain = !matches!(function.kind(op), OpKind::Constant(_) | OpKind::Unknown(_));
    (is_news && is_plain).then(|| facts.map(|fact| fact.to_string()).collect::<Vec<_>>().join("; "))
}
