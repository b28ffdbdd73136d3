//! A function with dynamic shapes, compiled for each set of shapes that it is given.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hlo_ir::{Literal, Type};
use indexmap::IndexMap;

use super::backend::{Backend, Binding, Counts, MAX_WARM};
use super::compiler::Compiler;
use crate::{Module, Result, TensorType};

/// How many sets of shapes keep their kernels. Those that were used longest ago go first.
const MAX_KEPT: usize = 64;

type Kept = IndexMap<Vec<Type>, Arc<dyn Backend>>;

pub(super) struct Dynamic {
    compiler: Compiler,
    module: Module,
    kept: Mutex<Kept>,
}

impl Dynamic {
    pub fn new(compiler: Compiler, module: &Module) -> Self {
        Self { compiler, module: module.clone(), kept: Mutex::default() }
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Backend for Dynamic {
    fn device_name(&self) -> &str {
        self.compiler.device.name()
    }

    fn warnings(&self) -> &[String] {
        &[]
    }

    fn counts(&self) -> Counts {
        Counts::default()
    }

    fn release_memory(&self) {
        self.kept().values().for_each(|backend| backend.release_memory());
    }

    fn specialize(self: Arc<Self>, inputs: &[TensorType]) -> Result<Arc<dyn Backend>> {
        let types = Vec::from_iter(inputs.iter().map(|input| Type::from(input.0.clone())));
        // The lock is not held while compiling, which may run another caller's work on this thread.
        let known = self.kept().get(&types).cloned();
        let backend = known.map_or_else(|| self.compiler.compile(&self.module, &types), Ok)?;
        let mut kept = self.kept();
        if kept.shift_remove(&types).is_none() && kept.len() == MAX_KEPT {
            kept.shift_remove_index(0);
        }
        kept.insert(types, Arc::clone(&backend));
        kept.values().nth_back(MAX_WARM).into_iter().for_each(|cold| cold.release_memory());
        Ok(backend)
    }

    fn bind(self: Arc<Self>, inputs: Vec<Literal>) -> Result<Box<dyn Binding>> {
        self.specialize(&Vec::from_iter(inputs.iter().map(|input| TensorType(input.ty().clone()))))?.bind(inputs)
    }
}
