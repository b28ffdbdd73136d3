//! Compiles the kernel IR through LLVM, to PTX or to code for this machine.
//!
//! Start at [`ptx`] and [`host`]. Both take kernels with names that [`symbol`] has made.
//!
//! # Invariants
//!
//! - Each kernel is compiled alone, in a context of its own, so the output is the same on one thread or many.
//! - Floating-point operations carry no fast-math flag: LLVM neither contracts nor reorders them.
//! - Nothing is vectorised or unrolled here. The kernel IR has already decided both.
//! - An error on which LLVM would end the process reaches the panic hook first.
//! - Nothing here knows StableHLO.

mod emit;
mod fatal;
mod jit;
mod machine;

use std::fmt::Write;

use hlo_fusion::{GpuArch, Target};
use hlo_kernel::ir::Kernel;
use rayon::prelude::*;

pub use self::jit::{HostCode, HostFunction};
pub use self::machine::Processor;
use self::machine::{Machine, Output, PTX_VERSION};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("LLVM cannot compile {symbol}: {reason}")]
    Compile { symbol: String, reason: String },
    #[error("cannot load compiled code: {0}")]
    Load(String),
}

pub type Result<T> = std::result::Result<T, Error>;

/// A name that PTX, LLVM and the linker all accept. Different names give different symbols.
pub fn symbol(name: &str) -> String {
    name.bytes().fold(String::from("hlo_"), |mut symbol, byte| {
        if byte.is_ascii_alphanumeric() || byte == b'_' {
            symbol.push(byte.into());
        } else {
            write!(symbol, "${byte:02X}").expect("a string takes any text");
        }
        symbol
    })
}

/// The optimized LLVM IR, one module after another.
pub fn llvm_ir(kernels: &[(impl AsRef<str> + Sync, &Kernel)], target: Target) -> Result<String> {
    let host = Processor::host();
    let machine = match target {
        Target::Gpu(arch) => Machine::Gpu(arch),
        Target::Cpu { .. } => Machine::Host(&host),
    };
    Ok(String::from_utf8_lossy(&compile(kernels, machine, Output::Ir)?.join(&b'\n')).into_owned())
}

/// One file with an `.entry` for each kernel, whose parameters are the addresses of its argument buffers.
pub fn ptx(kernels: &[(impl AsRef<str> + Sync, &Kernel)], arch: GpuArch) -> Result<String> {
    let modules = compile(kernels, Machine::Gpu(arch), Output::Assembly)?;
    Ok(join_ptx(modules.iter().map(|module| String::from_utf8_lossy(module)), arch))
}

/// One file with the entries of all of `files`, which are for `arch`.
pub fn join_ptx(files: impl IntoIterator<Item = impl AsRef<str>>, arch: GpuArch) -> String {
    const END_OF_HEADER: &str = ".address_size 64\n";
    let entries = |all: String, file: &str| all + file.split_once(END_OF_HEADER).expect("it has a header").1;
    let body: String = files.into_iter().fold(String::new(), |all, file| entries(all, file.as_ref()));
    let ((major, minor), target) = (PTX_VERSION, needed_arch(&body, arch).name());
    format!(".version {major}.{minor}\n.target {target}\n{END_OF_HEADER}{body}")
}

/// What `ptx`, which was made for `arch`, asks of a GPU.
pub fn needed_arch(ptx: &str, arch: GpuArch) -> GpuArch {
    if ptx.contains("wgmma.mma_async") { arch } else { arch.portable() }
}

/// An object file for each kernel, which [`HostCode::load`] takes.
pub fn objects(kernels: &[(impl AsRef<str> + Sync, &Kernel)], processor: &Processor) -> Result<Vec<Vec<u8>>> {
    compile(kernels, Machine::Host(processor), Output::Object)
}

/// Compiles the kernels for this machine and loads them.
#[allow(unsafe_code)]
pub fn host(kernels: &[(impl AsRef<str> + Sync, &Kernel)]) -> Result<HostCode> {
    let objects = objects(kernels, &Processor::host())?;
    // SAFETY: the objects come straight from `objects`.
    unsafe { HostCode::load(kernels.iter().map(|kernel| kernel.0.as_ref()).zip(objects.iter().map(Vec::as_slice))) }
}

fn compile(kernels: &[(impl AsRef<str> + Sync, &Kernel)], machine: Machine, output: Output) -> Result<Vec<Vec<u8>>> {
    let compiled = kernels.par_iter().with_max_len(1).map(|(symbol, kernel)| {
        let symbol = symbol.as_ref();
        machine.compile(symbol, kernel, output).map_err(|reason| Error::Compile { symbol: symbol.into(), reason })
    });
    compiled.collect()
}
