//! The type of an argument or a result.

use std::fmt;

use hlo_ir::{DYNAMIC, ElementType};

use super::invalid;
use crate::Result;

/// A shape and an element type. It displays as in MLIR: `tensor<?x8xf32>`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TensorType(pub(crate) hlo_ir::TensorType);

impl TensorType {
    /// The type with these sizes, and the element type that MLIR spells `element`, such as `bf16`.
    pub fn new(shape: &[usize], element: &str) -> Result<Self> {
        let known = ElementType::from_name(element);
        let element = known.ok_or_else(|| invalid(format!("there is no element type `{element}`")))?;
        super::static_type(shape.iter().copied(), element).map(Self)
    }

    /// The size of each axis, or `None` where it follows the inputs.
    pub fn shape(&self) -> Vec<Option<usize>> {
        self.0.shape().iter().map(|size| (*size != DYNAMIC).then_some(*size as usize)).collect()
    }

    /// The element type, as MLIR spells it.
    pub fn element_name(&self) -> &str {
        self.0.element().name()
    }

    /// What its elements take, where one that is narrower than a byte takes a whole one.
    pub fn byte_size(&self) -> Result<usize> {
        let problem = if self.0.is_static() { "is too large to hold in memory" } else { "has a size that is unknown" };
        self.0.byte_size().ok_or_else(|| invalid(format!("a {self} {problem}")))
    }

    /// Zeroed bytes for every element.
    pub(super) fn allocate(&self) -> Result<Vec<u8>> {
        self.byte_size()?;
        hlo_eval::allocate(&self.0).map_err(|_| invalid(format!("a {self} is too large to hold in memory")))
    }
}

impl fmt::Display for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}
