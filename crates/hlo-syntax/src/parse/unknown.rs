//! Ops that are newer than the op table, or of another dialect, in the custom forms that most ops have.

use hlo_ir::ops::{CustomForm, OpSpec, TypeSyntax, Types, Unknown};
use hlo_ir::{Dictionary, Module, OpKind};
use nom::Parser as _;
use nom::branch::alt;
use nom::bytes::complete::{is_not, tag};
use nom::combinator::{not, recognize, verify};
use nom::multi::many0_count;
use nom::sequence::preceded;
use rustc_hash::FxHashSet;

use super::op::{Draft, find_spec};
use super::token::{self, Parsed, bracketed, punctuation, raw_string};
use super::{Parser, Result, SyntaxError};

impl<'a> Parser<'a> {
    /// `%a, %b, clauses {attributes} : types`
    pub(super) fn unknown_custom_op(&mut self, name: &str, has_results: bool, draft: &mut Draft<'a>) -> Result<OpKind> {
        if !name.contains('.') {
            return Err(self.unknown_op(name));
        }
        self.bare_operands(draft)?;
        let clauses = self.read(token::token(clauses)).and_then(|text| self.spelt_out(text))?;
        let is_usual = self.optional_entries_into(&mut draft.attributes).is_ok() && self.eat(":");
        if !is_usual {
            return Err(if self.rest.is_empty() { self.expected("`:`") } else { self.unknown_op(name) });
        }
        let start = self.rest;
        let mut form = CustomForm { clauses, types: TypeSyntax::Functional, is_cast: false };
        let (operand_types, result_types) = self.unknown_op_types(&mut form, has_results, draft.operands.len())?;
        // A region, or types that mean something else to this op.
        if self.at("{") || self.check_uses(&draft.operands, &operand_types, start).is_err() {
            return Err(self.unknown_op(name));
        }
        draft.result_types = result_types;
        Ok(Unknown { name: name.into(), properties: Dictionary::default(), custom: Some(form) }.into())
    }

    /// The types of the operands and of the results. `form` learns how they were spelt.
    fn unknown_op_types(
        &mut self,
        form: &mut CustomForm,
        has_results: bool,
        operands: usize,
    ) -> Result<(Types, Types)> {
        if self.at("(") {
            return self.function_type();
        }
        let listed: Types = self.commas(Self::ty)?;
        form.is_cast = self.eat_keyword("to");
        let types;
        (form.types, types) = if form.is_cast || self.eat("->") {
            (TypeSyntax::Arrow, (listed, Types::from_iter([self.ty()?])))
        } else if !has_results {
            (TypeSyntax::Operands, (listed, Types::new()))
        } else {
            (TypeSyntax::Same, (Types::from_elem(listed[0].clone(), operands), listed))
        };
        Ok(types)
    }
}

/// The rest of the line, up to the attributes or the types. It stops at a value, whose name would not be kept.
fn clauses(input: &str) -> Parsed<'_, &str> {
    let group = preceded(not(punctuation("{")), verify(bracketed, |group: &str| !group.contains('%')));
    let assigned = recognize((tag("= "), verify(bracketed, |group: &str| !group.contains('%'))));
    let plain = alt((is_not("<([{}\"%:=/\n"), tag("=")));
    recognize(many0_count(alt((raw_string, group, assigned, plain)))).parse(input)
}

/// A warning at the first use of each `stablehlo.` name that is not in the op table.
pub fn unknown_op_warnings(module: &Module) -> Vec<SyntaxError> {
    let (mut warnings, mut seen) = (Vec::new(), FxHashSet::default());
    for function in module.walk().flat_map(Module::functions) {
        for op in function.walk(function.body()) {
            if let OpKind::Unknown(unknown) = function.kind(op)
                && let Some(own_part) = unknown.name.strip_prefix("stablehlo.")
                && find_spec(&unknown.name).is_none()
                && seen.insert(own_part)
            {
                let known = OpSpec::all().filter_map(|spec| spec.name.strip_prefix("stablehlo."));
                let nearest = known.min_by_key(|known| strsim::osa_distance(own_part, known)).unwrap_or_default();
                let name = &unknown.name;
                let message =
                    format!("unknown op `{name}` passes through unchecked; did you mean `stablehlo.{nearest}`?");
                warnings.push(SyntaxError { message, span: function.op_location(op).span });
            }
        }
    }
    warnings
}
