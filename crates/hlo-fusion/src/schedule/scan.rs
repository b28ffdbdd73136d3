//! Scans. A long line is cut into parts: one launch finds their totals, those are scanned in turn, and a last launch
//! scans each part from the total before it.

use hlo_index::ceil_div;
use hlo_target::{Launch, Machine};

use super::spread::{
    Priced, Spread, Work, cheapest, fastest, lanes_along, powers, registers, round_up, seconds, widest_lanes,
};

/// Three levels take five launches, and leave no warp more than a few rounds.
const MAX_LEVELS: usize = 3;
/// How many instructions could start while one waits for the one before it.
const LATENCY: f64 = 6.0;

/// Lines along the middle axis of `[outer, length, stride]`.
#[derive(Clone, Debug)]
pub struct Scan {
    pub outer: i64,
    pub stride: i64,
    pub is_reversed: bool,
    /// Each scans the totals of the parts of the one before it. The last has one part.
    pub levels: Vec<ScanLevel>,
}

/// In each of its `rounds`, a part advances by `threads` tiles of `steps` by `columns` elements.
#[derive(Clone, Copy, Debug)]
pub struct ScanLevel {
    pub length: i64,
    pub parts: i64,
    pub rounds: i64,
    /// With more than one, `columns` is the whole stride, so that a tile is consecutive in memory.
    pub steps: i64,
    pub columns: i64,
    /// The threads of a warp that share a line, and the distance between two of them. Both are powers of two.
    pub threads: i64,
    pub thread_stride: i64,
    /// Over the columns of each part, or over whole warps if threads share a line.
    pub spread: Spread,
}

/// What a scan's schedule depends on.
#[derive(Clone, Copy)]
pub(super) struct Lines {
    pub shape: [i64; 3],
    pub is_reversed: bool,
    pub is_associative: bool,
    /// The bytes of one term, and of the total that is carried, over all values.
    pub term_bytes: i64,
    pub carry_bytes: i64,
    pub widest_bytes: i64,
    pub body_instructions: f64,
}

impl Lines {
    pub fn schedule(self, machine: &Machine) -> Priced<Scan> {
        let (levels, launches) = self.levels(machine, if self.is_associative { MAX_LEVELS } else { 1 });
        (Scan { outer: self.shape[0], stride: self.shape[2], is_reversed: self.is_reversed, levels }, launches)
    }

    fn levels(self, machine: &Machine, most: usize) -> Priced<Vec<ScanLevel>> {
        let [outer, length, stride] = self.shape;
        // More parts than the machine has threads gain nothing.
        let useful =
            4 * machine.cores * machine.resident_threads / (outer * ceil_div(stride, widest_lanes(machine, 4)));
        let candidates = powers(1, 4, if most > 1 { useful.min(length / 4).max(1) } else { 1 }).map(|parts| {
            let cuts = self.tiles(machine).into_iter().map(|tile| self.level(machine, tile, parts));
            let (level, [totals, last]) = cheapest(cuts, |(_, [_, last])| seconds(machine, &[*last]));
            if level.parts == 1 {
                return (vec![level], vec![last]);
            }
            let upper = Self { shape: [outer, level.parts, stride], term_bytes: self.carry_bytes, ..self };
            let (levels, launches) = upper.levels(machine, most - 1);
            ([vec![level], levels].concat(), [vec![totals], launches, vec![last]].concat())
        });
        fastest(machine, candidates)
    }

    /// The steps, the columns and the threads that could take a line.
    fn tiles(self, machine: &Machine) -> Vec<[i64; 3]> {
        let ([outer, length, stride], widest) = (self.shape, widest_lanes(machine, self.widest_bytes));
        let columns = lanes_along(machine, [outer * length, stride], self.widest_bytes).min(stride);
        let mut tiles = vec![[1, columns, 1]];
        if self.is_associative {
            let steps = [widest / 2, widest].map(|lanes| (lanes / round_up(stride)).min(length));
            tiles.extend(steps.into_iter().filter(|steps| *steps > 1).map(|steps| [steps, stride, 1]));
            let shared = tiles.iter().filter(|[_, columns, _]| stride % columns == 0).map(|&[steps, columns, _]| {
                [steps, columns, (machine.warp / round_up(stride / columns)).min(round_up(ceil_div(length, steps)))]
            });
            tiles.extend(Vec::from_iter(shared.filter(|[.., threads]| *threads > 1)));
        }
        tiles
    }

    /// With the launch that finds the totals, and the one that scans.
    fn level(self, machine: &Machine, [steps, columns, threads]: [i64; 3], parts: i64) -> (ScanLevel, [Launch; 2]) {
        let [outer, length, stride] = self.shape;
        let rounds = ceil_div(length, parts * steps * threads);
        let parts = ceil_div(length, rounds * steps * threads);
        let thread_stride = if threads > 1 { round_up(stride / columns) } else { 1 };
        let shape = match threads {
            1 => [outer * parts, stride, columns],
            _ => [ceil_div(outer * parts * threads * thread_stride, machine.warp) * machine.warp, 1, 1],
        };
        let join = |lanes: i64| (self.body_instructions + 1.0) * registers(machine, round_up(lanes), self.carry_bytes);
        let in_tile = (2.0 + f64::from(round_up(steps).ilog2())) * join(steps * columns);
        let in_warp =
            f64::from(threads.ilog2()) * (join(columns) + 4.0 * registers(machine, columns, self.carry_bytes));
        // A lone thread waits for its carry, and cannot look past a long body to the next tile.
        let stalls = LATENCY + f64::from(round_up(steps).ilog2()) * (self.body_instructions / 16.0).min(3.0);
        let chain = if machine.resident_threads == 1 { stalls * self.body_instructions } else { 0.0 };
        let instructions = (4.0 + in_tile + in_warp).max(chain) * rounds as f64 + 8.0;
        // A warp whose threads are far apart gets more from memory than it asks for.
        let together = (threads * steps * stride * self.term_bytes) as f64;
        let waste = (2.0 * (machine.line_bytes * (machine.warp - 1).min(1)) as f64 / together).clamp(1.0, 8.0);
        let elements = (outer * length * stride) as f64;
        let vectors = (shape[0] * ceil_div(shape[1], shape[2])) as f64;
        let (bytes, footprint) = (elements * self.term_bytes as f64, 2.0 * elements * self.term_bytes as f64);
        let work = |passes: f64| Work {
            instructions,
            bytes: passes * waste * bytes / vectors,
            waits: rounds as f64,
            footprint,
        };
        let (spread, last) = Spread::choose(machine, shape, work(2.0));
        let level = ScanLevel { length, parts, rounds, steps, columns, threads, thread_stride, spread };
        (level, [spread.launch(work(1.0)), last])
    }
}
