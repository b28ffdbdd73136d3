//! The polynomials and constants that maths functions are computed from, in kernels and in StableHLO alike.
//!
//! # Invariants
//!
//! - The script beside each module writes it, and nothing else does.

pub mod elementary;
pub mod special;

/// Constants for `f32` and for `f64`.
pub struct Numbers {
    pub single: &'static [f64],
    pub double: &'static [f64],
}

/// B(2), B(4), and so on.
pub const BERNOULLI: [f64; 8] =
    [1. / 6., -1. / 30., 1. / 42., -1. / 30., 5. / 66., -691. / 2730., 7. / 6., -3617. / 510.];
