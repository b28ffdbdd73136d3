//! x86-64 processors.

use std::sync::LazyLock;

use crate::{Cache, DotInstructions, Machine, MatrixInstructions};

/// A core with its host to itself. On a busy host, kernels take up to twice as long.
const HERTZ: f64 = 4.4e9;
/// What one core, and what all cores together, get from memory.
const CORE_BANDWIDTH: f64 = 45e9;
const SOCKET_BANDWIDTH: f64 = 400e9;

/// Linux lets a process use the tiles once it has asked.
#[expect(unsafe_code, reason = "it makes a system call")]
static HAS_AMX: LazyLock<bool> = LazyLock::new(|| {
    const TILES_AND_INT8: u32 = 3 << 24;
    const REQUEST_PERMISSION: libc::c_long = 0x1023;
    const TILE_DATA: libc::c_long = 18;
    // SAFETY: the call takes two numbers, and touches no memory of this process.
    let ask = || unsafe { libc::syscall(libc::SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA) };
    std::arch::x86_64::__cpuid_count(7, 0).edx & TILES_AND_INT8 == TILES_AND_INT8 && ask() == 0
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cpu {
    pub vector_bytes: u32,
    pub has_fma: bool,
    pub dot_instructions: DotInstructions,
    pub cores: u32,
}

impl Cpu {
    pub(crate) const REFERENCE_CORES: u32 = 8;

    pub fn host() -> Self {
        let (has_avx512, has_avx2) = (is_x86_feature_detected!("avx512bw"), is_x86_feature_detected!("avx2"));
        let dot_instructions = DotInstructions {
            bytes: if has_avx512 {
                is_x86_feature_detected!("avx512vnni")
            } else {
                is_x86_feature_detected!("avxvnni")
            },
            // Only AMD has SSE4a. Intel's cores take as long over this instruction as over two FMAs, or longer.
            bf16: has_avx512 && is_x86_feature_detected!("avx512bf16") && is_x86_feature_detected!("sse4a"),
            amx: has_avx512 && *HAS_AMX,
        };
        Self {
            vector_bytes: if has_avx512 { 64 } else { 16 << u32::from(has_avx2) },
            has_fma: is_x86_feature_detected!("fma"),
            dot_instructions,
            cores: std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32),
        }
    }

    /// With no more than AVX2 and FMA if `vector_bytes` is 32, and no more than SSE2 if it is 16.
    #[must_use]
    pub fn limited_to(self, vector_bytes: u32) -> Self {
        let vector_bytes = if self.has_fma { vector_bytes.min(self.vector_bytes) } else { 16 };
        Self { vector_bytes, has_fma: vector_bytes > 16, dot_instructions: DotInstructions::BASIC, ..self }
    }

    pub(crate) fn machine(self) -> Machine {
        let (cores, vector_bytes) = (i64::from(self.cores), i64::from(self.vector_bytes));
        let cache = |bytes: i64, bytes_per_clock: f64| Cache {
            bytes,
            bytes_per_second: bytes_per_clock * HERTZ * cores as f64,
        };
        Machine {
            cores,
            hertz: HERTZ,
            issue_rate: 3.0,
            fma_rate: 2.0,
            warp: 1,
            block_threads: 1,
            resident_threads: 1,
            vector_bytes,
            simd_bytes: vector_bytes,
            registers: if vector_bytes == 64 { 32 } else { 16 },
            has_fma: self.has_fma,
            matrix_instructions: MatrixInstructions::None,
            dot_instructions: self.dot_instructions,
            has_async_copies: false,
            shared_bytes: 512 << 10,
            line_bytes: 64,
            caches: [cache(cores * (32 << 10), 64.0), cache(cores * (512 << 10), 24.0), cache(24 << 20, 13.5)],
            cache_sharers: 4.0,
            memory_bytes_per_second: (CORE_BANDWIDTH * cores as f64).min(SOCKET_BANDWIDTH),
            memory_latency_seconds: 0.0,
            bytes_in_flight: 0,
            // A lone thread waits for what is not yet in its cache, and in a whole program most is not.
            overlap: 0.0,
            has_write_allocate: true,
            has_streaming_stores: true,
            has_masked_access: true,
            launch_seconds: 0.12e-6,
            wake_seconds: 2e-6,
            block_seconds: 0.05e-6,
            read_back_seconds: 0.02e-6,
            inlined_seconds: 0.0,
            can_call_host: true,
        }
    }
}
