//! Ops that involve other devices.

mod alone;
mod collectives;
mod mesh;

pub(crate) use self::alone::{check_alone, check_one_replica, collective};
pub use self::collectives::groups_along_axes;
pub(crate) use self::collectives::{exchange, groups};
pub(crate) use self::mesh::Mesh;
