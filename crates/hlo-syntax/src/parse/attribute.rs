//! Attributes and dictionaries of them.

use std::sync::Arc;

use hlo_ir::{Attribute, Dictionary, ElementType, FunctionType, Scalar, Type};
use nom::Parser as _;
use nom::combinator::{opt, peek};
use nom::error::context;
use nom::multi::many0_count;
use nom::sequence::{preceded, terminated};

use super::token::{self, NumberForm, Parsed, identifier, number, parametric, punctuation};
use super::types::is_foreign_type;
use super::{Parser, Result};
use crate::lexical::MESH_RECORDS;
use crate::print::{spell_array, spell_location};

/// The kinds of `#stablehlo.kind<field = value, ...>` whose fields we read.
const RECORDS: [&str; 8] =
    ["channel_handle", "conv", "dot", "dot_algorithm", "gather", "output_operand_alias", "result_accuracy", "scatter"];

/// MLIR's own attributes that mean nothing to us.
const FOREIGN: [&str; 3] = ["affine_map", "affine_set", "strided"];

impl<'a> Parser<'a> {
    pub(super) fn attribute(&mut self) -> Result<Attribute> {
        match self.rest.as_bytes().first() {
            Some(b'"') => self.string_attribute(),
            Some(b'[') => self.nested(|parser| parser.list("[", Self::attribute, "]")).map(Attribute::List),
            Some(b'{') => self.nested(Self::dictionary).map(Attribute::Dictionary),
            Some(b'@') => self.symbol_attribute(),
            Some(b'#') => self.dialect_attribute(),
            Some(b'-' | b'0'..=b'9') => self.number_attribute(),
            Some(b'(') => {
                let (inputs, results) = self.function_type()?;
                let ty = FunctionType { inputs: inputs.into_vec(), results: results.into_vec() };
                Ok(Attribute::FunctionType(Arc::new(ty)))
            }
            _ => self.named_attribute(),
        }
    }

    pub(super) fn dictionary(&mut self) -> Result<Dictionary> {
        let mut entries = Dictionary::default();
        self.entries_into(&mut entries)?;
        Ok(entries)
    }

    /// Adds the dictionary that comes next, if one does.
    #[inline]
    pub(super) fn optional_entries_into(&mut self, entries: &mut Dictionary) -> Result<()> {
        if self.at("{") { self.entries_into(entries) } else { Ok(()) }
    }

    /// `attributes {...}`, if it comes next.
    pub(super) fn keyword_entries_into(&mut self, entries: &mut Dictionary) -> Result<()> {
        if self.eat_keyword("attributes") { self.entries_into(entries) } else { Ok(()) }
    }

    pub(super) fn entries_into(&mut self, entries: &mut Dictionary) -> Result<()> {
        let entry = |parser: &mut Self| {
            let start = parser.rest;
            let name = parser.read(context("the name of an attribute", token::name))?;
            let written = parser.since(start);
            let value = if parser.eat("=") { parser.attribute()? } else { Attribute::Unit };
            match entries.insert(&name, value) {
                None => Ok(()),
                Some(_) => Err(parser.error(written, format!("the attribute `{name}` is given twice"))),
            }
        };
        self.list("{", entry, "}")
    }

    /// `<field = value, ...>`
    pub(super) fn record(&mut self, kind: &str) -> Result<Attribute> {
        self.expect("<")?;
        self.rest_of_record(kind)
    }

    /// `field = value, ...>`
    pub(super) fn rest_of_record(&mut self, kind: &str) -> Result<Attribute> {
        let mut fields: Vec<(Arc<str>, Attribute)> = Vec::new();
        // Upstream allows a comma after the last field.
        while !self.at(">") {
            let name = self.read(terminated(identifier, punctuation("=")))?;
            if fields.iter().any(|(earlier, _)| &**earlier == name) {
                return Err(self.error(name, format!("the field `{name}` is given twice")));
            }
            fields.push((name.into(), self.nested(Self::field_value)?));
            if !self.eat(",") {
                break;
            }
        }
        self.expect(">")?;
        Ok(Attribute::Record { kind: kind.into(), fields })
    }

    /// What follows `name =` in a record or a custom form, where integers have no type and a list holds integers.
    pub(super) fn field_value(&mut self) -> Result<Attribute> {
        match self.rest.as_bytes().first() {
            Some(b'[') => Ok(Attribute::Array(ElementType::I64, self.read(token::integer_list)?)),
            Some(b'-' | b'0'..=b'9') if starts_with_float(self.rest) => self.number_attribute(),
            Some(b'-' | b'0'..=b'9') => Ok(Attribute::Scalar(self.read(token::integer)?.into())),
            // A colon after the string starts the op's types, and is not the string's own.
            Some(b'"') => Ok(Attribute::String(self.read(token::string)?.into())),
            _ => self.attribute(),
        }
    }

    fn string_attribute(&mut self) -> Result<Attribute> {
        let start = self.rest;
        let bytes = self.read(token::string)?;
        if self.eat(":") {
            self.ty().and_then(|_| self.opaque_since(start))
        } else {
            Ok(Attribute::String(bytes.into()))
        }
    }

    fn symbol_attribute(&mut self) -> Result<Attribute> {
        let start = self.rest;
        let (name, inner_names) = self.read((token::symbol, many0_count((punctuation("::"), token::symbol))))?;
        if inner_names == 0 { Ok(Attribute::Symbol(name.into())) } else { self.opaque_since(start) }
    }

    fn number_attribute(&mut self) -> Result<Attribute> {
        let start = self.rest;
        let number = self.read(number)?;
        let ty = match number.form {
            _ if self.eat(":") => self.scalar_type()?,
            NumberForm::Float => Some(ElementType::F64),
            _ => Some(ElementType::I64),
        };
        match ty {
            Some(ty) => self.scalar(number, ty).map(Attribute::Scalar),
            None => self.opaque_since(start),
        }
    }

    /// `None` for a scalar type that no tensor of ours holds.
    fn scalar_type(&mut self) -> Result<Option<ElementType>> {
        let start = self.rest;
        match self.ty()? {
            Type::Opaque(name) => Ok(ElementType::from_name(&name)),
            _ => Err(self.expected_at(start, "an integer or float type")),
        }
    }

    /// An attribute that starts with `#`.
    fn dialect_attribute(&mut self) -> Result<Attribute> {
        let name = self.read(context("an attribute", peek(token::prefixed('#'))))?;
        if name == "#vhlo" || name.starts_with("#vhlo.") {
            let text = self.read(parametric)?;
            return self.translated(text, |parser| parser.attribute());
        }
        if let Some(kind) = name.strip_prefix("#stablehlo.").filter(|kind| MESH_RECORDS.contains(kind)) {
            self.read(token::token(token::prefixed('#')))?;
            return self.mesh_record(kind);
        }
        let kind = name.strip_prefix("#stablehlo.").filter(|kind| RECORDS.contains(kind));
        if let Some(kind) = kind.or((name == "#chlo.ragged_dot").then_some(&name[1..])) {
            self.read(token::token(token::prefixed('#')))?;
            return if kind == "conv" { self.conv_dimensions() } else { self.record(kind) };
        }
        if let Some((kind, case)) = self.read(opt(enum_case))? {
            return Ok(Attribute::Enum { kind: kind.into(), case: case.into() });
        }
        if name.contains('.') || self.rest[name.len()..].starts_with('<') {
            return self.opaque_attribute();
        }
        self.read(parametric)?;
        self.aliased_attribute(name)
    }

    /// An attribute that starts with a word, or a type.
    fn named_attribute(&mut self) -> Result<Attribute> {
        let start = self.rest;
        match self.read(opt(peek(token::word)))?.unwrap_or_default() {
            "dense" | "dense_resource" | "sparse" => Ok(self.elements_attribute()?.0),
            "distinct" => {
                self.read((identifier, token::token(token::bracketed), token::token(token::bracketed)))?;
                self.opaque_since(start)
            }
            "array" => self.array(),
            "unit" => self.read(identifier).map(|_| Attribute::Unit),
            "true" | "false" => self.read(identifier).map(|word| Attribute::Scalar((word == "true").into())),
            "loc" => Ok(Attribute::Opaque(spell_location(&self.whole_location()?).into())),
            word if FOREIGN.contains(&word) => self.opaque_attribute(),
            word if matches!(word, "tensor" | "tuple") || is_foreign_type(word) || self.at("!") => {
                self.ty().map(Attribute::Type)
            }
            _ => Err(self.expected("an attribute")),
        }
    }

    /// `array<i64: 1, 2>`
    fn array(&mut self) -> Result<Attribute> {
        let start = self.rest;
        let name = self.read(preceded((identifier, punctuation("<")), context("an element type", identifier)))?;
        let Some(ty) = ElementType::from_name(name).filter(|ty| !ty.is_complex()) else {
            self.rest = start;
            return self.opaque_attribute();
        };
        let element = |parser: &mut Self| parser.read(number).and_then(|number| parser.scalar(number, ty));
        let values: Vec<Scalar> = if self.eat(":") { self.commas(element)? } else { Vec::new() };
        self.expect(">")?;
        if ty.is_float() {
            return Ok(Attribute::Opaque(spell_array(ty, values).into()));
        }
        Ok(Attribute::Array(ty, values.iter().map(|value| value.to_int() as i64).collect()))
    }

    fn opaque_attribute(&mut self) -> Result<Attribute> {
        let text = self.read(parametric).and_then(|text| self.spelt_out(text))?;
        Ok(Attribute::Opaque(if self.eat(":") { format!("{text} : {}", self.ty()?).into() } else { text }))
    }
}

/// A float that decimals do not spell exactly is written as its bits and its type.
fn starts_with_float(input: &str) -> bool {
    let has_float_type = |rest| {
        let name = preceded(punctuation(":"), identifier).parse(rest).ok();
        name.and_then(|(_, name)| ElementType::from_name(name)).is_some_and(ElementType::is_float)
    };
    number(input).is_ok_and(|(rest, number)| match number.form {
        NumberForm::Hex => has_float_type(rest),
        form => form == NumberForm::Float,
    })
}

/// `#stablehlo<kind CASE>`
fn enum_case(input: &str) -> Parsed<'_, (String, &str)> {
    let dialect = punctuation("#stablehlo<").map(|()| "").or(punctuation("#chlo<").map(|()| "chlo."));
    let parts = (dialect, identifier, identifier, punctuation(">"));
    parts.map(|(dialect, kind, case, ())| ([dialect, kind].concat(), case)).parse(input)
}
