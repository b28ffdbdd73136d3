//! The axis along which a factor is contiguous.

/// The direction in which a factor is read in vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Major {
    /// Successive terms of one line.
    K,
    /// The same term of neighbouring rows or columns.
    Mn,
}

impl Major {
    /// Its place in the index of a factor, which is a batch, a line and a depth.
    pub fn axis(self) -> usize {
        if self == Self::K { 2 } else { 1 }
    }
}
