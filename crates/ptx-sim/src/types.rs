//! PTX's scalar types and state spaces.

use crate::float::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Pred,
    Bits(u32),
    Unsigned(u32),
    Signed(u32),
    Float(Format),
    /// Two 16-bit floats in one register.
    Pair(Format),
}

impl Type {
    pub const B32: Type = Type::Bits(32);
    pub const B64: Type = Type::Bits(64);
    pub const F32: Type = Type::Float(Format::F32);
    pub const F64: Type = Type::Float(Format::F64);

    pub fn named(name: &str) -> Option<Type> {
        Some(match name {
            "pred" => Type::Pred,
            "f16" => Type::Float(Format::F16),
            "bf16" => Type::Float(Format::BF16),
            "f32" => Type::F32,
            "f64" => Type::F64,
            "f16x2" => Type::Pair(Format::F16),
            "bf16x2" => Type::Pair(Format::BF16),
            _ => {
                let (kind, width) = name.split_at_checked(1)?;
                let bits = width.parse().ok().filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?;
                match kind {
                    "b" => Type::Bits(bits),
                    "u" => Type::Unsigned(bits),
                    "s" => Type::Signed(bits),
                    _ => return None,
                }
            }
        })
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        match self {
            Type::Pred => 1,
            Type::Bits(bits) | Type::Unsigned(bits) | Type::Signed(bits) => bits,
            Type::Float(format) => format.bits(),
            Type::Pair(_) => 32,
        }
    }

    #[inline(always)]
    pub fn bytes(self) -> u64 {
        self.bits().div_ceil(8).into()
    }

    #[inline(always)]
    pub fn is_signed(self) -> bool {
        matches!(self, Type::Signed(_))
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Type::Bits(_) | Type::Unsigned(_) | Type::Signed(_))
    }

    /// The format of a float, or of each half of a pair.
    pub fn format(self) -> Option<Format> {
        match self {
            Type::Float(format) | Type::Pair(format) => Some(format),
            _ => None,
        }
    }

    /// Ones in the bits that a value of this type occupies.
    #[inline(always)]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// The low bits of `raw`, extended to 64 as this type's sign demands.
    #[inline(always)]
    pub fn extend(self, raw: u64) -> u64 {
        let sign = u64::from(self.is_signed()) << (self.bits() - 1);
        ((raw & self.mask()) ^ sign).wrapping_sub(sign)
    }

    /// The integer that the low bits of `raw` stand for.
    #[inline(always)]
    pub fn integer(self, raw: u64) -> i128 {
        if self.is_signed() { (self.extend(raw) as i64).into() } else { self.extend(raw).into() }
    }

    /// The integer of this type nearest to `value`.
    #[inline(always)]
    pub fn saturate(self, value: i128) -> u64 {
        let max = i128::from(self.mask() >> u32::from(self.is_signed()));
        value.clamp(if self.is_signed() { !max } else { 0 }, max) as u64
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Generic,
    Global,
    Const,
    Shared,
    Local,
    Param,
}

impl Space {
    pub fn named(name: &str) -> Option<Space> {
        Some(match name {
            "global" => Space::Global,
            "const" => Space::Const,
            "shared" | "shared::cta" | "shared::cluster" => Space::Shared,
            "local" => Space::Local,
            "param" => Space::Param,
            _ => return None,
        })
    }

    /// The generic address of this space's address 0.
    pub fn window(self) -> u64 {
        match self {
            Space::Generic | Space::Global | Space::Const => 0,
            Space::Shared => 1 << 32,
            Space::Local => 2 << 32,
            Space::Param => 3 << 32,
        }
    }

    /// The space that a generic address points into.
    pub fn of_generic(address: u64) -> Space {
        let windowed = [Space::Shared, Space::Local, Space::Param];
        windowed.into_iter().find(|space| space.window() >> 32 == address >> 32).unwrap_or(Space::Global)
    }
}
