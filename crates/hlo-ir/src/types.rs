//! The types of values and functions.

use std::fmt;
use std::sync::Arc;

use crate::tensor_type::separated;
use crate::{AnnotatedTensor, DYNAMIC, ElementType, Quantization, TensorType};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Tensor(TensorType),
    Annotated(Arc<AnnotatedTensor>),
    Token,
    Tuple(Arc<[Type]>),
    /// The results of an asynchronous op that may still be running.
    Future(Arc<[Type]>),
    /// An unranked tensor, or a type that we do not know, as it was written.
    Opaque(Arc<str>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub inputs: Vec<Type>,
    pub results: Vec<Type>,
}

impl Type {
    /// A bare number such as `i64`, which only MLIR's core dialects compute on.
    pub fn scalar(element: ElementType) -> Self {
        Self::Opaque(element.name().into())
    }

    pub fn as_scalar(&self) -> Option<ElementType> {
        if let Self::Opaque(name) = self { ElementType::from_name(name) } else { None }
    }

    pub fn as_tensor(&self) -> Option<&TensorType> {
        match self {
            Self::Tensor(tensor) => Some(tensor),
            _ => None,
        }
    }

    /// The tensor type, if every size is known.
    pub fn as_static_tensor(&self) -> Option<&TensorType> {
        self.as_tensor().filter(|tensor| tensor.is_static())
    }

    pub fn quantization(&self) -> Option<&Quantization> {
        match self {
            Self::Annotated(tensor) => tensor.quantization.as_ref(),
            _ => None,
        }
    }

    /// For any ranked tensor: its shape, and the type of the numbers that it stands for.
    pub fn expressed_tensor(&self) -> Option<&TensorType> {
        match self {
            Self::Annotated(tensor) => Some(&tensor.expressed),
            _ => self.as_tensor(),
        }
    }

    /// A tensor without its annotations, and in floats if it is quantized. Any other type is its own.
    pub fn expressed(&self) -> Self {
        self.expressed_tensor().map_or_else(|| self.clone(), |tensor| tensor.clone().into())
    }

    /// The type of what a value holds at run time: no annotations, and integers for a quantized tensor.
    pub fn stored(&self) -> Self {
        match self {
            Self::Annotated(tensor) => tensor.stored().into(),
            Self::Tuple(members) | Self::Future(members) => Self::Tuple(members.iter().map(Self::stored).collect()),
            _ => self.clone(),
        }
    }

    /// The tensor of rank 0 with a ranked tensor's elements.
    pub fn element_as_tensor(&self) -> Option<Self> {
        let expressed = self.expressed_tensor()?.with_shape([]);
        let Some(quantization) = self.quantization() else { return Some(expressed.into()) };
        let tensor = AnnotatedTensor { expressed, quantization: Some(quantization.clone()), encoding: None };
        quantization.axis.is_none().then(|| Self::Annotated(tensor.into()))
    }

    /// Whether the sizes of `other` are within this type's bounds, where both are known.
    pub fn bounds_admit(&self, other: &Self) -> bool {
        let (Self::Annotated(bounded), Some(other)) = (self, other.expressed_tensor()) else { return true };
        bounded.bounds().iter().zip(other.shape()).all(|(bound, size)| *bound == DYNAMIC || size <= bound)
    }

    /// Whether one value could have both types once its dynamic sizes are known.
    pub fn is_compatible_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Tensor(a), Self::Tensor(b)) => a.element() == b.element() && a.has_compatible_shape(b),
            (Self::Annotated(_), Self::Annotated(_) | Self::Tensor(_)) | (Self::Tensor(_), Self::Annotated(_)) => {
                self.quantization() == other.quantization()
                    && self.expressed().is_compatible_with(&other.expressed())
                    && self.bounds_admit(other)
                    && other.bounds_admit(self)
            }
            (Self::Tuple(a), Self::Tuple(b)) | (Self::Future(a), Self::Future(b)) => Self::all_compatible(a, b),
            _ => self == other,
        }
    }

    pub fn all_compatible(these: &[Self], those: &[Self]) -> bool {
        these.len() == those.len() && these.iter().zip(those).all(|(a, b)| a.is_compatible_with(b))
    }

    /// Shows `types` in parentheses.
    pub fn display_list(types: &[Self]) -> impl fmt::Display {
        fmt::from_fn(move |f| write!(f, "({})", separated(types.iter(), ", ")))
    }

    /// Shows the type, with `scale` to spell the scales of quantized tensors.
    pub fn display_with(&self, scale: fn(f64) -> String) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write(f, scale))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, scale: fn(f64) -> String) -> fmt::Result {
        let (name, members) = match self {
            Self::Tensor(tensor) => return write!(f, "{tensor}"),
            Self::Annotated(tensor) => return tensor.write(f, scale),
            Self::Token => return f.write_str("!stablehlo.token"),
            Self::Opaque(text) => return f.write_str(text),
            Self::Tuple(members) => ("tuple", members),
            Self::Future(members) => ("!stablehlo.future", members),
        };
        write!(f, "{name}<{}>", separated(members.iter().map(|member| member.display_with(scale)), ", "))
    }
}

impl From<TensorType> for Type {
    fn from(tensor: TensorType) -> Self {
        Self::Tensor(tensor)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, |scale| format!("{scale:?}"))
    }
}
