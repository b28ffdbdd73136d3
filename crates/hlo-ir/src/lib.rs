//! The SSA form that every other crate reads and rewrites.
//!
//! Start at [`Function`]; a [`Module`] is an ordered set of them. What an op means is in its entry in [`ops`], and
//! a [`Builder`] writes new ones.
//!
//! # Invariants
//!
//! - A function owns its ops and values and names other functions only by symbol, so functions can be rewritten in
//!   parallel.
//! - Ids are never reused: a side table cannot mistake a new op for an erased one.
//! - Operands change only through [`Function`] methods, which keep use lists exact.
//! - Other crates may assume that a module has passed [`verify`], and must leave it so.
//! - An unknown op is assumed to have side effects.
//! - A quantized tensor, or one with an encoding, is not a [`TensorType`], and an op that computes on one is an
//!   [`ops::Annotated`]. Code that matches plain ops and types therefore leaves them alone.
//! - A splat stays one element, whatever its shape.
//! - Nothing here performs I/O, parses text or knows about LLVM.

mod annotated;
mod attribute;
mod builder;
mod element;
mod float;
mod fp_mode;
mod function;
mod id;
mod linear_algebra;
mod literal;
mod location;
mod module;
pub mod names;
pub mod ops;
mod quantization;
mod scalar;
mod sized_call;
mod stated_range;
mod tensor_type;
mod types;
mod verify;
mod version;

pub use annotated::{AnnotatedTensor, Encoding};
pub use attribute::{Attribute, AttributeError, AttributeValue, Dictionary, Flag, Symbol};
pub use builder::Builder;
pub use element::{ElementClass, ElementType};
pub use float::FloatFormat;
pub use fp_mode::FpMode;
pub use function::{
    Checkpoint, Definition, Fingerprint, Function, Likeness, NewOp, Position, Use, ValueMap, Values, Visibility,
    unless_all_empty,
};
pub use id::{Id, Op, Region, SideTable, Value};
pub use linear_algebra::{LinearAlgebra, Routine};
pub use literal::Literal;
pub use location::{Location, Origin, OriginKind, Span};
pub use module::{Item, Module, Resource, ResourceValue};
pub use ops::{Elementwise, OpKind, Trait};
pub use quantization::{Levels, Quantization};
pub use scalar::Scalar;
pub use sized_call::StaticCall;
pub use tensor_type::{DYNAMIC, TensorType};
pub use types::{FunctionType, Type};
pub use verify::{VerifyError, verify};
pub use version::Version;
