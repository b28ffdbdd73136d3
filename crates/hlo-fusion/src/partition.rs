//! Splits a region into fusions, from its last op to its first.
//!
//! By the time an op is reached, every fusion that reads it has said where and how often. The op then joins its
//! readers, or is stored and starts a fusion of its own.

use std::collections::BTreeMap;

use hlo_ir::{FpMode, Function, Op, OpKind, Region, Value};
use hlo_target::Target;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::in_place::InPlace;
use crate::reads::{MAX_INDEX_SIZE, MAX_WEIGHT, Read, Variables, element_count, operand_reads, weight};
use crate::recompute::{Demand, is_cheaper_to_recompute};
use crate::{Matmul, Role, Surroundings, role};

/// Past this many places, computing an op again at each costs more code than storing it saves.
const MAX_READS: usize = 8;

/// A fusion with one root.
pub(crate) struct Part {
    /// In program order, so the root is last.
    pub ops: Vec<Op>,
    pub weight: usize,
}

/// The fusions of `region`, in the order of their roots. A view may be in several.
pub(crate) fn partition(
    function: &Function,
    region: Region,
    in_place: &InPlace,
    target: Target,
    fp: FpMode,
) -> Vec<Part> {
    let mut partition = Partition {
        function,
        in_place,
        target,
        fp,
        tile_shares: FxHashMap::default(),
        fusions: Vec::new(),
        readers: FxHashMap::default(),
        stored: FxHashSet::default(),
        variables: Variables::default(),
    };
    std::iter::successors(function.last_op(region), |op| function.previous_op(*op)).for_each(|op| partition.place(op));
    partition.fusions.iter_mut().for_each(|fusion| fusion.ops.reverse());
    partition.fusions.reverse();
    partition.fusions
}

struct Partition<'a> {
    function: &'a Function,
    in_place: &'a InPlace,
    target: Target,
    fp: FpMode,
    /// For each root that is a product: how often each factor is computed, for each of its terms.
    tile_shares: FxHashMap<Op, Option<[f64; 2]>>,
    fusions: Vec<Part>,
    /// The reads of each value, by the number of the fusion that makes them.
    readers: FxHashMap<Value, BTreeMap<usize, Vec<Read>>>,
    /// The values that an op outside every fusion needs.
    stored: FxHashSet<Value>,
    variables: Variables,
}

impl Partition<'_> {
    fn place(&mut self, op: Op) {
        let function = self.function;
        let (Ok(role), true) = (role(function, op), weight(function, op) <= MAX_WEIGHT) else {
            return self.leave_out(op);
        };
        let result = function.result(op);
        let readers = self.readers.remove(&result).unwrap_or_default();
        let is_root = role.is_root() || !self.in_place.targets(op).is_empty();
        let mut must_store = self.stored.contains(&result) || is_root || readers.is_empty();
        let may_join = role == Role::View || !must_store && self.is_worth_computing_in(op, &readers);
        for (fusion, reads) in readers {
            let is_too_late = self.in_place.must_precede(function, op, self.fusions[fusion].ops[0]);
            if may_join && !is_too_late && self.has_room(fusion, op, &reads) {
                self.join(fusion, op, &reads);
            } else {
                must_store = true;
            }
        }
        if must_store {
            self.store(op);
        }
    }

    /// Whether `op` is better computed wherever `readers` want it than stored.
    fn is_worth_computing_in(&mut self, op: Op, readers: &BTreeMap<usize, Vec<Read>>) -> bool {
        let (function, elements) = (self.function, element_count(self.function, self.function.result(op)) as f64);
        let demands = Vec::from_iter(readers.iter().map(|(fusion, reads)| self.demand(*fusion, reads)));
        // In `fast`, a narrow float that two kernels compute could be rounded in just one.
        let element = function.tensor_type(function.result(op)).element();
        let may_differ = self.fp == FpMode::Fast && element.is_float() && element.bits() < 32;
        // Such a pad was split off its convolution to be stored.
        let is_convolution =
            |fusion: &usize| matches!(function.kind(self.fusions[*fusion].ops[0]), OpKind::Convolution(_));
        match demands[..] {
            _ if matches!(function.kind(op), OpKind::Pad(_)) && readers.keys().any(is_convolution) => false,
            [Demand { count, is_factor: false }] if count <= elements => true,
            [_, _, ..] if may_differ && demands.iter().any(|demand| !demand.is_factor) => false,
            _ => is_cheaper_to_recompute(function, op, &demands, &self.target.reference_machine()),
        }
    }

    /// A tile of a product shares each element of a factor among all its lines.
    fn demand(&mut self, fusion: usize, reads: &[Read]) -> Demand {
        let (function, root, target, fp) = (self.function, self.fusions[fusion].ops[0], self.target, self.fp);
        let shares = self.tile_shares.entry(root).or_insert_with(|| {
            let is_view = |op| role(function, op).is_ok_and(|role| role == Role::View);
            let matmul =
                Matmul::choose(Surroundings { function, is_fused: &is_view, epilogue_bytes: 4, target, fp }, root)?;
            let terms = matmul.product.flops() as f64 / 2.0;
            Some(matmul.prologues.map(|it| (it.count * it.lanes as f64 / terms).min(1.0)))
        });
        let count = |read: &Read| shares.map_or(1.0, |shares| shares[usize::from(read.passes == 2)]) * read.count;
        Demand { count: reads.iter().map(count).sum(), is_factor: shares.is_some() }
    }

    fn has_room(&self, fusion: usize, op: Op, reads: &[Read]) -> bool {
        reads.len() <= MAX_READS
            && reads.iter().all(|read| read.index_size() <= MAX_INDEX_SIZE)
            && self.fusions[fusion].weight + reads.len().max(1) * weight(self.function, op) <= MAX_WEIGHT
    }

    /// Makes `op` the root of a new fusion, unless its result is in memory without any kernel.
    fn store(&mut self, op: Op) {
        let kind = self.function.kind(op);
        if matches!(kind, OpKind::Reshape(_) | OpKind::Constant(_)) {
            return self.leave_out(op);
        }
        self.fusions.push(Part { ops: Vec::new(), weight: 0 });
        let read = Read::all(self.function.tensor_type(self.function.result(op)).shape(), &mut self.variables);
        self.join(self.fusions.len() - 1, op, &[read]);
    }

    fn join(&mut self, fusion: usize, op: Op, reads: &[Read]) {
        let function = self.function;
        self.fusions[fusion].ops.push(op);
        self.fusions[fusion].weight += reads.len().max(1) * weight(function, op);
        // An operand that is never read, such as a piece that a slice cuts off, must still be defined.
        for operand in function.free_values(&[op]) {
            self.readers.entry(operand).or_default().entry(fusion).or_default();
        }
        for read in reads {
            let is_root = self.fusions[fusion].ops.len() == 1;
            for (place, (operand, mut read)) in
                operand_reads(function, op, read, &mut self.variables).into_iter().enumerate()
            {
                // The two factors of a product are read in loops of their own.
                read.passes <<= u64::from(is_root && place == 1);
                read.add_to(self.readers.entry(operand).or_default().entry(fusion).or_default());
            }
        }
    }

    fn leave_out(&mut self, op: Op) {
        self.stored.extend(self.function.free_values(&[op]));
    }
}
