//! Tensor types that say more than a shape and an element type.

use std::fmt;
use std::sync::Arc;

use crate::tensor_type::separated;
use crate::{DYNAMIC, Quantization, TensorType};

/// A ranked tensor that is quantized, has an encoding, or both.
///
/// It is not a [`TensorType`], so code that was written for plain tensors cannot mistake it for one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AnnotatedTensor {
    /// Its shape, and the type of the numbers that it stands for.
    pub expressed: TensorType,
    pub quantization: Option<Quantization>,
    pub encoding: Option<Encoding>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// The largest size of each axis, or [`DYNAMIC`] where there is no bound.
    Bounds(Vec<i64>),
    /// An encoding that we do not know, as it was written.
    Opaque(Arc<str>),
}

impl AnnotatedTensor {
    /// Its shape, and the type of the numbers that it holds.
    pub fn stored(&self) -> TensorType {
        self.expressed.with_element(self.quantization.as_ref().map_or(self.expressed.element(), |q| q.storage))
    }

    /// Empty unless the encoding gives bounds.
    pub fn bounds(&self) -> &[i64] {
        match &self.encoding {
            Some(Encoding::Bounds(bounds)) => bounds,
            _ => &[],
        }
    }

    /// Checks that the annotations suit the shape.
    pub fn check(&self) -> Result<(), String> {
        if let Some(Encoding::Bounds(bounds)) = &self.encoding {
            let (rank, found) = (self.expressed.rank(), bounds.len());
            if rank != found {
                return Err(format!("expected a bound or `?` for each of {rank} axes, found {found}"));
            }
            let is_bounded = |(size, bound): (&i64, &i64)| *size != DYNAMIC && *bound != DYNAMIC;
            if let Some(axis) = self.expressed.shape().iter().zip(bounds).position(is_bounded) {
                return Err(format!("axis {axis} has a static size, so it cannot have a bound"));
            }
        }
        self.quantization.as_ref().map_or(Ok(()), |quantization| quantization.check(&self.expressed))
    }

    pub(crate) fn write(&self, f: &mut fmt::Formatter<'_>, scale: fn(f64) -> String) -> fmt::Result {
        f.write_str("tensor<")?;
        self.expressed.shape().iter().try_for_each(|size| write!(f, "{}x", size_text(*size)))?;
        match &self.quantization {
            Some(quantization) => quantization.write(f, self.expressed.element(), scale)?,
            None => f.write_str(self.expressed.element().name())?,
        }
        match &self.encoding {
            Some(Encoding::Bounds(bounds)) => {
                write!(f, ", #stablehlo.bounds<{}>>", separated(bounds.iter().copied().map(size_text), ", "))
            }
            Some(Encoding::Opaque(text)) => write!(f, ", {text}>"),
            None => f.write_str(">"),
        }
    }
}

fn size_text(size: i64) -> impl fmt::Display {
    fmt::from_fn(move |f| if size == DYNAMIC { f.write_str("?") } else { write!(f, "{size}") })
}
