//! Compiles the kernel IR through LLVM, to PTX or to code for this machine.
//!
//! Start at [`ptx`] and [`host`]. Both take kernels with names that [`symbol`] has made.
//!
//! # Invariants
//!
//! - Each kernel is compiled alone, in a context of its own, so the output is the same on one thread or many.
//! - Floating-point operations carry no fast-math flag: LLVM neither contracts nor reorders them.
//! - Nothing is vectorised here, and only the shortest loops in a loop's kernel are unrolled. The kernel IR decides both.
//! - An error on which LLVM would end the process reaches the panic hook first.
//! - The items are the same without the feature `llvm`, so no other crate has a `cfg` for it. [`check_available`] tells.
//! - Nothing here knows StableHLO.

#[cfg_attr(not(feature = "llvm"), path = "absent.rs")]
mod backend;

use std::fmt::Write;

use hlo_kernel::ir::Kernel;
use hlo_target::{Cpu, GpuArch};

pub use self::backend::{HostCode, check_available, llvm_ir, objects, ptx};

/// An x86-64 processor, in LLVM's spelling. Object code is valid only for the one that it was made for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Processor {
    pub name: String,
    /// Such as `+avx2,-avx512f`.
    pub features: String,
}

impl Processor {
    /// This machine's, or the level of x86-64 that `cpu` has been limited to.
    pub fn of(cpu: Cpu) -> Self {
        let level = |name: &str, features: &str| Self { name: name.into(), features: features.into() };
        match cpu.vector_bytes {
            _ if cpu == (Cpu { cores: cpu.cores, ..Cpu::host() }) => Self::host(),
            32.. => level("x86-64-v3", "+f16c"),
            _ => level("x86-64", ""),
        }
    }
}

/// Runs one task of a kernel. `buffers` holds the address of each argument, and `task` is less than `Kernel::blocks`.
/// Shared buffers are on the caller's stack.
pub type HostFunction = unsafe extern "C" fn(buffers: *const *mut u8, task: i64);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("LLVM cannot compile {symbol}: {reason}")]
    Compile { symbol: String, reason: String },
    #[error("cannot load compiled code: {0}")]
    Load(String),
    #[error(
        "generating code needs LLVM, which this build lacks; install LLVM 22 and build with the default feature `llvm`"
    )]
    Absent,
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

/// One file with the entries of all of `files`, which are for `arch`.
pub fn join_ptx(files: impl IntoIterator<Item = impl AsRef<str>>, arch: GpuArch) -> String {
    const END_OF_HEADER: &str = ".address_size 64\n";
    let entries = |all: String, file: &str| all + file.split_once(END_OF_HEADER).expect("it has a header").1;
    let body: String = files.into_iter().fold(String::new(), |all, file| entries(all, file.as_ref()));
    let ((major, minor), target) = (arch.ptx_version(), needed_arch(&body, arch).name());
    format!(".version {major}.{minor}\n.target {target}\n{END_OF_HEADER}{body}")
}

/// What `ptx`, which was made for `arch`, asks of a GPU.
pub fn needed_arch(ptx: &str, arch: GpuArch) -> GpuArch {
    if ptx.contains("wgmma.mma_async") { arch } else { arch.portable() }
}

/// Compiles the kernels for this machine and loads them.
#[expect(unsafe_code, reason = "loading object code is unsafe")]
pub fn host(kernels: &[(impl AsRef<str> + Sync, &Kernel)]) -> Result<HostCode> {
    let objects = objects(kernels, &Processor::host())?;
    // SAFETY: the objects come straight from `objects`.
    unsafe { HostCode::load(kernels.iter().map(|kernel| kernel.0.as_ref()).zip(objects.iter().map(Vec::as_slice))) }
}
