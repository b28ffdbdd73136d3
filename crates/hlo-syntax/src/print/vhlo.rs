//! A module that has been lowered to VHLO, whose ops have only the generic form.

use hlo_ir::{Attribute, Dictionary, ElementType, Encoding, Op, Region, Type, Value, Version};
use hlo_vhlo::{ALIAS_FIELDS, ScalarType, Shape, has_vhlo_type, is_vhlo};

use super::Printer;
use super::attribute::field_value;
use super::text::{commas, name, new_line, put, written};

impl Printer<'_> {
    pub(super) fn vhlo_function(&self, version: Version, depth: usize, out: &mut String) {
        let function = self.function;
        let (op, properties) = hlo_vhlo::lower_header(function, version);
        put!(out, "\"", op.as_str(), "\"() <", entries(&properties).as_str(), "> (");
        self.vhlo_region(function.body(), depth, out);
        put!(out, ")", other_entries(&function.attributes).as_str(), " : () -> ()");
    }

    /// An op of VHLO, or a cast to or from its types.
    pub(super) fn vhlo_op(&self, op: Op, depth: usize, out: &mut String) {
        let (function, kind) = (self.function, self.function.kind(op));
        put!(out, "\"", kind.name(), "\"(", self.operands(op), ")");
        let properties = kind.properties();
        if !properties.is_empty() {
            put!(out, " <", entries(&properties).as_str(), ">");
        }
        for (place, region) in function.regions(op).iter().enumerate() {
            put!(out, if place == 0 { " (" } else { ", " });
            self.vhlo_region(*region, depth, out);
        }
        put!(out, if function.regions(op).is_empty() { "" } else { ")" });
        let attributes = function.op_attributes(op);
        put!(out, if is_vhlo(kind) { other_entries(attributes) } else { written(self.attributes(op)) }.as_str());
        let operands = joined(function.operands(op).iter().map(|operand| self.type_of(*operand)));
        let results = joined(function.results(op).map(|result| self.type_of(result)));
        let results = if function.results(op).len() == 1 { results } else { format!("({results})") };
        put!(out, " : (", operands.as_str(), ") -> ", results.as_str());
    }

    fn vhlo_region(&self, region: Region, depth: usize, out: &mut String) {
        put!(out, "{");
        let arguments = self.function.arguments(region);
        if !arguments.is_empty() && self.function.first_op(region).is_some() {
            let argument = |&value: &Value| {
                move |out: &mut String| {
                    put!(out, self.names[value], ": ", self.type_of(value).as_str(), self.argument_location(value))
                }
            };
            put!(out, new_line(depth), "^bb0(", commas(arguments.iter().map(argument)), "):");
        }
        self.ops(region, depth + 1, out);
        put!(out, new_line(depth), "}");
    }

    fn type_of(&self, value: Value) -> String {
        let own = self.function.ty(value);
        if has_vhlo_type(self.function, value) { ty(own) } else { written(own) }
    }
}

fn joined(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

fn entries(all: &Dictionary) -> String {
    let entry = |(key, value): (&str, &Attribute)| format!("{} = {}", written(name(key)), attribute(value));
    format!("{{{}}}", joined(all.iter().map(entry)))
}

fn other_entries(all: &Dictionary) -> String {
    if all.is_empty() { String::new() } else { format!(" {}", entries(all)) }
}

fn attribute(value: &Attribute) -> String {
    let types = |all: &[Type]| if all.is_empty() { "()".to_owned() } else { joined(all.iter().map(ty)) };
    let (kind, body) = match &*hlo_vhlo::lower_attribute(value) {
        Attribute::Scalar(it) if it.ty() == ElementType::Bool => ("bool", written(*it)),
        Attribute::Scalar(it) if it.ty().is_float() => {
            ("float", format!("{} : {}", written(*it), scalar(it.ty().name())))
        }
        Attribute::Scalar(_) => ("integer", written(value)),
        string @ Attribute::String(_) => ("string", written(string)),
        Attribute::Dense(literal) => {
            ("tensor", written(&literal.reshape(literal.ty().shape()).unwrap_or(literal.clone())))
        }
        Attribute::Type(it) => ("type", ty(it)),
        Attribute::FunctionType(it) => {
            ("type", format!("!vhlo.func_v1<({}) -> {}>", types(&it.inputs), types(&it.results)))
        }
        Attribute::List(items) => ("array", format!("[{}]", joined(items.iter().map(attribute)))),
        Attribute::Dictionary(all) => {
            let entry = |(key, value)| format!("{} = {}", attribute(&Attribute::string(key)), attribute(value));
            ("dict", format!("{{{}}}", joined(all.iter().map(entry))))
        }
        Attribute::Enum { kind, case } if !kind.contains('.') => return format!("#vhlo<{kind}_v1 {case}>"),
        Attribute::Record { kind, fields } if !kind.contains('.') => {
            let field = |(key, value): &(std::sync::Arc<str>, Attribute)| {
                let key = ALIAS_FIELDS.iter().find(|(ours, _)| **ours == **key).map_or(&**key, |(_, theirs)| theirs);
                let is_bare = matches!(value, Attribute::Scalar(_) | Attribute::Array(..));
                format!("{key} = {}", if is_bare { written(field_value(value)) } else { attribute(value) })
            };
            return format!("#vhlo.{kind}_v1<{}>", joined(fields.iter().map(field)));
        }
        other => return written(other),
    };
    format!("#vhlo.{kind}_v1<{body}>")
}

fn scalar(name: &str) -> String {
    match (name.strip_prefix("complex<"), ScalarType::named(name)) {
        (Some(part), _) => format!("!vhlo.complex_v1<{}>", scalar(part.trim_end_matches('>'))),
        (_, Some(known)) => format!("!vhlo.{}_v1", known.vhlo_name),
        _ => name.to_owned(),
    }
}

fn sizes(shape: &[i64], after: &str) -> Vec<String> {
    shape.iter().map(|size| if *size < 0 { format!("?{after}") } else { format!("{size}{after}") }).collect()
}

fn ty(own: &Type) -> String {
    match own {
        Type::Tensor(it) => {
            format!("!vhlo.tensor_v1<{}{}>", sizes(it.shape(), "x").concat(), scalar(it.element().name()))
        }
        Type::Annotated(it) => {
            let mut element = scalar(it.expressed.element().name());
            if let Some(quantization) = &it.quantization {
                let (storage, is_signed) = hlo_vhlo::storage_of(quantization);
                let scales = joined(quantization.levels.iter().map(|it| written(it.scale)));
                let zero_points = joined(quantization.levels.iter().map(|it| it.zero_point.to_string()));
                let (kind, levels) = match quantization.axis {
                    Some(axis) => ("quant_per_axis", format!("{axis}, [{scales}], [{zero_points}]")),
                    None => ("quant", format!("{scales}:{zero_points}")),
                };
                let (storage, (min, max), flags) = (scalar(&storage), quantization.limits, u8::from(is_signed));
                element = format!("!vhlo.{kind}_v1<{storage}:{element}, {levels}, {min}:{max}, {flags}>");
            }
            let encoding = match &it.encoding {
                Some(Encoding::Bounds(all)) => {
                    format!(", #vhlo.type_extensions_v1<bounds = [{}]>", sizes(all, "").join(", "))
                }
                Some(Encoding::Opaque(text)) => format!(", {text}"),
                None => String::new(),
            };
            format!("!vhlo.tensor_v1<{}{element}{encoding}>", sizes(it.expressed.shape(), "x").concat())
        }
        Type::Token => scalar("!stablehlo.token"),
        Type::Tuple(members) => format!("!vhlo.tuple_v1<{}>", joined(members.iter().map(ty))),
        Type::Future(members) => format!("!vhlo.future_v1<{}>", joined(members.iter().map(ty))),
        Type::Opaque(text) => match Shape::of(text) {
            Some((Shape::Unranked, element)) => format!("!vhlo.unranked_tensor_v1<{}>", scalar(element)),
            Some((Shape::Tensor(all), element)) => {
                format!("!vhlo.tensor_v1<{}{}>", sizes(&all, "x").concat(), scalar(element))
            }
            Some((Shape::Buffer(all), element)) => {
                format!("!vhlo.buffer_v1<{}{}>", sizes(&all, "x").concat(), scalar(element))
            }
            None => scalar(text),
        },
    }
}
