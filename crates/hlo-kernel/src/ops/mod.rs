//! What each op does to the elements in its lanes.
//!
//! An element of a narrow float type is held either as it is stored, or as an `F32`. That is exact, except in `fast`.

pub(crate) mod complex;
mod convert;
pub(crate) mod elementwise;
pub(crate) mod encoding;
pub(crate) mod shortcut;
mod small;

pub(crate) use self::convert::{convert, convert_lazily, exact, widen};
pub(crate) use self::elementwise::{add, all, compare, fused_multiply_add, mask, multiply_add};
