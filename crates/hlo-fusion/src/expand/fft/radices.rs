//! The passes of a Fourier transform along one axis, chosen by their estimated time.

use hlo_ir::ElementType;
use hlo_target::Machine;
use rustc_hash::FxHashMap;

/// The matrix of a pass is a constant, and its sums are serial, so that their error grows with the radix.
const MAX_RADIX: i64 = 64;

/// Transforms of `signals` sequences of complex numbers.
#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    pub signals: f64,
    pub element: ElementType,
    pub machine: &'a Machine,
}

#[derive(Clone)]
pub(super) struct Passes {
    /// In the order in which they run. Their product is the length, or for Bluestein's algorithm the padded one.
    pub radices: Vec<i64>,
    pub seconds: f64,
}

impl Batch<'_> {
    /// A length with a large prime factor is padded to hold a convolution with a chirp.
    pub fn passes(self, length: i64) -> Passes {
        self.factored(length).unwrap_or_else(|| {
            let padded =
                [1, 3, 5, 7, 9].map(|odd| odd * (((2 * length - 2) / odd + 1) as u64).next_power_of_two() as i64);
            let all = padded.into_iter().filter_map(|length| self.factored(length));
            let best = all.min_by(|a, b| a.seconds.total_cmp(&b.seconds)).expect("a power of two has small factors");
            Passes { seconds: 2.0 * best.seconds, ..best }
        })
    }

    fn factored(self, length: i64) -> Option<Passes> {
        let mut passes = self.cheapest(length, length, &mut FxHashMap::default())?;
        // The first radix is the run of memory that later passes read and write.
        passes.radices.sort_by_key(|radix| -radix);
        Some(passes)
    }

    /// For the factor `rest` of `length`.
    fn cheapest(self, length: i64, rest: i64, known: &mut FxHashMap<i64, Option<Passes>>) -> Option<Passes> {
        if rest == 1 {
            return Some(Passes { radices: Vec::new(), seconds: 0.0 });
        }
        if !known.contains_key(&rest) {
            let all = (2..=MAX_RADIX).filter(|radix| rest % radix == 0).filter_map(|radix| {
                let Passes { radices, seconds } = self.cheapest(length, rest / radix, known)?;
                Some(Passes {
                    radices: [radices, vec![radix]].concat(),
                    seconds: seconds + self.seconds(length, radix),
                })
            });
            let best = all.min_by(|a, b| a.seconds.total_cmp(&b.seconds));
            known.insert(rest, best);
        }
        known[&rest].clone()
    }

    /// Of one pass, in which each element is a sum of `radix` complex products.
    pub fn seconds(self, length: i64, radix: i64) -> f64 {
        let (machine, elements) = (self.machine, self.signals * length as f64);
        let bytes = 2.0 * elements * self.element.bytes() as f64;
        let words = self.element.real_part().bytes() as f64 / machine.simd_bytes as f64;
        let compute = 4.0 * radix as f64 * elements * words / (machine.fma_rate * machine.hertz * machine.cores as f64);
        let memory = bytes / machine.bandwidth(bytes);
        machine.launch_seconds + memory.max(compute) + (1.0 - machine.overlap) * memory.min(compute)
    }
}
