//! The ops with an algorithm of their own, on a GPU.

pub(crate) mod dot;
pub(crate) mod ring;
pub(crate) mod shared_tile;

use crate::ir::{Prim, Type};

pub(crate) const WORD: Type = Type { prim: Prim::U32, lanes: 1 };
