//! The shape and the element type of a plain tensor.

use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::ElementType;

/// The size of an axis that is known only at run time.
pub const DYNAMIC: i64 = i64::MIN;

/// A ranked tensor type. Cloning is cheap.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TensorType(Arc<TensorData>);

#[derive(PartialEq, Eq, Hash)]
struct TensorData {
    shape: SmallVec<[i64; 4]>,
    element: ElementType,
}

impl TensorType {
    pub fn new(shape: impl IntoIterator<Item = i64>, element: ElementType) -> Self {
        Self(Arc::new(TensorData { shape: shape.into_iter().collect(), element }))
    }

    pub fn scalar(element: ElementType) -> Self {
        Self::new([], element)
    }

    pub fn shape(&self) -> &[i64] {
        &self.0.shape
    }

    #[inline]
    pub fn element(&self) -> ElementType {
        self.0.element
    }

    pub fn rank(&self) -> usize {
        self.shape().len()
    }

    pub fn dim(&self, axis: usize) -> i64 {
        self.shape()[axis]
    }

    pub fn is_static(&self) -> bool {
        !self.shape().contains(&DYNAMIC)
    }

    /// The number of elements, unless a size is dynamic or the product of the sizes other than zero overflows.
    pub fn element_count(&self) -> Option<i64> {
        let mut sizes = self.shape().iter();
        let product = sizes.try_fold(1i64, |product, size| product.checked_mul((*size).max(1)).filter(|_| *size >= 0));
        product.map(|product| if self.shape().contains(&0) { 0 } else { product })
    }

    /// The size in memory, on the same terms as [`Self::element_count`].
    pub fn byte_size(&self) -> Option<usize> {
        self.element_count()?.checked_mul(self.element().bytes() as i64)?.try_into().ok()
    }

    pub fn with_shape(&self, shape: impl IntoIterator<Item = i64>) -> Self {
        Self::new(shape, self.element())
    }

    pub fn with_element(&self, element: ElementType) -> Self {
        if element == self.element() { self.clone() } else { Self::new(self.shape().iter().copied(), element) }
    }

    /// The same for clones, and for no other type that is alive.
    #[inline]
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub fn has_compatible_shape(&self, other: &Self) -> bool {
        self.rank() == other.rank() && self.shape().iter().zip(other.shape()).all(|(a, b)| sizes_agree(*a, *b))
    }
}

/// Whether two sizes could be equal at run time.
pub(crate) fn sizes_agree(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

pub(crate) fn separated(items: impl Iterator<Item: fmt::Display> + Clone, separator: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let mut items = items.clone().enumerate();
        items.try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { separator }))
    })
}

impl fmt::Display for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("tensor<")?;
        for size in self.shape() {
            if *size == DYNAMIC { f.write_str("?x")? } else { write!(f, "{size}x")? }
        }
        write!(f, "{}>", self.element())
    }
}

impl fmt::Debug for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
