//! From the decompositions of fusions to kernels, and the `codegen` pass that stores them in the module.

mod binary;
mod stored;

use hlo_analysis::kernel_names;
use hlo_fusion::{Overwrite, check_kernel, state_bounds};
use hlo_ir::{FpMode, Function, Location, Module, OpKind, Symbol, names};
use hlo_kernel::ir::Kernel;
use hlo_passes::{Pass, PassError};
use hlo_plan::{Alias, Plan};
use hlo_target::Target;
use indexmap::IndexSet;
use rayon::prelude::*;

pub(crate) use self::binary::{Binary, Generator, Launch};
pub(crate) use self::stored::{StoredKernel, StoredKernels};
use crate::{Error, ErrorKind, Options};

/// What is compiled as one: a decomposition that has passed [`check_kernel`], and the arguments that it overwrites.
#[derive(Clone, Copy)]
pub(crate) struct Unit<'a> {
    pub function: &'a Function,
    pub aliases: &'a [Alias],
}

impl<'a> Unit<'a> {
    /// One for each of the plan's kernels.
    pub fn all_in(module: &'a Module, plan: &'a Plan) -> Vec<Self> {
        let function = |name: &Symbol| module.function(name).expect("the plan was made from this module");
        plan.kernels.iter().map(|it| Self { function: function(&it.name), aliases: &it.aliases }).collect()
    }

    /// The whole sizes of its operands and results.
    pub fn bytes(&self) -> u64 {
        let signature = self.function.signature();
        let sizes = signature.inputs.iter().chain(&signature.results).filter_map(|ty| ty.as_tensor()?.byte_size());
        sizes.fold(0, |sum, bytes| sum.saturating_add(bytes as u64))
    }

    /// The name of its first kernel in PTX.
    pub fn symbol(&self) -> String {
        let marks = self.aliases.iter().map(|it| format!("$_over{}", it.argument));
        hlo_llvm::symbol(self.function.name()) + &String::from_iter(marks)
    }
}

/// The kernels of one fusion, and their names in the code that they compile to.
pub(crate) struct Lowered {
    pub tiles: hlo_tile::Program,
    pub symbols: Vec<String>,
    pub kernels: Vec<Kernel>,
    /// What each launch is expected to do.
    pub estimates: Vec<hlo_target::Launch>,
}

impl Lowered {
    pub fn new(unit: Unit, first: &str, target: Target, fp: FpMode) -> Self {
        let _span = tracing::info_span!("lower").entered();
        let mut overwrites = Overwrite::all(unit.function);
        overwrites.retain(|it| unit.aliases.contains(&Alias { argument: it.argument, result: it.result }));
        let sections = hlo_fusion::schedule(unit.function, &overwrites, target, fp);
        let tiles = hlo_tile::build(unit.function, &sections, target, fp);
        let (kernels, estimates) = (hlo_kernel::lower(&tiles, &target.machine()), hlo_fusion::launches(&sections));
        assert_eq!(estimates.len(), kernels.len(), "lowering obeys the schedule");
        // No symbol has `$_` in it, so these are no other function's.
        let symbol = |launch: usize| if launch == 0 { first.to_owned() } else { format!("{first}$_{launch}") };
        Self { tiles, symbols: (0..kernels.len()).map(symbol).collect(), kernels, estimates }
    }

    pub fn scratch_bytes(&self) -> usize {
        self.tiles.scratch_words as usize * size_of::<u32>()
    }

    pub fn named<'a>(all: impl IntoIterator<Item = &'a Self>) -> Vec<(&'a String, &'a Kernel)> {
        all.into_iter().flat_map(|lowered| lowered.symbols.iter().zip(&lowered.kernels)).collect()
    }

    pub fn text(all: &[Self]) -> String {
        Self::named(all).iter().map(|(symbol, kernel)| format!("kernel {symbol} {kernel}")).collect()
    }
}

/// The decompositions of our composites that can be compiled, each once.
pub(crate) fn kernel_functions(module: &Module) -> Vec<Unit<'_>> {
    let kinds = module.functions().flat_map(|function| function.walk(function.body()).map(|op| function.kind(op)));
    let composites = kinds.filter(|kind| matches!(kind, OpKind::Composite(composite) if composite.is_kernel()));
    let names: IndexSet<&Symbol> = composites.filter_map(OpKind::callee).collect();
    let functions: Vec<&Function> = names.into_iter().filter_map(|name| module.function(name)).collect();
    let legal = functions.into_par_iter().filter(|function| check_kernel(function).is_ok());
    legal.map(|function| Unit { function, aliases: &[] }).collect()
}

/// The updates that the kernel of `decomposition` could make in place.
pub(crate) fn possible_aliases(decomposition: &Function) -> Vec<Alias> {
    Overwrite::all(decomposition).iter().map(|it| Alias { argument: it.argument, result: it.result }).collect()
}

pub(crate) struct Codegen(pub Options);

impl Pass for Codegen {
    fn run(&self, module: &mut Module, options: &hlo_passes::Options) -> Result<(), PassError> {
        hlo_llvm::check_available().map_err(|error| PassError::new(&Location::default(), error.to_string()))?;
        // `fuse` need not have come before, and a range that was written by hand is no proof.
        state_bounds(module, &kernel_names(module));
        let target = self.0.machine();
        let generator = Generator::new(target, &self.0);
        let compile = |(number, unit): (usize, Unit)| {
            let binary = match target {
                Target::Gpu(_) => generator.binary(number, unit),
                Target::Cpu(_) => generator.dump_ir(number, unit).map(|_| Binary::default()),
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
