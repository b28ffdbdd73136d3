//! The types of kernel values.

use std::fmt;

use hlo_ir::{ElementType, Scalar};

macro_rules! prims {
    ($($name:ident)*) => {
        /// The type of one lane.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Prim {
            $($name,)*
        }

        impl Prim {
            /// `element` is one that has a compiled form.
            pub fn of(element: ElementType) -> Self {
                match element {
                    $(ElementType::$name => Self::$name,)*
                    _ => unreachable!("fusion does not admit {element}"),
                }
            }

            pub fn element(self) -> ElementType {
                match self {
                    $(Self::$name => ElementType::$name,)*
                }
            }
        }
    };
}

prims! {
    Bool I2 I4 I8 I16 I32 I64 U2 U4 U8 U16 U32 U64
    F4E2M1FN F6E2M3FN F6E3M2FN F8E3M4 F8E4M3 F8E4M3FN F8E4M3FNUZ F8E4M3B11FNUZ F8E5M2 F8E5M2FNUZ
    F16 BF16 F32 F64 C64 C128
}

impl Prim {
    /// The width of a lane. A [small](Self::is_small) type has its own bits at the low end, and zeros above them.
    pub fn bits(self) -> u32 {
        if self == Self::Bool { 1 } else { 8 * self.bytes() }
    }

    pub fn bytes(self) -> u32 {
        self.element().bytes() as u32
    }

    pub fn is_float(self) -> bool {
        self.element().is_float()
    }

    pub fn is_narrow_float(self) -> bool {
        self.is_float() && self.bits() < 32
    }

    /// Whether it is a byte whose meaning no back end knows: a float of at most 8 bits, or an integer of fewer.
    pub fn is_small(self) -> bool {
        self.bits() == 8 && !matches!(self, Self::I8 | Self::U8)
    }

    /// The type in which it is computed.
    pub fn widened(self) -> Self {
        match self {
            Self::I2 | Self::I4 => Self::I8,
            Self::U2 | Self::U4 => Self::U8,
            _ if self.is_narrow_float() => Self::F32,
            _ => self,
        }
    }

    /// The type of a buffer that holds it.
    pub fn stored(self) -> Self {
        if self == Self::Bool { Self::U8 } else { self }
    }

    pub fn is_complex(self) -> bool {
        self.element().is_complex()
    }

    /// The type of a complex number's parts; any other type is its own.
    pub fn part(self) -> Self {
        Self::of(self.element().real_part())
    }

    /// Whether it is a signed integer, and not a small one.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The signed integer of the same size.
    pub fn signed(self) -> Self {
        [Self::I8, Self::I16, Self::I32, Self::I64][self.bytes().ilog2() as usize]
    }

    /// The unsigned integer of the same size.
    pub fn unsigned(self) -> Self {
        [Self::U8, Self::U16, Self::U32, Self::U64][self.bytes().ilog2() as usize]
    }

    pub fn scalar(self, bits: u64) -> Scalar {
        Scalar::from_bits(self.element(), bits.into())
    }
}

/// One lane makes a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub prim: Prim,
    pub lanes: u32,
}

impl fmt::Display for Prim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.element().name())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.lanes == 1 { self.prim.fmt(f) } else { write!(f, "{}x{}", self.prim, self.lanes) }
    }
}
