//! Which product of a fusion is tiled.

use super::{Work, contractions};
use crate::reads::{Read, Variables, element_count};
use crate::{Major, Matmul, Product, Surroundings, Tiling};

impl Work<'_> {
    pub(super) fn matmul(&self, fp: hlo_ir::FpMode) -> Option<Matmul> {
        let (function, mut variables) = (self.cone.function, Variables::default());
        let buffers = function.arguments(function.body()).iter().chain(&self.results);
        let elements = element_count(function, self.results[0]);
        let streamed = buffers.filter(|value| element_count(function, **value) >= elements);
        let epilogue_bytes = streamed.map(|value| function.tensor_type(*value).element().bytes() as i64).max()?;
        let around = Surroundings { function, is_fused: &|_| true, epilogue_bytes, target: self.target, fp };
        let matmuls = contractions(function, self.cone.ops).filter_map(|it| Matmul::choose(around, it.op()));
        let mut matmuls = matmuls.filter(|matmul| self.is_worth_tiling(matmul)).peekable();
        matmuls.peek()?;
        let position = variables.below(elements);
        let starts = self.results.iter().map(|result| Read::at(function, *result, &position));
        let reads = self.cone.trace(starts, &mut variables)?;
        let is_epilogue = |product: &Product| self.is_read_only_at(&reads, function.result(product.op), &position);
        matmuls.filter(|matmul| is_epilogue(&matmul.product)).max_by_key(|matmul| matmul.product.size.depth)
    }

    /// A thinner product reads each element of its larger factor about once, as the other schedules do.
    fn is_worth_tiling(&self, Matmul { product, tiling, .. }: &Matmul) -> bool {
        let size = product.size;
        let (long, short) = (size.rows.max(size.columns), size.rows.min(size.columns));
        let Tiling::Gpu(tiling) = tiling else { return short >= 2 && long >= 4 && size.depth >= 4 };
        if short >= 8 {
            return size.depth >= 8 && long * short >= 256;
        }
        let is_dot = matches!(self.cone.function.kind(product.op), hlo_ir::OpKind::DotGeneral(_));
        let is_strided = tiling.majors[usize::from(size.rows <= size.columns)] == Major::Mn;
        is_dot && size.depth >= 128 && long >= 32 && (short > 1 || is_strided)
    }
}
