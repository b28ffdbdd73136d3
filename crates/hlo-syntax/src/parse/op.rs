//! Ops and regions: what every op shares, the generic form, and the custom forms that the op table describes.

use hlo_ir::ops::{OpSpec, Syntax, TypeSyntax, Types, Unknown};
use hlo_ir::{Dictionary, Location, NewOp, OpKind, Position, Region, Type};
use nom::Parser as _;
use nom::bytes::complete::is_not;
use nom::character::complete::char;
use nom::combinator::opt;
use nom::error::context;
use nom::sequence::delimited;
use smallvec::{SmallVec, smallvec};

use super::scope::{Argument, Operand};
use super::token::{self, Parsed, identifier, keyword, punctuation};
use super::{Parser, Result, SyntaxError, counted, mhlo, suggestion};

/// The ops of `func` and `builtin` may be written without that prefix.
pub(super) fn find_spec(name: &str) -> Option<&'static OpSpec> {
    let prefixed = || ["func", "builtin"].into_iter().find_map(|dialect| OpSpec::named(&format!("{dialect}.{name}")));
    OpSpec::named(name).or_else(prefixed)
}

/// The parts of an op that have been read so far.
#[derive(Default)]
pub(super) struct Draft<'a> {
    pub operands: SmallVec<[Operand<'a>; 4]>,
    /// The op's own attributes and any others, together.
    pub attributes: Dictionary,
    pub regions: Vec<Region>,
    pub result_types: Types,
}

impl Draft<'_> {
    pub fn finish(self, kind: OpKind) -> NewOp {
        NewOp {
            kind,
            operands: self.operands.iter().map(|operand| operand.value).collect(),
            result_types: self.result_types.into_iter().collect(),
            regions: self.regions,
            attributes: self.attributes,
            location: Location::default(),
        }
    }
}

type ResultNames<'a> = SmallVec<[(&'a str, usize); 1]>;

impl<'a> Parser<'a> {
    /// Reads one op, and adds it to the end of `region`.
    pub(super) fn op(&mut self, region: Region) -> Result<()> {
        let names = self.result_names()?;
        let has_results = !names.is_empty();
        let (name, new) = if has_results {
            self.repeated_op()?
        } else {
            self.drafted_op(has_results).map(|(name, kind, draft)| (name, draft.finish(kind)))?
        };
        self.add_op(region, &names, name, new)
    }

    /// Reads all between an op's results and its location, and gives its name as written and its parts.
    pub(super) fn drafted_op(&mut self, has_results: bool) -> Result<(&'a str, OpKind, Draft<'a>)> {
        let mut draft = Draft::default();
        let (name, kind) =
            if self.at("\"") { self.generic_op(&mut draft)? } else { self.custom_op(has_results, &mut draft)? };
        Ok((name, kind, draft))
    }

    fn result_names(&mut self) -> Result<ResultNames<'a>> {
        if !self.at("%") {
            return Ok(ResultNames::new());
        }
        let mut names = ResultNames::from([self.read(token::result_group)?]);
        while self.eat(",") {
            names.push(self.read(token::result_group)?);
        }
        self.expect("=")?;
        Ok(names)
    }

    fn add_op(&mut self, region: Region, names: &ResultNames<'a>, name: &str, mut new: NewOp) -> Result<()> {
        let (named, given) = (names.iter().map(|(_, count)| count).sum::<usize>(), new.result_types.len());
        if named != 0 && named != given {
            let message = format!("`{name}` gives {}, but has names for {named}", counted(given, "result"));
            return Err(self.error(names[0].0, message));
        }
        new.location = self.trailing_location(name)?;
        let op = self.function.insert(Position::EndOf(region), new);
        self.locate_implied_body(op);
        let mut results = self.function.results(op);
        names.iter().try_for_each(|(name, count)| self.define(name, results.by_ref().take(*count)))
    }

    fn build(&self, name: &str, spec: &OpSpec, draft: &mut Draft) -> Result<OpKind> {
        spec.read(&mut draft.attributes).map_err(|error| self.error(name, format!("`{}` {error}", spec.name)))
    }

    /// `"name"(operands) <{properties}> (regions) {attributes} : type`
    fn generic_op(&mut self, draft: &mut Draft<'a>) -> Result<(&'a str, OpKind)> {
        let name = self.read(quoted_op_name)?;
        draft.operands = self.list("(", Self::operand, ")")?;
        let mut properties = self.properties()?;
        if self.at("(") {
            draft.regions = self.list("(", |parser| parser.region(&[]), ")")?;
        }
        if OpSpec::named(name).is_some() || name.starts_with("vhlo.") {
            draft.attributes = std::mem::take(&mut properties);
        }
        self.attributes_and_types(draft, TypeSyntax::Functional)?;
        let current = self.upgrade(name, &mut draft.attributes)?;
        match OpSpec::named(&current) {
            Some(spec) => Ok((name, self.build(name, spec, draft)?)),
            None => Ok((name, Unknown { name: current.into(), properties, custom: None }.into())),
        }
    }

    /// `<{...}>`, if it comes next.
    pub(super) fn properties(&mut self) -> Result<Dictionary> {
        if !self.eat("<") {
            return Ok(Dictionary::default());
        }
        let properties = self.dictionary()?;
        self.expect(">")?;
        Ok(properties)
    }

    fn custom_op(&mut self, has_results: bool, draft: &mut Draft<'a>) -> Result<(&'a str, OpKind)> {
        let name = self.read(context("an op", identifier))?;
        let Some(spec) = find_spec(name).or_else(|| mhlo::spec_with_form_of(name)) else {
            return Ok((name, self.unknown_custom_op(name, has_results, draft)?));
        };
        match spec.syntax {
            Syntax::Keywords(keywords, types) => self.keyword_form(draft, keywords, types)?,
            Syntax::Special => self.special_form(name, spec, draft)?,
            Syntax::Generic => return Err(self.only_generic(name)),
        }
        let kind = self.build(name, spec, draft)?;
        Ok((name, if name.starts_with("mhlo.") { self.as_mhlo(name, &kind, &draft.regions) } else { kind }))
    }

    pub(super) fn unknown_op(&self, name: &str) -> SyntaxError {
        let hint = match suggestion(name, OpSpec::all().map(|spec| spec.name)) {
            Some(hint) => hint,
            None if name.contains('.') => format!("; it can pass through in the generic form, `\"{name}\"(...)`"),
            None => String::new(),
        };
        self.error(name, format!("unknown op `{name}`{hint}"))
    }

    pub(super) fn only_generic(&self, name: &str) -> SyntaxError {
        self.error(name, format!("`{name}` has only the generic form, `\"{name}\"(...)`"))
    }

    fn keyword_form(
        &mut self,
        draft: &mut Draft<'a>,
        keywords: &[(&'static str, &str)],
        types: TypeSyntax,
    ) -> Result<()> {
        if types == TypeSyntax::Pairwise {
            self.optional_entries_into(&mut draft.attributes)?;
            if self.eat("(") {
                return self.expect(")");
            }
        }
        self.bare_operands(draft)?;
        for (index, (word, attribute)) in keywords.iter().enumerate() {
            if index > 0 || !draft.operands.is_empty() {
                self.expect(",")?;
            }
            self.read((keyword(word), punctuation("=")))?;
            draft.attributes.insert(attribute, self.field_value()?);
        }
        self.attributes_and_types(draft, types)
    }

    /// `%a, %b`, or nothing. It leaves a comma that no operand follows.
    pub(super) fn bare_operands(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        while self.at("%") {
            draft.operands.push(self.operand()?);
            match punctuation(",").parse(self.rest) {
                Ok((rest, ())) if rest.starts_with('%') => self.rest = rest,
                _ => break,
            }
        }
        Ok(())
    }

    /// `{attributes} : types`, the end of most ops.
    pub(super) fn attributes_and_types(&mut self, draft: &mut Draft<'a>, syntax: TypeSyntax) -> Result<()> {
        self.optional_entries_into(&mut draft.attributes)?;
        if syntax == TypeSyntax::Operands && draft.operands.is_empty() {
            return Ok(());
        }
        self.expect(":")?;
        let start = self.rest;
        let (operand_types, result_types) = self.op_types(syntax, draft.operands.len())?;
        draft.result_types = result_types;
        self.check_uses(&draft.operands, &operand_types, start)
    }

    /// Checks operands against the types that were just read from `start`.
    pub(super) fn check_uses(&self, operands: &[Operand], types: &[Type], start: &'a str) -> Result<()> {
        if operands.len() != types.len() {
            let (operands, types) = (counted(operands.len(), "operand"), types.len());
            return Err(self.error(self.since(start), format!("the op has {operands}, but types for {types}")));
        }
        operands.iter().zip(types).try_for_each(|(operand, ty)| self.check_use(operand, ty))
    }

    /// The types of the operands and of the results.
    fn op_types(&mut self, syntax: TypeSyntax, operand_count: usize) -> Result<(Types, Types)> {
        if syntax == TypeSyntax::Functional || self.at("(") && syntax != TypeSyntax::Operands {
            return self.function_type();
        }
        if matches!(syntax, TypeSyntax::Operands | TypeSyntax::Pairwise) {
            let types: Types = self.commas(Self::ty)?;
            return Ok((types.clone(), if syntax == TypeSyntax::Pairwise { types } else { Types::new() }));
        }
        let start = self.rest;
        let first = self.ty()?;
        Ok(match syntax {
            TypeSyntax::Arrow => {
                let mut operands: Types = smallvec![first];
                while self.eat(",") {
                    operands.push(self.ty()?);
                }
                (operands, smallvec![self.expect("->").and_then(|()| self.ty())?])
            }
            TypeSyntax::Select => {
                let branch = self.expect(",").and_then(|()| self.ty())?;
                (smallvec![first, branch.clone(), branch.clone()], smallvec![branch])
            }
            TypeSyntax::Complex => {
                let complex = first.as_tensor().filter(|tensor| tensor.element().is_complex());
                let complex =
                    complex.ok_or_else(|| self.error(self.since(start), "expected a tensor of complex numbers"))?;
                (smallvec![complex.with_element(complex.element().real_part()).into(); 2], smallvec![first])
            }
            _ => (smallvec![first.clone(); operand_count], smallvec![first]),
        })
    }

    /// `{ ops }` as a new region, whose arguments are `arguments` or are listed inside it.
    pub(super) fn region(&mut self, arguments: &[Argument<'a>]) -> Result<Region> {
        let region = self.function.new_region();
        self.nested(|parser| parser.scoped(|parser| parser.block(region, arguments)))?;
        Ok(region)
    }

    pub(super) fn block(&mut self, region: Region, arguments: &[Argument<'a>]) -> Result<()> {
        self.expect("{")?;
        self.define_arguments(region, arguments)?;
        if arguments.is_empty() && self.read(opt(token::token(token::prefixed('^'))))?.is_some() {
            let listed = if self.at("(") { self.list("(", Self::argument, ")")? } else { Vec::new() };
            self.expect(":")?;
            self.define_arguments(region, &listed)?;
        }
        while !self.eat("}") {
            match self.rest.as_bytes().first() {
                None => return Err(self.expected("an op or `}`")),
                Some(b'^') => return Err(self.error(&self.rest[..1], "a region may have only one block")),
                Some(_) => self.op(region)?,
            }
        }
        Ok(())
    }
}

fn quoted_op_name(input: &str) -> Parsed<'_, &str> {
    delimited(char('"'), context("the name of an op", is_not("\"\\\n")), punctuation("\"")).parse(input)
}
