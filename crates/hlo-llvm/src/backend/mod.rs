//! All that calls LLVM. `absent.rs` stands in for it in a build without.

mod emit;
mod errata;
mod fatal;
mod jit;
mod machine;
mod processor;

use hlo_kernel::ir::Kernel;
use hlo_target::{GpuArch, Target};
use rayon::prelude::*;

pub use self::jit::HostCode;
use self::machine::Output;
use self::processor::Machine;
use crate::{Error, Processor, Result, join_ptx};

/// Whether this build can generate code.
pub fn check_available() -> Result<()> {
    Ok(())
}

/// The optimized LLVM IR, one module after another.
pub fn llvm_ir(kernels: &[(impl AsRef<str> + Sync, &Kernel)], target: Target) -> Result<String> {
    let machine = match target {
        Target::Gpu(arch) => Machine::Gpu(arch),
        Target::Cpu(cpu) => Machine::Host(&Processor::of(cpu)),
    };
    Ok(String::from_utf8_lossy(&compile(kernels, machine, Output::Ir)?.join(&b'\n')).into_owned())
}

/// One file with an `.entry` for each kernel, whose parameters are the addresses of its argument buffers.
pub fn ptx(kernels: &[(impl AsRef<str> + Sync, &Kernel)], arch: GpuArch) -> Result<String> {
    let modules = compile(kernels, Machine::Gpu(arch), Output::Assembly)?;
    Ok(join_ptx(modules.iter().map(|module| errata::avoid(&String::from_utf8_lossy(module))), arch))
}

/// An object file for each kernel, which [`HostCode::load`] takes.
pub fn objects(kernels: &[(impl AsRef<str> + Sync, &Kernel)], processor: &Processor) -> Result<Vec<Vec<u8>>> {
    compile(kernels, Machine::Host(processor), Output::Object)
}

fn compile(kernels: &[(impl AsRef<str> + Sync, &Kernel)], machine: Machine, output: Output) -> Result<Vec<Vec<u8>>> {
    let compiled = kernels.par_iter().with_max_len(1).map(|(symbol, kernel)| {
        let symbol = symbol.as_ref();
        machine.compile(symbol, kernel, output).map_err(|reason| Error::Compile { symbol: symbol.into(), reason })
    });
    compiled.collect()
}
