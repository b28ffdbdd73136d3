//! Ops and regions: what every op shares, the generic form, and the custom forms that the op table describes.

use hlo_ir::ops::{Syntax, TypeSyntax};
use hlo_ir::{Dictionary, Op, OpKind, Region, Type, Value};
use rayon::prelude::*;

use super::Printer;
use super::attribute::{field_value, unless_empty};
use super::repeats::Repeats;
use super::text::{Text, commas, function_type, new_line, put, written};
use super::unknown::hides_type;

/// The ops of a function's own body are written in parallel, in rounds, so that little text is held twice.
const BODY_DEPTH: usize = 2;
const OPS_PER_TASK: usize = 2048;
const TASKS_PER_ROUND: usize = 8;

impl<'a> Printer<'a> {
    pub(super) fn ops(&self, region: Region, depth: usize, out: &mut String) {
        let mut ops = self.function.ops(region);
        // Locations are numbered as they are met.
        let in_turn = if depth <= BODY_DEPTH && self.style.locations.is_none() { OPS_PER_TASK } else { usize::MAX };
        self.lines(ops.by_ref().take(in_turn), depth, out);

        let task = |ops: &[Op]| written(|out: &mut String| self.lines(ops.iter().copied(), depth, out));
        let mut texts = Vec::new();
        for round in ops.collect::<Vec<_>>().chunks(OPS_PER_TASK * TASKS_PER_ROUND) {
            texts = rayon::join(|| out.extend(texts), || round.par_chunks(OPS_PER_TASK).map(task).collect()).1;
        }
        out.extend(texts);
    }

    pub(super) fn lines(&self, ops: impl Iterator<Item = Op>, depth: usize, out: &mut String) {
        let mut repeats = Repeats::default();
        ops.for_each(|op| self.line(op, depth, &mut repeats, out));
    }

    fn line(&self, op: Op, depth: usize, repeats: &mut Repeats<'a>, out: &mut String) {
        put!(out, new_line(depth));
        self.result_names(op, out);
        let location = self.style.trailing(self.function.op_location(op));
        self.op_or_repeat(op, depth, repeats, out);
        put!(out, location.as_str());
    }

    /// `{ ops }`, for a region whose arguments were named before it.
    pub(super) fn region(&self, region: Region, depth: usize) -> impl Text {
        move |out: &mut String| {
            put!(out, "{");
            self.ops(region, depth + 1, out);
            put!(out, new_line(depth), "}");
        }
    }

    fn result_names(&self, op: Op, out: &mut String) {
        let mut results = self.function.results(op);
        let count = results.len();
        if count > 1 && self.names[self.function.result(op)].index.is_none() {
            return put!(out, commas(results.map(|result| self.names[result])), " = ");
        }
        let Some(mut name) = results.next().map(|first| self.names[first]) else { return };
        name.index = None;
        if count == 1 { put!(out, name, " = ") } else { put!(out, name, ":", count, " = ") }
    }

    pub(super) fn op(&self, op: Op, depth: usize, out: &mut String) {
        let function = self.function;
        if self.style.vhlo.is_some() && hlo_vhlo::has_vhlo_types(function, op) {
            return self.vhlo_op(op, depth, out);
        }
        // A module that has not been verified may hold an op that its custom form cannot spell.
        let spec = function.kind(op).spec().filter(|spec| {
            spec.operands.contains(&function.operands(op).len()) && spec.regions.contains(&function.regions(op).len())
        });
        match spec.filter(|_| !self.style.is_generic).map(|spec| (spec.name, spec.syntax)) {
            Some((name, Syntax::Keywords(keywords, types))) => {
                put!(out, self.short_name(op, name));
                self.keyword_form(op, keywords, types, out);
            }
            Some((_, Syntax::Special)) if self.is_loop_of_mixed_types(op) || self.is_constant_of_hidden_type(op) => {
                self.generic_form(op, depth, out)
            }
            Some((name, Syntax::Special)) => {
                put!(out, self.short_name(op, name));
                self.special_form(op, depth, out);
            }
            Some((_, Syntax::Generic)) => self.generic_form(op, depth, out),
            None => self.unknown_form(op, depth, out),
        }
    }

    /// The custom form of a loop gives one type to each part of its state, though sizes may be dynamic only in places.
    fn is_loop_of_mixed_types(&self, op: Op) -> bool {
        let function = self.function;
        let differs = |values: &[Value]| !values.iter().map(|value| function.ty(*value)).eq(self.operand_types(op));
        matches!(function.kind(op), OpKind::While(_))
            && (differs(&function.results(op).collect::<Vec<_>>())
                || function.regions(op).iter().any(|region| differs(function.arguments(*region))))
    }

    fn is_constant_of_hidden_type(&self, op: Op) -> bool {
        matches!(self.function.kind(op), OpKind::ArithConstant(it) if hides_type(self.function, op, &it.value))
    }

    /// Directly in a function's body, the ops of `func` go without that prefix.
    fn short_name(&self, op: Op, name: &'static str) -> &'static str {
        name.strip_prefix("func.").filter(|_| self.function.parent(op) == Some(self.function.body())).unwrap_or(name)
    }

    pub(super) fn generic_form(&self, op: Op, depth: usize, out: &mut String) {
        let (kind, regions) = (self.function.kind(op), self.function.regions(op));
        put!(out, "\"", kind.name(), "\"(", self.operands(op), ")");
        let properties = kind.properties();
        if !properties.is_empty() {
            put!(out, " <", &properties, ">");
        }
        if !regions.is_empty() {
            put!(out, " (", commas(regions.iter().map(|region| self.labelled_region(*region, depth))), ")");
        }
        put!(out, self.attributes(op), " : ", self.functional_type(op));
    }

    /// `{ ^bb0(arguments): ops }`
    pub(super) fn labelled_region(&self, region: Region, depth: usize) -> impl Text {
        move |out: &mut String| {
            put!(out, "{");
            let arguments = self.function.arguments(region);
            if !arguments.is_empty() {
                put!(out, new_line(depth), "^bb0(", commas(arguments.iter().map(|value| self.argument(*value))), "):");
            }
            self.ops(region, depth + 1, out);
            put!(out, new_line(depth), "}");
        }
    }

    fn keyword_form(&self, op: Op, keywords: &[(&str, &str)], types: TypeSyntax, out: &mut String) {
        let has_operands = !self.function.operands(op).is_empty();
        match (types, has_operands) {
            (TypeSyntax::Pairwise, false) => return put!(out, self.attributes(op), "()"),
            (TypeSyntax::Pairwise, true) => put!(out, self.attributes(op), " ", self.operands(op)),
            (TypeSyntax::Operands, false) => return self.empty_return(op, out),
            (TypeSyntax::Operands, true) if self.function.kind(op).name() == "func.return" => {
                put!(out, self.attributes(op), " ", self.operands(op));
            }
            _ => {
                put!(out, " ", self.operands(op));
                self.keywords(op, keywords, if has_operands { ", " } else { "" }, out);
                put!(out, self.attributes(op));
            }
        }
        put!(out, " : ");
        self.op_types(op, types, out);
    }

    /// Upstream leaves a space after a `stablehlo.return` of nothing.
    fn empty_return(&self, op: Op, out: &mut String) {
        put!(out, if self.function.kind(op).name() == "stablehlo.return" { " " } else { "" }, self.attributes(op));
    }

    fn keywords(&self, op: Op, keywords: &[(&str, &str)], mut separator: &str, out: &mut String) {
        let properties = if keywords.is_empty() { Dictionary::default() } else { self.function.kind(op).properties() };
        for (word, value) in keywords.iter().filter_map(|(word, name)| Some((*word, properties.get(name)?))) {
            put!(out, separator, word, " = ", field_value(value));
            separator = ", ";
        }
    }

    pub(super) fn op_types(&self, op: Op, syntax: TypeSyntax, out: &mut String) {
        let function = self.function;
        let mut operands = self.operand_types(op);
        let result = (function.results(op).len() == 1).then(|| function.ty(function.result(op)));
        match (syntax, result) {
            (TypeSyntax::Operands | TypeSyntax::Pairwise, _) => put!(out, commas(operands)),
            (TypeSyntax::Result, Some(result)) => put!(out, result),
            (TypeSyntax::Arrow, Some(result)) => put!(out, commas(operands), " -> ", result),
            (TypeSyntax::Same, Some(result)) if operands.all(|ty| ty == result) => put!(out, result),
            (TypeSyntax::Complex, Some(result)) if operands.all(|ty| is_part_of(ty, result)) => put!(out, result),
            (TypeSyntax::Select, Some(result)) if self.operand_types(op).skip(1).all(|ty| ty == result) => {
                put!(out, commas(operands.take(2)));
            }
            _ => put!(out, self.functional_type(op)),
        }
    }

    pub(super) fn operand_types(&self, op: Op) -> impl Iterator<Item = &Type> {
        self.function.operands(op).iter().map(|operand| self.function.ty(*operand))
    }

    pub(super) fn functional_type(&self, op: Op) -> impl Text {
        function_type(self.operand_types(op), self.function.results(op).map(|result| self.function.ty(result)))
    }

    pub(super) fn operands(&self, op: Op) -> impl Text {
        self.values(self.function.operands(op))
    }

    /// `%name: type`
    pub(super) fn argument(&self, value: Value) -> impl Text {
        move |out: &mut String| {
            put!(out, self.names[value], ": ", self.function.ty(value), self.argument_location(value))
        }
    }

    pub(super) fn argument_location(&self, value: Value) -> impl Text {
        move |out: &mut String| {
            if let Some(locations) = self.style.locations {
                put!(out, locations.of_argument(self.function.value_location(value)).as_str());
            }
        }
    }

    /// The attributes that are not the op's own, after a space.
    pub(super) fn attributes(&self, op: Op) -> impl Text {
        unless_empty(" ", self.function.op_attributes(op))
    }
}

fn is_part_of(part: &Type, whole: &Type) -> bool {
    let tensors = part.as_tensor().zip(whole.as_tensor());
    tensors.is_some_and(|(part, whole)| {
        part.shape() == whole.shape() && part.element().as_complex() == Some(whole.element())
    })
}
