//! The functions of `chlo` that `libm` lacks.

use std::f64::consts::{FRAC_2_SQRT_PI, PI};

use hlo_coefficients::BERNOULLI;

/// From here on, the asymptotic series in Bernoulli's numbers are as accurate as an `f64`.
const FAR: f64 = 16.0;

pub(super) fn digamma(x: f64) -> f64 {
    if x <= 0.0 {
        return if x == x.floor() { f64::NAN } else { digamma(1.0 - x) - PI / libm::tan(PI * (x - x.round())) };
    }
    let steps = (FAR - x).ceil().max(0.0);
    let (far, passed): (f64, f64) = (x + steps, (0..steps as u32).rev().map(|step| 1.0 / (x + f64::from(step))).sum());
    let series: f64 = BERNOULLI.iter().zip(1..).map(|(b, k)| b / (f64::from(2 * k) * far.powi(2 * k))).sum();
    libm::log(far) - 0.5 / far - series - passed
}

/// Hurwitz's: the sum of `(q + k)^-x` over all `k` from zero.
pub(super) fn zeta(x: f64, q: f64) -> f64 {
    let is_whole = x == x.floor();
    match () {
        () if x == 1.0 => f64::INFINITY,
        () if x < 1.0 || x.is_nan() || q.is_nan() || q <= 0.0 && !is_whole => f64::NAN,
        () if q <= 0.0 && q == q.floor() => {
            if x % 2.0 == 0.0 {
                f64::INFINITY
            } else {
                f64::NAN
            }
        }
        // The terms at negative points mirror those from `1 - fraction` on.
        () if q < 0.0 => {
            let (fraction, sign) = (q - q.floor(), if x % 2.0 == 0.0 { 1.0 } else { -1.0 });
            sign * (zeta(x, q.ceil() - q) - zeta(x, 1.0 - q)) + zeta(x, fraction)
        }
        () => euler_maclaurin(x, q),
    }
}

fn euler_maclaurin(x: f64, q: f64) -> f64 {
    const TERMS: u32 = 40;
    let near: f64 = (0..TERMS).rev().map(|k| libm::pow(q + f64::from(k), -x)).sum();
    let far = q + f64::from(TERMS);
    // A term can underflow where the integral of the rest does not.
    let power = libm::pow(far, 1.0 - x);
    if power == 0.0 {
        return near;
    }
    let (mut tail, mut factor) = (0.5, x / far / 2.0);
    for (b, k) in BERNOULLI.iter().zip((2..).step_by(2).map(f64::from)) {
        tail += b * factor;
        factor *= (x + k - 1.0) / far * (x + k) / far / ((k + 1.0) * (k + 2.0));
    }
    near + power * (1.0 / (x - 1.0) + tail / far)
}

pub(super) fn polygamma(n: f64, x: f64) -> f64 {
    match n {
        0.0 => digamma(x),
        _ if n < 0.0 || n != n.floor() => f64::NAN,
        _ => (if n % 2.0 == 0.0 { -1.0 } else { 1.0 }) * libm::tgamma(n + 1.0) * zeta(n + 1.0, x),
    }
}

/// Newton's method. Near one it solves for the logarithm of `erfc`, which loses no digits and is nearly a parabola.
pub(super) fn erf_inv(y: f64) -> f64 {
    let size = y.abs();
    if size >= 1.0 || y.is_nan() {
        return if size == 1.0 { y * f64::INFINITY } else { f64::NAN };
    }
    let improve = |x: f64, _| {
        let (slope, rest) = (FRAC_2_SQRT_PI * libm::exp(-x * x), libm::erfc(x));
        if size < 0.5 { x - (libm::erf(x) - size) / slope } else { x + libm::log(rest / (1.0 - size)) * rest / slope }
    };
    let start = if size < 0.5 { size / FRAC_2_SQRT_PI } else { (-libm::log(1.0 - size)).sqrt() };
    (0..7).fold(start, improve).copysign(y)
}

/// The modified Bessel function of order one, times `exp(-|x|)`.
pub(super) fn bessel_i1e(x: f64) -> f64 {
    let size = x.abs();
    let series =
        |terms: u32, ratio: &dyn Fn(f64) -> f64| (1..terms).rev().fold(1.0, |sum, k| 1.0 + ratio(k.into()) * sum);
    let value = if size < 20.0 {
        size / 2.0 * series(50, &|k| size * size / (4.0 * k * (k + 1.0))) * libm::exp(-size)
    } else {
        series(30, &|k| ((2.0 * k - 1.0).powi(2) - 4.0) / (8.0 * k * size)) / (2.0 * PI).sqrt() / size.sqrt()
    };
    value.copysign(x)
}
