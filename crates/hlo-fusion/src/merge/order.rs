//! The order of a region's steps that needs the least memory at its peak.

use hlo_ir::{Function, OpKind, Value};
use rustc_hash::FxHashMap;

use super::Step;
use crate::overwrite::unreshaped;

/// Program order keeps a value near its readers, in a cache, so another has to need at most this share of its memory.
const WORTH_REORDERING: f64 = 0.95;

/// Steps and buffers are numbered in program order. The last step is the terminator.
struct Liveness {
    /// For each step: those that it waits for, those that wait for it, the buffers that it reads, and the bytes that it makes.
    sources: Vec<Vec<usize>>,
    dependents: Vec<Vec<usize>>,
    reads: Vec<Vec<usize>>,
    made: Vec<f64>,
    /// For each buffer.
    bytes: Vec<f64>,
    readers: Vec<Vec<usize>>,
}

/// `sources` has, for each step, the places of those that it waits for. A peak of at most `cache_bytes` is left as it is.
pub(super) fn lower_peak(
    function: &Function,
    steps: Vec<Step>,
    sources: Vec<Vec<usize>>,
    cache_bytes: f64,
) -> Vec<Step> {
    let (liveness, written) = (Liveness::new(function, &steps, sources), Vec::from_iter(0..steps.len()));
    let peak = liveness.peak(&written);
    if peak <= cache_bytes {
        return steps;
    }
    let orders = [written, liveness.on_demand()].map(|order| liveness.freeing_early(&order));
    let lowest = orders.into_iter().map(|order| (liveness.peak(&order), order)).min_by(|a, b| a.0.total_cmp(&b.0));
    let Some((_, order)) = lowest.filter(|lowest| lowest.0 <= WORTH_REORDERING * peak) else { return steps };
    let mut steps = Vec::from_iter(steps.into_iter().map(Some));
    order.into_iter().filter_map(|place| steps[place].take()).collect()
}

impl Liveness {
    fn new(function: &Function, steps: &[Step], sources: Vec<Vec<usize>>) -> Self {
        let (mut buffers, mut dependents) = (FxHashMap::<Value, usize>::default(), vec![Vec::new(); steps.len()]);
        let (mut reads, mut made, mut bytes, mut readers) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::<Vec<usize>>::new());
        for (place, step) in steps.iter().enumerate() {
            let (inputs, results) = match step {
                Step::Fusion { inputs, results, .. } => (inputs.clone(), results.clone()),
                Step::Other(op) if matches!(function.kind(*op), OpKind::Constant(_) | OpKind::Reshape(_)) => {
                    Default::default()
                }
                Step::Other(op) => (function.free_values(&[*op]), function.results(*op).collect()),
            };
            // A reshape that a fusion returns has a buffer of its own.
            let buffer =
                |value: Value| buffers.get(&value).or_else(|| buffers.get(&unreshaped(function, value))).copied();
            let mut read = Vec::from_iter(inputs.into_iter().filter_map(buffer));
            read.sort_unstable();
            read.dedup();
            read.iter().for_each(|buffer| readers[*buffer].push(place));
            sources[place].iter().for_each(|source| dependents[*source].push(place));
            reads.push(read);
            for result in &results {
                buffers.insert(*result, bytes.len());
                bytes.push(function.ty(*result).as_tensor().and_then(|ty| ty.byte_size()).unwrap_or(0) as f64);
                readers.push(Vec::new());
            }
            made.push(bytes[bytes.len() - results.len()..].iter().sum());
        }
        Self { sources, dependents, reads, made, bytes, readers }
    }

    fn peak(&self, order: &[usize]) -> f64 {
        let (mut reads_left, mut live, mut peak) = (Vec::from_iter(self.readers.iter().map(Vec::len)), 0.0, 0f64);
        for &step in order {
            peak = peak.max(live + self.made[step]);
            live += self.made[step] - self.freed(step, &reads_left);
            self.reads[step].iter().for_each(|buffer| reads_left[*buffer] -= 1);
        }
        peak
    }

    fn freed(&self, step: usize, reads_left: &[usize]) -> f64 {
        self.reads[step].iter().filter(|buffer| reads_left[**buffer] == 1).map(|buffer| self.bytes[*buffer]).sum()
    }

    /// Each step just before the first that needs it.
    fn on_demand(&self) -> Vec<usize> {
        let last = (0..self.made.len()).filter(|step| self.dependents[*step].is_empty());
        super::graph::post_order(self.made.len(), last, |step| self.sources[step].iter().copied())
    }

    /// `order`, but a step that frees more than it makes runs as soon as it can.
    fn freeing_early(&self, order: &[usize]) -> Vec<usize> {
        let mut reads_left = Vec::from_iter(self.readers.iter().map(Vec::len));
        let mut waits = Vec::from_iter(self.sources.iter().map(Vec::len));
        let (mut done, mut is_done) = (Vec::new(), vec![false; order.len()]);
        for &due in order {
            let mut pending = vec![due];
            while let Some(step) = pending.pop() {
                // A reshape makes nothing, and its reader may free something.
                let is_free = self.made[step] == 0.0 && self.reads[step].is_empty();
                let pays = step + 1 < order.len() && (is_free || self.freed(step, &reads_left) > self.made[step]);
                if is_done[step] || waits[step] > 0 || !(step == due || pays) {
                    continue;
                }
                is_done[step] = true;
                done.push(step);
                for &buffer in &self.reads[step] {
                    reads_left[buffer] -= 1;
                    pending.extend(if reads_left[buffer] == 1 { &self.readers[buffer][..] } else { &[] });
                }
                self.dependents[step].iter().for_each(|dependent| waits[*dependent] -= 1);
                pending.extend(self.dependents[step].iter().rev());
            }
        }
        done
    }
}
