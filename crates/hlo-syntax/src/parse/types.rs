//! Types. Each distinct spelling is read once, and later ones share its allocation.

use std::sync::Arc;

use hlo_ir::ops::Types;
use hlo_ir::{AnnotatedTensor, Attribute, DYNAMIC, ElementType, FunctionType, Quantization, TensorType, Type};
use nom::Parser as _;
use nom::branch::alt;
use nom::character::complete::{self as character, char};
use nom::combinator::{cut, peek, value};
use nom::error::context;
use nom::multi::many0;
use nom::sequence::{preceded, terminated};

use super::token::{Parsed, parametric, punctuation, token, word};
use super::{Parser, Result, suggestion};
use crate::print::spell_attribute;

impl<'a> Parser<'a> {
    pub(super) fn ty(&mut self) -> Result<Type> {
        if self.at("(") {
            let (inputs, results) = self.nested(Self::function_type)?;
            let ty = FunctionType { inputs: inputs.into_vec(), results: results.into_vec() };
            return Ok(Type::Opaque(spell_attribute(&Attribute::FunctionType(ty.into())).into()));
        }
        let start = self.rest;
        let text = self.read(context("a type", parametric))?;
        if let Some(known) = self.types.get(text) {
            return Ok(known.clone());
        }
        let ty = self.reread(start, |parser| parser.new_type(text))?;
        // A tuple is read each time, so that its depth counts each time.
        if !matches!(ty, Type::Tuple(_) | Type::Future(_)) {
            self.types.insert(text, ty.clone());
        }
        Ok(ty)
    }

    /// `(A, B)`
    pub(super) fn type_list(&mut self) -> Result<Types> {
        self.list("(", Self::ty, ")")
    }

    /// `(A, B) -> C`, as its inputs and its results.
    pub(super) fn function_type(&mut self) -> Result<(Types, Types)> {
        let inputs = self.type_list()?;
        self.expect("->")?;
        Ok((inputs, if self.at("(") { self.type_list()? } else { Types::from_iter([self.ty()?]) }))
    }

    fn new_type(&mut self, text: &'a str) -> Result<Type> {
        let opaque = |parser: &Self| parser.spelt_out(text).map(Type::Opaque);
        let name = word(text).map_or("", |(_, name)| name);
        if let Some(element) = element_type(text) {
            Ok(Type::scalar(element))
        } else if name == "tensor" {
            self.tensor_type(text)?.map_or_else(|| opaque(self), Ok)
        } else if name == "tuple" {
            self.expect("tuple")?;
            self.members().map(Type::Tuple)
        } else if text.starts_with("!stablehlo.future<") {
            self.expect("!stablehlo.future")?;
            self.members().map(Type::Future)
        } else if text == "!stablehlo.token" {
            Ok(Type::Token)
        } else if text.starts_with("!vhlo.") {
            self.translated(text, |parser| parser.ty())
        } else if is_foreign_type(text) {
            opaque(self)
        } else if text.starts_with('!') {
            self.aliased_type(text)
        } else {
            Err(self.expected("a type"))
        }
    }

    fn members(&mut self) -> Result<Arc<[Type]>> {
        self.nested(|parser| parser.list::<_, Vec<Type>>("<", Self::ty, ">")).map(Into::into)
    }

    /// `None` for a tensor that the IR keeps as text: unranked, or of other elements.
    fn tensor_type(&mut self, text: &str) -> Result<Option<Type>> {
        self.read((punctuation("tensor"), punctuation("<")))?;
        if self.at("*") {
            return Ok(None);
        }
        let shape = self.read(many0(size))?;
        let Some((element, quantization)) = self.tensor_element()? else { return Ok(None) };
        let encoding = if self.eat(",") { Some(self.encoding()?) } else { None };
        self.expect(">")?;
        let expressed = TensorType::new(shape, element);
        if expressed.is_static() && expressed.byte_size().is_none() {
            return Err(self.error(text, "this tensor has too many elements to count"));
        }
        if quantization.is_none() && encoding.is_none() {
            return Ok(Some(expressed.into()));
        }
        let tensor = AnnotatedTensor { expressed, quantization, encoding };
        tensor.check().map_err(|problem| self.error(text, problem))?;
        Ok(Some(Type::Annotated(tensor.into())))
    }

    fn tensor_element(&mut self) -> Result<Option<(ElementType, Option<Quantization>)>> {
        if self.at("!quant.uniform<") {
            return Ok(self.quantized_element()?.map(|(expressed, quantization)| (expressed, Some(quantization))));
        }
        let name = self.read(context("a size or an element type", parametric))?;
        match element_type(name) {
            Some(element) => Ok(Some((element, None))),
            None if is_foreign_type(name) => Ok(None),
            None if name.starts_with('!') => match self.aliased_type(name)? {
                // An alias of an element type holds its text, which is read where the rest of the type is known.
                Type::Opaque(aliased) => {
                    let element = Parser::new(&aliased)?.tensor_element();
                    element.map_err(|error| self.error(name, error.message))
                }
                other => Err(self.error(name, format!("expected an element type, found {other}"))),
            },
            None => {
                let hint = suggestion(name, ElementType::ALL.iter().map(|ty| ty.name())).unwrap_or_default();
                Err(self.error(name, format!("unknown element type `{name}`{hint}")))
            }
        }
    }
}

/// That of a complex number may have spaces in it.
fn element_type(text: &str) -> Option<ElementType> {
    let spaced =
        || text.starts_with("complex").then(|| ElementType::from_name(&text.replace(char::is_whitespace, "")))?;
    ElementType::from_name(text).or_else(spaced)
}

/// `4x` or `?x`
fn size(input: &str) -> Parsed<'_, i64> {
    let fixed = preceded(peek(character::digit1), cut(context("a size below 2^63", character::i64)));
    terminated(token(alt((fixed, value(DYNAMIC, char('?'))))), cut(punctuation("x"))).parse(input)
}

/// Whether `text` is a type of MLIR's own or of some dialect, and not a slip of the pen.
pub(super) fn is_foreign_type(text: &str) -> bool {
    let name = text.split('<').next().unwrap_or(text).trim_ascii_end();
    let is_integer = |prefix| name.strip_prefix(prefix).is_some_and(|width: &str| width.parse::<u32>().is_ok());
    name.starts_with('!') && text.contains(['.', '<'])
        || ElementType::from_name(name).is_some()
        || ["i", "si", "ui"].into_iter().any(is_integer)
        || ["tf32", "f80", "f128", "none", "complex", "vector", "memref"].contains(&name)
}
