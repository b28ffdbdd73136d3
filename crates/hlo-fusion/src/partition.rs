//! Splits a region into fusions, from its last op to its first.
//!
//! By the time an op is reached, every fusion that reads it has said where and how often. The op then joins its
//! readers, or is stored and starts a fusion of its own.

use std::collections::BTreeMap;

use hlo_ir::{Elementwise, Function, Op, OpKind, Region, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prologue::Prologue;
use crate::reads::{MAX_INDEX_SIZE, MAX_WEIGHT, Read, Variables, add_read, operand_reads, weight};
use crate::{Role, role};

/// Past this many places, computing an op again at each costs more code than storing it saves.
const MAX_READS: usize = 8;

pub(crate) struct Fusion {
    /// In program order, so the root is last.
    pub ops: Vec<Op>,
    pub weight: usize,
}

/// The fusions of `region`, in the order of their roots. A view may be in several.
pub(crate) fn partition(function: &Function, region: Region) -> Vec<Fusion> {
    let mut partition = Partition {
        function,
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
    fusions: Vec<Fusion>,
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
        let mut must_store = self.stored.contains(&result) || role.is_root() || readers.is_empty();
        let is_shared_weight = || {
            role == Role::Cheap
                && readers.keys().all(|fusion| self.anchor(*fusion).is_some())
                && Prologue::of(function, op, false).widens()
        };
        let may_join = role == Role::View
            || !must_store && (readers.len() == 1 || self.is_worth_repeating(op) || is_shared_weight());
        for (fusion, reads) in readers {
            if may_join && self.has_room(fusion, op, &reads) && self.pays(fusion, op, role, &reads) {
                self.join(fusion, op, &reads);
            } else {
                must_store = true;
            }
        }
        if must_store {
            self.store(op);
        }
    }

    /// A conversion to a wider type costs less to repeat than its result costs to store, and always gives the same bits.
    fn is_worth_repeating(&self, op: Op) -> bool {
        let bits = |value: Value| self.function.tensor_type(value).element().bits();
        *self.function.kind(op) == Elementwise::Convert.into()
            && bits(self.function.operands(op)[0]) < bits(self.function.result(op))
    }

    fn has_room(&self, fusion: usize, op: Op, reads: &[Read]) -> bool {
        reads.len() <= MAX_READS
            && reads.iter().all(|read| read.index_size() <= MAX_INDEX_SIZE)
            && self.fusions[fusion].weight + reads.len().max(1) * weight(self.function, op) <= MAX_WEIGHT
    }

    fn pays(&self, fusion: usize, op: Op, role: Role, reads: &[Read]) -> bool {
        let elements: f64 = self.shape(op).iter().map(|size| *size as f64).product();
        let count: f64 = reads.iter().map(|read| read.count).sum();
        match (role, self.anchor(fusion)) {
            (Role::View, _) => true,
            _ if self.reads_scatter_target(fusion, op) => false,
            _ if count <= 1.5 * elements => true,
            (_, Some(anchor)) => Prologue::pays(self.function, anchor, op, role, count / elements),
            (_, None) => role == Role::Cheap,
        }
    }

    /// The root of `fusion`, if that is a dot or a convolution.
    fn anchor(&self, fusion: usize) -> Option<Op> {
        let root = self.fusions[fusion].ops[0];
        matches!(self.function.kind(root), OpKind::DotGeneral(_) | OpKind::Convolution(_)).then_some(root)
    }

    /// A scatter updates its input in place only if nothing else in its fusion reads that. An argument is never updated.
    fn reads_scatter_target(&self, fusion: usize, op: Op) -> bool {
        let (function, root) = (self.function, self.fusions[fusion].ops[0]);
        matches!(
            (function.kind(root), function.kind(op)),
            (OpKind::Scatter(_), OpKind::DynamicSlice(_) | OpKind::Gather(_))
        ) && function.operands(op)[0] == function.operands(root)[0]
            && !function.arguments(function.body()).contains(&function.operands(op)[0])
    }

    /// Makes `op` the root of a new fusion, unless its result is in memory without any kernel.
    fn store(&mut self, op: Op) {
        let kind = self.function.kind(op);
        if matches!(kind, OpKind::Reshape(_) | OpKind::Constant(_)) {
            return self.leave_out(op);
        }
        self.fusions.push(Fusion { ops: Vec::new(), weight: 0 });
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
            for (operand, read) in operand_reads(function, op, read, &mut self.variables) {
                add_read(self.readers.entry(operand).or_default().entry(fusion).or_default(), read);
            }
        }
    }

    fn leave_out(&mut self, op: Op) {
        self.stored.extend(self.function.free_values(&[op]));
    }

    fn shape(&self, op: Op) -> &[i64] {
        self.function.tensor_type(self.function.result(op)).shape()
    }
}
