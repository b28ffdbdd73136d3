//! The macros that turn table entries into types.

use super::index_map::{ReadSite, Source};
use super::{Inferred, OpSpec, Site};
use crate::Dictionary;

/// What [`op!`] implements for each entry.
pub(super) trait Entry {
    const SPEC: &'static OpSpec;
    /// More than one where a type stands for a family of ops.
    const SPECS: &'static [&'static OpSpec] = &[Self::SPEC];

    fn spec(&self) -> &'static OpSpec {
        Self::SPEC
    }

    fn properties(&self) -> Dictionary;

    fn infer(&self, site: &Site) -> Inferred;

    fn reads(&self, _at: &mut ReadSite) -> Option<Vec<Source>> {
        None
    }
}

/// No limit on a count of operands or regions.
pub(super) const MANY: usize = usize::MAX;

/// Defines one op. Fields are named as the generic form names the attributes.
macro_rules! op {
    (
        $(#[$doc:meta])*
        $op:ident $name:literal {
            operands: $operands:expr,
            $(regions: $regions:expr,)?
            $(attributes: { $($field:ident: $ty:ty),* $(,)? },)?
            traits: [$($trait:ident),*],
            syntax: $syntax:expr,
            infer: $infer:expr,
            $(reads: $reads:expr,)?
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct $op {
            $($(pub $field: $ty,)*)?
        }

        impl $crate::ops::define::Entry for $op {
            const SPEC: &'static $crate::ops::OpSpec = &$crate::ops::OpSpec {
                name: $name,
                operands: $operands,
                regions: op!(@regions $($regions)?),
                traits: &[$($crate::Trait::$trait),*],
                syntax: $syntax,
                build: |_attributes| Ok($op { $($($field: _attributes.take(stringify!($field))?,)*)? }.into()),
            };

            fn properties(&self) -> $crate::Dictionary {
                let mut _properties = $crate::Dictionary::default();
                $($(_properties.put(stringify!($field), &self.$field);)*)?
                _properties
            }

            fn infer(&self, site: &$crate::ops::Site) -> $crate::ops::Inferred {
                let infer: fn(&Self, &$crate::ops::Site) -> $crate::ops::Inferred = $infer;
                infer(self, site)
            }

            $(fn reads(&self, at: &mut ReadSite) -> Option<Vec<Source>> {
                let reads: fn(&Self, &mut ReadSite) -> Vec<Source> = $reads;
                Some(reads(self, at))
            })?
        }
    };
    (@regions) => { 0..=0 };
    (@regions $regions:expr) => { $regions };
}

/// Defines the field type for `#stablehlo<kind CASE>`.
macro_rules! enum_attribute {
    ($(#[$doc:meta])* $ty:ident $kind:literal { $($variant:ident $case:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $ty {
            $($variant,)*
        }

        impl $ty {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $case,)*
                }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($case => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl $crate::AttributeValue for $ty {
            const EXPECTED: &'static str = concat!("one of", $(" ", $case),*);

            fn from_attribute(attribute: $crate::Attribute) -> Option<Self> {
                match attribute {
                    $crate::Attribute::Enum { kind, case } if &*kind == $kind => Self::from_name(&case),
                    _ => None,
                }
            }

            fn to_attribute(&self) -> Option<$crate::Attribute> {
                Some($crate::Attribute::Enum { kind: $kind.into(), case: self.name().into() })
            }
        }
    };
}

/// Defines the field type for `#stablehlo.kind<field = value, ...>`, where a field at its default is left out.
macro_rules! record_attribute {
    ($(#[$doc:meta])* $ty:ident $kind:literal { $($field:ident: $field_ty:ty),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $ty {
            $(pub $field: $field_ty,)*
        }

        impl $crate::AttributeValue for $ty {
            const EXPECTED: &'static str = concat!("a `", $kind, "` record with fields among", $(" ", stringify!($field)),*);

            fn from_attribute(attribute: $crate::Attribute) -> Option<Self> {
                let $crate::Attribute::Record { kind, fields } = attribute else { return None };
                let mut record = Self::default();
                for (name, value) in fields {
                    match &*name {
                        $(stringify!($field) => record.$field = $crate::AttributeValue::from_attribute(value)?,)*
                        _ => return None,
                    }
                }
                (&*kind == $kind).then_some(record)
            }

            fn to_attribute(&self) -> Option<$crate::Attribute> {
                let mut fields = Vec::new();
                $(if self.$field != <$field_ty>::default() {
                    fields.push((stringify!($field).into(), $crate::AttributeValue::to_attribute(&self.$field)?));
                })*
                Some($crate::Attribute::Record { kind: $kind.into(), fields })
            }
        }
    };
}

pub(super) use {enum_attribute, op, record_attribute};
