//! The values that go into a program and come out of it.

mod archive;
mod compare;
mod deviation;
mod element;
mod fit;
mod foreign;
mod names;
mod npy;
mod on_device;
mod random;
mod stated_range;
mod tensor_type;

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use hlo_ir::{Literal, Scalar};

pub use self::archive::Archive;
pub(crate) use self::compare::{describe_difference, describe_element, positions_to_compare, type_difference};
pub use self::element::Element;
pub use self::foreign::ForeignArray;
pub(crate) use self::names::{describe as describe_argument, numbered};
pub use self::on_device::DeviceTensor;
pub(crate) use self::random::{random_element, random_tensor};
pub(crate) use self::stated_range::StatedRange;
pub use self::tensor_type::TensorType;
use crate::{Error, ErrorKind, Result};

/// A tensor with more elements than this displays only its first ones.
const MOST_SHOWN: usize = 100;

/// An array on the host. Cloning is cheap, and `==` compares bits.
///
/// It parses from an MLIR literal and displays as one, cut short after 100 elements unless the format is `{:#}`.
///
/// ```
/// let tensor = hlo::Tensor::from_slice(&[2, 2], &[1, 2, 3, 4])?;
/// assert_eq!(tensor, "dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>".parse()?);
/// assert_eq!(tensor.to_vec::<i32>()?, [1, 2, 3, 4]);
/// # Ok::<(), hlo::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Tensor(pub(crate) Literal);

impl Tensor {
    /// Takes elements in row-major order.
    pub fn from_slice<T: Element>(shape: &[usize], elements: &[T]) -> Result<Self> {
        let ty = static_type(shape.iter().copied(), element::type_of::<T>())?;
        Self::from_bytes(&TensorType(ty), bytemuck::cast_slice(elements).to_vec())
    }

    /// One number, as a tensor with no axes.
    pub fn scalar<T: Element>(value: T) -> Self {
        Self::from_slice(&[], &[value]).expect("a shape with no axes has one element")
    }

    /// Takes little-endian elements in row-major order. An element narrower than a byte takes a whole one, in
    /// which any other bit is an error.
    pub fn from_bytes(ty: &TensorType, mut bytes: Vec<u8>) -> Result<Self> {
        let (size, found) = (ty.byte_size()?, bytes.len());
        if ty.0.element() == hlo_ir::ElementType::Bool {
            bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
        }
        fit::check_spare_bits(ty.0.element(), &bytes)?;
        let literal = if found == size { Literal::from_bytes(ty.0.clone(), bytes) } else { None };
        literal.map(Self).ok_or_else(|| invalid(format!("a {ty} has {size} bytes of elements, not {found}")))
    }

    /// The elements in row-major order, if they are of type `T`.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        let wanted = element::type_of::<T>();
        if wanted != self.0.ty().element() {
            return Err(invalid(format!("the elements of a {} are not {wanted}", self.ty())));
        }
        Ok(self.to_bytes()?.chunks_exact(size_of::<T>()).map(bytemuck::checked::pod_read_unaligned).collect())
    }

    /// What [`Tensor::from_bytes`] takes. A tensor of one repeated value may be too large to write out.
    pub fn to_bytes(&self) -> Result<Cow<'_, [u8]>> {
        let stored = self.0.stored_bytes();
        if Some(stored.len()) == self.0.ty().byte_size() {
            return Ok(stored.into());
        }
        let mut bytes = self.ty().allocate()?;
        bytes.chunks_exact_mut(stored.len()).for_each(|element| element.copy_from_slice(stored));
        Ok(bytes.into())
    }

    /// Its type, in which every size is known.
    pub fn ty(&self) -> TensorType {
        TensorType(self.0.ty().clone())
    }

    /// The size of each axis.
    pub fn shape(&self) -> Vec<usize> {
        self.0.ty().shape().iter().map(|size| *size as usize).collect()
    }

    /// The same numbers with the type `element`, as in "bf16". A float type rounds them; any other must hold them.
    pub fn cast(&self, element: &str) -> Result<Self> {
        let (from, ty) = (self.0.ty().element(), TensorType::new(&self.shape(), element)?.0);
        let to = ty.element();
        let rounds = to.is_complex() || to.is_float() && !from.is_complex();
        let bounds = to.integer_bounds().filter(|_| from.is_integer());
        let is_kept = |it: Scalar| {
            rounds || from == to || bounds.is_some_and(|(least, most)| (least..=most).contains(&it.to_int()))
        };
        match self.0.elements().find(|it| !is_kept(*it)) {
            Some(_) => Err(invalid(format!("{self} does not fit the type {to}"))),
            None => Literal::from_elements(ty, self.0.elements().map(|it| it.convert(to)))
                .map(Self)
                .ok_or_else(|| invalid(format!("{self} is too large"))),
        }
    }
}

impl FromStr for Tensor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let help = "a literal looks like `dense<[1.0, 2.0]> : tensor<2xf32>`";
        hlo_syntax::parse_literal(text).map(Self).map_err(|error| invalid(error.message).with_help(help))
    }
}

impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hlo_syntax::print_literal(&self.0, if f.alternate() { usize::MAX } else { MOST_SHOWN }))
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

/// The type with sizes that a caller or a file gave.
fn static_type<S: TryInto<i64>>(
    shape: impl IntoIterator<Item = S>,
    element: hlo_ir::ElementType,
) -> Result<hlo_ir::TensorType> {
    let shape: Option<Vec<i64>> = shape.into_iter().map(|size| size.try_into().ok()).collect();
    let ty = shape.map(|shape| hlo_ir::TensorType::new(shape, element));
    ty.filter(|ty| ty.byte_size().is_some()).ok_or_else(|| invalid("the shape is too large for any memory"))
}

fn invalid(message: impl ToString) -> Error {
    Error::new(ErrorKind::Input, message.to_string())
}
