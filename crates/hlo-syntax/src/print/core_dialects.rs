//! The custom forms of `arith`, `shape` and `tensor`, as the op table lays them out. `parse::core_dialects` reads them.

use hlo_ir::ops::{Core, Piece, ROUNDING_MODES};
use hlo_ir::{Attribute, DYNAMIC, Op, Type, Value};

use super::Printer;
use super::attribute::unless_empty;
use super::text::{Text, commas, put};

impl Printer<'_> {
    pub(super) fn core_form(&self, op: Op, core: &Core, depth: usize, out: &mut String) {
        let (function, mut rest) = (self.function, self.function.operands(op));
        let mut take = |count: usize| rest.split_off(..count.min(rest.len())).unwrap_or_default();
        let mut previous = None;
        for &piece in core.op.form() {
            let property = piece.property().and_then(|name| core.properties.get(name));
            match (piece, property) {
                (Piece::Structured(_), _) => self.structured_form(op, core, depth, out),
                (Piece::Word(word), _) => put!(out, if word == "," { "" } else { " " }, word),
                (Piece::Operand, _) => put!(out, " ", self.values(take(1))),
                (Piece::Operands, _) => put!(out, " ", self.values(take(usize::MAX))),
                (Piece::TypedOperands, _) => match take(usize::MAX) {
                    [] => {}
                    values => put!(out, " ", self.values(values), " : ", self.types(values)),
                },
                (Piece::Parenthesized, _) => put!(out, "(", self.values(take(1)), ")"),
                (Piece::Enclosed(open, close), _) => put!(out, open, self.values(take(usize::MAX)), close),
                (Piece::DynamicSizes, _) => match take(usize::MAX) {
                    [] => {}
                    sizes => put!(out, "[", self.values(sizes), "]"),
                },
                (Piece::Mixed(_), Some(Attribute::Array(_, entries))) => {
                    put!(out, if previous == Some(Piece::Operand) { "[" } else { " [" });
                    for (place, &entry) in entries.iter().enumerate() {
                        put!(out, if place == 0 { "" } else { ", " });
                        if entry == DYNAMIC { put!(out, self.values(take(1))) } else { put!(out, entry) }
                    }
                    put!(out, "]");
                }
                (Piece::Attributes, _) => put!(out, self.attributes(op)),
                (Piece::Extents, Some(Attribute::Dense(extents))) => {
                    let extents = commas(extents.elements().map(|extent| extent.to_int()));
                    put!(out, " ", unless_empty(" ", function.op_attributes(op)), "[", extents, "]");
                }
                (Piece::TypeOf(place), _) => put!(out, " ", commas(self.operand_types(op).nth(place))),
                (Piece::OperandTypes, _) => put!(out, " ", commas(self.operand_types(op))),
                (Piece::ResultTypes, _) => put!(out, " ", self.result_types(op)),
                (Piece::FunctionType, _) => put!(out, " ", self.functional_type(op)),
                (Piece::ConditionType, _) => {
                    let shaped = self.operand_types(op).take(1).filter(|ty| Type::as_scalar(ty).is_none());
                    shaped.for_each(|ty| put!(out, " ", ty, ","));
                }
                (_, Some(value)) => spell_property(core, piece, value, out),
                (_, None) => {}
            }
            previous = Some(piece);
        }
    }

    pub(super) fn values(&self, values: &[Value]) -> impl Text {
        commas(values.iter().map(|value| self.names[*value]))
    }

    pub(super) fn types(&self, values: &[Value]) -> impl Text {
        commas(values.iter().map(|value| self.function.ty(*value)))
    }

    pub(super) fn result_types(&self, op: Op) -> impl Text {
        commas(self.function.results(op).map(|result| self.function.ty(result)))
    }
}

fn spell_property(core: &Core, piece: Piece, value: &Attribute, out: &mut String) {
    let case = |words| piece.property().and_then(|name| core.case(name, words)).unwrap_or_default();
    match (piece, value) {
        (Piece::Predicate(words), _) => put!(out, " ", case(words)),
        (Piece::Rounding, _) => put!(out, " ", case(ROUNDING_MODES)),
        (Piece::Flags { is_optional, .. }, Attribute::Opaque(text)) if is_optional || !text.ends_with("<none>") => {
            put!(out, " ", text.trim_start_matches("#arith."));
        }
        (Piece::Flag(word, _), _) => put!(out, " ", word),
        (Piece::Property(_), _) => put!(out, " ", value),
        (Piece::Size, Attribute::Scalar(size)) => put!(out, " ", size.to_int()),
        (Piece::Axis, Attribute::Scalar(axis)) => put!(out, " dim(", axis.to_int(), ")"),
        _ => {}
    }
}
