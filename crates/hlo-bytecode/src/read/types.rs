//! The types of the builtin dialect, of `quant`, of StableHLO and of VHLO.

use std::sync::Arc;

use hlo_ir::{Attribute, DYNAMIC, FunctionType, TensorType, Type};
use hlo_vhlo::ScalarType;

use super::container::Entry;
use super::cursor::{Cursor, Result};
use super::decoder::Decoder;
use crate::codes::{builtin_type as builtin, quant_type as quant, stablehlo, vhlo_type as vhlo};

#[derive(Clone, Copy, PartialEq)]
enum Granularity {
    PerTensor,
    PerAxis,
}

impl<'a> Decoder<'a> {
    pub fn encoded_type(&mut self, entry: Entry<'a>, data: &mut Cursor<'a>) -> Result<Attribute> {
        let (start, code) = (*data, data.varint()?);
        let text = match (entry.dialect, code) {
            ("builtin", builtin::FUNCTION) | ("vhlo", vhlo::FUNCTION) => {
                let (inputs, results) = (self.types(data)?, self.types(data)?);
                return Ok(Attribute::FunctionType(Arc::new(FunctionType { inputs, results })));
            }
            ("builtin", builtin::TUPLE) | ("vhlo", vhlo::TUPLE) => {
                return Ok(Attribute::Type(Type::Tuple(self.types(data)?.into())));
            }
            ("stablehlo", stablehlo::FUTURE) | ("vhlo", vhlo::FUTURE) => {
                return Ok(Attribute::Type(Type::Future(self.types(data)?.into())));
            }
            ("builtin", builtin::TENSOR) | ("vhlo", vhlo::TENSOR) => {
                let (shape, element) = (data.integers()?, self.ty(data)?);
                let plain = element.as_scalar().map(|element| TensorType::new(shape.iter().copied(), element));
                if let Some(plain) = plain.filter(|plain| plain.byte_size().is_some()) {
                    return Ok(Attribute::Type(plain.into()));
                }
                format!("tensor<{}{}>", sizes(&shape), self.spelt(&Attribute::Type(element), data)?)
            }
            ("builtin", builtin::ENCODED_TENSOR) | ("vhlo", vhlo::ENCODED_TENSOR) => {
                let encoding = self.text(data)?;
                format!("tensor<{}, {encoding}>", self.shaped(data)?)
            }
            ("builtin", builtin::UNRANKED_TENSOR) | ("vhlo", vhlo::UNRANKED_TENSOR) => {
                format!("tensor<*x{}>", self.type_text(data)?)
            }
            ("builtin", builtin::COMPLEX) | ("vhlo", vhlo::COMPLEX) => format!("complex<{}>", self.type_text(data)?),
            ("builtin", builtin::INTEGER) => {
                let both = data.varint()?;
                format!("{}{}", ["i", "si", "ui", "i"][both as usize & 3], both >> 2)
            }
            (
                "builtin",
                builtin::MEMREF
                | builtin::MEMREF_IN_SPACE
                | builtin::UNRANKED_MEMREF
                | builtin::UNRANKED_MEMREF_IN_SPACE,
            ) => self.memref(code, data)?,
            ("vhlo", vhlo::BUFFER) => format!("memref<{}>", self.shaped(data)?),
            ("builtin", builtin::VECTOR) => format!("vector<{}>", self.shaped(data)?),
            ("builtin", builtin::SCALABLE_VECTOR) => {
                let (scalable, shape) = (data.blob()?, data.integers()?);
                let axis =
                    |(size, flag): (i64, &u8)| if *flag == 0 { format!("{size}x") } else { format!("[{size}]x") };
                format!(
                    "vector<{}{}>",
                    String::from_iter(shape.into_iter().zip(scalable).map(axis)),
                    self.type_text(data)?
                )
            }
            ("quant", quant::UNIFORM) | ("vhlo", vhlo::QUANTIZED) => self.quantized(data, Granularity::PerTensor)?,
            ("quant", quant::PER_AXIS) | ("vhlo", vhlo::QUANTIZED_PER_AXIS) => {
                self.quantized(data, Granularity::PerAxis)?
            }
            ("stablehlo", stablehlo::TOKEN) => return Ok(Attribute::Type(Type::Token)),
            ("builtin", _)
                if let Some((_, name)) = builtin::ORIGINAL.iter().chain(builtin::LATER).find(|it| it.0 == code) =>
            {
                (*name).to_owned()
            }
            ("vhlo", _) if let Some(scalar) = ScalarType::ALL.iter().find(|it| it.code == code) => {
                scalar.name.to_owned()
            }
            (dialect, _) => return Err(unknown_code(&start, dialect, "type", code)),
        };
        self.parsed(&text, &start)
    }

    fn types(&mut self, data: &mut Cursor) -> Result<Vec<Type>> {
        data.list(|data| self.ty(data))
    }

    /// `2x?xf32`
    fn shaped(&mut self, data: &mut Cursor) -> Result<String> {
        Ok(sizes(&data.integers()?) + &self.type_text(data)?)
    }

    fn memref(&mut self, code: u64, data: &mut Cursor) -> Result<String> {
        let has_space = matches!(code, builtin::MEMREF_IN_SPACE | builtin::UNRANKED_MEMREF_IN_SPACE);
        let space =
            has_space.then(|| self.text(data)).transpose()?.map(|space| space.trim_end_matches(" : i64").to_owned());
        let (shaped, layout) = match code {
            builtin::MEMREF | builtin::MEMREF_IN_SPACE => (self.shaped(data)?, Some(self.text(data)?)),
            _ => (format!("*x{}", self.type_text(data)?), None),
        };
        let is_identity = |layout: &String| {
            let sides = layout.strip_prefix("affine_map<").and_then(|map| map.strip_suffix('>')?.split_once(" -> "));
            sides.is_some_and(|(dimensions, results)| dimensions == results)
        };
        Ok(format!("memref<{}>", joined([shaped].into_iter().chain(layout.filter(|it| !is_identity(it))).chain(space))))
    }

    fn quantized(&mut self, data: &mut Cursor, granularity: Granularity) -> Result<String> {
        let (is_signed, storage, expressed) = (data.varint()? & 1 == 1, self.type_text(data)?, self.type_text(data)?);
        let storage =
            storage.strip_prefix('i').filter(|_| !is_signed).map_or(storage.clone(), |width| format!("u{width}"));
        let level = |scale: i64, zero_point: i64| format!("0x{scale:X}:{zero_point}");
        if granularity == Granularity::PerTensor {
            let (level, min, max) = (level(data.signed()?, data.signed()?), data.signed()?, data.signed()?);
            return Ok(format!("!quant.uniform<{storage}<{min}:{max}>:{expressed}, {level}>"));
        }
        let (axis, min, max, scales, zero_points) =
            (data.varint()?, data.signed()?, data.signed()?, data.integers()?, data.integers()?);
        let levels = joined(scales.into_iter().zip(zero_points).map(|(scale, zero_point)| level(scale, zero_point)));
        Ok(format!("!quant.uniform<{storage}<{min}:{max}>:{expressed}:{axis}, {{{levels}}}>"))
    }
}

pub fn size(size: i64) -> String {
    if size == DYNAMIC { "?".to_owned() } else { size.to_string() }
}

fn sizes(shape: &[i64]) -> String {
    shape.iter().map(|it| size(*it) + "x").collect()
}

pub fn joined(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

pub fn unknown_code(at: &Cursor, dialect: &str, what: &str, code: u64) -> crate::ReadError {
    at.error(format!("we cannot decode {what} {code} of the dialect `{dialect}`; text can hold any"))
}
