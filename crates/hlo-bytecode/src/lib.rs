//! Reads and writes MLIR bytecode, StableHLO's portable artifacts, and the artifacts of `jax.export` that hold those.
//!
//! Start at [`read`] and [`write`]. [`Exported`] finds and replaces the modules in an artifact of JAX.
//!
//! # Invariants
//!
//! - No bytes make the reader panic, and what it allocates is in proportion to their number.
//! - The reader resolves values; all else is left to [`hlo_ir::verify`].
//! - The bytes of a constant are copied once.
//! - An attribute or a type that the IR keeps as text is written as text, which bytecode allows for any.
//! - Nothing here performs I/O or knows about passes.

mod codes;
mod exported;
mod names;
mod properties;
mod read;
mod records;
mod write;

pub use exported::Exported;
pub use read::{portable_version, read};
pub use write::{WriteError, write};

#[derive(Clone, Debug, thiserror::Error)]
#[error("at byte {offset}: {message}")]
pub struct ReadError {
    pub offset: usize,
    pub message: String,
}

/// Whether `bytes` start as bytecode does. A file that is cut short may end within the magic number.
pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(&codes::MAGIC[..3])
}
