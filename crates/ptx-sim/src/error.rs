//! What can go wrong, and how it is told.

use std::fmt::Display;
use std::io::Write;

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("invalid PTX")]
    InvalidPtx,
    #[error("unknown instruction")]
    UnknownInstruction,
    #[error("unsupported PTX version")]
    UnsupportedVersion,
    #[error("unsupported target")]
    UnsupportedTarget,
    #[error("invalid launch")]
    InvalidLaunch,
    #[error("invalid value")]
    InvalidValue,
    #[error("invalid handle")]
    InvalidHandle,
    #[error("invalid device")]
    InvalidDevice,
    #[error("invalid context")]
    InvalidContext,
    #[error("not found")]
    NotFound,
    #[error("file not found")]
    FileNotFound,
    #[error("not allowed in a stream capture")]
    Capture,
    #[error("not ready")]
    NotReady,
    #[error("not supported")]
    NotSupported,
    #[error("out of memory")]
    OutOfMemory,
    #[error("out-of-bounds access")]
    OutOfBounds,
    #[error("misaligned access")]
    Misaligned,
    #[error("read of unwritten memory")]
    Unwritten,
    #[error("write to read-only memory")]
    ReadOnly,
    #[error("shared-memory race")]
    Race,
    #[error("missing wait")]
    InFlight,
    #[error("missing fence")]
    MissingFence,
    #[error("divergent barrier")]
    DivergentBarrier,
    #[error("wrong phase")]
    Phase,
    #[error("deadlock")]
    Deadlock,
    #[error("trap")]
    Trap,
}

/// A fault and its particulars, in one line.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{fault}: {detail}")]
pub struct Error {
    pub fault: Fault,
    detail: String,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Fault {
    #[cold]
    pub(crate) fn with(self, detail: impl Display) -> Error {
        Error { fault: self, detail: detail.to_string() }
    }
}

impl Error {
    /// Adds where the fault happened.
    pub(crate) fn at(self, place: impl Display) -> Error {
        self.fault.with(format_args!("{} ({place})", self.detail))
    }
}

/// Prints a line on stderr. `eprintln!` would panic if that were closed.
pub(crate) fn say(message: impl Display) {
    _ = writeln!(std::io::stderr(), "ptx-sim: {message}");
}
