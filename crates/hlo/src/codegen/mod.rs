//! From the decompositions of fusions to kernels, and the `codegen` pass that stores them in the module.

mod binary;
mod load;
mod stored;
mod unit;

use hlo_analysis::kernel_names;
use hlo_fusion::{check_kernel, state_bounds};
use hlo_ir::{Function, Location, Module, OpKind, Symbol, names};
use hlo_passes::{Pass, PassError};
use hlo_target::Target;
use indexmap::IndexSet;
use rayon::prelude::*;

pub(crate) use self::binary::{Binary, Generator, Launch, TensorMap};
pub(crate) use self::load::load;
pub(crate) use self::stored::{StoredKernel, StoredKernels};
pub(crate) use self::unit::{Estimate, FusionUnit, Lowered, Unit};
use crate::{Error, ErrorKind, Options};

/// The decompositions of our composites that can be compiled, each once.
pub(crate) fn kernel_functions(module: &Module) -> Vec<FusionUnit<'_>> {
    let kinds = module.functions().flat_map(|function| function.walk(function.body()).map(|op| function.kind(op)));
    let composites = kinds.filter(|kind| matches!(kind, OpKind::Composite(composite) if composite.is_kernel()));
    let names: IndexSet<&Symbol> = composites.filter_map(OpKind::callee).collect();
    let functions: Vec<&Function> = names.into_iter().filter_map(|name| module.function(name)).collect();
    let legal = functions.into_par_iter().filter(|function| check_kernel(function).is_ok());
    legal.map(|function| FusionUnit { function, aliases: &[] }).collect()
}

pub(crate) struct Codegen(pub Options);

impl Pass for Codegen {
    fn run(&self, module: &mut Module, options: &hlo_passes::Options) -> Result<(), PassError> {
        hlo_llvm::check_available().map_err(|error| PassError::new(&Location::default(), error.to_string()))?;
        // `fuse` need not have come before, and a range that was written by hand is no proof.
        state_bounds(module, &kernel_names(module));
        let target = self.0.machine();
        let generator = Generator::new(target, &self.0);
        let compile = |(number, unit): (usize, FusionUnit)| {
            let binary = match target {
                Target::Gpu(_) => generator.binary(number, &Unit::Fusion(unit)),
                Target::Cpu(_) => generator.dump_ir(number, &Unit::Fusion(unit)).map(|_| Binary::default()),
            };
            let binary = binary.map_err(|error| PassError {
                is_internal: error.kind() == ErrorKind::Internal,
                ..PassError::new(&unit.function.location, error.message())
            })?;
            Ok((unit.function.name().clone(), StoredKernel::new(unit.function, target, options.fp, binary)))
        };
        let compiled: Vec<_> = kernel_functions(module).into_par_iter().enumerate().map(compile).collect();
        for (name, stored) in compiled.into_iter().collect::<Result<Vec<_>, PassError>>()? {
            let function = module.function_mut(&name).expect("the name came from this module");
            function.attributes.put(names::KERNEL, &stored);
        }
        Ok(())
    }
}

pub(crate) fn require_llvm(kind: ErrorKind) -> Result<(), Error> {
    hlo_llvm::check_available().map_err(|error| Error::new(kind, error.to_string()))
}

/// LLVM is given only what the compiler has made, so whatever it refuses is the compiler's fault.
pub(crate) fn internal_error(error: impl ToString) -> Error {
    Error::new(ErrorKind::Internal, error.to_string())
}
