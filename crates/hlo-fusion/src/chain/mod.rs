//! Products whose results are only ever summed again, as the scores of attention are, and so are never stored.
//!
//! A chain is one kernel. For each tile of rows and columns it computes its inner products, and the elementwise ops on
//! those. Its sinks take what comes out along the columns: reductions, and outer products with a factor of their own.
//! Sinks that need one another's results are different chains, each of which computes the scores again, except for the
//! three of a [`Softmax`].

mod mask;
mod outline;
mod price;
mod scores;
mod softmax;
mod tiling;
mod view;

use hlo_ir::{FpMode, Function, Value};

pub use self::mask::Mask;
pub use self::outline::Recompute;
pub(crate) use self::outline::outline_chains;
use self::scores::Scores;
pub use self::scores::Sink;
pub use self::softmax::Softmax;
pub use self::tiling::ChainTiling;
pub use self::view::Chain;

impl Chain {
    /// The chain that the whole of a decomposition is, if its attribute says so and that is true.
    pub(crate) fn of(function: &Function, fp: FpMode) -> Option<Self> {
        if !function.is_chain() {
            return None;
        }
        let scores = Scores::of(function, function.ops(function.body()).find(|op| scores::is_inner(function, *op))?)?;
        let softmax = Softmax::all(function, &scores, fp).into_iter().next();
        let sinks = softmax.as_ref().map_or(scores.sinks.clone(), |(_, sinks)| sinks.clone());
        let chain = Self::new(function, &scores, sinks, softmax.map(|(softmax, _)| softmax))?;
        let is_made = |result: &Value| chain.sinks.iter().any(|sink| sink.stored(function) == *result);
        let is_whole =
            chain.sinks.len() == scores.sinks.len() && function.returned(function.body()).iter().all(is_made);
        (is_whole && (chain.softmax.is_some() || chain.has_independent_sinks(function))).then_some(chain)
    }
}
