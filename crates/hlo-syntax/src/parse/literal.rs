//! Numbers and `dense<...>` literals.

use hlo_ir::{Attribute, ElementType, Literal, Scalar, TensorType, Type};
use nom::combinator::{peek, verify};
use nom::error::context;
use nom::sequence::preceded;

use super::token::{self, Number, NumberForm, bracketed, identifier, number, punctuation};
use super::{Parser, Result, counted, next_token};

/// Programs repeat their short literals, which are then read only once.
const LONGEST_SHARED: usize = 128;

impl<'a> Parser<'a> {
    /// `dense<...> : type`, or the same with `dense_resource` or `sparse`. It stays opaque when its type does, or when
    /// its elements are not to be had.
    pub(super) fn elements_attribute(&mut self) -> Result<(Attribute, Type)> {
        let start = self.rest;
        let is_known = |word: &str| matches!(word, "dense" | "dense_resource" | "sparse");
        let form = self.read(context("a literal such as `dense<1.0>`", verify(identifier, is_known)))?;
        let elements = self.rest;
        self.read(preceded(peek(punctuation("<")), token::token(bracketed)))?;
        let spelling = self.since(start);
        self.expect(":")?;
        let type_start = self.rest;
        let ty = self.ty()?;
        let attribute = match ty.clone() {
            Type::Tensor(ty) if ty.is_static() => {
                let text = Some(self.since(start)).filter(|text| text.len() <= LONGEST_SHARED);
                if let Some(known) = text.and_then(|text| self.literals.get(text)) {
                    return Ok((Attribute::Dense(known.clone()), ty.into()));
                }
                let literal = self.reread(elements, |parser| parser.literal(form, spelling, ty))?;
                self.literals.extend(text.zip(literal.clone()));
                literal.map_or_else(|| self.opaque_since(start), |literal| Ok(Attribute::Dense(literal)))
            }
            Type::Annotated(tensor) if tensor.expressed.is_static() => self.opaque_since(start),
            Type::Opaque(_) => self.opaque_since(start),
            other => {
                Err(self.error(self.since(type_start), format!("expected a tensor of static shape, found {other}")))
            }
        };
        Ok((attribute?, ty))
    }

    /// A literal or an alias of one, and its type.
    pub(super) fn constant_value(&mut self) -> Result<(Attribute, Type)> {
        let start = self.rest;
        if !self.at("#") {
            return self.elements_attribute();
        }
        match self.attribute()? {
            Attribute::Dense(literal) => Ok((Attribute::Dense(literal.clone()), literal.ty().clone().into())),
            _ => Err(self.expected_at(start, "a dense literal")),
        }
    }

    fn literal(&mut self, form: &str, spelling: &str, ty: TensorType) -> Result<Option<Literal>> {
        let literal = match form {
            "dense_resource" => self.resource_elements(ty)?,
            "sparse" => self.sparse_elements(ty)?,
            _ => return self.elements(ty).map(Some),
        };
        let spelling = self.spelt_out(spelling)?.split_ascii_whitespace().collect::<Vec<_>>().join(" ").replacen(
            &format!("{form} <"),
            &format!("{form}<"),
            1,
        );
        Ok(literal.map(|literal| literal.spelt(spelling)))
    }

    fn elements(&mut self, ty: TensorType) -> Result<Literal> {
        self.expect("<")?;
        let literal = self.listed_elements(ty)?;
        self.expect(">")?;
        Ok(literal)
    }

    /// Nested lists, one element for all, a string of hex digits, or nothing.
    pub(super) fn listed_elements(&mut self, ty: TensorType) -> Result<Literal> {
        let (start, mut bytes) = (self.rest, Vec::new());
        if self.at("\"") {
            bytes = self.hex_elements(&ty)?;
        } else if self.at("[") {
            self.rows(ty.shape(), &ty, &mut bytes)?;
        } else if !self.at(">") {
            self.element(ty.element(), &mut bytes)?;
        }
        let (found, needed) = (bytes.len(), ty.byte_size().unwrap_or(0));
        let message = || format!("{ty} takes {}, but this literal has {found}", counted(needed, "byte"));
        Literal::from_bytes(ty.clone(), bytes).ok_or_else(|| self.error(next_token(start), message()))
    }

    fn hex_elements(&mut self, ty: &TensorType) -> Result<Vec<u8>> {
        let quote = &self.rest[..1];
        // The digits may be gigabytes long, so they are read where they are.
        let bytes = from_hex(self.read(token::token(token::raw_string))?.trim_matches('"').as_bytes());
        let bytes = bytes.ok_or_else(|| self.error(quote, "expected `0x` and then pairs of hex digits"))?;
        // Older versions of MLIR pack booleans eight to a byte.
        let count = ty.byte_size().unwrap_or(0);
        if ty.element() == ElementType::Bool && bytes.len() > 1 && bytes.len() == count.div_ceil(8) {
            return Ok((0..count).map(|index| bytes[index / 8] >> (index % 8) & 1).collect());
        }
        Ok(bytes)
    }

    /// Nested lists for `shape`, which is the end of the shape of `ty`.
    fn rows(&mut self, shape: &[i64], ty: &TensorType, bytes: &mut Vec<u8>) -> Result<()> {
        let Some((&size, inner)) = shape.split_first() else { return self.element(ty.element(), bytes) };
        let start = self.rest;
        let rows: Vec<()> = self.nested(|parser| parser.list("[", |parser| parser.rows(inner, ty, bytes), "]"))?;
        if rows.len() as i64 == size {
            return Ok(());
        }
        let (axis, found) = (ty.rank() - shape.len(), counted(rows.len(), "item"));
        Err(self.error(&start[..1], format!("axis {axis} of {ty} has size {size}, but this list has {found}")))
    }

    fn element(&mut self, ty: ElementType, bytes: &mut Vec<u8>) -> Result<()> {
        if ty.is_complex() {
            for before_part in ["(", ","] {
                self.expect(before_part)?;
                self.element(ty.real_part(), bytes)?;
            }
            return self.expect(")");
        }
        let number = self.read(number)?;
        bytes.extend_from_slice(&self.scalar(number, ty)?.bits().to_le_bytes()[..ty.bytes()]);
        Ok(())
    }

    pub(super) fn scalar(&self, number: Number, ty: ElementType) -> Result<Scalar> {
        let value = if ty.is_float() { float_value(number, ty) } else { integer_value(number, ty) };
        value.ok_or_else(|| self.error(number.text, format!("`{:.40}` is not a value of type {ty}", number.text)))
    }
}

/// Reads `0x` and then pairs of hex digits.
pub(super) fn from_hex(text: &[u8]) -> Option<Vec<u8>> {
    const_hex::decode(text).ok().filter(|_| text.starts_with(b"0x"))
}

/// Hex digits are a float's bits. Decimals round to `f64` first, as they do in MLIR.
fn float_value(Number { text, form }: Number, ty: ElementType) -> Option<Scalar> {
    match form {
        NumberForm::Boolean => None,
        NumberForm::Integer | NumberForm::Float => Some(Scalar::from_f64(ty, text.parse().ok()?)),
        NumberForm::Hex => {
            let bits = u128::from_str_radix(text.strip_prefix("0x")?, 16).ok()?;
            (bits >> ty.bits() == 0).then(|| Scalar::from_bits(ty, bits))
        }
    }
}

/// MLIR's `iN` has no sign, so it takes the values of both the signed and the unsigned type.
fn integer_value(Number { text, form }: Number, ty: ElementType) -> Option<Scalar> {
    let value = match form {
        NumberForm::Boolean => return (ty == ElementType::Bool).then(|| (text == "true").into()),
        NumberForm::Float => return None,
        NumberForm::Integer => text.parse().ok()?,
        NumberForm::Hex => i128::from_str_radix(&text.replacen("0x", "", 1), 16).ok()?,
    };
    (ty.integer_bounds()?.0..1 << ty.bits()).contains(&value).then(|| Scalar::from_int(ty, value))
}
