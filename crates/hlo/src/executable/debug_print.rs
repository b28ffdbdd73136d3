//! What a program shows of its values while it runs.

use std::fmt;

use crate::{Position, Tensor};

/// One call of `jax.debug.print`, or of another Python callback that returns nothing; see
/// [`Bound::run_observed`](crate::Bound::run_observed). The module holds no format string, so it displays as the
/// position and the values.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DebugPrint {
    /// The place of the call in the module's text.
    pub position: Option<Position>,
    /// What the call was given.
    pub values: Vec<Tensor>,
}

impl fmt::Display for DebugPrint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.position.iter().try_for_each(|position| write!(f, "{position}: "))?;
        f.write_str("debug print")?;
        let separators = [": "].into_iter().chain(std::iter::repeat(", "));
        separators.zip(&self.values).try_for_each(|(separator, value)| write!(f, "{separator}{value}"))
    }
}
