//! What a caller may choose about optimizing and compiling.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use hlo_target::{Cpu, GpuArch};

use crate::{Cache, Dump, Error, ErrorKind, Result};

/// Settings for passes and for code generation.
///
/// ```
/// let mut options = hlo::Options::default();
/// options.fp = hlo::FpMode::Strict;
/// options.target = "sm_80".parse()?;
/// # Ok::<(), hlo::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How far results may stray from IEEE arithmetic.
    pub fp: FpMode,
    /// The machine that passes make kernels for.
    pub target: Target,
    /// The device that an executable is compiled for, which takes the place of `target`.
    pub(crate) device_target: Option<hlo_target::Target>,
    /// Whether an op with no compiled form is interpreted, as it is by default, or is an error.
    pub fallback: bool,
    /// Whether to verify the module after each pass, which finds the pass that broke it.
    pub verify_each: bool,
    /// Whether a pipeline ends by interpreting the module as it was and as it is, on random and special inputs. A
    /// difference is an error that names the rewrite.
    pub validate: bool,
    /// Whether a pipeline ends by looking for the rewrites that `fp`, an attribute or their cost held back, for
    /// [`Report::remarks`]. That takes a few more runs of its passes.
    ///
    /// [`Report::remarks`]: crate::Report::remarks
    pub remarks: bool,
    /// Where compiled kernels are kept. The default is the user's own cache.
    pub cache: Cache,
    /// Where each stage of a compilation is saved, if anywhere.
    pub dump: Option<Dump>,
    /// Whether matrix products may use `wgmma` on `sm_90`, as they do by default. Without it they use `mma.sync`, and
    /// their PTX also runs on newer GPUs.
    pub wgmma: bool,
    /// Whether those products may be persistent kernels that TMA feeds, as they are by default. Without it they use
    /// `cp.async`.
    pub tma: bool,
    /// Whether an [`Executable`](crate::Executable) times the best few schedules of each fusion on its device, and keeps
    /// the fastest. The last bits of a sum then depend on those times. Otherwise the choice is the cost model's.
    pub autotune: bool,
    /// How long a wait for a GPU may take before it is an error that names the kernel. The GPU is then lost to the process.
    pub kernel_timeout: Option<Duration>,
    /// The instructions that kernels for the CPU may use.
    pub cpu_features: CpuFeatures,
    /// Whether an [`Executable`](crate::Executable) supplies the `_platform_index` that `jax.export` adds for several
    /// platforms, as it does by default. Otherwise that is its first input.
    pub supply_platform_index: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            fp: FpMode::default(),
            target: Target::default(),
            fallback: true,
            verify_each: false,
            validate: false,
            remarks: false,
            cache: Cache::default(),
            dump: None,
            device_target: None,
            wgmma: true,
            tma: true,
            autotune: false,
            kernel_timeout: None,
            cpu_features: CpuFeatures::default(),
            supply_platform_index: true,
        }
    }
}

impl Options {
    /// What passes make kernels for.
    pub(crate) fn machine(&self) -> hlo_target::Target {
        self.device_target.unwrap_or_else(|| match self.target.internal() {
            hlo_target::Target::Gpu(arch) => hlo_target::Target::Gpu(self.allowed_of(arch.specific())),
            hlo_target::Target::Cpu(_) => self.host(),
        })
    }

    pub(crate) fn host(&self) -> hlo_target::Target {
        hlo_target::Target::Cpu(match self.cpu_features {
            CpuFeatures::Native => Cpu::host(),
            CpuFeatures::Avx2 => Cpu::host().limited_to(32),
            CpuFeatures::Portable => Cpu::host().limited_to(16),
        })
    }

    pub(crate) fn allowed_of(&self, arch: GpuArch) -> GpuArch {
        match (self.wgmma, self.tma) {
            (false, _) => arch.portable(),
            (true, false) => arch.without_tma(),
            (true, true) => arch,
        }
    }

    pub(crate) fn dump_input(&self, module: &hlo_ir::Module) -> Result<()> {
        self.dump.iter().try_for_each(|dump| dump.module("input", module))
    }
}

/// What a rewrite or a kernel may change about floating-point results. Each mode allows all that those before it do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FpMode {
    /// NaN payloads, and what the specification leaves open.
    Strict,
    /// The last bits, by an FMA or by merged scales, and the sign of a zero that neither an op nor the caller can see.
    #[default]
    Safe,
    /// Every value is assumed finite, and arithmetic may be reassociated.
    Fast,
}

impl FpMode {
    /// Every mode.
    pub const ALL: &[Self] = &[Self::Strict, Self::Safe, Self::Fast];

    /// The spelling that [`str::parse`] reads.
    pub fn name(self) -> &'static str {
        self.internal().name()
    }

    pub(crate) fn internal(self) -> hlo_ir::FpMode {
        match self {
            Self::Strict => hlo_ir::FpMode::Strict,
            Self::Safe => hlo_ir::FpMode::Safe,
            Self::Fast => hlo_ir::FpMode::Fast,
        }
    }
}

/// A machine that kernels are made for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// NVIDIA T4 and RTX 20.
    Sm75,
    /// NVIDIA A100.
    Sm80,
    /// NVIDIA A10 and RTX 30.
    Sm86,
    /// NVIDIA L4, L40 and RTX 40.
    Sm89,
    /// NVIDIA H100 and H200.
    #[default]
    Sm90,
    /// This machine's processor.
    Cpu,
}

impl Target {
    /// Every target.
    pub const ALL: &[Self] = &[Self::Sm75, Self::Sm80, Self::Sm86, Self::Sm89, Self::Sm90, Self::Cpu];

    /// The spelling that [`str::parse`] reads.
    pub fn name(self) -> &'static str {
        self.internal().name()
    }

    fn internal(self) -> hlo_target::Target {
        hlo_target::Target::Gpu(match self {
            Self::Sm75 => GpuArch::Sm75,
            Self::Sm80 => GpuArch::Sm80,
            Self::Sm86 => GpuArch::Sm86,
            Self::Sm89 => GpuArch::Sm89,
            Self::Sm90 => GpuArch::Sm90,
            Self::Cpu => return hlo_target::Target::host(),
        })
    }
}

/// How much of this machine's processor kernels use. No choice asks for more than it has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CpuFeatures {
    /// All that it has.
    #[default]
    Native,
    /// Up to AVX2 and FMA.
    Avx2,
    /// SSE2, which every x86-64 processor has.
    Portable,
}

impl CpuFeatures {
    /// Every choice.
    pub const ALL: &[Self] = &[Self::Native, Self::Avx2, Self::Portable];

    /// The spelling that [`str::parse`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Avx2 => "avx2",
            Self::Portable => "portable",
        }
    }
}

/// Gives `Display` and `FromStr` to a type that has `ALL` and `name`.
macro_rules! spelled_by_name {
    ($choice:ty, $noun:literal) => {
        impl fmt::Display for $choice {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $choice {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self> {
                Self::ALL.iter().copied().find(|choice| choice.name() == name).ok_or_else(|| {
                    let names = Self::ALL.iter().map(|choice| choice.name()).collect::<Vec<_>>().join(", ");
                    Error::new(ErrorKind::Usage, format!("there is no {} `{name}`; choose from {names}", $noun))
                })
            }
        }
    };
}

pub(crate) use spelled_by_name;

spelled_by_name!(FpMode, "floating-point mode");
spelled_by_name!(Target, "target");
spelled_by_name!(CpuFeatures, "set of CPU features");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_architecture_is_a_target_that_the_simulator_has() {
        for arch in GpuArch::all().map(GpuArch::portable) {
            assert_eq!(arch.name().parse::<Target>().unwrap().internal(), hlo_target::Target::Gpu(arch));
            ptx_sim::Arch::named(arch.name()).unwrap();
        }
    }
}
