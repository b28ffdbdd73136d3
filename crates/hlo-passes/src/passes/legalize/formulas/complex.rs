//! Functions of complex numbers, from their real and imaginary parts.

use std::f64::consts::{FRAC_PI_2, LN_2};

use hlo_ir::Elementwise::{self, *};

use super::Val;
use super::elementary::{asinh, cosh, sinh};

/// The real part and the imaginary part.
type Parts<'s> = (Val<'s>, Val<'s>);

pub(super) fn function(op: Elementwise, z: Val<'_>) -> Option<Val<'_>> {
    let z @ (x, y) = (z.re(), z.im());
    let (re, im) = match op {
        Conj => (x, -y),
        Square => ((x.abs().eq(y.abs()) & !x.is_inf()).select(0.0, (x - y) * (x + y)), x * y * 2.0),
        Sqrt => sqrt(z),
        Exponential => exp(z),
        Exp2 => {
            (times(x.like(2.0).with(Power, x), (y * LN_2).cos()), times(x.like(2.0).with(Power, x), (y * LN_2).sin()))
        }
        Log => log(z, x.like(-1.0), z),
        Log2 => {
            let (re, im) = log(z, x.like(-1.0), z);
            (re / LN_2, im / LN_2)
        }
        LogPlusOne => log((x + 1.0, y), x + x, z),
        Tan => swapped(tanh(swapped(z))),
        Sinh => (times(sinh(x), y.cos()), times(cosh(x), y.sin())),
        Cosh => (times(cosh(x), y.cos()), times(sinh(x), y.sin())),
        Asin => asin(z),
        Asinh => swapped(asin(swapped(z))),
        Acos => acos(z),
        Acosh => {
            let (re, im) = acos(z);
            (im.abs(), re.flip_sign(y))
        }
        Atanh => atanh(z),
        Atan => swapped(atanh(swapped(z))),
        _ => return None,
    };
    Some(re.with(Complex, im))
}

fn swapped((x, y): Parts<'_>) -> Parts<'_> {
    (y, x)
}

fn modulus((x, y): Parts<'_>) -> Val<'_> {
    (x.is_inf() | y.is_inf()).select(f64::INFINITY, x.with(Complex, y).abs())
}

fn largest_part((x, y): Parts<'_>) -> Val<'_> {
    x.abs().with(Maximum, y.abs())
}

/// Beyond this, 1 is nothing beside a number, and its square is near overflow.
fn far(x: Val<'_>) -> f64 {
    x.by_precision(1e15, 1e150)
}

/// A product in which zero wins over infinity and NaN, so that a real or an imaginary argument stays so.
fn times<'s>(a: Val<'s>, b: Val<'s>) -> Val<'s> {
    (a.eq(0.0) | b.eq(0.0)).select(a.like(0.0).flip_sign(a).flip_sign(b), a * b)
}

/// An even power of two that keeps the modulus of `z` from overflow and underflow.
fn range_scale(z: Parts<'_>) -> Val<'_> {
    let (size, far) = (largest_part(z), far(z.0));
    size.gt(far).select(1.0 / 16.0, size.lt(1.0 / far).select(2f64.powi(z.0.by_precision(48, 108)), size.like(1.0)))
}

/// Finds the larger part first, so that the smaller suffers no cancellation.
fn sqrt(z @ (x, y): Parts<'_>) -> Parts<'_> {
    let scale = range_scale(z);
    let larger = (((x * scale).abs() + modulus((x * scale, y * scale))) * 0.5).sqrt() / scale.sqrt();
    let (smaller, is_right) = (y.abs() / (larger + larger), x.ge(0.0));
    let is_special = x.eq(0.0) & y.eq(0.0) | y.is_inf();
    let (re, im) = (is_right.select(larger, smaller), is_right.select(smaller, larger).flip_sign(y));
    (is_special.select(y.abs(), re), is_special.select(y, im))
}

fn exp((x, y): Parts<'_>) -> Parts<'_> {
    // A small factor can bring an exponential that overflows back into range.
    let (whole, root) = (x.exp(), (x * 0.5).exp());
    let part = |factor| whole.is_inf().select(times(times(root, factor), root), times(whole, factor));
    (part(y.cos()), part(y.sin()))
}

/// The logarithm of `z`, where `|z|² - 1` is exactly `offset + |w|²`. Near the unit circle those terms cancel, so
/// their rounding errors are summed too.
fn log<'s>(z @ (x, y): Parts<'s>, offset: Val<'s>, w: Parts<'s>) -> Parts<'s> {
    let scale = range_scale(z);
    let size = modulus((x * scale, y * scale));
    let terms = [square_in_pieces(w.0), square_in_pieces(w.1)];
    let by_size = (0..3).flat_map(|piece| terms.map(|square| square[piece]));
    let (sum, error) = by_size.fold((offset, x.like(0.0)), |(sum, error), term| {
        let next = sum + term;
        (next, error + sum.abs().ge(term.abs()).select((sum - next) + term, (term - next) + sum))
    });
    let is_near = size.gt(0.5) & size.lt(2.0) & scale.eq(1.0);
    (is_near.select((sum + error).log1p() * 0.5, size.log() - scale.log()), y.with(Atan2, x))
}

/// Three products that add up to `x²`. The first two are exact, whether or not a back end fuses them.
fn square_in_pieces(x: Val<'_>) -> [Val<'_>; 3] {
    let high = (x.bits() & -2f64.powi(x.by_precision(12, 27))).bitcast(x.element());
    let low = x - high;
    [high * high, (high + high) * low, low * low]
}

/// By the addition formula, whose terms stay finite where sinh and cosh do not.
fn tanh((x, y): Parts<'_>) -> Parts<'_> {
    let (tanh, tan, cosh) = (x.tanh(), y.sin() / y.cos(), cosh(x));
    let divisor = (tanh * tan) * (tanh * tan) + 1.0;
    let re = (x.eq(0.0) | x.is_inf()).select(tanh, tanh * (tan * tan + 1.0) / divisor);
    (re, (y.eq(0.0) | x.is_inf()).select(times(tan, x.like(0.0)), tan / divisor / cosh / cosh))
}

/// The square roots of `1 - z` and `1 + z`, from which Kahan's formulas get the inverse functions without cancellation.
/// Also whether `z` is too far for those, and the imaginary part of the arcsine there.
fn roots_beside_one(z @ (x, y): Parts<'_>) -> (Parts<'_>, Parts<'_>, Val<'_>, Val<'_>) {
    let height = (modulus((x * 0.25, y * 0.25)).log() + 3.0 * LN_2).flip_sign(y);
    (sqrt((1.0 - x, -y)), sqrt((1.0 + x, y)), largest_part(z).gt(far(x)) | x.is_inf() | y.is_inf(), height)
}

fn asin(z @ (x, y): Parts<'_>) -> Parts<'_> {
    let (below, above, is_far, height) = roots_beside_one(z);
    let re = x.with(Atan2, is_far.select(y.abs(), below.0 * above.0 - below.1 * above.1));
    (re, is_far.select(height, asinh(below.0 * above.1 - below.1 * above.0)))
}

fn acos(z @ (x, y): Parts<'_>) -> Parts<'_> {
    let (below, above, is_far, height) = roots_beside_one(z);
    let re = is_far.select(y.abs().with(Atan2, x), below.0.with(Atan2, above.0) * 2.0);
    (re, is_far.select(-height, asinh(above.0 * below.1 - above.1 * below.0)))
}

/// The real part is `log1p(4x / |1 - z|²) / 4`, in which nothing cancels for a positive `x`.
fn atanh(z @ (x, y): Parts<'_>) -> Parts<'_> {
    let size = x.abs();
    let half_distance = modulus(((1.0 - size) * 0.5, y * 0.5));
    let usual = (size / half_distance / half_distance).log1p() * 0.25;
    let re = half_distance.lt(1.0 / far(x)).select((LN_2 - y.abs().log()) * 0.5, usual);
    let angle = (y + y).with(Atan2, (1.0 - size) * (1.0 + size) - y * y) * 0.5;
    let is_far = largest_part(z).gt(far(x)) | y.is_inf();
    (half_distance.is_inf().select(0.0, re).flip_sign(x), is_far.select(x.like(FRAC_PI_2).flip_sign(y), angle))
}
