//! Dense factorizations of one [`Matrix`], with LAPACK's conventions.
//!
//! Each public function is named after the LAPACK routine that it stands for.
//!
//! # Invariants
//!
//! - The signs of vectors and the order of eigenvalues are by-products of an algorithm, so the reflectors, shifts and
//!   convergence tests are those that LAPACK uses. Arithmetic is in `f64`, and a [`Precision`] says when to stop.
//! - Where LAPACK turns to divide and conquer, `faer` does the work. It is called only on `f64`, from functions that
//!   are not generic, so that it is compiled once and here.
//! - Every iteration is bounded. Input that is not finite gives NaN or an [`Info`], and never a panic.
//! - The caller checks shapes. Nothing here knows about tensors, batches or threads.

mod balance;
mod eigenvectors;
mod field;
mod hermitian;
mod hessenberg;
mod lu;
mod matrix;
mod qr;
mod reflector;
mod rotation;
mod schur;
mod svd;
mod triangular;
mod tridiagonal_solve;

pub use eigenvectors::{Eigen, geev};
pub use field::{Field, Precision};
pub use hermitian::{Tridiagonal, heevd, hetrd};
pub use hessenberg::gehrd;
pub use lu::getrf;
pub use matrix::{Matrix, Triangle};
pub use qr::{geqp3, geqrf, ungqr, unmqr};
pub use rotation::Rotation;
pub use schur::{Schur, gees};
pub use svd::{Bidiagonal, Svd, SvdMethod, SvdVectors, svd};
pub use triangular::{potrf, trsm};
pub use tridiagonal_solve::{gtsv, solve_perturbed};

/// LAPACK's `info`, when it is not zero: minus the place of a bad argument, or a count from 1 that says where it failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Info(pub i32);

impl Info {
    pub const NO_CONVERGENCE: Self = Self(1);
    /// The matrix is the fourth argument of `gesdd`, and JAX reports the same for `geev`.
    pub const NOT_FINITE: Self = Self(-4);

    pub fn at(index: usize) -> Self {
        Self(index as i32 + 1)
    }
}

/// Of eigenvectors.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Side {
    Left,
    Right,
}

/// Whether an iteration also accumulates its transformations.
#[derive(Clone, Copy, PartialEq)]
pub enum Vectors {
    Wanted,
    Omitted,
}

impl Vectors {
    pub fn wanted_if(is_wanted: bool) -> Self {
        if is_wanted { Self::Wanted } else { Self::Omitted }
    }
}

/// Up to this order, LAPACK's divide and conquer routines use QR iteration.
pub const LEAF_SIZE: usize = 25;
