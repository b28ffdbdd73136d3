//! What a program shows of its values while it runs.

use std::collections::HashMap;
use std::fmt;

use hlo_ir::{Literal, Location};

use crate::source::Source;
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

/// Passes on to `observe` what a run prints, with its place in `source`.
pub(super) fn placed(source: &Source, mut observe: impl FnMut(DebugPrint)) -> impl FnMut(&Location, &[Literal]) {
    // Finding a position takes a pass over the text, and a loop may print often.
    let mut positions = HashMap::new();
    move |location, values| {
        let find = || source.position(location);
        let position = positions.entry(location.span.start).or_insert_with(find).clone();
        observe(DebugPrint { position, values: values.iter().cloned().map(Tensor).collect() });
    }
}
