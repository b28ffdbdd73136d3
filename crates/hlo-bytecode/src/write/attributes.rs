//! Attributes, in the encodings of the builtin dialect and StableHLO, or in VHLO's.

use hlo_ir::{Attribute, Dictionary, ElementType, Literal, Scalar};
use hlo_syntax::spell_attribute;

use super::buffer::Buffer;
use super::tables::Spelling;
use super::{Flavor, Writer};
use crate::codes::{builtin_attribute as builtin, vhlo_attribute as vhlo};
use crate::names::is_dialect_name;
use crate::records::{self, Body, Part};

impl Writer<'_> {
    pub fn attribute(&mut self, attribute: &Attribute, flavor: Flavor) -> usize {
        let attribute = &*if flavor == Flavor::Vhlo {
            hlo_vhlo::lower_attribute(attribute)
        } else {
            std::borrow::Cow::Borrowed(attribute)
        };
        if let Some((dialect, entry)) = self.encoded(attribute, flavor) {
            return self.intern_attribute(dialect, entry);
        }
        let text = spell_attribute(attribute);
        let (dialect, entry) = self.text_entry(&text);
        self.tables.attributes.intern(dialect, Spelling::Text, entry)
    }

    pub fn intern_attribute(&mut self, dialect: &str, entry: Buffer) -> usize {
        let dialect = self.tables.dialect(dialect);
        self.tables.attributes.intern(dialect, Spelling::Encoded, entry)
    }

    /// The dialect of an attribute or a type, and its entry.
    pub fn text_entry(&mut self, text: &str) -> (usize, Buffer) {
        let dialect = text.strip_prefix(['#', '!']).and_then(|rest| rest.split(['.', '<']).next());
        let mut entry = Buffer::default();
        entry.bytes(text.as_bytes()).byte(0);
        (self.tables.dialect(dialect.filter(|name| is_dialect_name(name)).unwrap_or("builtin")), entry)
    }

    pub fn string_attribute(&mut self, bytes: impl AsRef<[u8]>, flavor: Flavor) -> usize {
        let mut entry = Buffer::with_code(flavor.choose(builtin::STRING, vhlo::STRING));
        entry.count(self.tables.string(bytes));
        self.intern_attribute(flavor.dialect(), entry)
    }

    /// The attributes of an op are a builtin dictionary, whatever its values are.
    pub fn dictionary(&mut self, entries: &Dictionary, own: Flavor, values: Flavor) -> Buffer {
        let mut entry = Buffer::with_code(own.choose(builtin::DICTIONARY, vhlo::DICTIONARY));
        entry.count(entries.iter().len());
        for (name, value) in entries.iter() {
            entry.count(self.string_attribute(name, own)).count(self.attribute(value, values));
        }
        entry
    }

    fn encoded(&mut self, attribute: &Attribute, flavor: Flavor) -> Option<(&'static str, Buffer)> {
        let mut entry = Buffer::default();
        match attribute {
            Attribute::Unit => return Some(("builtin", Buffer::with_code(builtin::UNIT))),
            Attribute::Scalar(value) if flavor == Flavor::Vhlo && value.ty() == ElementType::Bool => {
                entry.varint(vhlo::BOOL).varint(value.bits() as u64)
            }
            Attribute::Scalar(value) => {
                let codes = if value.ty().is_float() {
                    (builtin::FLOAT, vhlo::FLOAT)
                } else {
                    (builtin::INTEGER, vhlo::INTEGER)
                };
                entry.varint(flavor.choose(codes.0, codes.1)).count(self.scalar_type(value.ty().name(), flavor));
                if value.ty().bits() <= 8 { entry.byte(value.bits() as u8) } else { entry.signed(value.bits() as i64) }
            }
            Attribute::String(bytes) => {
                entry.varint(flavor.choose(builtin::STRING, vhlo::STRING)).count(self.tables.string(bytes))
            }
            Attribute::Symbol(name) => entry.varint(builtin::SYMBOL).count(self.string_attribute(&**name, flavor)),
            Attribute::Type(ty) => entry.varint(flavor.choose(builtin::TYPE, vhlo::TYPE)).count(self.ty(ty, flavor)),
            Attribute::FunctionType(ty) => {
                entry.varint(flavor.choose(builtin::TYPE, vhlo::TYPE)).count(self.function_type(ty, flavor))
            }
            Attribute::List(items) => {
                entry.varint(flavor.choose(builtin::LIST, vhlo::LIST)).indices(&self.each(items, flavor))
            }
            Attribute::Dictionary(entries) => {
                return Some((flavor.dialect(), self.dictionary(entries, flavor, flavor)));
            }
            Attribute::Dense(literal) => return Some((flavor.dialect(), self.literal(literal, flavor)?)),
            Attribute::Array(element, values) => {
                let bytes = |value: &i64| {
                    Scalar::from_int(*element, (*value).into()).bits().to_le_bytes().into_iter().take(element.bytes())
                };
                entry.varint(builtin::ARRAY).count(self.scalar_type(element.name(), flavor)).count(values.len());
                entry.blob(&Vec::from_iter(values.iter().flat_map(bytes)))
            }
            Attribute::Enum { kind, .. } | Attribute::Record { kind, .. } => {
                let dialect = if kind.starts_with("chlo.") { "chlo" } else { flavor.choose("stablehlo", "vhlo") };
                let known = records::of_dialect(dialect).iter().find(|known| *known.kind == **kind)?;
                self.body(&known.body, attribute, flavor, entry.varint(known.code))?;
                return Some((dialect, entry));
            }
            Attribute::Opaque(text) => return self.unread_resource(text).map(|entry| ("builtin", entry)),
        };
        Some((flavor.dialect(), entry))
    }

    fn each(&mut self, items: &[Attribute], flavor: Flavor) -> Vec<usize> {
        items.iter().map(|item| self.attribute(item, flavor)).collect()
    }

    fn literal(&mut self, literal: &Literal, flavor: Flavor) -> Option<Buffer> {
        let ty = literal.ty().clone().into();
        if let Some(spelling) = literal.spelling().filter(|_| flavor == Flavor::Builtin) {
            return self.resource_entry(spelling, &ty, Some(literal));
        }
        let mut entry = Buffer::with_code(flavor.choose(builtin::DENSE, vhlo::TENSOR));
        entry.count(self.ty(&ty, flavor));
        let bytes = literal.stored_bytes();
        match literal.as_splat() {
            _ if literal.ty().element() != ElementType::Bool => entry.count(bytes.len()).constant(literal),
            Some(splat) => entry.blob(&[if splat.bits() == 0 { 0 } else { 0xFF }]),
            None => entry.blob(&Vec::from_iter(
                bytes.chunks(8).map(|bits| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit)),
            )),
        };
        Some(entry)
    }

    /// `None` for a value that the encoding cannot hold.
    fn body(&mut self, body: &Body, attribute: &Attribute, flavor: Flavor, entry: &mut Buffer) -> Option<()> {
        let (parts, fields) = match (body, attribute) {
            (Body::Cases(cases), Attribute::Enum { case, .. }) => {
                return cases.iter().position(|known| **known == **case).map(|place| _ = entry.count(place));
            }
            (Body::Fields(parts), Attribute::Record { fields, .. }) => (parts, fields),
            _ => return None,
        };
        fields.iter().all(|(name, _)| parts.iter().any(|(known, _)| **known == **name)).then_some(())?;
        for (name, part) in *parts {
            match (part, fields.iter().find(|(own, _)| **own == **name).map(|(_, value)| value)) {
                (Part::Integer, Some(Attribute::Scalar(value))) if value.ty().is_integer() => {
                    entry.signed(value.to_int() as i64)
                }
                (Part::Float, Some(Attribute::Scalar(value))) => entry.signed(value.to_f64().to_bits() as i64),
                (Part::Bool, Some(Attribute::Scalar(value))) => entry.byte(value.bits() as u8),
                (Part::Integers, Some(Attribute::Array(_, values))) => entry.integers(values),
                (Part::Text, Some(Attribute::String(bytes))) => entry.count(self.tables.string(bytes)),
                (Part::Type, Some(Attribute::Type(ty))) => entry.count(self.ty(ty, flavor)),
                (Part::Attribute, Some(value)) => entry.count(self.attribute(value, flavor)),
                (Part::Attributes, Some(Attribute::List(items))) => entry.indices(&self.each(items, flavor)),
                (Part::AfterByte, Some(value)) => entry.byte(1).count(self.attribute(value, flavor)),
                (Part::AfterVarint, Some(value)) => entry.varint(1).count(self.attribute(value, flavor)),
                (Part::Optional, Some(value)) => entry.flagged(self.attribute(value, flavor), true),
                (Part::Integer | Part::Float | Part::Integers | Part::AfterVarint | Part::Optional, None) => {
                    entry.varint(0)
                }
                (Part::AfterByte, None) => entry.byte(0),
                _ => return None,
            };
        }
        Some(())
    }
}
