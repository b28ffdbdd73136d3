//! A stage of the compilation, as text.

use hlo_ir::{Function, Type};
use hlo_target::Target;
use rustc_hash::FxHashSet;

use super::{Compilation, make_static, summary};
use crate::codegen::{Lowered, Unit, internal_error, kernel_functions, require_llvm};
use crate::{Error, ErrorKind, Module, Options, Pipeline, Result};

/// What [`Module::emit`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    /// The tile IR, for people to read. Its spelling may change.
    Tile,
    /// The kernel IR, for people to read. Its spelling may change.
    Kernel,
    /// Optimized LLVM IR, one module for each kernel.
    Llvm,
    /// One PTX file with an entry for each kernel.
    Ptx,
    /// JSON that sums up the launches of `@main`, or else of the first public function.
    Plan,
}

impl Module {
    /// Compiles a copy of the module for the target of `options` as far as `form`. These are the stages of
    /// [`Executable::compile`](crate::Executable::compile), less [`Pipeline::standard`], and the kernels are those that
    /// the public functions launch.
    pub fn emit(&self, form: Form, options: &Options) -> Result<String> {
        if matches!(form, Form::Llvm | Form::Ptx) {
            require_llvm(ErrorKind::Compile)?;
        }
        let (mut module, target) =
            (Self { ir: self.principal().clone(), source: self.source.clone() }, options.machine());
        module.ir.nested.clear();
        module.check_terminators()?;
        Pipeline::parse("legalize")?.run_as_stage(&mut module, options)?;
        let is_static = |types: &[Type]| types.iter().all(|ty| ty.as_static_tensor().is_some());
        let entry = entries(&module.ir).next().map(|entry| (entry.name().clone(), entry.signature().inputs));
        let entry = entry.as_ref().map(|(name, types)| (&**name, &types[..])).filter(|(_, types)| is_static(types));
        make_static(&mut module, entry, options)?;
        let compilation = Compilation::fuse(module, Pipeline::default(), target, options)?;

        let module = &compilation.module.ir;
        let plans = entries(module).take(if form == Form::Plan { 1 } else { usize::MAX });
        let plans = Vec::from_iter(plans.map(|entry| compilation.plan(entry)));
        let mut units = Vec::from_iter(plans.iter().flatten().flat_map(|plan| Unit::all_in(module, plan)));
        // A function that waits for its sizes has no plan yet, so any kernel of the module may be one of its own.
        if plans.iter().any(Result::is_err) {
            units.extend(kernel_functions(module).into_iter().map(Unit::Fusion));
        }
        let mut seen = FxHashSet::default();
        units.retain(|unit| seen.insert(unit.symbol()));
        match (form, target) {
            (Form::Plan, _) => match plans.first() {
                Some(plan) => {
                    Ok(summary::json(plan.as_ref().map_err(Error::clone)?, &units, &compilation.lower(&units)?, module))
                }
                None => Err(Error::new(ErrorKind::Compile, "there is no public function to plan")),
            },
            (Form::Tile, _) => Ok(Lowered::tile_text(&compilation.lower(&units)?)),
            (Form::Kernel, _) => Ok(Lowered::text(&compilation.lower(&units)?)),
            (Form::Llvm, _) => {
                hlo_llvm::llvm_ir(&Lowered::named(&compilation.lower(&units)?), target).map_err(internal_error)
            }
            (Form::Ptx, Target::Cpu(_)) => Err(Error::new(ErrorKind::Usage, "PTX needs a GPU target")),
            (Form::Ptx, Target::Gpu(arch)) => {
                let binaries = compilation.binaries(&units, &|_, _| {})?;
                Ok(hlo_llvm::join_ptx(Vec::from_iter(binaries.into_iter().map(|binary| binary.ptx)), arch))
            }
        }
    }
}

/// `@main`, and then the other public functions.
fn entries(module: &hlo_ir::Module) -> impl Iterator<Item = &Function> {
    let others = module.functions().filter(|function| function.is_public() && &**function.name() != "main");
    module.function("main").into_iter().chain(others).filter(|function| !function.is_declaration())
}
