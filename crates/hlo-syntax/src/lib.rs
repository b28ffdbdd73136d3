//! Reads and writes StableHLO's text form.
//!
//! Start at [`parse`] and [`print`]. Both follow the [`Syntax`](hlo_ir::ops::Syntax) of each entry in the op table,
//! and have code of their own only for the ops that it marks as special.
//!
//! # Invariants
//!
//! - Printing gives the bytes that upstream MLIR gives, on any number of threads.
//! - An unknown type, attribute or op is kept and printed back. Comments are dropped.
//! - The parser looks ahead by a line at most, so its time is linear. No text makes it panic.
//! - The parser resolves names and checks the type written at each use; all else is left to [`hlo_ir::verify`].
//! - Nothing here performs I/O or knows about passes.

mod lexical;
mod parse;
mod print;

pub use parse::{MAX_NESTING, SyntaxError, parse, parse_attribute, parse_literal, parse_type, unknown_op_warnings};
pub use print::{
    DebugInfo, LineStarts, PrintOptions, print, print_literal, print_with, spell_array, spell_attribute,
    spell_location, spell_type,
};
