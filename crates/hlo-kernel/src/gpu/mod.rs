//! The ops with an algorithm of their own, on a GPU.

pub(crate) mod dot;
