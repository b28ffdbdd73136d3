//! VHLO, the form of StableHLO that portable artifacts hold. Each op has a version, and all of its attributes.
//!
//! Start at [`lower`] and [`upgrade`]. The versions of ops are the table in `ops.rs`, and those of types in `types.rs`.
//!
//! # Invariants
//!
//! - No pass sees VHLO: it is upgraded as it is read, and lowered as it is written.
//! - A lowered module keeps our attributes and types. Only its printer and its encoder spell them as VHLO's.
//! - What a version cannot hold is an error that names the first version which can.

mod attributes;
mod fields;
mod modules;
mod ops;
mod types;

pub use attributes::{ALIAS_FIELDS, API_VERSIONS, accuracy_mode, lower_attribute};
pub use modules::{VersionError, finish_upgrade, has_vhlo_type, has_vhlo_types, is_vhlo, lower, lower_header};
pub use ops::{first_with_op, property_names, upgrade};
pub use types::{ScalarType, Shape, storage_of};
