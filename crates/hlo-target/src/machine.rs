//! What a CPU and a GPU both have.

/// Rates are typical of the architecture, and not measured on the device at hand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Machine {
    /// Cores, or multiprocessors.
    pub cores: i64,
    pub hertz: f64,
    /// The instructions that a core completes in a clock, summed over its threads.
    pub issue_rate: f64,
    /// How many of them may be multiply-adds.
    pub fma_rate: f64,
    /// The threads that run in lockstep, and can exchange values without memory.
    pub warp: i64,
    /// The most threads in a block, and on a core at once.
    pub block_threads: i64,
    pub resident_threads: i64,
    /// The widest load or store of one thread.
    pub vector_bytes: i64,
    /// What one arithmetic instruction of one thread works on.
    pub simd_bytes: i64,
    /// The registers of one thread, in units of `simd_bytes`.
    pub registers: i64,
    pub has_fma: bool,
    pub matrix_instructions: MatrixInstructions,
    pub dot_instructions: DotInstructions,
    /// Whether a copy to shared memory can run behind the threads, as `cp.async` does.
    pub has_async_copies: bool,
    /// What a block may declare for itself: static shared memory, or part of a thread's stack.
    pub shared_bytes: i64,
    /// The least that memory delivers: a cache line, or a sector.
    pub line_bytes: i64,
    /// From the nearest to the farthest, over all cores.
    pub caches: [Cache; 3],
    /// About how many launches pass through the caches between two uses of a buffer.
    pub cache_sharers: f64,
    pub memory_bytes_per_second: f64,
    pub memory_latency_seconds: f64,
    /// What the loads in flight come to when a core gets its whole share of the bandwidth. Zero where prefetchers do that.
    pub bytes_in_flight: i64,
    /// The share of the shorter of a kernel's memory time and compute time that the longer hides.
    pub overlap: f64,
    /// Whether a cache reads a line before it is written, even if all of it is.
    pub has_write_allocate: bool,
    /// Whether a store can pass by the caches.
    pub has_streaming_stores: bool,
    /// Whether a vector can be loaded or stored under a mask of its lanes.
    pub has_masked_access: bool,
    pub launch_seconds: f64,
    /// What a launch of several blocks takes beside that, to call the other cores and to wait for them.
    pub wake_seconds: f64,
    /// What a core takes to start a block.
    pub block_seconds: f64,
    /// What the host takes to learn a condition that a kernel has computed.
    pub read_back_seconds: f64,
    /// What lies between two kernels that are inlined in a loop's, as a barrier does.
    pub inlined_seconds: f64,
    /// Whether a kernel can call the host, and so have other kernels launched.
    pub can_call_host: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cache {
    pub bytes: i64,
    pub bytes_per_second: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MatrixInstructions {
    None,
    /// `mma.sync` and `ldmatrix`.
    Mma,
    /// Those, and `wgmma`.
    Wgmma,
}

/// A CPU's, for several narrow terms in each 32-bit lane. Every CPU has one for 16-bit integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DotInstructions {
    /// VNNI.
    pub bytes: bool,
    /// AVX-512 BF16, where that is faster than two FMAs.
    pub bf16: bool,
    /// Intel's tiles of 16 by 16 such lanes, for bytes.
    pub amx: bool,
}

impl DotInstructions {
    pub const BASIC: Self = Self { bytes: false, bf16: false, amx: false };
}

impl Machine {
    /// The rate at which a working set of `bytes` is read again and again.
    pub fn bandwidth(&self, bytes: f64) -> f64 {
        let cache = self.caches.iter().find(|cache| bytes <= cache.bytes as f64);
        cache.map_or(self.memory_bytes_per_second, |cache| cache.bytes_per_second)
    }

    /// For a product whose factors have `bytes` each. A GPU's tensor cores take those of up to 2.
    pub fn peak_flops(&self, bytes: usize) -> f64 {
        let in_a_clock = match self.matrix_instructions {
            MatrixInstructions::Mma if bytes <= 2 => 2048.0 / bytes as f64,
            MatrixInstructions::Wgmma if bytes <= 2 => 4096.0 / bytes as f64,
            _ if bytes == 1 && self.dot_instructions.amx => 1024.0,
            _ if bytes == 1 && self.dot_instructions.bytes || bytes == 2 && self.dot_instructions.bf16 => {
                self.fma_rate * self.simd_bytes as f64 / bytes as f64
            }
            _ => self.fma_rate * self.simd_bytes as f64 / bytes.max(4) as f64,
        };
        2.0 * in_a_clock * self.hertz * self.cores as f64
    }

    /// The seconds that it is worth to have no tensor of `bytes`, for the sake of the memory itself. That counts once
    /// it would fill the last cache a few times, and then as much as a few copies of it.
    pub fn memory_price(&self, bytes: f64) -> f64 {
        const FEW: f64 = 4.0;
        if bytes > FEW * self.caches[2].bytes as f64 { FEW * 2.0 * bytes / self.memory_bytes_per_second } else { 0.0 }
    }

    pub fn parallel_launch_seconds(&self) -> f64 {
        self.launch_seconds + self.wake_seconds
    }

    /// What a cache reads only so that `bytes` can overwrite it.
    pub fn write_allocated(&self, bytes: f64) -> f64 {
        if self.has_write_allocate { bytes } else { 0.0 }
    }

    /// What one core takes to fetch `bytes` from L2.
    pub fn l2_clocks(&self, bytes: f64) -> f64 {
        bytes * self.hertz * self.cores as f64 / self.caches[1].bytes_per_second
    }

    /// What one core has of the cache at `level`, counted from zero.
    pub fn cache_share(&self, level: usize) -> i64 {
        self.caches[level].bytes / self.cores
    }
}
