//! NVIDIA's architectures, each by a typical card.

use crate::{Cache, DotInstructions, Machine, MatrixInstructions};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GpuArch {
    Sm75,
    Sm80,
    Sm86,
    Sm89,
    /// What also runs on every newer GPU.
    Sm90,
    /// With `wgmma`, which only compute capability 9.0 has.
    Sm90aWithoutTma,
    /// And with the persistent kernels that TMA feeds.
    Sm90a,
}

/// The major and the minor number of a compute capability.
type Capability = (u32, u32);

struct Card {
    arch: GpuArch,
    name: &'static str,
    capability: Capability,
    multiprocessors: i64,
    resident_threads: i64,
    /// For each multiprocessor. Some GPUs after 9.0 have no more than 8.6.
    shared_kib: i64,
    l2_mib: i64,
    gigabytes_per_second: i64,
}

const fn card(arch: GpuArch, name: &'static str, capability: Capability, figures: [i64; 5]) -> Card {
    let [multiprocessors, resident_threads, shared_kib, l2_mib, gigabytes_per_second] = figures;
    Card { arch, name, capability, multiprocessors, resident_threads, shared_kib, l2_mib, gigabytes_per_second }
}

/// The T4, the A100, the A10, the RTX 4090 and the H100, in the order of [`GpuArch`].
const CARDS: [Card; 7] = [
    card(GpuArch::Sm75, "sm_75", (7, 5), [40, 1024, 64, 4, 270]),
    card(GpuArch::Sm80, "sm_80", (8, 0), [108, 2048, 164, 40, 1700]),
    card(GpuArch::Sm86, "sm_86", (8, 6), [72, 1536, 100, 6, 550]),
    card(GpuArch::Sm89, "sm_89", (8, 9), [128, 1536, 100, 72, 920]),
    card(GpuArch::Sm90, "sm_90", (9, 0), [132, 2048, 100, 50, 3000]),
    card(GpuArch::Sm90aWithoutTma, "sm_90a", (9, 0), [132, 2048, 228, 50, 3000]),
    card(GpuArch::Sm90a, "sm_90a", (9, 0), [132, 2048, 228, 50, 3000]),
];

const HERTZ: f64 = 1.6e9;
const LATENCY_SECONDS: f64 = 0.6e-6;

impl GpuArch {
    pub const WARP: u32 = 32;
    pub const BLOCK: u32 = 256;
    /// The widest load or store of one thread, in bytes.
    pub const ACCESS_BYTES: u32 = 16;

    pub fn name(self) -> &'static str {
        self.card().name
    }

    pub fn from_name(name: &str) -> Option<Self> {
        CARDS.iter().find(|card| card.name == name).map(|card| card.arch)
    }

    /// The newest architecture whose PTX runs on a device of this compute capability.
    pub fn for_capability(capability: Capability) -> Option<Self> {
        let card = CARDS.iter().rfind(|card| card.capability <= capability)?;
        Some(if card.capability == capability { card.arch } else { card.arch.portable() })
    }

    /// Without the instructions that newer GPUs lack.
    pub fn portable(self) -> Self {
        self.min(Self::Sm90)
    }

    pub fn has_tma(self) -> bool {
        self == Self::Sm90a
    }

    /// Whether an instruction converts to bf16.
    pub fn has_bf16(self) -> bool {
        self >= Self::Sm80
    }

    /// The most shared memory that each of `blocks` on one multiprocessor can have. The driver keeps 1 KiB for each.
    pub fn shared_bytes(self, blocks: i64) -> i64 {
        (self.card().shared_kib / blocks - 1) << 10
    }

    pub fn machine(self) -> Machine {
        let card = self.card();
        let (cores, memory_bytes_per_second) = (card.multiprocessors, card.gigabytes_per_second as f64 * 1e9);
        let l1 = Cache { bytes: cores * (32 << 10), bytes_per_second: 2.0 * memory_bytes_per_second };
        // Each half of L2 keeps its own copy of a line that both read.
        let l2 = Cache { bytes: card.l2_mib << 19, ..l1 };
        let issue_rate = if self <= Self::Sm80 { 64.0 } else { 128.0 };
        Machine {
            cores,
            hertz: HERTZ,
            issue_rate,
            fma_rate: issue_rate,
            warp: Self::WARP.into(),
            block_threads: 1024,
            resident_threads: card.resident_threads,
            vector_bytes: Self::ACCESS_BYTES.into(),
            simd_bytes: 4,
            registers: 64,
            has_fma: true,
            matrix_instructions: match self {
                // Its tensor cores have none of the shapes that later ones share.
                Self::Sm75 => MatrixInstructions::None,
                Self::Sm90aWithoutTma | Self::Sm90a => MatrixInstructions::Wgmma,
                _ => MatrixInstructions::Mma,
            },
            dot_instructions: DotInstructions::BASIC,
            has_async_copies: self >= Self::Sm80,
            shared_bytes: 48 << 10,
            line_bytes: 32,
            caches: [l1, l2, l2],
            cache_sharers: 1.0,
            memory_bytes_per_second,
            memory_latency_seconds: LATENCY_SECONDS,
            bytes_in_flight: (memory_bytes_per_second * LATENCY_SECONDS) as i64 / cores,
            overlap: 0.75,
            has_write_allocate: false,
            has_streaming_stores: false,
            has_masked_access: false,
            launch_seconds: 2.5e-6,
            wake_seconds: 0.0,
            block_seconds: 0.02e-6,
            read_back_seconds: 8e-6,
            inlined_seconds: 0.1e-6,
            can_call_host: false,
        }
    }

    fn card(self) -> &'static Card {
        &CARDS[self as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::GpuArch::{self, *};

    #[test]
    fn only_capability_9_0_has_wgmma() {
        let found = [(7, 0), (7, 5), (8, 7), (9, 0), (10, 0), (12, 0)].map(GpuArch::for_capability);
        assert_eq!(found, [None, Some(Sm75), Some(Sm86), Some(Sm90a), Some(Sm90), Some(Sm90)]);
    }
}
