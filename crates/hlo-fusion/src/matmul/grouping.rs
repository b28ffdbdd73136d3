//! The host's dot-product instructions, which sum several narrow terms into each 32-bit lane.

use hlo_ir::ElementType::{self, BF16, F32, I8, I16, I32, U8};
use hlo_target::DotInstructions;

/// How successive terms of a factor share a 32-bit word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grouping {
    /// Those of the left factor and the right one: bytes of either sign, `I16` or `BF16`.
    pub terms: [ElementType; 2],
    /// Whether the words go to AMX, and not to vector registers.
    pub is_in_amx: bool,
}

impl Grouping {
    /// The widest that holds every value of `factors`, for a product of the type `result`.
    pub(super) fn of(factors: [ElementType; 2], result: ElementType, has: DotInstructions) -> Option<Self> {
        let holder = |options: &[ElementType], factor: ElementType| {
            options.iter().copied().find(|option| holds(*option, factor))
        };
        let both = |options: &[ElementType]| Some([holder(options, factors[0])?, holder(options, factors[1])?]);
        let terms = match result {
            BF16 | F32 if has.bf16 && factors == [BF16; 2] => factors,
            // A narrower result is the low bits of the sum.
            _ if result.is_integer() && result.bits() <= 32 => {
                both(&[I8, U8]).filter(|_| has.bytes).or(both(&[I16]))?
            }
            _ => return None,
        };
        Some(Self { terms, is_in_amx: false })
    }

    pub(super) fn in_amx(self, has: DotInstructions) -> Option<Self> {
        (has.amx && self.size() == 4).then_some(Self { is_in_amx: true, ..self })
    }

    /// The terms in a word.
    pub fn size(self) -> i64 {
        4 / self.terms[0].bytes() as i64
    }

    pub fn accumulator(self) -> ElementType {
        if self.terms[0] == BF16 { F32 } else { I32 }
    }
}

/// Whether both are integers, and `wide` has every value of `narrow`.
pub(super) fn holds(wide: ElementType, narrow: ElementType) -> bool {
    let bounds = wide.integer_bounds().zip(narrow.integer_bounds());
    bounds.is_some_and(|(wide, narrow)| wide.0 <= narrow.0 && narrow.1 <= wide.1)
}
