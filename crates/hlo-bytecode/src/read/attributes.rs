//! The attributes of the builtin dialect, of StableHLO and CHLO, and of VHLO.

use std::sync::Arc;

use hlo_ir::{Attribute, Dictionary, ElementType, Literal, ResourceValue, Scalar, Type};
use hlo_syntax::{spell_array, spell_attribute, spell_location};

use super::container::Value;
use super::cursor::{Cursor, Result};
use super::decoder::Decoder;
use super::types::{joined, size, unknown_code};
use crate::codes::{builtin_attribute as builtin, stablehlo, vhlo_attribute as vhlo};
use crate::records::{self, Body, Part};

impl<'a> Decoder<'a> {
    pub fn builtin_attribute(&mut self, index: usize, data: &mut Cursor<'a>) -> Result<Attribute> {
        let (start, code) = (*data, data.varint()?);
        let text = match code {
            builtin::LIST => return self.attributes(data).map(Attribute::List),
            builtin::DICTIONARY => return self.dictionary(data),
            builtin::STRING => return self.string(data).map(|bytes| Attribute::String(bytes.into())),
            builtin::SYMBOL => return self.name(data).map(Attribute::Symbol),
            builtin::TYPE => return self.any_type(data),
            builtin::UNIT => return Ok(Attribute::Unit),
            builtin::INTEGER | builtin::FLOAT => return self.number(data),
            builtin::DENSE => return self.dense(data),
            builtin::ARRAY => return self.array(data),
            builtin::RESOURCE => return self.resource(data),
            builtin::CALL_SITE..=builtin::UNKNOWN | builtin::FILE_RANGE => {
                data.bytes(data.rest().len() as u64)?;
                return self
                    .location_as_attribute(index, &start)
                    .map(|it| Attribute::Opaque(spell_location(&it).into()));
            }
            builtin::TYPED_STRING => format!("{} : {}", self.quoted(data)?, self.type_text(data)?),
            builtin::NESTED_SYMBOL => {
                let root = spell_attribute(&Attribute::Symbol(self.name(data)?));
                [vec![root], data.list(|data| self.text(data))?].concat().join("::")
            }
            builtin::DENSE_STRINGS => self.dense_strings(data)?,
            builtin::SPARSE => self.sparse(data)?,
            builtin::DISTINCT => {
                self.distinct_count += 1;
                format!("distinct[{}]<{}>", self.distinct_count - 1, self.text(data)?)
            }
            builtin::AFFINE_MAP => self.affine_map(data)?,
            builtin::AFFINE_SET => self.affine_set(data)?,
            builtin::STRIDED => match (data.signed()?, joined(data.integers()?.into_iter().map(size))) {
                (0, strides) => format!("strided<[{strides}]>"),
                (offset, strides) => format!("strided<[{strides}], offset: {}>", size(offset)),
            },
            _ => return Err(unknown_code(&start, "builtin", "attribute", code)),
        };
        self.parsed(&text, &start)
    }

    pub fn hlo_attribute(&mut self, dialect: &str, data: &mut Cursor<'a>) -> Result<Attribute> {
        let (start, code) = (*data, data.varint()?);
        match (dialect, code) {
            ("vhlo", vhlo::LIST) => self.attributes(data).map(Attribute::List),
            ("vhlo", vhlo::BOOL) => Ok(Attribute::Scalar((data.varint()? != 0).into())),
            ("vhlo", vhlo::DICTIONARY) => self.dictionary(data),
            ("vhlo", vhlo::FLOAT | vhlo::INTEGER) => self.number(data),
            ("vhlo", vhlo::STRING) => self.string(data).map(|bytes| Attribute::String(bytes.into())),
            ("vhlo", vhlo::TENSOR) => self.dense(data),
            ("vhlo", vhlo::TYPE) => self.any_type(data),
            ("vhlo", vhlo::BOUNDS) | ("stablehlo", stablehlo::BOUNDS) => Ok(Attribute::Opaque(
                format!("#stablehlo.bounds<{}>", joined(data.integers()?.into_iter().map(size))).into(),
            )),
            _ => {
                let known = records::of_dialect(dialect).iter().find(|known| known.code == code);
                let known = known.ok_or_else(|| unknown_code(&start, dialect, "attribute", code))?;
                match known.body {
                    Body::Cases(cases) => case(known.kind, cases, data),
                    Body::Fields(fields) => self.record(known.kind, fields, data),
                }
            }
        }
    }

    fn record(&mut self, kind: &str, parts: &[(&str, Part)], data: &mut Cursor) -> Result<Attribute> {
        let mut fields = Vec::new();
        for (name, part) in parts {
            let value = match part {
                Part::Integer => Some(Attribute::Scalar(data.signed()?.into())),
                Part::Integers => Some(Attribute::Array(ElementType::I64, data.integers()?)),
                Part::Float => Some(Attribute::Scalar(f64::from_bits(data.signed()? as u64).into())),
                Part::Bool => Some(Attribute::Scalar((data.byte()? != 0).into())),
                Part::Text => Some(Attribute::String(self.string(data)?.into())),
                Part::Type => Some(self.any_type(data)?),
                Part::Attribute => Some(self.attribute(data)?),
                Part::Attributes => Some(Attribute::List(self.attributes(data)?)),
                Part::AfterByte => (data.byte()? != 0).then(|| self.attribute(data)).transpose()?,
                Part::AfterVarint => (data.varint()? != 0).then(|| self.attribute(data)).transpose()?,
                Part::Optional => self.optional_attribute(data)?,
            };
            let goes_unsaid =
                |value: &_| kind == "result_accuracy" && matches!(value, Attribute::Scalar(it) if it.bits() == 0);
            fields.extend(value.filter(|value| !goes_unsaid(value)).map(|value| (Arc::from(*name), value)));
        }
        Ok(Attribute::Record { kind: kind.into(), fields })
    }

    pub fn quoted(&mut self, data: &mut Cursor) -> Result<String> {
        self.string(data).map(|bytes| spell_attribute(&Attribute::String(bytes.into())))
    }

    fn name(&mut self, data: &mut Cursor) -> Result<Arc<str>> {
        let attribute = self.attribute(data)?;
        let name = attribute.as_str().ok_or_else(|| data.error("expected a name in UTF-8"))?;
        self.spend(name.len(), data).map(|()| name.into())
    }

    fn dictionary(&mut self, data: &mut Cursor) -> Result<Attribute> {
        let mut entries = data.list(|data| Ok((self.name(data)?, self.attribute(data)?)))?;
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Attribute::Dictionary(Dictionary::from_iter(entries)))
    }

    fn number(&mut self, data: &mut Cursor) -> Result<Attribute> {
        let (start, name) = (*data, self.type_text(data)?);
        let element = ElementType::from_name(&name).filter(|element| !element.is_complex());
        let width = element.map(ElementType::bits).or_else(|| foreign_width(&name));
        let bits = match width.ok_or_else(|| start.error("expected the type of a number"))? {
            0..=8 => data.byte()?.into(),
            9..=64 => (data.signed()? as u64).into(),
            _ => match data.integers()?[..] {
                [low] => (low as u64).into(),
                [low, high] => u128::from(high as u64) << 64 | u128::from(low as u64),
                _ => return Err(start.error("this number has more than 128 bits")),
            },
        };
        let unused = 128u32.saturating_sub(width.unwrap_or(128).max(1));
        match element {
            Some(element) => Ok(Attribute::Scalar(Scalar::from_bits(element, bits))),
            None if name.starts_with(['i', 's']) => {
                self.parsed(&format!("{} : {name}", (bits << unused) as i128 >> unused), &start)
            }
            None => self.parsed(&format!("0x{bits:X} : {name}"), &start),
        }
    }

    fn dense(&mut self, data: &mut Cursor) -> Result<Attribute> {
        let (start, ty, bytes) = (*data, self.ty(data)?, data.blob()?);
        let Type::Tensor(tensor) = &ty else {
            let ty = self.spelt(&Attribute::Type(ty), &start)?;
            let elements = count_of_bits(&ty).map_or_else(|| bytes.to_vec(), |count| unpacked(bytes, count));
            return self.parsed(&format!("dense<\"0x{}\"> : {ty}", const_hex::encode_upper(elements)), &start);
        };
        let elements = match tensor.element() {
            ElementType::Bool => unpacked(bytes, tensor.byte_size().unwrap_or_default()),
            _ => bytes.to_vec(),
        };
        let misfit = || start.error(format!("{} bytes are not the elements of {tensor}", bytes.len()));
        Literal::from_bytes(tensor.clone(), elements).map(Attribute::Dense).ok_or_else(misfit)
    }

    fn array(&mut self, data: &mut Cursor) -> Result<Attribute> {
        let (start, element, count, bytes) = (*data, self.ty(data)?.as_scalar(), data.varint()?, data.blob()?);
        let fits = |element: &ElementType| {
            !element.is_complex() && count.checked_mul(element.bytes() as u64) == Some(bytes.len() as u64)
        };
        let element = element.filter(fits).ok_or_else(|| start.error("these are not the elements of an array"))?;
        let bits = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, byte| bits << 8 | u128::from(*byte));
        let values = bytes.chunks(element.bytes()).map(|bytes| Scalar::from_bits(element, bits(bytes)));
        Ok(match element.is_float() {
            true => Attribute::Opaque(spell_array(element, values.collect()).into()),
            false => Attribute::Array(element, values.map(|value| value.to_int() as i64).collect()),
        })
    }

    fn resource(&mut self, data: &mut Cursor) -> Result<Attribute> {
        let (start, ty, handle) = (*data, self.ty(data)?, data.index(self.file.resources.len(), "resource")?);
        let resource = &self.file.resources[handle];
        let key = self.spelt(&Attribute::Symbol(resource.key.into()), &start)?;
        let spelling = format!("dense_resource<{}>", &key[1..]);
        let (Type::Tensor(tensor), Value::Blob { alignment, data: bytes }) = (&ty, resource.value) else {
            let ty = self.spelt(&Attribute::Type(ty), &start)?;
            return self.parsed(&format!("{spelling} : {ty}"), &start);
        };
        self.spend(bytes.len(), &start)?;
        let literal =
            Literal::from_bytes(tensor.clone(), bytes.to_vec()).filter(|_| tensor.byte_size() == Some(bytes.len()));
        let literal = literal
            .ok_or_else(|| start.error(format!("the {} bytes of this resource are not a {tensor}", bytes.len())))?;
        self.blobs.entry(handle).or_insert_with(|| ResourceValue::Elements { alignment, literal: literal.clone() });
        Ok(Attribute::Dense(literal.spelt(spelling)))
    }

    fn dense_strings(&mut self, data: &mut Cursor) -> Result<String> {
        let (ty, is_splat, mut items) = (self.type_text(data)?, data.varint()? != 0, Vec::new());
        while !data.rest().is_empty() {
            items.push(self.quoted(data)?);
        }
        if let Some((hlo_vhlo::Shape::Tensor(shape), _)) = hlo_vhlo::Shape::of(&ty).filter(|_| !is_splat) {
            for size in shape.into_iter().rev() {
                items = items.chunks(size.max(1) as usize).map(|row| format!("[{}]", row.join(", "))).collect();
                self.spend(items.iter().map(String::len).sum(), data)?;
            }
        }
        Ok(format!("dense<{}> : {ty}", items.concat()))
    }

    fn sparse(&mut self, data: &mut Cursor) -> Result<String> {
        let (ty, mut lists) = (self.type_text(data)?, Vec::new());
        for _ in ["indices", "values"] {
            let Attribute::Dense(literal) = self.attribute(data)? else { return Err(data.error("expected a literal")) };
            let text = hlo_syntax::print_literal(&literal, usize::MAX);
            self.spend(text.len(), data)?;
            lists.extend(
                text["dense<".len()..].split_once('>').map(|(list, _)| list.to_owned()).filter(|list| !list.is_empty()),
            );
        }
        Ok(format!("sparse<{}> : {ty}", lists.join(", ")))
    }
}

fn case(kind: &str, cases: &[&str], data: &mut Cursor) -> Result<Attribute> {
    let (start, number) = (*data, data.varint()?);
    let case = cases.get(number as usize).filter(|case| !case.is_empty());
    let case = case.ok_or_else(|| start.error(format!("`{kind}` has no case {number}")))?;
    Ok(match kind {
        "result_accuracy_mode" => hlo_vhlo::accuracy_mode(case),
        _ => Attribute::Enum { kind: kind.into(), case: (*case).into() },
    })
}

/// That of a number which no tensor of ours holds.
fn foreign_width(name: &str) -> Option<u32> {
    match name {
        "tf32" => Some(19),
        "f8E5M3FNU" => Some(8),
        _ => name.trim_start_matches(['s', 'u', 'i', 'f']).parse().ok(),
    }
}

/// A byte for each of `count` bits, or one for a splat. Most releases of MLIR pack them.
fn unpacked(bytes: &[u8], count: usize) -> Vec<u8> {
    match bytes {
        _ if bytes.len() == count && count != 1 => bytes.to_vec(),
        [splat] if count == 1 || count > 8 => vec![u8::from(*splat != 0)],
        _ if bytes.len() == count.div_ceil(8) => (0..count).map(|index| bytes[index / 8] >> (index % 8) & 1).collect(),
        _ => bytes.to_vec(),
    }
}

/// How many elements a type such as `vector<2x3xui1>` has, if each is one bit.
fn count_of_bits(ty: &str) -> Option<usize> {
    let mut parts = ty.split(['<', ',', '>']).nth(1)?.rsplit('x');
    matches!(parts.next()?, "i1" | "si1" | "ui1").then_some(())?;
    parts.try_fold(1usize, |count, size| count.checked_mul(size.parse().ok()?))
}
