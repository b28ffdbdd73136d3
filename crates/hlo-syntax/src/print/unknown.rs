//! Ops that are not in the op table, in the form that they were read in.

use hlo_ir::{Attribute, Function, Op, OpKind};

use super::Printer;
use super::text::{commas, put};

impl Printer<'_> {
    pub(super) fn unknown_form(&self, op: Op, depth: usize, out: &mut String) {
        let OpKind::Unknown(unknown) = self.function.kind(op) else { return self.generic_form(op, depth, out) };
        match (&unknown.custom, unread_constant(self.function, op)) {
            // Only the op's own dialect knows the attributes that its clauses stand for.
            (Some(form), _) if !self.style.is_generic || !form.clauses.is_empty() => {
                let space = |is_needed| if is_needed { " " } else { "" };
                put!(out, &*unknown.name, space(!self.function.operands(op).is_empty()), self.operands(op));
                put!(out, space(!form.clauses.is_empty() && !form.clauses.starts_with(',')), &*form.clauses);
                put!(out, self.attributes(op), " : ");
                if form.is_cast {
                    put!(out, commas(self.operand_types(op)), " to ", self.function.ty(self.function.result(op)));
                } else {
                    self.op_types(op, form.types, out);
                }
            }
            (_, Some(value)) if !self.style.is_generic => put!(out, &*unknown.name, self.attributes(op), " ", value),
            _ => self.generic_form(op, depth, out),
        }
    }
}

/// The value of a `stablehlo.constant` whose literal was kept as text, if that alone spells the op.
pub(super) fn unread_constant(function: &Function, op: Op) -> Option<&Attribute> {
    let OpKind::Unknown(unknown) = function.kind(op) else { return None };
    let is_constant = &*unknown.name == "stablehlo.constant" && function.results(op).len() == 1;
    let is_bare = function.operands(op).is_empty() && function.regions(op).is_empty();
    let value = unknown.properties.get("value").filter(|value| is_constant && is_bare && value.is_unread_literal())?;
    (!hides_type(function, op, value)).then_some(value)
}

/// Whether `value` was kept as text, and does not end with the type of the constant `op`.
pub(super) fn hides_type(function: &Function, op: Op, value: &Attribute) -> bool {
    let Attribute::Opaque(text) = value else { return false };
    let mut ending = String::new();
    put!(&mut ending, ": ", function.ty(function.result(op)));
    !text.ends_with(&ending)
}
