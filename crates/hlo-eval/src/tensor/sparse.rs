//! The product that JAX's `BCSR` matrices call on a CPU.

use hlo_ir::{Literal, TensorType};

use super::number::{Arithmetic, Number, add_multiple, narrowed, widened, zeros};
use crate::datum::exactly;
use crate::error::{EvalError, Result};

pub(crate) const CSR_PRODUCT: &str = "cpu_csr_sparse_dense_ffi";

/// A matrix in compressed sparse rows, times a dense vector or matrix.
struct CsrProduct {
    values: Literal,
    row_starts: Literal,
    columns: Literal,
    dense: Literal,
    result: TensorType,
}

pub(crate) fn csr_product(operands: Vec<Literal>) -> Result<Literal> {
    let [values, row_starts, columns, dense] = exactly(operands)?;
    let is_index_vector = |it: &Literal| it.ty().rank() == 1 && it.ty().element().is_integer();
    let fits = is_index_vector(&row_starts)
        && row_starts.ty().dim(0) > 0
        && is_index_vector(&columns)
        && values.ty().shape() == columns.ty().shape()
        && values.ty().element() == dense.ty().element()
        && matches!(dense.ty().rank(), 1 | 2);
    if !fits {
        return Err(EvalError::new("expects values, row starts, columns and a dense vector or matrix"));
    }
    let shape = [row_starts.ty().dim(0) - 1].into_iter().chain(dense.ty().shape()[1..].iter().copied());
    let (result, element) = (dense.ty().with_shape(shape), dense.ty().element());
    CsrProduct { values, row_starts, columns, dense, result }.compute_for(element)
}

impl Arithmetic for CsrProduct {
    fn compute<T: Number>(&self) -> Result<Literal> {
        let (dense, mut sums) = (widened::<T>(&self.dense)?, zeros::<T>(&self.result)?);
        let width = self.result.shape().get(1).map_or(1, |size| *size as usize);
        let index = |indices: &Literal, place: usize, limit: usize| {
            let index = indices.get(place).to_int();
            let inside = usize::try_from(index).ok().filter(|index| *index < limit);
            inside.ok_or_else(|| EvalError::new(format!("is given the index {index}, which is outside its matrix")))
        };
        let start = |row: usize| index(&self.row_starts, row, self.values.len() + 1);
        for (row, sums) in sums.chunks_mut(width.max(1)).enumerate() {
            for place in start(row)?..start(row + 1)? {
                let column = index(&self.columns, place, self.dense.ty().dim(0) as usize)?;
                add_multiple(sums, T::widen(self.values.get(place)), &dense[column * width..][..width]);
            }
        }
        narrowed(&sums, &self.result)
    }
}
