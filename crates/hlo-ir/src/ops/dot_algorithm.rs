//! The precisions and the `algorithm` of a `dot_general`.

use super::define::enum_attribute;
use super::{TypeError, ensure};
use crate::{Attribute, AttributeValue, ElementType, Type};

enum_attribute! {
    Precision "precision" { Default "DEFAULT", High "HIGH", Highest "HIGHEST" }
}

impl AttributeValue for Vec<Precision> {
    const EXPECTED: &'static str = "a list of DEFAULT, HIGH or HIGHEST";

    fn from_attribute(attribute: Attribute) -> Option<Self> {
        Vec::<Attribute>::from_attribute(attribute)?.into_iter().map(Precision::from_attribute).collect()
    }

    fn to_attribute(&self) -> Option<Attribute> {
        self.iter().map(Precision::to_attribute).collect::<Option<_>>().map(Attribute::List)
    }
}

/// A float type that a product may be computed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ComputeType {
    Float(ElementType),
    /// The range of `f32` with the precision of `f16`. No tensor holds it.
    Tf32,
}

impl AttributeValue for ComputeType {
    const EXPECTED: &'static str = "a float type or tf32";

    fn from_attribute(attribute: Attribute) -> Option<Self> {
        let Attribute::Type(Type::Opaque(name)) = attribute else { return None };
        let float = ElementType::from_name(&name).filter(|ty| ty.is_float());
        float.map(Self::Float).or((&*name == "tf32").then_some(Self::Tf32))
    }

    fn to_attribute(&self) -> Option<Attribute> {
        let name = if let Self::Float(ty) = self { ty.name() } else { "tf32" };
        Some(Attribute::Type(Type::Opaque(name.into())))
    }
}

/// Unlike other records, this one has no defaults: every field is written.
macro_rules! dot_algorithm {
    ($($field:ident: $ty:ty,)*) => {
        /// How little precision a product may be computed with. More is always allowed.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct DotAlgorithm {
            $(pub $field: $ty,)*
        }

        impl AttributeValue for DotAlgorithm {
            const EXPECTED: &'static str =
                concat!("#stablehlo.dot_algorithm with float types, and the fields", $(" ", stringify!($field)),*);

            fn from_attribute(attribute: Attribute) -> Option<Self> {
                let Attribute::Record { kind, fields } = attribute else { return None };
                let mut fields: crate::Dictionary = fields.into_iter().collect();
                let algorithm = Self { $($field: fields.take(stringify!($field)).ok()?,)* };
                (&*kind == "dot_algorithm" && fields.is_empty()).then_some(algorithm)
            }

            fn to_attribute(&self) -> Option<Attribute> {
                let fields = vec![$((stringify!($field).into(), self.$field.to_attribute()?),)*];
                Some(Attribute::Record { kind: "dot_algorithm".into(), fields })
            }
        }
    };
}

dot_algorithm! {
    lhs_precision_type: ComputeType,
    rhs_precision_type: ComputeType,
    accumulation_type: ComputeType,
    lhs_component_count: i64,
    rhs_component_count: i64,
    num_primitive_operations: i64,
    allow_imprecise_accumulation: bool,
}

impl DotAlgorithm {
    pub(super) fn check(&self, precisions: &Option<Vec<Precision>>) -> Result<(), TypeError> {
        for precision in precisions.iter().flatten() {
            let found = precision.name();
            ensure!(*precision == Precision::Default, "expects DEFAULT precision beside an algorithm, found {found}");
        }
        for (name, count) in [
            ("lhs_component_count", self.lhs_component_count),
            ("rhs_component_count", self.rhs_component_count),
            ("num_primitive_operations", self.num_primitive_operations),
        ] {
            ensure!(count > 0, "expects a positive `{name}`, found {count}");
        }
        Ok(())
    }
}
