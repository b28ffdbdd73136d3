//! Choosing the row schedule, in which a team stays with one row through all its reductions.

use hlo_index::Expr;
use hlo_ir::{Op, SideTable, Value};

use super::{Work, lanes_dividing};
use crate::cone::Reads;
use crate::reads::element_count;
use crate::{Contraction, Role, role};
use hlo_target::{GpuArch, Target};

/// How many elements of a row a GPU thread would rather hold in registers, and how many it can.
const HELD: [i64; 2] = [16, 32];
const LARGEST_TEAM: i64 = 1024;
/// Each vector that a thread holds has a copy of the code.
const MAX_COPIES: i64 = 16;
/// Every array in shared memory starts at a multiple of this.
const SHARED_ALIGN: i64 = 64;
/// What the rows that a host task keeps may take of its stack.
const KEPT_BYTES: i64 = 1 << 19;

/// Each result has one element for each row, or `columns` for each.
#[derive(Clone, Debug)]
pub struct Rows {
    pub rows: i64,
    pub columns: i64,
    pub stages: Vec<Stage>,
    pub lanes: u32,
    /// The threads that share a row: a power of two, and one on the host.
    pub team: u32,
    /// Whether the walks along a row are unrolled, so that each finds in registers what the one before it read.
    pub is_held: bool,
}

/// One walk along a row.
#[derive(Clone, Debug)]
pub enum Stage {
    /// Contractions with equally many terms, none of which needs another.
    Sum(Vec<Op>),
    /// Computes a row of a costly value that several walks need, and keeps it in cache.
    Keep(Value),
}

impl Work<'_> {
    pub(super) fn stages(&self, heroes: &[Contraction], reads: &Reads, row: &Expr, rows: i64) -> Vec<Stage> {
        let function = self.cone.function;
        let (mut stages, mut room) = (Vec::new(), if matches!(self.target, Target::Cpu(_)) { KEPT_BYTES } else { 0 });
        let terms = |op: Op| heroes.iter().find(|hero| hero.op() == op).map(Contraction::term_count);
        let mut is_kept = |op: Op| {
            let (value, columns) = (function.result(op), element_count(function, function.result(op)) / rows);
            let is_shared = |reads: &&Vec<_>| {
                reads.len() > 1 && columns > 1 && role(function, op).is_ok_and(|it| it == Role::Expensive)
            };
            let is_local = reads.get(&value).filter(is_shared).is_some_and(|reads| {
                element_count(function, value) % rows == 0
                    && reads.iter().all(|read| read.position(function, value).floor_div(columns) == *row)
            });
            let fits = is_local && 8 * columns <= room;
            room -= if fits { 8 * columns } else { 0 };
            fits
        };
        // How many stages must be over before each value can be computed.
        let mut waits = SideTable::<Value, usize>::default();
        for &op in self.cone.ops.iter().filter(|op| function.results(**op).len() > 0) {
            let mut wait = function.free_values(&[op]).into_iter().map(|value| waits[value]).max().unwrap_or(0);
            if terms(op).is_some() {
                let suits = |stage: &Stage| matches!(stage, Stage::Sum(others) if terms(others[0]) == terms(op));
                wait += stages[wait..].iter().position(suits).unwrap_or(stages.len() - wait) + 1;
                match stages.get_mut(wait - 1) {
                    Some(Stage::Sum(others)) => others.push(op),
                    _ => stages.push(Stage::Sum(vec![op])),
                }
            } else if is_kept(op) {
                stages.push(Stage::Keep(function.result(op)));
                wait = stages.len();
            }
            function.results(op).for_each(|result| waits[result] = wait);
        }
        stages
    }

    pub(super) fn rows(&self, rows: i64, columns: i64, stages: Vec<Stage>, terms: i64) -> Rows {
        let length = terms.max(columns);
        let widest = self.lanes(rows.saturating_mul(length));
        if matches!(self.target, Target::Cpu(_)) {
            return Rows {
                rows,
                columns,
                stages,
                lanes: 1 << widest.ilog2().min(terms.ilog2()),
                team: 1,
                is_held: false,
            };
        }
        let is_walked_again = columns > 1 || stages.len() > 1;
        let lanes = if rows == 1 && !is_walked_again { widest } else { lanes_dividing(widest, length) };
        let vectors = length / i64::from(lanes);
        let team_holding = |elements: i64| {
            let copies = (elements / i64::from(lanes)).min(MAX_COPIES);
            ((vectors + copies - 1) as u64 / copies as u64).next_power_of_two() as i64
        };
        // A team smaller than a warp would not read whole lines.
        let smallest = (vectors as u64).next_power_of_two().min(GpuArch::WARP.into()) as i64;
        let largest = self.largest_team(&stages);
        let is_held = is_walked_again && team_holding(HELD[1]) <= largest;
        let team =
            team_holding(HELD[0]).clamp(smallest, if is_held { largest } else { largest.min(GpuArch::BLOCK.into()) });
        Rows { rows, columns, stages, lanes, team: team as u32, is_held }
    }

    /// Each warp of a team leaves its part of every sum in shared memory.
    fn largest_team(&self, stages: &[Stage]) -> i64 {
        let sums = stages.iter().flat_map(|stage| if let Stage::Sum(sums) = stage { &sums[..] } else { &[] });
        let sizes = Vec::from_iter(sums.map(|sum| self.shared_bytes(self.cone.function.result(*sum))));
        let bytes = |warps: i64| sizes.iter().map(|size| (size * warps).max(SHARED_ALIGN)).sum::<i64>();
        let (warp, mut team) = (i64::from(GpuArch::WARP), LARGEST_TEAM);
        while team > warp && bytes(team / warp) > self.target.machine().shared_bytes {
            team /= 2;
        }
        team
    }
}
