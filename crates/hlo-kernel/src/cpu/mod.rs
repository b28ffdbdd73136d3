//! The ops with an algorithm of their own, on the host.

pub(crate) mod dot;
