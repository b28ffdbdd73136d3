//! Intervals of integers that wrap, with a known divisor.

use std::fmt;

use hlo_ir::{ElementType, Elementwise};
use num_integer::gcd;

/// The multiples of `divisor` from `min` to `max`, both included. Only the range of zero alone has the divisor zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntRange {
    pub element: ElementType,
    pub min: i128,
    pub max: i128,
    pub divisor: u64,
}

impl IntRange {
    pub fn any(element: ElementType) -> Self {
        let (min, max) = element.integer_bounds().expect("an integer or boolean type");
        Self { element, min, max, divisor: 1 }
    }

    pub fn exactly(element: ElementType, value: i128) -> Self {
        Self { element, min: value, max: value, divisor: value.unsigned_abs() as u64 }
    }

    /// What the multiples of `divisor` from `min` to `max` become when they wrap into `element`.
    pub(super) fn wrapping(element: ElementType, min: i128, max: i128, divisor: u128) -> Self {
        let (any, bits) = (Self::any(element), element.bits());
        let turns = |value: i128| value.saturating_sub(any.min) >> bits;
        let has_wrapped = turns(min) != 0 || turns(max) != 0;
        // Wrapping keeps only the twos of a divisor.
        let twos = 1 << divisor.trailing_zeros().min(bits - 1);
        let divisor = u64::try_from(divisor).ok().filter(|_| !has_wrapped).unwrap_or(twos);
        // A product that saturated has lost its low bits.
        if turns(min) != turns(max) || min == i128::MIN || max == i128::MAX {
            return Self { divisor, ..any };
        }
        let (min, max) = (min - (turns(min) << bits), max - (turns(min) << bits));
        if min == max { Self::exactly(element, min) } else { Self { element, min, max, divisor: divisor.max(1) } }
    }

    pub fn contains(self, value: i128) -> bool {
        (self.min..=self.max).contains(&value) && value.unsigned_abs().is_multiple_of(self.divisor.into())
    }

    /// Whether converting to `element` keeps every value.
    pub fn fits(self, element: ElementType) -> bool {
        element.integer_bounds().is_some_and(|(min, max)| min <= self.min && self.max <= max)
    }

    /// `None` if nothing is left.
    pub(super) fn within(self, min: i128, max: i128) -> Option<Self> {
        let (min, max) = (self.min.max(min), self.max.min(max));
        (min <= max).then_some(Self { min, max, ..self })
    }

    pub(super) fn join(self, other: Self) -> Self {
        let divisor = gcd(self.divisor, other.divisor);
        Self { min: self.min.min(other.min), max: self.max.max(other.max), divisor, ..self }
    }

    pub(super) fn widen(self, next: Self) -> Self {
        let (any, joined) = (Self::any(self.element), self.join(next));
        let min = if joined.min == self.min {
            self.min
        } else if joined.min >= 0 {
            0
        } else {
            any.min
        };
        Self { min, max: if joined.max == self.max { self.max } else { any.max }, ..joined }
    }

    /// The sum of `count` elements.
    pub(super) fn times(self, count: i64) -> Self {
        let count = i128::from(count);
        Self::wrapping(
            self.element,
            self.min.saturating_mul(count),
            self.max.saturating_mul(count),
            self.divisor.into(),
        )
    }

    /// `op` of `self` and `other`; a unary op is given its operand twice.
    pub(super) fn apply(self, op: Elementwise, other: Self) -> Option<Self> {
        use Elementwise::*;
        let (x, y, width) = (self, other, i128::from(self.element.bits()));
        let make = |min, max, divisor: u64| Self::wrapping(x.element, min, max, divisor.into());
        let corners = |f: fn(i128, i128) -> i128, divisor: u128| {
            let ends = [f(x.min, y.min), f(x.min, y.max), f(x.max, y.min), f(x.max, y.max)];
            Self::wrapping(
                x.element,
                ends.into_iter().fold(i128::MAX, i128::min),
                ends.into_iter().fold(i128::MIN, i128::max),
                divisor,
            )
        };
        let (common, is_bool) = (gcd(x.divisor, y.divisor), x.element == ElementType::Bool);
        let (least_size, most_size) = (x.min.max(-x.max).max(0), x.max.max(-x.min));
        let is_plain_shift = 0 <= y.min && y.max < width;
        Some(match op {
            Add | Or | Maximum if is_bool => corners(i128::max, 1),
            Multiply | And | Minimum if is_bool => corners(i128::min, 1),
            Not if is_bool => make(1 - x.max, 1 - x.min, 1),
            Xor if is_bool && x.min == x.max && y.min == y.max => Self::exactly(x.element, x.min ^ y.min),
            _ if is_bool => return None,

            Add => make(x.min + y.min, x.max + y.max, common),
            Subtract => make(x.min - y.max, x.max - y.min, common),
            Multiply => corners(i128::saturating_mul, u128::from(x.divisor) * u128::from(y.divisor)),
            Square => make(least_size.saturating_mul(least_size), most_size.saturating_mul(most_size), x.divisor),
            Negate => make(-x.max, -x.min, x.divisor),
            Abs => make(least_size, most_size, x.divisor),
            Sign => make(x.min.signum(), x.max.signum(), 1),
            Maximum => corners(i128::max, common.into()),
            Minimum => corners(i128::min, common.into()),
            Divide if y.min > 0 || y.max < 0 => corners(|a, b| a / b, 1),
            Remainder if x.min >= 0 && x.max < y.min => x,
            Remainder => {
                // A zero divisor gives the dividend back.
                let limit = if y.contains(0) { most_size } else { y.max.max(-y.min) - 1 };
                make(x.min.clamp(-limit, 0), x.max.clamp(0, limit), common)
            }

            Not => make(-1 - x.max, -1 - x.min, 1),
            And if x.min >= 0 || y.min >= 0 => {
                let bound = [x, y].into_iter().filter(|mask| mask.min >= 0).map(|mask| mask.max).min()?;
                make(0, bound, 1 << x.divisor.trailing_zeros().max(y.divisor.trailing_zeros()).min(63))
            }
            Or | Xor if x.min >= 0 && y.min >= 0 => {
                let all_ones = (x.max.max(y.max) as u128 + 1).next_power_of_two() as i128 - 1;
                make(if op == Or { x.min.max(y.min) } else { 0 }, all_ones, 1)
            }
            ShiftLeft if is_plain_shift => corners(|a, b| a.saturating_mul(1 << b), 1 << y.min),
            ShiftRightArithmetic if is_plain_shift && x.max < 1 << (width - 1) => corners(|a, b| a >> b, 1),
            ShiftRightLogical if is_plain_shift && x.min >= 0 => corners(|a, b| a >> b, 1),
            ShiftRightLogical if is_plain_shift && y.min > 0 => make(0, (1 << (width - y.min)) - 1, 1),
            Popcnt | CountLeadingZeros => make(0, width, 1),
            _ => return None,
        })
    }
}

impl fmt::Display for IntRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}, {}]", self.min, self.max)?;
        if self.divisor > 1 && self.min < self.max { write!(f, " by {}", self.divisor) } else { Ok(()) }
    }
}
