//! The reference interpreter, which is also the constant folder.
//!
//! Start at [`evaluate`], which runs a function. [`evaluate_op`] runs one op on literals, and [`evaluate_scalar`] and
//! [`compare_scalars`] give the meaning of the elementwise ops on one element. [`PerturbedRuns`] tell how far
//! rounding can move each result.
//!
//! # Invariants
//!
//! - It is the oracle that rewrites and kernels are tested against, so it shares no index arithmetic with them: it uses
//!   neither `hlo-index` nor `OpKind::reads`.
//! - A float function is computed in `f64` and rounded once to the element type. That makes addition, subtraction,
//!   multiplication, division and square root exactly IEEE's. Sums and dot products accumulate in `f64` too.
//! - Data movement, `select`, `abs`, `negate` and `sign` keep the bits of a NaN.
//! - Results do not depend on the number of threads.
//! - A quantized tensor is held as its integers. Its scales and zero points are in the type of its value.
//! - Shapes follow the operands at run time, and are checked there.
//! - On a verified module nothing panics: an unknown op, runaway recursion and a tensor too large to hold are errors.

mod check;
mod custom_call;
mod datum;
mod devices;
mod error;
mod interpreter;
mod liveness;
mod perturb;
mod perturbed_runs;
mod quantized;
mod scalar;
mod scalar_body;
mod tensor;

pub use custom_call::can_run;
pub use datum::Datum;
pub use devices::groups_along_axes;
pub use error::EvalError;
pub use interpreter::{Print, call, call_as_part, evaluate, evaluate_within};
pub use perturb::{Leeway, Multiplier};
pub use perturbed_runs::PerturbedRuns;
pub use quantized::WorkingTypes;
pub use scalar::{compare_scalars, evaluate_scalar};
pub use tensor::{allocate, evaluate_op};

const STACK_RED_ZONE: usize = 256 << 10;
const STACK_SEGMENT: usize = 4 << 20;
