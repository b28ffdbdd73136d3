//! VHLO's attributes, which are fewer than MLIR's.

use std::borrow::Cow;

use hlo_ir::{Attribute, ElementType, Literal, Scalar, TensorType, Type, Version};

use crate::types::first_with_type;

/// The fields of an `output_operand_alias`, as StableHLO and as VHLO spell them.
pub const ALIAS_FIELDS: [(&str, &str); 3] = [
    ("output_tuple_indices", "outputTupleIndices"),
    ("operand_index", "operandIndex"),
    ("operand_tuple_indices", "operandTupleIndices"),
];

/// A custom call's `api_version` is a place in this list.
pub const API_VERSIONS: &[&str] = &[
    "API_VERSION_UNSPECIFIED",
    "API_VERSION_ORIGINAL",
    "API_VERSION_STATUS_RETURNING",
    "API_VERSION_STATUS_RETURNING_UNIFIED",
    "API_VERSION_TYPED_FFI",
];

const MODE_OPENING: &str = "#stablehlo.result_accuracy_mode<";
const RESULT_ACCURACY: Version = Version::new(1, 9);
const MESH_AXES: Version = Version::new(1, 16);

/// The IR keeps this enum as text.
pub fn accuracy_mode(case: &str) -> Attribute {
    Attribute::Opaque(format!("{MODE_OPENING}{case}>").into())
}

/// The outermost level of `attribute` in VHLO, where a symbol is a string, an array a tensor, and no field is left out.
pub fn lower_attribute(attribute: &Attribute) -> Cow<'_, Attribute> {
    let filled = |defaults: &[(&str, Attribute)],
                  kind: &std::sync::Arc<str>,
                  fields: &[(std::sync::Arc<str>, Attribute)]| {
        let field = |(name, default): &(&str, Attribute)| {
            fields.iter().find(|(own, _)| **own == **name).cloned().unwrap_or_else(|| ((*name).into(), default.clone()))
        };
        Attribute::Record { kind: kind.clone(), fields: defaults.iter().map(field).collect() }
    };
    let (zero, no_tolerance) = (Attribute::Scalar(0i64.into()), Attribute::Scalar(0f64.into()));
    Cow::Owned(match attribute {
        Attribute::Symbol(symbol) => Attribute::string(symbol),
        Attribute::Array(element, values) => tensor(*element, &[values.len() as i64], values),
        Attribute::Record { kind, fields } if &**kind == "result_accuracy" => {
            let tolerances = [("atol", no_tolerance.clone()), ("rtol", no_tolerance), ("ulps", zero)];
            filled(&[&tolerances[..], &[("mode", accuracy_mode("DEFAULT"))]].concat(), kind, fields)
        }
        Attribute::Opaque(text) if let Some(case) = text.strip_prefix(MODE_OPENING) => {
            Attribute::Enum { kind: "result_accuracy_mode".into(), case: case.trim_end_matches('>').into() }
        }
        _ => return Cow::Borrowed(attribute),
    })
}

pub(crate) fn tensor(element: ElementType, shape: &[i64], values: &[i64]) -> Attribute {
    let elements = values.iter().map(|value| Scalar::from_int(element, (*value).into()));
    let literal = Literal::from_elements(TensorType::new(shape.iter().copied(), element), elements);
    Attribute::Dense(literal.expect("there is a value for each element, or one for all"))
}

/// The first release that has `attribute`, if any has. That of another dialect passes through any.
pub(crate) fn first_with_attribute(attribute: &Attribute) -> Option<Version> {
    fn latest<T>(items: impl IntoIterator<Item = T>, first: impl Fn(T) -> Option<Version>) -> Option<Version> {
        items.into_iter().try_fold(Version::OLDEST, |latest, item| Some(latest.max(first(item)?)))
    }
    match attribute {
        Attribute::Scalar(value) => first_with_type(&Type::scalar(value.ty())),
        Attribute::Dense(literal) => first_with_type(&literal.ty().clone().into()),
        Attribute::Type(ty) => first_with_type(ty),
        Attribute::FunctionType(ty) => latest(ty.inputs.iter().chain(&ty.results), first_with_type),
        Attribute::List(items) => latest(items, first_with_attribute),
        Attribute::Dictionary(entries) => latest(entries.iter(), |(_, value)| first_with_attribute(value)),
        Attribute::Record { kind, .. } => match &**kind {
            "result_accuracy" => Some(RESULT_ACCURACY),
            "replica_group_mesh_axes" | "mesh" | "mesh_axis" | "axis_ref" => Some(MESH_AXES),
            kind => (kind == "output_operand_alias" || kind.contains('.')).then_some(Version::OLDEST),
        },
        _ => Some(Version::OLDEST),
    }
}
