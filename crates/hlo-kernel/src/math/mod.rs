//! Elementary and special functions of `F32` and `F64` values, expanded in line in the same way for every target.
//!
//! For `F32`, each is within 4 ULP over its whole domain and gives IEEE's special values; `docs/accuracy.md` has the
//! measured errors. A lane's result never depends on the other lanes. No float is converted to an integer, since that
//! would be undefined for some inputs, and no `Min` or `Max` is used, since they take several instructions on x86.

mod algebraic;
pub(crate) mod approximate;
mod bessel;
pub(crate) mod complex;
mod complex_base_two;
mod error_function;
mod exponential;
pub(crate) mod float;
mod gamma;
mod hyperbolic;
mod logarithm;
mod power;
mod quadrant;
mod trigonometric;

pub use self::algebraic::{cbrt, fmod, rsqrt};
pub use self::bessel::bessel_i1e;
pub use self::error_function::{erf, erf_inv, erfc};
pub use self::exponential::{exp, exp2, expm1, logistic, tanh};
pub use self::gamma::{digamma, lgamma, polygamma, zeta};
pub use self::hyperbolic::{acosh, asinh, atanh, cosh, sinh};
pub use self::logarithm::{log, log1p, log2};
pub use self::power::pow;
pub use self::trigonometric::{acos, asin, atan, atan2, cos, sin, tan};
