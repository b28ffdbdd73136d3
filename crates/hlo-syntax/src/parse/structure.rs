//! The custom forms of tuples, casts, dynamic shapes and Shardy's ops. `print::structure` writes them.

use std::sync::Arc;

use hlo_ir::ops::{ManualAxes, MeshAxes, OpSpec, PropagationBarrier, Sharding, Shardings, TypeSyntax};
use hlo_ir::{Attribute, Type};
use nom::Parser as _;
use nom::error::context;
use nom::sequence::{delimited, preceded};

use super::op::Draft;
use super::scope::Argument;
use super::token::{self, Grammar, bracketed, identifier, integer, integer_list, keyword, punctuation};
use super::{Parser, Result};

impl<'a> Parser<'a> {
    pub(super) fn structural_form(&mut self, name: &str, spec: &OpSpec, draft: &mut Draft<'a>) -> Result<()> {
        let types = match spec.name {
            "arith.constant" => return self.arith_constant(draft),
            "tensor.cast" => return self.cast(draft),
            "stablehlo.tuple" => return self.tuple(draft),
            "sdy.mesh" => return self.mesh(draft),
            "stablehlo.create_token" | "stablehlo.replica_id" | "stablehlo.partition_id" => TypeSyntax::Result,
            "sdy.manual_computation" => self.manual_computation(draft)?,
            "sdy.named_computation" => self.named_computation(draft)?,
            _ => self.operands_and_clause(name, spec, draft)?,
        };
        self.attributes_and_types(draft, types)
    }

    /// The forms that have one clause between their operands and their attributes.
    fn operands_and_clause(&mut self, name: &str, spec: &OpSpec, draft: &mut Draft<'a>) -> Result<TypeSyntax> {
        self.bare_operands(draft)?;
        let attributes = &mut draft.attributes;
        Ok(match spec.name {
            "stablehlo.get_tuple_element" => {
                let index = context("an index", integer.map_opt(|index| i32::try_from(index).ok()));
                attributes.put("index", &self.read(delimited(punctuation("["), index, punctuation("]")))?);
                TypeSyntax::Functional
            }
            "stablehlo.dynamic_broadcast_in_dim" => {
                let axes = self.read(preceded((punctuation(","), label("dims")), integer_list))?;
                attributes.put("broadcast_dimensions", &axes);
                TypeSyntax::Functional
            }
            "sdy.sharding_constraint" | "sdy.reshard" => {
                attributes.put("sharding", &Sharding(self.unread_text()?));
                TypeSyntax::Same
            }
            "sdy.sharding_group" => {
                attributes.put("group_id", &self.read(preceded(label("group_id"), integer))?);
                TypeSyntax::Operands
            }
            "sdy.propagation_barrier" => {
                let find = |name| PropagationBarrier::DIRECTIONS.iter().position(|known| *known == name);
                let direction = context("NONE, FORWARD or BACKWARD", identifier.map_opt(find));
                let direction = self.read(preceded(label("allowed_direction"), direction))?;
                attributes.put("allowed_direction", &(direction as i32));
                TypeSyntax::Same
            }
            _ => return Err(self.only_generic(name)),
        })
    }

    fn arith_constant(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        self.optional_entries_into(&mut draft.attributes)?;
        let start = self.rest;
        if token::number(start).is_err() && !self.at("true") && !self.at("false") {
            return self.constant(draft);
        }
        let value = self.attribute()?;
        let Attribute::Scalar(number) = value else {
            return Err(self.error(self.since(start), "expected a number of a type that StableHLO has"));
        };
        draft.result_types.push(Type::scalar(number.ty()));
        draft.attributes.insert("value", value);
        Ok(())
    }

    /// `%a : A to B`
    fn cast(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        draft.operands.push(self.operand()?);
        self.attributes_and_types(draft, TypeSyntax::Operands)?;
        self.read(keyword("to"))?;
        draft.result_types.push(self.ty()?);
        Ok(())
    }

    /// `%a, %b : tuple<A, B>`
    fn tuple(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        self.bare_operands(draft)?;
        self.optional_entries_into(&mut draft.attributes)?;
        self.expect(":")?;
        let start = self.rest;
        let Type::Tuple(members) = self.ty()? else { return Err(self.expected_at(start, "a tuple type")) };
        self.check_uses(&draft.operands, &members, start)?;
        draft.result_types.push(Type::Tuple(members));
        Ok(())
    }

    /// `@name = <["x"=2]>`
    fn mesh(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        draft.attributes.put("sym_name", &self.read(token::symbol)?);
        self.expect("=")?;
        draft.attributes.put("mesh", &MeshAxes(self.unread_text()?));
        self.optional_entries_into(&mut draft.attributes)
    }

    /// `(%a) in_shardings=[...] out_shardings=[...] manual_axes={...} (%b: T) { ops }`
    fn manual_computation(&mut self, draft: &mut Draft<'a>) -> Result<TypeSyntax> {
        self.sharded_operands(draft)?;
        self.read(label("manual_axes"))?;
        draft.attributes.put("manual_axes", &ManualAxes(self.unread_text()?));
        self.body_with_arguments(draft)
    }

    /// `<"name">(%a) in_shardings=[...] out_shardings=[...] (%b: T) { ops }`
    fn named_computation(&mut self, draft: &mut Draft<'a>) -> Result<TypeSyntax> {
        let name = self.read(delimited(punctuation("<"), token::string, punctuation(">")))?;
        draft.attributes.insert("name", Attribute::String(name.into()));
        self.sharded_operands(draft)?;
        self.body_with_arguments(draft)
    }

    fn sharded_operands(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        draft.operands = self.list("(", Self::operand, ")")?;
        for name in ["in_shardings", "out_shardings"] {
            if self.eat_keyword(name) {
                self.expect("=")?;
                draft.attributes.put(name, &Shardings(self.unread_text()?));
            }
        }
        Ok(())
    }

    fn body_with_arguments(&mut self, draft: &mut Draft<'a>) -> Result<TypeSyntax> {
        let arguments: Vec<Argument> = self.list("(", Self::argument, ")")?;
        draft.regions.push(self.region(&arguments)?);
        Ok(TypeSyntax::Functional)
    }

    /// A pair of brackets and all between them.
    fn unread_text(&mut self) -> Result<Arc<str>> {
        self.read(token::token(bracketed)).and_then(|text| self.spelt_out(text))
    }
}

/// `name=`
fn label<'a>(name: &'static str) -> impl Grammar<'a, ()> {
    preceded(keyword(name), punctuation("="))
}
