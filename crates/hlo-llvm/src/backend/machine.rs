//! LLVM's targets, and the steps from a kernel to its code.

use std::sync::Once;

use hlo_kernel::ir::{Kernel, Space};
use inkwell::OptimizationLevel;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{CodeModel, FileType, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple};

use super::processor::Machine;
use super::{emit, fatal};
use crate::Processor;

/// A kernel arrives in SSA form, vectorised and unrolled, so local clean-up is all that pays for its time.
const PASSES: &str = "function(early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),early-cse,adce)";
/// A loop's local buffers become registers once the short loops of its inlined kernels are written out, and what one
/// kernel computes may serve the next.
const LOOP_PASSES: &str = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-unroll-full),\
    instcombine<no-verify-fixpoint>,sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    loop-mssa(loop-rotate,licm),gvn,instcombine<no-verify-fixpoint>,adce,simplifycfg<speculate-unpredictables>)";

#[derive(Clone, Copy)]
pub enum Output {
    Ir,
    Assembly,
    Object,
}

impl Machine<'_> {
    pub fn compile(self, symbol: &str, kernel: &Kernel, output: Output) -> Result<Vec<u8>, String> {
        let (context, target) = (fatal::context(), self.target()?);
        let module = context.create_module(symbol);
        module.set_triple(&target.get_triple());
        module.set_data_layout(&target.get_target_data().get_data_layout());
        emit::define(&context, &module, self, symbol, kernel);
        module.verify().map_err(|error| error.to_string())?;
        let is_loop = kernel.buffers.iter().any(|buffer| matches!(buffer.space, Space::State | Space::Swapped));
        let passes = if is_loop { LOOP_PASSES } else { PASSES };
        module.run_passes(passes, &target, PassBuilderOptions::create()).map_err(|error| error.to_string())?;
        let file_type = match output {
            Output::Ir => return Ok(module.print_to_string().to_bytes().to_vec()),
            Output::Assembly => FileType::Assembly,
            Output::Object => FileType::Object,
        };
        let code = target.write_to_memory_buffer(&module, file_type).map_err(|error| error.to_string())?;
        Ok(code.as_slice().to_vec())
    }

    fn target(self) -> Result<TargetMachine, String> {
        initialize();
        let (triple, name, features) = match self {
            Self::Gpu(arch) => {
                let (major, minor) = arch.ptx_version();
                (TargetTriple::create("nvptx64-nvidia-cuda"), arch.name(), format!("+ptx{major}{minor}"))
            }
            Self::Host(Processor { name, features }) => {
                (TargetMachine::get_default_triple(), name.as_str(), features.clone())
            }
        };
        Target::from_triple(&triple)
            .map_err(|error| error.to_string())?
            .create_target_machine(
                &triple,
                name,
                &features,
                OptimizationLevel::Default,
                RelocMode::PIC,
                CodeModel::Small,
            )
            .ok_or_else(|| format!("no code generator for {name}"))
    }
}

pub fn initialize() {
    static TARGETS: Once = Once::new();
    TARGETS.call_once(|| {
        let config = InitializationConfig { asm_parser: false, disassembler: false, ..Default::default() };
        fatal::install_handler();
        Target::initialize_x86(&config);
        Target::initialize_nvptx(&config);
    });
}

/// inkwell refers to LLVM's interpreter, which nothing runs. Standing in for it keeps libffi out of the binary.
#[expect(unsafe_code, reason = "it exports a C symbol")]
#[unsafe(no_mangle)]
extern "C" fn LLVMLinkInInterpreter() {}

#[cfg(test)]
mod tests {
    use std::process::{self, Command};
    use std::{env, panic, thread};

    use hlo_target::GpuArch;
    use inkwell::intrinsics::Intrinsic;

    use super::*;

    /// Runs the calling test again, in a process that asks for PTX for `intrinsic`. Gives what its panic hook was told.
    fn panic_message(intrinsic: &str) -> String {
        const MARK: &str = "IS_DOOMED";
        if env::var_os(MARK).is_none() {
            let mut again = Command::new(env::current_exe().unwrap());
            again.args(["--exact", "--nocapture", thread::current().name().unwrap()]).env(MARK, "1");
            return String::from_utf8(again.output().unwrap().stderr).unwrap();
        }
        panic::set_hook(Box::new(|panic| {
            eprintln!("hook: {}", panic.payload_as_str().unwrap());
            process::exit(1);
        }));
        let (context, target) = (fatal::context(), Machine::Gpu(GpuArch::Sm80).target().unwrap());
        let (module, builder, float) = (context.create_module("doomed"), context.create_builder(), context.f32_type());
        let function = module.add_function("f", float.fn_type(&[float.into()], false), None);
        builder.position_at_end(context.append_basic_block(function, ""));
        let callee = Intrinsic::find(intrinsic).unwrap().get_declaration(&module, &[float.into()]).unwrap();
        let call = builder.build_call(callee, &[function.get_first_param().unwrap().into()], "").unwrap();
        builder.build_return(Some(&call.try_as_basic_value().unwrap_basic())).unwrap();
        module.set_triple(&target.get_triple());
        target.write_to_memory_buffer(&module, FileType::Assembly).unwrap();
        unreachable!("NVPTX has {intrinsic}");
    }

    #[test]
    fn a_fatal_error_reaches_the_panic_hook() {
        let message = panic_message("llvm.sin");
        assert!(message.starts_with("hook: LLVM failed: Cannot select"), "{message}");
    }

    #[test]
    fn a_diagnosed_error_reaches_the_panic_hook() {
        let message = panic_message("llvm.exp");
        assert!(message.starts_with("hook: LLVM failed: ") && message.contains("no libcall"), "{message}");
    }
}
