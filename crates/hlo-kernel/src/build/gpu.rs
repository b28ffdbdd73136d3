//! The ops that only a GPU has.

use super::{Builder, Val};
use crate::ir::{GpuOp, Id, Stmt, TensorMap, Type};

impl Builder {
    /// Gives its number.
    pub fn tensor_map(&self, map: TensorMap) -> usize {
        let maps = &mut self.0.borrow_mut().tensor_maps;
        maps.push(map);
        maps.len() - 1
    }

    pub fn cluster(&self) -> u32 {
        self.0.borrow().cluster
    }

    pub fn set_cluster(&self, blocks: u32) {
        self.0.borrow_mut().cluster = blocks;
    }

    /// Gives a value of each of the types `results`.
    pub fn gpu<'k>(&'k self, op: GpuOp, operands: &[Val<'k>], results: &[Type]) -> Vec<Val<'k>> {
        let mut state = self.0.borrow_mut();
        state.is_persistent |= matches!(op, GpuOp::CountBlocks);
        let ids: Vec<Id> = results.iter().map(|ty| state.new_value(*ty)).collect();
        state.push(Stmt::Gpu { op, operands: operands.iter().map(|it| it.id()).collect(), results: ids.clone() });
        ids.into_iter().zip(results).map(|(id, ty)| Val::new(self, id, *ty)).collect()
    }
}
