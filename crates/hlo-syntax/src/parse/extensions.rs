//! The custom forms of `chlo`, `check` and `reduce_precision`. `print::extensions` writes them.

use hlo_ir::ops::{Scan, TypeSyntax, Types};
use hlo_ir::{Attribute, ElementType, Scalar};
use nom::Parser as _;
use nom::combinator::opt;
use nom::error::context;
use nom::sequence::{delimited, preceded};

use super::custom::clause;
use super::op::Draft;
use super::token::{identifier, integer, keyword, number, punctuation};
use super::{Parser, Result};

impl<'a> Parser<'a> {
    pub(super) fn chlo_form(&mut self, name: &str, draft: &mut Draft<'a>) -> Result<()> {
        match name {
            "chlo.constant" => self.constant(draft),
            "chlo.scan" => self.scan(draft),
            "chlo.top_k" => self.top_k(draft),
            _ => self.bare_operands(draft).and_then(|()| self.attributes_and_types(draft, TypeSyntax::Functional)),
        }
    }

    /// `(%a, k = 2, is_stable = false) : A -> (B, C)`
    fn top_k(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        self.expect("(")?;
        draft.operands.push(self.operand()?);
        draft.attributes.put("k", &self.read(preceded(clause("k"), integer))?);
        // The first is mhlo's.
        for name in ["largest", "is_stable"] {
            if self.read(opt(clause(name)))?.is_some() {
                draft.attributes.insert(name, self.attribute()?);
            }
        }
        self.expect(")")?;
        self.optional_entries_into(&mut draft.attributes)?;
        self.expect(":")?;
        let (start, operand) = (self.rest, self.ty()?);
        self.check_uses(&draft.operands, &[operand], start)?;
        self.expect("->")?;
        draft.result_types = self.list("(", Self::ty, ")")?;
        Ok(())
    }

    /// `(%a) inits (%b) dimension = 0 attributes {...} { ^bb0(...): ops } : types`
    fn scan(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        let inputs: Vec<_> = self.list("(", Self::operand, ")")?;
        self.read(keyword("inits"))?;
        let carries: Vec<_> = self.list("(", Self::operand, ")")?;
        draft.attributes.put("dimension", &self.read(preceded((keyword("dimension"), punctuation("=")), integer))?);
        draft.attributes.insert(Scan::OPERAND_COUNTS, Scan::counts(inputs.len(), carries.len()));
        draft.operands = inputs.iter().chain(&carries).copied().collect();
        self.keyword_entries_into(&mut draft.attributes)?;
        draft.regions.push(self.region(&[])?);
        self.attributes_and_types(draft, TypeSyntax::Functional)?;
        let outputs = draft.result_types.len().saturating_sub(carries.len());
        draft.attributes.insert(Scan::RESULT_COUNTS, Scan::counts(outputs, carries.len()));
        Ok(())
    }

    /// `%a, format = e8m7 : type`
    pub(super) fn reduce_precision(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        draft.operands.push(self.operand()?);
        let widths = identifier.map_opt(|format: &str| {
            let (exponent, mantissa) = format.strip_prefix('e')?.split_once('m')?;
            Some((exponent.parse::<i32>().ok()?, mantissa.parse::<i32>().ok()?))
        });
        let format = (punctuation(","), keyword("format"), punctuation("="));
        let (exponent, mantissa) = self.read(preceded(format, context("a format such as `e8m7`", widths)))?;
        draft.attributes.put("exponent_bits", &exponent);
        draft.attributes.put("mantissa_bits", &mantissa);
        self.attributes_and_types(draft, TypeSyntax::Same)
    }

    /// `%a, %b, bound = 1 : types`, or `%a, dense<...> : type, bound = 1`
    pub(super) fn check_form(&mut self, name: &str, draft: &mut Draft<'a>) -> Result<()> {
        self.bare_operands(draft)?;
        let has_constant = name.ends_with("_const");
        if has_constant {
            self.expect(",")?;
            draft.attributes.insert("value", self.attribute()?);
        }
        while let Some(bound) = self.read(opt(delimited(punctuation(","), identifier, punctuation("="))))? {
            let ty = if bound == "tolerance" { ElementType::F64 } else { ElementType::U64 };
            let number = self.read(number)?;
            let value: Scalar = self.scalar(number, ty)?;
            draft.attributes.insert(bound, Attribute::Scalar(value));
        }
        self.optional_entries_into(&mut draft.attributes)?;
        if has_constant {
            return Ok(());
        }
        self.expect(":")?;
        let start = self.rest;
        let mut types: Types = self.commas(Self::ty)?;
        types.resize(draft.operands.len().max(types.len()), types[0].clone());
        self.check_uses(&draft.operands, &types, start)
    }
}
