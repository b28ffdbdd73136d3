//! The element types of a definition, and the sets of them that ops take.

use hlo_ir::{ElementClass, ElementType};

/// The type of the elements of a [`Value`](super::Value).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DataType {
    /// `bool`.
    Bool,
    /// `i32`.
    I32,
    /// `i64`.
    I64,
    /// `half::f16`.
    F16,
    /// `half::bf16`.
    BF16,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `[f32; 2]`: a real part and an imaginary one.
    Complex64,
    /// `[f64; 2]`: a real part and an imaginary one.
    Complex128,
}

impl DataType {
    /// Every type.
    pub const ALL: &[Self] = {
        use DataType::*;
        &[Bool, I32, I64, F16, BF16, F32, F64, Complex64, Complex128]
    };

    pub(super) fn element(self) -> ElementType {
        match self {
            Self::Bool => ElementType::Bool,
            Self::I32 => ElementType::I32,
            Self::I64 => ElementType::I64,
            Self::F16 => ElementType::F16,
            Self::BF16 => ElementType::BF16,
            Self::F32 => ElementType::F32,
            Self::F64 => ElementType::F64,
            Self::Complex64 => ElementType::C64,
            Self::Complex128 => ElementType::C128,
        }
    }

    pub(super) fn of(element: ElementType) -> Self {
        *Self::ALL.iter().find(|it| it.element() == element).expect("no op of a definition gives another type")
    }
}

/// The element types that an op takes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Domain {
    Any,
    Numbers,
    Reals,
    Inexact,
    Floats,
    ComplexParts,
    Integers,
    Bits,
    Bools,
}

impl Domain {
    /// What the op takes, if `element` is not among it.
    pub fn refusal(self, element: ElementType) -> Option<&'static str> {
        let (class, is_bool) = (element.class(), element == ElementType::Bool);
        let (is_integer, is_float) = (class == ElementClass::Signed, class == ElementClass::Float);
        let (fits, description) = match self {
            Self::Any => return None,
            Self::Numbers => (!is_bool, "numbers"),
            Self::Reals => (is_integer || is_float, "integers or floats"),
            Self::Inexact => (is_float || element.is_complex(), "floats or complex numbers"),
            Self::Floats => (is_float, "floats"),
            Self::ComplexParts => (element.as_complex().is_some(), "f32 or f64"),
            Self::Integers => (is_integer, "integers"),
            Self::Bits => (is_bool || is_integer, "booleans or integers"),
            Self::Bools => (is_bool, "booleans"),
        };
        (!fits).then_some(description)
    }
}
