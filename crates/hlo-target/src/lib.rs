//! The machines that kernels are compiled for, as data.
//!
//! Start at [`Target`], which names one. Its [`Machine`] has what schedules are chosen by, and prices a [`Launch`].
//!
//! # Invariants
//!
//! - A CPU is a machine whose blocks have one thread. Only the choice of a lowering asks which kind a target is.
//! - Nothing here knows programs.

mod cpu;
mod gpu;
mod launch;
mod machine;

pub use cpu::Cpu;
pub use gpu::GpuArch;
pub use launch::Launch;
pub use machine::{Cache, DotInstructions, Machine, MatrixInstructions};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Gpu(GpuArch),
    Cpu(Cpu),
}

impl Target {
    /// This machine's processor.
    pub fn host() -> Self {
        Self::Cpu(Cpu::host())
    }

    /// As users spell it, to whom `sm_90a` is part of `sm_90`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gpu(arch) => arch.portable().name(),
            Self::Cpu(_) => "cpu",
        }
    }

    pub fn machine(self) -> Machine {
        match self {
            Self::Gpu(arch) => arch.machine(),
            Self::Cpu(cpu) => cpu.machine(),
        }
    }

    /// The target by which the order of a sum is chosen. It has a fixed count of CPU cores, so that no result depends
    /// on how many a process may use.
    #[must_use]
    pub fn reference(self) -> Self {
        match self {
            Self::Gpu(_) => self,
            Self::Cpu(cpu) => Self::Cpu(Cpu { cores: Cpu::REFERENCE_CORES, ..cpu }),
        }
    }

    pub fn reference_machine(self) -> Machine {
        self.reference().machine()
    }
}
