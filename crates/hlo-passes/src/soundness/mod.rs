//! Testing a rule against the interpreter: examples of its pattern, and how closely its two sides must agree.
//!
//! The project's tests put the built-in table through this, and users' rules go through it as they load.

mod agreement;
mod example;
mod shapes;
mod values;

pub use self::agreement::{Counterexample, counterexample, run};
pub use self::example::{Example, Observer, Rewritten, main};
pub use self::values::{Dice, combinations, many_values};
