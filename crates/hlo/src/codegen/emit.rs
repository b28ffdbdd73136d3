//! A module's kernels as text, at each stage of their compilation.

use hlo_fusion::Product;
use hlo_ir::Function;
use hlo_plan::{Cost, Plan, Routine, Step, Work};
use hlo_target::Target;
use rayon::prelude::*;
use serde_json::json;

use super::{FLATTEN, Generator, Lowered, Unit, internal_error, kernel_functions, require_llvm};
use crate::{Error, ErrorKind, Module, Options, Pipeline, Result};

/// What [`Module::emit`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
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
    /// Inlines and fuses a copy of the module, and compiles its kernels for the target of `options` as far as `form`.
    pub fn emit(&self, form: Form, options: &Options) -> Result<String> {
        if matches!(form, Form::Llvm | Form::Ptx) {
            require_llvm(ErrorKind::Compile)?;
        }
        let mut module = Self { ir: self.principal().clone(), source: self.source.clone() };
        module.ir.nested.clear();
        module.check_terminators()?;
        Pipeline::parse(&format!("legalize,physicalize,{FLATTEN},fuse"))?.run_as_stage(&mut module, options)?;
        let (target, fp) = (options.machine(), options.fp.internal());
        let units = || kernel_functions(&module.ir);
        let lower = || Lowered::all(&units(), target, fp);
        if options.dump.is_some() && form != Form::Ptx {
            let generator = Generator::new(target, options);
            units().into_iter().enumerate().try_for_each(|(number, unit)| generator.dump_ir(number, unit).map(drop))?;
        }
        match (form, target) {
            (Form::Ptx, Target::Cpu(_)) => Err(Error::new(ErrorKind::Usage, "PTX needs a GPU target")),
            (Form::Ptx, Target::Gpu(arch)) => {
                let generator = Generator::new(target, options);
                let ptx = |(number, unit)| Ok(generator.binary(number, unit)?.ptx);
                let files: Vec<Result<String>> = units().into_par_iter().with_max_len(1).enumerate().map(ptx).collect();
                Ok(hlo_llvm::join_ptx(files.into_iter().collect::<Result<Vec<_>>>()?, arch))
            }
            (Form::Plan, _) => module.describe_plan(options),
            (Form::Kernel, _) => Ok(Lowered::text(&lower())),
            (Form::Llvm, _) => hlo_llvm::llvm_ir(&Lowered::named(&lower()), target).map_err(internal_error),
        }
    }

    /// The plan of a function that has been fused.
    pub(crate) fn plan(&self, function: &Function) -> Result<Plan> {
        Plan::new(&self.ir, function)
            .map_err(|it| self.error_at(ErrorKind::Compile, &it.location, format!("no buffer can hold a {}", it.ty)))
    }

    fn describe_plan(&self, options: &Options) -> Result<String> {
        let entry = self.ir.function("main").or_else(|| self.ir.functions().find(|function| function.is_public()));
        let entry = entry.ok_or_else(|| Error::new(ErrorKind::Compile, "there is no public function to plan"))?;
        let plan = self.plan(entry)?;
        let units = Unit::all_in(&self.ir, &plan);
        let lowered = Lowered::all(&units, options.machine(), options.fp.internal());
        let mut uses = vec![0; lowered.len()];
        plan.launches().for_each(|kernel| uses[kernel] += 1);
        let interpreted = plan.steps().filter_map(|step| match step {
            Step::Interpret { refusal, .. } => Some(refusal.as_ref()?.to_string()),
            _ => None,
        });
        let work = plan.routines.iter().flat_map(Routine::work);
        let kernels = lowered.iter().zip(uses).flat_map(|(lowered, uses)| {
            let named = Lowered::named(std::slice::from_ref(lowered)).into_iter();
            named.map(move |(name, it)| {
                json!({
                    "name": name,
                    "launches": uses,
                    "blocks": it.blocks,
                    "threads": it.threads,
                    "shared_bytes": it.arena_bytes(),
                })
            })
        });
        let costs =
            lowered.iter().map(|it| Cost { launches: it.symbols.len(), scratch_bytes: it.program.scratch_bytes });
        let totals = plan.totals(&costs.collect::<Vec<_>>());
        let products = plan.launches().flat_map(|kernel| {
            let function = units[kernel].function;
            function.ops(function.body()).filter_map(|op| Product::of(function, op))
        });
        let summary = json!({
            "launches": totals.launches,
            "bytes": totals.bytes_moved,
            "matmul_flops": products.map(|product| product.flops()).fold(0, u64::saturating_add),
            "temp_bytes": totals.temp_bytes,
            "kernels": kernels.collect::<Vec<_>>(),
            "copies": work.filter(|work| matches!(work, Work::Copy { .. })).count(),
            "interpreted": interpreted.collect::<Vec<_>>(),
        });
        Ok(format!("{summary:#}\n"))
    }
}
