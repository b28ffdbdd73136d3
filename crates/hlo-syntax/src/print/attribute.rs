//! Attributes and dictionaries of them.

use std::sync::Arc;

use hlo_ir::ops::ConvDimensions;
use hlo_ir::{Attribute, AttributeValue, Dictionary, ElementType, Scalar};

use super::layouts::layouts;
use super::text::{Text, commas, function_type, integer_list, name, put, quoted, written};
use crate::lexical::MESH_RECORDS;

impl Text for &Attribute {
    fn append_to(self, out: &mut String) {
        match self {
            Attribute::Unit => put!(out, "unit"),
            Attribute::Scalar(value) if value.ty() == ElementType::Bool => put!(out, *value),
            Attribute::Scalar(value) => put!(out, *value, " : ", value.ty().name()),
            Attribute::String(bytes) => put!(out, quoted(bytes)),
            Attribute::Symbol(symbol) => put!(out, "@", name(symbol)),
            Attribute::Type(ty) => put!(out, ty),
            Attribute::FunctionType(ty) => put!(out, function_type(ty.inputs.iter(), ty.results.iter())),
            Attribute::List(items) => put!(out, "[", commas(items.iter().map(list_item)), "]"),
            Attribute::Dictionary(entries) => put!(out, entries),
            Attribute::Dense(literal) => put!(out, literal),
            Attribute::Array(ty, values) => {
                put!(out, array(*ty, values.iter().map(|value| Scalar::from_int(*ty, (*value).into()))));
            }
            Attribute::Record { kind, fields } if &**kind == "conv" => {
                put!(out, "#stablehlo.conv", conv_dimensions(self, fields))
            }
            Attribute::Record { kind, fields } if MESH_RECORDS.contains(&&**kind) => {
                put!(out, "#stablehlo.", &**kind, mesh_fields(kind, fields));
            }
            Attribute::Enum { kind, case } => {
                let (dialect, kind) = kind.split_once('.').unwrap_or(("stablehlo", kind));
                put!(out, "#", dialect, "<", kind, " ", &**case, ">");
            }
            Attribute::Record { kind, fields } => {
                put!(out, if kind.contains('.') { "#" } else { "#stablehlo." }, &**kind, record_fields(fields));
            }
            Attribute::Opaque(text) => put!(out, &**text),
        }
    }
}

fn array(ty: ElementType, values: impl ExactSizeIterator<Item = Scalar>) -> impl Text {
    move |out: &mut String| {
        put!(out, "array<", ty.name(), if values.len() == 0 { "" } else { ": " }, commas(values), ">")
    }
}

pub fn spell_array(ty: ElementType, values: Vec<Scalar>) -> String {
    written(array(ty, values.into_iter()))
}

/// In a list, a number goes without its type when that is the one it would be read as.
fn list_item(item: &Attribute) -> impl Text {
    move |out: &mut String| match item {
        Attribute::Scalar(value) if matches!(value.ty(), ElementType::I64 | ElementType::F64) => {
            let start = out.len();
            put!(out, *value);
            if out[start..].starts_with("0x") {
                put!(out, " : f64");
            }
        }
        other => put!(out, other),
    }
}

/// `<field = value, ...>`
pub(super) fn record_fields(fields: &[(Arc<str>, Attribute)]) -> impl Text {
    let fields =
        fields.iter().map(|(name, value)| move |out: &mut String| put!(out, &**name, " = ", field_value(value)));
    |out: &mut String| put!(out, "<", commas(fields), ">")
}

/// What follows `name =` in a record or a custom form.
pub(super) fn field_value(value: &Attribute) -> impl Text {
    move |out: &mut String| match value {
        Attribute::Array(ElementType::I64, values) => put!(out, integer_list(values)),
        other => put!(out, list_item(other)),
    }
}

impl Text for &Dictionary {
    fn append_to(self, out: &mut String) {
        let entries = self.iter().map(|(key, value)| {
            move |out: &mut String| match value {
                Attribute::Unit => put!(out, name(key)),
                _ => put!(out, name(key), " = ", value),
            }
        });
        put!(out, "{", commas(entries), "}");
    }
}

/// `prefix{...}`, or nothing for an empty dictionary.
pub(super) fn unless_empty(prefix: &'static str, entries: &Dictionary) -> impl Text {
    move |out: &mut String| {
        if !entries.is_empty() {
            put!(out, prefix, entries);
        }
    }
}

/// What follows `#stablehlo.conv`. Numbers that the short form cannot spell are given field by field.
fn conv_dimensions(attribute: &Attribute, fields: &[(Arc<str>, Attribute)]) -> impl Text {
    move |out: &mut String| match ConvDimensions::from_attribute(attribute.clone()).as_ref().and_then(layouts) {
        Some(layouts) => put!(out, "<", layouts.as_str(), ">"),
        None => {
            let start = out.len();
            put!(out, record_fields(fields));
            out.insert_str(start + 1, "raw ");
        }
    }
}

/// `<field = value, ...>`, with the short forms that the records of a mesh have.
fn mesh_fields(kind: &str, fields: &[(Arc<str>, Attribute)]) -> impl Text {
    let field = move |(name, value): &(Arc<str>, Attribute)| match (kind, value) {
        ("axis_ref", Attribute::Record { fields, .. }) if fields.len() == 2 => {
            format!("{name} = ({}){}", written(field_value(&fields[0].1)), written(field_value(&fields[1].1)))
        }
        ("mesh", Attribute::List(axes)) => {
            let axes = axes.iter().map(|axis| written(axis).trim_start_matches("#stablehlo.mesh_axis").to_owned());
            format!("{name}=[{}]", Vec::from_iter(axes).join(", "))
        }
        ("mesh", _) => format!("{name}={}", written(value)),
        _ => format!("{name} = {}", written(field_value(value))),
    };
    move |out: &mut String| put!(out, "<", Vec::from_iter(fields.iter().map(field)).join(", ").as_str(), ">")
}
