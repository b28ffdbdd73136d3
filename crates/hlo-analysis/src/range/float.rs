//! Sets of floats: an interval of ordinary numbers, and which special values may occur.
//!
//! Bounds are rounded outward, so they also hold where a kernel fuses a multiply and an add, or computes in a wider type.

use std::fmt;

use std::hash::{Hash, Hasher};

use hlo_eval::evaluate_scalar;
use hlo_ir::{ElementType, Elementwise, FloatFormat, Scalar};

/// The values that have a bit of their own, in order.
const SPECIALS: [f64; 4] = [f64::NEG_INFINITY, -0.0, 0.0, f64::INFINITY];
const TINIEST: f64 = f64::from_bits(1);
/// How many last places a function whose accuracy is left open may be off by.
const SLACK: f64 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloatRange {
    pub element: ElementType,
    /// Bounds on the values that are finite and not zero. There are none if `low > high`.
    low: f64,
    high: f64,
    specials: [bool; 4],
    pub may_be_nan: bool,
}

impl Hash for FloatRange {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.element, self.low.to_bits(), self.high.to_bits(), self.specials, self.may_be_nan).hash(state);
    }
}

/// The least and the greatest of some values that are all special, or all ordinary and of one sign.
type Piece = (f64, f64);

impl FloatRange {
    pub fn any(element: ElementType) -> Self {
        let largest = format(element).largest_finite();
        Self { element, low: -largest, high: largest, specials: [true; 4], may_be_nan: true }
    }

    fn none(element: ElementType) -> Self {
        Self { element, low: f64::INFINITY, high: f64::NEG_INFINITY, specials: [false; 4], may_be_nan: false }
    }

    pub fn exactly(element: ElementType, value: f64) -> Self {
        if value.is_nan() { Self::none(element).or_nan(true) } else { Self::between(element, value, value) }
    }

    /// Everything that compares as from `low` to `high`, so both zeros or neither.
    pub(super) fn numbers(element: ElementType, low: f64, high: f64) -> Self {
        Self::between(element, if low == 0.0 { -0.0 } else { low }, if high == 0.0 { 0.0 } else { high })
    }

    /// Whatever the real numbers from `low` to `high` can round to. -0 counts as less than +0.
    pub(super) fn between(element: ElementType, low: f64, high: f64) -> Self {
        let (low, high, format) = (-round_up(element, -low), round_up(element, high), format(element));
        let mut specials = SPECIALS.map(|special| low.total_cmp(&special).is_le() && special.total_cmp(&high).is_le());
        // Some processors flush subnormals.
        specials[1] |= low < 0.0 && high > -format.smallest_normal();
        specials[2] |= high > 0.0 && low < format.smallest_normal();
        let (largest, tiniest) = (format.largest_finite(), format.decode(1));
        let (low, high) = (
            if low == 0.0 { tiniest } else { low.max(-largest) },
            if high == 0.0 { -tiniest } else { high.min(largest) },
        );
        Self { specials, ..if low <= high { Self { low, high, ..Self::none(element) } } else { Self::none(element) } }
    }

    pub(super) fn or_nan(self, may_be_nan: bool) -> Self {
        Self { may_be_nan: self.may_be_nan || may_be_nan, ..self }
    }

    pub(super) fn without_nan(self) -> Self {
        Self { may_be_nan: false, ..self }
    }

    /// What `--fp=fast` assumes, unless that would leave nothing.
    pub(super) fn assumed_finite(self) -> Self {
        let finite = Self { specials: [false, self.specials[1], self.specials[2], false], ..self.without_nan() };
        if finite.bounds().is_some() { finite } else { self }
    }

    pub fn contains(self, value: f64) -> bool {
        match SPECIALS.iter().position(|special| special.to_bits() == value.to_bits()) {
            Some(special) => self.specials[special],
            None if value.is_nan() => self.may_be_nan,
            None => (self.low..=self.high).contains(&value),
        }
    }

    /// The least and the greatest value but NaN, with -0 less than +0. `None` if there is only NaN.
    pub fn bounds(self) -> Option<(f64, f64)> {
        Some((self.pieces().next()?.0, self.pieces().last()?.1))
    }

    pub fn is_finite(self) -> bool {
        !self.may_be_nan && !self.may_be_infinite()
    }

    pub fn may_be_infinite(self) -> bool {
        self.specials[0] || self.specials[3]
    }

    pub fn may_be_zero(self) -> bool {
        self.specials[1] || self.specials[2]
    }

    /// Bounds on the sizes of the values that are finite and not zero.
    pub fn magnitudes(self) -> Option<(f64, f64)> {
        let least = self.low.max(-self.high).max(format(self.element).decode(1));
        (self.low <= self.high).then(|| (least, self.high.max(-self.low)))
    }

    pub(super) fn as_constant(self) -> Option<Scalar> {
        let (low, high) = self.bounds().filter(|_| !self.may_be_nan)?;
        (low.to_bits() == high.to_bits()).then(|| Scalar::from_f64(self.element, low))
    }

    fn pieces(self) -> impl Iterator<Item = Piece> + Clone {
        let special = |at: usize| self.specials[at].then_some((SPECIALS[at], SPECIALS[at]));
        let negative = (self.low < 0.0).then(|| (self.low, self.high.min(-TINIEST)));
        let positive = (self.high > 0.0).then(|| (self.low.max(TINIEST), self.high));
        [special(0), negative, special(1), special(2), positive, special(3)].into_iter().flatten()
    }

    pub(super) fn join(self, other: Self) -> Self {
        let specials = std::array::from_fn(|at| self.specials[at] || other.specials[at]);
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            specials,
            ..self.or_nan(other.may_be_nan)
        }
    }

    /// The values that are in both.
    pub(super) fn meet(self, other: Self) -> Self {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        let ordinary = if low <= high { Self { low, high, ..self } } else { Self::none(self.element) };
        let specials = std::array::from_fn(|at| self.specials[at] && other.specials[at]);
        Self { specials, may_be_nan: self.may_be_nan && other.may_be_nan, ..ordinary }
    }

    pub(super) fn widen(self, next: Self) -> Self {
        let joined = self.join(next);
        let far = |bound: f64, end: f64| if bound.signum() == end.signum() { end } else { 0f64.copysign(bound) };
        let low = if joined.low < self.low { far(joined.low, f64::NEG_INFINITY) } else { joined.low };
        let high = if joined.high > self.high { far(joined.high, f64::INFINITY) } else { joined.high };
        if low <= high { joined.join(Self::between(self.element, low, high)) } else { joined }
    }

    pub(super) fn convert(self, element: ElementType) -> Self {
        let pieces = self.pieces().map(|(low, high)| Self::between(element, low, high));
        pieces.fold(Self::none(element), Self::join).or_nan(self.may_be_nan)
    }

    /// `op` of `self` and `other`; a unary op is given its operand twice.
    pub(super) fn apply(self, op: Elementwise, other: Self) -> Option<Self> {
        use Elementwise::*;
        let (x, y, element) = (self, other, self.element);
        let approximate = SLACK * 0.5f64.powi(format(element).mantissa_bits as i32);
        // Narrower types are computed here in f64, which adds next to nothing to their own outward rounding.
        let rounded = if element == ElementType::F64 { 2.0 * f64::EPSILON } else { 0.0 };
        let within = |size: f64| Self::between(element, -size * (1.0 + approximate), size * (1.0 + approximate));
        Some(match op {
            Add | Subtract | Multiply | Divide if x == y && x == Self::any(element) => x,
            Add | Subtract => {
                let mut sum = x.at_corners(op, Some(y), rounded);
                // Terms that cancel give +0.
                sum.specials[1] &= x.specials[1] && y.specials[if op == Add { 1 } else { 2 }];
                sum
            }
            Multiply | Divide => x.at_corners(op, Some(y), rounded),
            Maximum | Minimum => x.at_corners(op, Some(y), 0.0).meet(x.join(y)),
            Abs | Ceil | Floor | Negate | RoundNearestAfz | RoundNearestEven | Sign => x.at_corners(op, None, 0.0),
            Square | Sqrt => x.at_corners(op, None, rounded),
            Asinh | Atan | Cbrt | Cosh | Erf | Erfc | Exp2 | Exponential | ExponentialMinusOne | Log | Log2
            | LogPlusOne | Logistic | Rsqrt | Sinh | Tanh => x.at_corners(op, None, approximate),
            Sine | Cosine => within(1.0).or_nan(!x.is_finite()),
            Atan2 => within(std::f64::consts::PI).or_nan(x.may_be_nan || y.may_be_nan),
            Power if x.bounds()?.0.is_sign_positive() => {
                Self::between(element, 0.0, f64::INFINITY).or_nan(x.may_be_nan || y.may_be_nan)
            }
            Remainder => {
                let ((low, high), size) = (x.bounds()?, y.bounds().map(|(low, high)| high.max(-low))?);
                let low = if low.is_sign_positive() { 0.0 } else { -size.min(-low).abs() };
                let high = if high.is_sign_negative() { -0.0 } else { size.min(high).abs() };
                Self::between(element, low, high).or_nan(!x.is_finite() || y.may_be_nan || y.may_be_zero())
            }
            _ => return None,
        })
    }

    /// For an op that is monotonic in each operand on each piece, and so has its extremes where they end.
    fn at_corners(self, op: Elementwise, other: Option<Self>, error: f64) -> Self {
        let mut result = Self::none(self.element).or_nan(self.may_be_nan || other.is_some_and(|it| it.may_be_nan));
        let at = |x: f64, y: f64| {
            let operands = [x, y].map(|value| Scalar::from_f64(ElementType::F64, value));
            evaluate_scalar(op, &operands[..op.arity()], ElementType::F64).map_or(f64::NAN, Scalar::to_f64)
        };
        for x in self.pieces() {
            for y in other.unwrap_or(Self::exactly(self.element, 0.0)).pieces() {
                let mut corners = [at(x.0, y.0), at(x.0, y.1), at(x.1, y.0), at(x.1, y.1)];
                corners.sort_by(f64::total_cmp);
                let (low, high) = (corners[0], corners[3]);
                result = match corners.iter().filter(|corner| corner.is_nan()).count() {
                    0 => {
                        let outward = |bound: f64, way: f64| bound * (1.0 + error * way * bound.signum());
                        result.join(Self::between(self.element, outward(low, -1.0), outward(high, 1.0)))
                    }
                    4 => result.or_nan(true),
                    _ => return Self::any(self.element),
                };
            }
        }
        result
    }
}

fn format(element: ElementType) -> FloatFormat {
    element.float_format().expect("a float type")
}

/// The least value of the type that is not less than `value`.
fn round_up(element: ElementType, value: f64) -> f64 {
    let (format, bits) = (format(element), format(element).encode(value));
    let nearest = format.decode(bits);
    if nearest >= value { nearest } else { format.decode(if value > 0.0 { bits + 1 } else { bits - 1 }) }
}

impl fmt::Display for FloatRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((low, high)) = self.bounds() else { return f.write_str("NaN") };
        match self.element {
            ElementType::F64 => write!(f, "[{low:?}, {high:?}]")?,
            _ => write!(f, "[{:?}, {:?}]", low as f32, high as f32)?,
        }
        if low < 0.0 && high > 0.0 && !self.may_be_zero() {
            f.write_str(" but not 0")?;
        }
        if self.may_be_nan { f.write_str(" or NaN") } else { Ok(()) }
    }
}
