//! The machines that kernels are made for, and their limits.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GpuArch {
    Sm80,
    Sm86,
    Sm89,
    Sm90,
}

impl GpuArch {
    const ALL: [(Self, &str, (u32, u32)); 4] = [
        (Self::Sm80, "sm_80", (8, 0)),
        (Self::Sm86, "sm_86", (8, 6)),
        (Self::Sm89, "sm_89", (8, 9)),
        (Self::Sm90, "sm_90", (9, 0)),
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
    pub fn for_capability(capability: (u32, u32)) -> Option<Self> {
        Self::ALL.into_iter().rfind(|entry| entry.2 <= capability).map(|entry| entry.0)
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

    pub fn name(self) -> &'static str {
        match self {
            Self::Gpu(arch) => arch.name(),
            Self::Cpu { .. } => "cpu",
        }
    }
}

/// CUDA gives a kernel 4 KiB of parameters, and each buffer takes 8 bytes.
pub(crate) const MAX_BUFFERS: usize = 500;
