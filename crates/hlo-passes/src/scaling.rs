//! Multiplying or dividing by a constant, and when that may join another scale.

use hlo_analysis::{FloatRange, uniform_constant};
use hlo_ir::{ElementType, Elementwise, Function, Op, OpKind, Scalar, Use, Value};

pub const CHANGES_ROUNDING: &str = "that would change how the result is rounded";
/// Half a subnormal's last place, times this, is still in the last bits.
const MAX_SUBNORMAL_GAIN: f64 = 8.0;

/// An op that multiplies or divides a value by one float.
pub struct Scaling {
    pub op: Op,
    pub constant: Scalar,
    pub divides: bool,
}

impl Scaling {
    pub fn of_only_use(function: &Function, value: Value) -> Option<Self> {
        let [only] = function.uses(value) else { return None };
        Self::of_use(function, *only)
    }

    pub fn of_use(function: &Function, by: Use) -> Option<Self> {
        let (op, position) = (by.op, by.index as usize);
        let value = function.operands(op)[position];
        let divides = match function.kind(op) {
            OpKind::Elementwise(Elementwise::Multiply) => false,
            OpKind::Elementwise(Elementwise::Divide) if position == 0 => true,
            _ => return None,
        };
        let constant = uniform_constant(function, function.operands(op)[1 - position])?;
        let is_plain = function.op_attributes(op).is_empty() && function.ty(function.result(op)) == function.ty(value);
        is_plain.then_some(Self { op, constant, divides })
    }

    pub fn factor(&self) -> f64 {
        if self.divides { self.constant.to_f64().recip() } else { self.constant.to_f64() }
    }

    /// The one factor that does what `alpha` and then this op do, or why the element type has none.
    pub fn merged_into(&self, alpha: f64) -> Result<f64, &'static str> {
        let (element, constant) = (self.constant.ty(), self.constant.to_f64());
        if alpha == 1.0 && !self.divides {
            return constant.is_finite().then_some(constant).ok_or("it is not finite");
        }
        let format = element.float_format().ok_or("it is not a float")?;
        let is_normal = |number: f64| (format.smallest_normal()..=format.largest_finite()).contains(&number.abs());
        let merged = if self.divides { alpha / constant } else { alpha * constant };
        if !is_normal(merged) || self.divides && !is_normal(self.factor()) {
            return Err("the factor would not be finite and normal in the element type");
        }
        // With three bits of precision or fewer, rounding a scale is a gross error.
        (element.bits() >= 16 || self.merges_exactly_into(alpha)).then_some(merged).ok_or(CHANGES_ROUNDING)
    }

    pub fn merges_exactly_into(&self, alpha: f64) -> bool {
        (!self.divides || is_power_of_two(self.constant.to_f64())) && merges_exactly(alpha, self.factor())
    }
}

/// Whether `x * first * second` overflows and underflows as `x * (first * second)` does, for any `x` in `range`.
pub fn keeps_overflow_and_underflow(element: ElementType, range: Option<FloatRange>, first: f64, second: f64) -> bool {
    let Some(format) = element.float_format() else { return false };
    let (least, most) = range.unwrap_or(FloatRange::any(element)).magnitudes().unwrap_or((1.0, 1.0));
    let (first, second) = (first.abs(), second.abs());
    let hides_overflow = first > 1.0 && second < 1.0 && most * first > format.largest_finite();
    // A subnormal times a whole number is exact. Any other subnormal product loses bits, which `second` may magnify.
    let loses_bits = least * first < format.smallest_normal() && first.fract() != 0.0;
    let hides_underflow = loses_bits && second > if first < 1.0 { 1.0 } else { MAX_SUBNORMAL_GAIN };
    !hides_overflow && !hides_underflow
}

/// Whether `x * first * second` has the bits of `x * (first * second)` for every `x`.
///
/// Scaling up by a power of two is exact unless it overflows, and then a second factor of at least one overflows too.
fn merges_exactly(first: f64, second: f64) -> bool {
    let (first, second) = (first.abs(), second.abs());
    first == 1.0 || second == 1.0 || is_power_of_two(first) && first > 1.0 && second > 1.0
}

fn is_power_of_two(number: f64) -> bool {
    number.is_normal() && number.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1
}
