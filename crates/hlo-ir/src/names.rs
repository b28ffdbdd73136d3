//! The composites and attributes that this project adds to a module. Stored modules contain these spellings.

/// The composite that holds a matmul with its scale and its epilogue.
pub const GEMM: &str = "hlo.gemm";
/// The composite that holds ops which run as one kernel.
pub const FUSION: &str = "hlo.fusion";
/// The attribute on a decomposition that holds its compiled form. It is void once the body changes.
pub const KERNEL: &str = "hlo.kernel";
/// On an argument: `[lo, hi]`, which the user promises that every element lies within.
pub const RANGE: &str = "hlo.range";
/// On a function: `fuse` splits its callers around each call. It may list the groups of results that stay separate.
pub const FUSIBLE: &str = "hlo.fusible";
/// On an input fusion or an output fusion: the name of its anchor.
pub const FUSED_WITH: &str = "hlo.fused_with";
/// On an `hlo.fusion` that ends at the edge of an anchor: a later `fuse` may draw its bounds again.
pub const PROVISIONAL: &str = "provisional";
/// On a decomposition: `fuse` made it as a chain of products, such as attention, whose scores are never stored.
pub const CHAIN: &str = "hlo.chain";
