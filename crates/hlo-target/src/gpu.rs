//! NVIDIA's architectures, each by a typical card.

use crate::{Cache, DotInstructions, Machine, MatrixInstructions};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

#[derive(Clone, Copy)]
struct Card {
    arch: GpuArch,
    name: &'static str,
    capability: Capability,
    /// The oldest that has it and every instruction in use, so that old drivers load our PTX.
    ptx_version: (u32, u32),
    matrix_instructions: MatrixInstructions,
    multiprocessors: i64,
    /// These three are for each multiprocessor.
    resident_threads: i64,
    fp32_lanes: i64,
    shared_kib: i64,
    l2_mib: i64,
    /// What a copy sustains, which is about 90% of the peak.
    gigabytes_per_second: i64,
}

const T4: Card = Card {
    arch: GpuArch::Sm75,
    name: "sm_75",
    capability: (7, 5),
    ptx_version: (8, 0),
    // Its tensor cores have none of the shapes that later ones share.
    matrix_instructions: MatrixInstructions::None,
    multiprocessors: 40,
    resident_threads: 1024,
    fp32_lanes: 64,
    shared_kib: 64,
    l2_mib: 4,
    gigabytes_per_second: 270,
};

const A100: Card = Card {
    arch: GpuArch::Sm80,
    name: "sm_80",
    capability: (8, 0),
    matrix_instructions: MatrixInstructions::Mma,
    multiprocessors: 108,
    resident_threads: 2048,
    shared_kib: 164,
    l2_mib: 40,
    gigabytes_per_second: 1700,
    ..T4
};

const A10: Card = Card {
    arch: GpuArch::Sm86,
    name: "sm_86",
    capability: (8, 6),
    multiprocessors: 72,
    resident_threads: 1536,
    fp32_lanes: 128,
    shared_kib: 100,
    l2_mib: 6,
    gigabytes_per_second: 550,
    ..A100
};

const RTX_4090: Card = Card {
    arch: GpuArch::Sm89,
    name: "sm_89",
    capability: (8, 9),
    multiprocessors: 128,
    l2_mib: 72,
    gigabytes_per_second: 920,
    ..A10
};

/// Some GPUs after 9.0 have no more shared memory than 8.6.
const PORTABLE_H100: Card = Card {
    arch: GpuArch::Sm90,
    name: "sm_90",
    capability: (9, 0),
    multiprocessors: 132,
    resident_threads: 2048,
    l2_mib: 50,
    gigabytes_per_second: 3000,
    ..A10
};

const H100: Card = Card {
    arch: GpuArch::Sm90a,
    name: "sm_90a",
    matrix_instructions: MatrixInstructions::Wgmma,
    shared_kib: 228,
    ..PORTABLE_H100
};

/// By compute capability, and then from the fewest instructions to the most.
const CARDS: &[Card] = &[T4, A100, A10, RTX_4090, PORTABLE_H100, Card { arch: GpuArch::Sm90aWithoutTma, ..H100 }, H100];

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

    pub fn all() -> impl Iterator<Item = Self> {
        CARDS.iter().map(|card| card.arch)
    }

    /// Without the instructions that newer GPUs lack.
    pub fn portable(self) -> Self {
        let capability = self.card().capability;
        Self::all().find(|arch| arch.card().capability == capability).unwrap_or(self)
    }

    /// With all the instructions of its compute capability.
    pub fn specific(self) -> Self {
        Self::for_capability(self.card().capability).unwrap_or(self)
    }

    pub fn without_tma(self) -> Self {
        if self.has_tma() { Self::Sm90aWithoutTma } else { self }
    }

    /// Whether PTX for this `.target` loads on `device`.
    pub fn runs_on(self, device: Self) -> bool {
        if self == self.portable() {
            self.card().capability <= device.card().capability
        } else {
            self.name() == device.name()
        }
    }

    pub fn ptx_version(self) -> (u32, u32) {
        self.card().ptx_version
    }

    pub fn has_tma(self) -> bool {
        self == Self::Sm90a
    }

    /// Whether an instruction converts to bf16.
    pub fn has_bf16(self) -> bool {
        self.card().capability >= (8, 0)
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
        let issue_rate = card.fp32_lanes as f64;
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
            matrix_instructions: card.matrix_instructions,
            dot_instructions: DotInstructions::BASIC,
            has_async_copies: card.capability >= (8, 0),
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
        CARDS.iter().find(|card| card.arch == self).expect("each architecture has a card")
    }
}

#[cfg(test)]
mod tests {
    use super::GpuArch::{self, *};

    #[test]
    fn cards_are_in_order() {
        assert!(super::CARDS.is_sorted_by_key(|card| card.capability));
    }

    #[test]
    fn only_portable_ptx_runs_on_another_architecture() {
        assert!(Sm80.runs_on(Sm90a) && Sm90.runs_on(Sm90a) && Sm90aWithoutTma.runs_on(Sm90a));
        assert!(!Sm90.runs_on(Sm89) && !Sm90a.runs_on(Sm90));
    }

    #[test]
    fn only_capability_9_0_has_wgmma() {
        let found = [(7, 0), (7, 5), (8, 7), (9, 0), (10, 0), (12, 0)].map(GpuArch::for_capability);
        assert_eq!(found, [None, Some(Sm75), Some(Sm86), Some(Sm90a), Some(Sm90), Some(Sm90)]);
    }
}
