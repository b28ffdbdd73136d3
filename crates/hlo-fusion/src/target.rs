//! The machines that kernels are made for, and their limits.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GpuArch {
    Sm80,
    Sm86,
    Sm89,
    /// What also runs on every newer GPU.
    Sm90,
    /// With `wgmma`, which only compute capability 9.0 has.
    Sm90a,
}

/// The major and the minor number of a compute capability.
type Capability = (u32, u32);

impl GpuArch {
    /// Each with its name, its compute capability, the multiprocessors of a typical GPU, and the KiB of shared memory
    /// that each is sure to have. Some GPUs after 9.0 have no more than 8.6.
    const ALL: [(Self, &str, Capability, i64, i64); 5] = [
        (Self::Sm80, "sm_80", (8, 0), 108, 164),
        (Self::Sm86, "sm_86", (8, 6), 72, 100),
        (Self::Sm89, "sm_89", (8, 9), 128, 100),
        (Self::Sm90, "sm_90", (9, 0), 132, 100),
        (Self::Sm90a, "sm_90a", (9, 0), 132, 228),
    ];

    pub const WARP: u32 = 32;
    pub const BLOCK: u32 = 256;
    /// The widest load or store of one thread, in bytes.
    pub const ACCESS_BYTES: u32 = 16;

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|entry| entry.1 == name).map(|entry| entry.0)
    }

    /// The newest architecture whose PTX runs on a device of this compute capability.
    pub fn for_capability(capability: Capability) -> Option<Self> {
        let entry = Self::ALL.into_iter().rfind(|entry| entry.2 <= capability)?;
        Some(if entry.2 == capability { entry.0 } else { entry.0.portable() })
    }

    /// Without the instructions that newer GPUs lack.
    pub fn portable(self) -> Self {
        self.min(Self::Sm90)
    }

    pub(crate) fn multiprocessors(self) -> i64 {
        Self::ALL[self as usize].3
    }

    /// The most shared memory that a kernel can declare. Any more must be dynamic.
    pub(crate) const STATIC_SHARED_BYTES: i64 = 48 << 10;

    /// The most shared memory that each of `blocks` on one multiprocessor can have. The driver keeps 1 KiB for each.
    pub fn shared_bytes(self, blocks: i64) -> i64 {
        (Self::ALL[self as usize].4 / blocks - 1) << 10
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Gpu(GpuArch),
    /// Vectors of more than 16 bytes come with a fused multiply-add.
    Cpu {
        vector_bytes: u32,
        cores: u32,
    },
}

impl Target {
    /// This machine's processor.
    pub fn host() -> Self {
        let widths = [(is_x86_feature_detected!("avx512f"), 64), (is_x86_feature_detected!("fma"), 32)];
        let vector_bytes = widths.into_iter().find(|(present, _)| *present).map_or(16, |(_, bytes)| bytes);
        Self::Cpu { vector_bytes, cores: std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32) }
    }

    /// As users spell it, to whom `sm_90a` is part of `sm_90`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gpu(arch) => arch.portable().name(),
            Self::Cpu { .. } => "cpu",
        }
    }
}

/// CUDA gives a kernel 4 KiB of parameters, and each buffer takes 8 bytes.
pub(crate) const MAX_BUFFERS: usize = 500;

#[cfg(test)]
mod tests {
    use super::GpuArch::{self, *};

    #[test]
    fn only_capability_9_0_has_wgmma() {
        let found = [(7, 5), (8, 7), (9, 0), (10, 0), (12, 0)].map(GpuArch::for_capability);
        assert_eq!(found, [None, Some(Sm86), Some(Sm90a), Some(Sm90), Some(Sm90)]);
    }
}
