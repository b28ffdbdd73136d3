//! The custom forms of `scf`'s branches and loops, and of `shape.assuming`. `print::structured_control` writes them.

use hlo_ir::ops::{Core, CoreOp, Types};
use hlo_ir::{Attribute, Dictionary, ElementType, NewOp, OpKind, Position, Region, Trait, Type};
use nom::sequence::terminated;

use super::op::Draft;
use super::scope::{Argument, Operand};
use super::token::{self, integer, keyword, punctuation};
use super::{Parser, Result};

impl<'a> Parser<'a> {
    pub(super) fn structured_form(&mut self, name: &str, op: CoreOp, draft: &mut Draft<'a>) -> Result<()> {
        match op {
            CoreOp::While => return self.scf_while(draft),
            CoreOp::IndexSwitch => return self.index_switch(name, draft),
            CoreOp::For => self.scf_for(name, draft)?,
            _ => {
                draft.operands.push(self.operand()?);
                draft.result_types = self.arrow_types()?;
                draft.regions.push(self.yielding_region(name, op, &[])?);
            }
        }
        if op == CoreOp::If {
            let has_else = self.eat_keyword("else");
            draft.regions.push(if has_else {
                self.yielding_region(name, op, &[])?
            } else {
                self.function.new_region()
            });
        }
        self.optional_entries_into(&mut draft.attributes)
    }

    /// `-> A`, `-> (A, B)`, or nothing.
    fn arrow_types(&mut self) -> Result<Types> {
        if !self.eat("->") {
            return Ok(Types::new());
        }
        if self.at("(") { self.type_list() } else { self.commas(Self::ty) }
    }

    /// A region of the op `owner`, which may leave out a terminator that gives nothing.
    fn yielding_region(&mut self, name: &str, owner: CoreOp, arguments: &[Argument<'a>]) -> Result<Region> {
        let region = self.region(arguments)?;
        let ends = |kind: &OpKind| kind.has(Trait::Terminator);
        if !self.function.last_op(region).is_some_and(|last| ends(self.function.kind(last))) {
            let terminator = Core { op: owner.implied_terminator(), properties: Dictionary::default() };
            let terminator = NewOp::new(terminator, &[], []).at(&self.span(name).into());
            self.function.insert(Position::EndOf(region), terminator);
        }
        Ok(region)
    }

    /// `%index {attributes} -> types case 2 { ops } default { ops }`. The default is the op's first region.
    fn index_switch(&mut self, name: &str, draft: &mut Draft<'a>) -> Result<()> {
        draft.operands.push(self.operand()?);
        self.optional_entries_into(&mut draft.attributes)?;
        draft.result_types = self.arrow_types()?;
        let mut cases = Vec::new();
        while self.eat_keyword("case") {
            cases.push(self.read(integer)?);
            draft.regions.push(self.yielding_region(name, CoreOp::IndexSwitch, &[])?);
        }
        draft.attributes.put("cases", &cases);
        self.read(keyword("default"))?;
        draft.regions.insert(0, self.yielding_region(name, CoreOp::IndexSwitch, &[])?);
        Ok(())
    }

    /// `%i = %first to %limit step %step iter_args(%state = %start) -> (types) : type { ops }`
    fn scf_for(&mut self, name: &str, draft: &mut Draft<'a>) -> Result<()> {
        if self.eat_keyword("unsigned") {
            draft.attributes.insert("unsignedCmp", Attribute::Unit);
        }
        let (counter, first) = self.binding()?;
        draft.operands.push(first);
        for word in ["to", "step"] {
            self.read(keyword(word))?;
            draft.operands.push(self.operand()?);
        }
        let mut bindings = vec![(counter, first)];
        if self.eat_keyword("iter_args") {
            bindings.extend(self.list::<_, Vec<_>>("(", Self::binding, ")")?);
            draft.operands.extend(bindings[1..].iter().map(|(_, start)| *start));
            let start = self.rest;
            draft.result_types = self.arrow_types()?;
            self.check_uses(&draft.operands[3..], &draft.result_types, start)?;
        }
        let counter_type = if self.eat(":") { self.ty()? } else { Type::scalar(ElementType::Index) };
        self.check_use(&first, &counter_type)?;
        draft.regions.push(self.yielding_region(name, CoreOp::For, &self.bound_arguments(&bindings))?);
        Ok(())
    }

    /// `(%state = %start) : (types) -> types { ops } do { ^bb0(arguments): ops } attributes {...}`
    fn scf_while(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        let bindings: Vec<_> = if self.at("(") { self.list("(", Self::binding, ")")? } else { Vec::new() };
        draft.operands = bindings.iter().map(|(_, start)| *start).collect();
        self.expect(":")?;
        let (start, inputs);
        (start, (inputs, draft.result_types)) = (self.rest, self.function_type()?);
        self.check_uses(&draft.operands, &inputs, start)?;
        draft.regions.push(self.region(&self.bound_arguments(&bindings))?);
        self.read(keyword("do"))?;
        draft.regions.push(self.region(&[])?);
        self.keyword_entries_into(&mut draft.attributes)
    }

    /// `%name = %start`
    pub(super) fn binding(&mut self) -> Result<(&'a str, Operand<'a>)> {
        Ok((self.read(terminated(token::value_name, punctuation("=")))?, self.operand()?))
    }

    /// Each name has the type of the value that it starts with.
    fn bound_arguments(&self, bindings: &[(&'a str, Operand<'a>)]) -> Vec<Argument<'a>> {
        let argument = |&(name, start): &(&'a str, Operand)| Argument {
            name,
            ty: self.function.ty(start.value).clone(),
            location: self.span(name).into(),
        };
        bindings.iter().map(argument).collect()
    }
}
