//! How one attribute of a VHLO op stands for one of StableHLO's, or for a field of it.

use hlo_ir::{Attribute, Dictionary, ElementType, Scalar, Type};

use crate::attributes::{API_VERSIONS, accuracy_mode, tensor};

/// No op has this many axes, but a splat in a few bytes could say so.
const LONGEST_ARRAY: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub name: &'static str,
    pub form: Form,
    pub default: Option<Filler>,
    pub record: Option<InRecord>,
    /// The first and the last version of the op that have it.
    pub versions: (usize, usize),
}

/// Where StableHLO has it: in `attribute = #stablehlo.kind<field = ...>`.
#[derive(Clone, Copy)]
pub(crate) struct InRecord {
    pub attribute: &'static str,
    pub kind: &'static str,
    pub field: &'static str,
}

/// What it is in StableHLO, where that differs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Same,
    Array,
    /// Also a list of symbols, or a record that names a mesh.
    Symbol,
    /// Set by being there.
    Flag,
    ApiVersion,
}

/// What VHLO has where StableHLO has nothing.
#[derive(Clone, Copy)]
pub(crate) enum Filler {
    Integer(i64),
    False,
    EmptyString,
    EmptyList,
    EmptyDictionary,
    EmptyTensor,
    /// This value for each axis of the first operand, but for so many.
    EachAxis(ElementType, i64, usize),
    /// Likewise a pair of zeros.
    NoPadding(usize),
    Case(&'static str, &'static str),
    DefaultPrecisions,
    DefaultAccuracy,
    NoneType,
}

impl Filler {
    fn attribute(self, rank: usize) -> Attribute {
        let case = |kind: &str, case: &str| Attribute::Enum { kind: kind.into(), case: case.into() };
        let axes = |but: usize| rank.saturating_sub(but) as i64;
        match self {
            Self::Integer(value) => Attribute::Scalar(value.into()),
            Self::False => Attribute::Scalar(false.into()),
            Self::EmptyString => Attribute::string(""),
            Self::EmptyList => Attribute::List(Vec::new()),
            Self::EmptyDictionary => Attribute::Dictionary(Dictionary::default()),
            Self::EmptyTensor => tensor(ElementType::I64, &[0], &[]),
            Self::EachAxis(element, value, but) => tensor(element, &[axes(but)], &[value]),
            Self::NoPadding(but) => tensor(ElementType::I64, &[axes(but), 2], &[0]),
            Self::Case(kind, name) => case(kind, name),
            Self::DefaultPrecisions => Attribute::List(vec![case("precision", "DEFAULT"); 2]),
            Self::DefaultAccuracy => Attribute::Record {
                kind: "result_accuracy".into(),
                fields: vec![("mode".into(), accuracy_mode("DEFAULT"))],
            },
            Self::NoneType => Attribute::Type(Type::Opaque("none".into())),
        }
    }

    pub fn matches(self, value: &Attribute) -> bool {
        match (self, value) {
            (Self::Integer(usual), Attribute::Scalar(value)) => {
                value.ty().is_integer() && value.to_int() == usual.into()
            }
            // A custom call with the typed FFI has this in the place of a string.
            (Self::EmptyString, Attribute::Dictionary(entries)) => entries.is_empty(),
            (Self::EmptyTensor, Attribute::Dense(literal)) => literal.is_empty(),
            (Self::EachAxis(element, usual, _), Attribute::Dense(literal)) => {
                literal.as_splat() == Some(Scalar::from_int(element, usual.into()))
            }
            (Self::NoPadding(_), Attribute::Dense(literal)) => literal.as_splat() == Some(0i64.into()),
            (Self::DefaultPrecisions, Attribute::List(items)) => {
                items.iter().all(|item| Self::Case("precision", "DEFAULT").matches(item))
            }
            (Self::DefaultAccuracy, Attribute::Record { fields, .. }) => {
                fields.iter().any(|(_, field)| *field == accuracy_mode("DEFAULT"))
            }
            _ => *value == self.attribute(0),
        }
    }
}

impl Field {
    pub fn is_in(&self, version: usize) -> bool {
        (self.versions.0..=self.versions.1).contains(&version)
    }

    /// The attribute that holds it in StableHLO.
    pub fn source(&self) -> &'static str {
        self.record.map_or(self.name, |record| record.attribute)
    }

    /// Its value in an op that has `attributes`, and whose first operand has `rank` axes.
    pub fn lowered(&self, attributes: &Dictionary, rank: usize) -> Attribute {
        let value = match (attributes.get(self.source()), self.record) {
            (Some(Attribute::Record { fields, .. }), Some(record)) => {
                fields.iter().find(|(name, _)| &**name == record.field).map(|(_, value)| value)
            }
            (value, _) => value,
        };
        match (self.form, value) {
            (Form::Flag, Some(_)) => Attribute::Scalar(true.into()),
            (Form::ApiVersion, Some(Attribute::Scalar(place)))
                if let Some(case) = API_VERSIONS.get(place.bits() as usize) =>
            {
                Filler::Case("api_version", case).attribute(0)
            }
            (Form::Array, Some(Attribute::Array(element, values))) => tensor(*element, &[values.len() as i64], values),
            (_, Some(value)) => value.clone(),
            // A record leaves out an empty list and a zero.
            (Form::Array, None) => self.default.unwrap_or(Filler::EmptyTensor).attribute(rank),
            (_, None) => self.default.unwrap_or(Filler::Integer(0)).attribute(rank),
        }
    }

    /// Moves it from where VHLO has it to where StableHLO has, or drops it if it says nothing.
    pub fn upgrade(&self, attributes: &mut Dictionary) {
        let value = attributes.remove(self.name).filter(|value| !self.default.is_some_and(|it| it.matches(value)));
        let Some(value) = value else { return };
        let value = match (self.form, value) {
            (Form::Flag, _) => Attribute::Unit,
            (Form::ApiVersion, Attribute::Enum { case, .. }) => {
                let place = API_VERSIONS.iter().position(|known| **known == *case);
                place.map_or(Attribute::Unit, |place| {
                    Attribute::Scalar(Scalar::from_int(ElementType::I32, place as i128))
                })
            }
            (Form::Array, Attribute::Dense(literal))
                if literal.len() <= LONGEST_ARRAY
                    && matches!(literal.ty().element(), ElementType::I64 | ElementType::Bool) =>
            {
                Attribute::Array(literal.ty().element(), literal.elements().map(|it| it.to_int() as i64).collect())
            }
            (Form::Symbol, value) => symbols(value),
            (_, value) => value,
        };
        let value = match self.record {
            None => value,
            Some(InRecord { attribute, kind, field }) => {
                let mut fields = match attributes.remove(attribute) {
                    Some(Attribute::Record { fields, .. }) => fields,
                    _ => Vec::new(),
                };
                fields.push((field.into(), value));
                // Only a send and a receive keep the type of their channel.
                if kind == "channel_handle" && self.default.is_some() {
                    fields.push(("type".into(), Attribute::Scalar(0i64.into())));
                }
                Attribute::Record { kind: kind.into(), fields }
            }
        };
        attributes.insert(self.source(), value);
    }
}

fn symbols(value: Attribute) -> Attribute {
    match value {
        Attribute::String(_) if let Some(name) = value.as_str() => Attribute::Symbol(name.into()),
        Attribute::List(items) => Attribute::List(items.into_iter().map(symbols).collect()),
        Attribute::Record { kind, mut fields } => {
            fields.iter_mut().filter(|(name, _)| &**name == "mesh").for_each(|(_, mesh)| *mesh = symbols(mesh.clone()));
            Attribute::Record { kind, fields }
        }
        other => other,
    }
}
