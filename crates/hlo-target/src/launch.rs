//! The time of one launch, from what it moves, what it computes and how much of the machine it fills.

use crate::{GpuArch, Machine};

/// Totals are over all blocks and threads.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Launch {
    pub blocks: i64,
    /// In each block.
    pub threads: i64,
    /// Moved to and from the level of memory that holds `footprint`.
    pub bytes: f64,
    /// As many more as could be moved in the time that short or scattered runs lose.
    pub lost_bytes: f64,
    /// The distinct bytes that it touches.
    pub footprint: f64,
    /// One for each instruction of each thread. Slow instructions count as several.
    pub instructions: f64,
    /// Clocks for which a core is busy beside those, on its tensor cores or its port to L2.
    pub core_clocks: f64,
    /// What one thread asks for before it has to wait.
    pub bytes_per_wait: f64,
    /// How often one thread waits for memory, one wait after another.
    pub waits: f64,
}

impl Launch {
    /// One that reads `size` bytes, and writes as many.
    pub fn copy(size: usize, machine: &Machine) -> Self {
        let (bytes, threads) = (2.0 * size as f64, machine.block_threads.min(GpuArch::BLOCK.into()));
        let blocks = 1 + size as i64 / (machine.cache_share(0) / 2);
        Self {
            blocks,
            threads,
            bytes,
            footprint: bytes,
            bytes_per_wait: machine.vector_bytes as f64,
            ..Self::default()
        }
    }

    /// Both as one, in which each has blocks of its own.
    #[must_use]
    pub fn beside(self, other: Self) -> Self {
        Self {
            blocks: self.blocks + other.blocks,
            threads: self.threads.max(other.threads),
            bytes: self.bytes + other.bytes,
            lost_bytes: self.lost_bytes + other.lost_bytes,
            footprint: self.footprint + other.footprint,
            instructions: self.instructions + other.instructions,
            core_clocks: self.core_clocks + other.core_clocks,
            bytes_per_wait: self.bytes_per_wait.max(other.bytes_per_wait),
            waits: self.waits.max(other.waits),
        }
    }

    pub fn seconds(&self, machine: &Machine) -> f64 {
        let (blocks, threads, cores) = (self.blocks.max(1) as f64, self.threads.max(1) as f64, machine.cores as f64);
        // The core with the most blocks ends last.
        let in_turn = (blocks / cores).ceil();
        let busy_share = blocks / (in_turn * cores);
        let resident = (machine.resident_threads as f64 / threads).floor().clamp(1.0, in_turn) * threads;
        let idle_lanes = (threads / machine.warp as f64).ceil() * machine.warp as f64 / threads;
        // A thread issues at most every fourth clock, unless it has a core to itself.
        let issue_rate =
            if machine.warp > 1 { machine.issue_rate.min(resident * idle_lanes / 4.0) } else { machine.issue_rate };
        let clocks = self.instructions * idle_lanes / issue_rate + self.core_clocks;
        let compute = clocks / (machine.hertz * cores * busy_share) + in_turn * machine.block_seconds;

        // Latency grows with the load, so the last of the bandwidth takes ever more bytes in flight.
        let in_flight = 1.0 - (-2.0 * resident * self.bytes_per_wait / machine.bytes_in_flight as f64).exp();
        // A core that runs alone gets more than its share of the bandwidth.
        let share = (1.5 * busy_share).min(1.0) * if machine.bytes_in_flight > 0 { in_flight.max(1e-3) } else { 1.0 };
        let memory =
            (self.bytes + self.lost_bytes) / (machine.bandwidth(machine.cache_sharers * self.footprint) * share);
        let latency = self.waits * machine.memory_latency_seconds;
        let busy = memory.max(compute) + (1.0 - machine.overlap) * memory.min(compute);
        let start = if self.blocks > 1 { machine.parallel_launch_seconds() } else { machine.launch_seconds };
        start + busy.max(latency)
    }

    /// Its time in the one block of a loop's kernel. `None` if its threads could not meet at a barrier there.
    pub fn inlined_seconds(&self, machine: &Machine) -> Option<f64> {
        let (own, all) = (self.threads.max(1), self.blocks.max(1).saturating_mul(self.threads.max(1)));
        let threads = all.min(machine.block_threads.min(GpuArch::BLOCK.into())).max(own);
        let alone = Self { blocks: 1, threads, waits: self.waits * all as f64 / threads as f64, ..*self };
        // A round finds its tensors in the cache or in shared memory, where a wait takes at most a barrier's time.
        let (launch_seconds, block_seconds) = (machine.inlined_seconds, 0.0);
        let is_near = self.footprint <= machine.cache_share(0) as f64;
        let memory_latency_seconds = if is_near { launch_seconds } else { machine.memory_latency_seconds / 2.0 };
        let machine = Machine { launch_seconds, block_seconds, memory_latency_seconds, bytes_in_flight: 0, ..*machine };
        (own < machine.warp || own % machine.warp == 0).then(|| alone.seconds(&machine))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Target;

    fn copy(blocks: i64, threads: i64) -> f64 {
        let launch = Launch { blocks, threads, bytes: 1e9, footprint: 1e9, bytes_per_wait: 16.0, ..Launch::default() };
        launch.seconds(&Target::Gpu(GpuArch::Sm90a).machine())
    }

    #[test]
    fn a_full_gpu_copies_at_its_bandwidth() {
        assert!((0.9..1.2).contains(&(copy(1 << 16, 256) * 3e12 / 1e9)));
    }

    #[test]
    fn few_threads_take_longer() {
        assert!(copy(1, 256) > 100.0 * copy(1 << 16, 256));
        assert!(copy(132, 32) > 10.0 * copy(1 << 16, 256));
    }
}
