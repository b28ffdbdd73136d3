//! The ops of one kernel, and the code that they expand to.

use hlo_ir::{Function, Op, Value};
use hlo_target::Machine;
use rustc_hash::FxHashMap;

use crate::Contraction;
use crate::instructions::instructions;
use crate::legality::{Refusal, Role, is_compiled_type, role};
use crate::reads::{MAX_INDEX_SIZE, MAX_WEIGHT, Read, Variables, element_count, operand_reads, weight};
use crate::standalone::Standalone;

/// CUDA gives a kernel 4 KiB of parameters, and each buffer takes 8 bytes.
const MAX_BUFFERS: usize = 500;
/// A term that each lane loads and adds by itself takes this many times the instructions of its arithmetic.
const SERIAL_TERM: f64 = 4.0;

pub(crate) type Reads = FxHashMap<Value, Vec<Read>>;

/// Some ops of one region, in program order.
#[derive(Clone, Copy)]
pub(crate) struct Fusion<'a> {
    pub function: &'a Function,
    pub ops: &'a [Op],
}

impl<'a> Fusion<'a> {
    pub fn of(function: &'a Function, ops: &'a [Op]) -> Self {
        Self { function, ops }
    }

    /// Every read that `starts` lead to. `None` if that is more than a kernel may hold.
    pub fn trace(self, starts: impl IntoIterator<Item = (Value, Read)>, variables: &mut Variables) -> Option<Reads> {
        let (function, mut reads, mut total) = (self.function, Reads::default(), 0);
        starts.into_iter().for_each(|(value, read)| read.add_to(reads.entry(value).or_default()));
        for &op in self.ops.iter().rev() {
            let mut of_op = Vec::new();
            let of_results = function.results(op).filter_map(|result| reads.get(&result));
            of_results.flatten().for_each(|read| read.clone().add_to(&mut of_op));
            for read in of_op {
                total += weight(function, op);
                // Fusion keeps well inside these bounds, so what it makes passes with any starting index.
                if total > 8 * MAX_WEIGHT || read.index_size() > 64 * MAX_INDEX_SIZE {
                    return None;
                }
                for (operand, read) in operand_reads(function, op, &read, variables) {
                    read.add_to(reads.entry(operand).or_default());
                }
            }
        }
        Some(reads)
    }

    /// Whether one kernel can hold what `results` expand to.
    pub fn fits(self, results: &[Value]) -> bool {
        let (mut variables, mut positions) = (Variables::default(), FxHashMap::default());
        let starts = Vec::from_iter(results.iter().map(|result| {
            let position = positions.entry(element_count(self.function, *result));
            Read::at(self.function, *result, position.or_insert_with_key(|count| variables.below(*count)))
        }));
        self.trace(starts, &mut variables).is_some()
    }

    /// The instructions of one vector of each of `starts`. A load of a whole tensor from L2 counts as those that it
    /// takes as long as, except that of the largest.
    pub fn instructions(self, starts: &[Value], machine: &Machine) -> f64 {
        let (function, mut variables) = (self.function, Variables::default());
        let elements = element_count(function, starts[0]);
        let position = variables.below(elements);
        let start = |value: &Value| (*value, Read { count: 1.0, ..Read::at(function, *value, &position).1 });
        let Some(reads) = self.trace(starts.iter().map(start), &mut variables) else { return f64::INFINITY };
        let count = |value: Value| reads.get(&value).into_iter().flatten().map(|read| read.count).sum::<f64>();
        let computed = self.ops.iter().map(|op| {
            let terms = Contraction::of(function, *op).map_or(1.0, |it| SERIAL_TERM * it.term_count() as f64);
            instructions(function, *op, machine) * terms * function.results(*op).map(count).fold(0.0, f64::max)
        });
        let per_byte = machine.issue_rate * machine.l2_clocks(1.0);
        let is_loaded = |value: &Value| function.defining_op(*value).is_none_or(|op| !self.ops.contains(&op));
        let mut loads = Vec::from_iter(reads.keys().copied().filter(is_loaded).map(|value| {
            let bytes = function.tensor_type(value).element().bytes() as f64 * machine.simd_bytes as f64 / 4.0;
            count(value) * if element_count(function, value) >= elements { bytes * per_byte } else { 1.0 }
        }));
        loads.sort_by(f64::total_cmp);
        loads.pop();
        computed.chain(loads).sum()
    }
}

/// Checks that a decomposition can be lowered. Ours always can, but a module may come with any.
pub fn check_kernel(function: &Function) -> Result<(), Refusal> {
    let body = function.body();
    let ops: Vec<Op> = function.ops(body).collect();
    for op in ops.iter().rev().skip(1) {
        let is_root = || {
            Standalone::root(function).is_some_and(|(root, _)| root == *op)
                && function.results(*op).eq(function.returned(body).iter().copied())
        };
        if role(function, *op)? == Role::Standalone && !is_root() {
            return Err(Refusal::TooLarge);
        }
    }
    let signature = function.signature();
    if let Some(ty) = signature.inputs.iter().chain(&signature.results).find(|ty| !is_compiled_type(ty)) {
        return Err(Refusal::Type { op: "func.func".to_owned(), ty: ty.clone() });
    }
    let results = function.returned(body);
    let fits = signature.inputs.len() + results.len() <= MAX_BUFFERS && Fusion::of(function, &ops).fits(results);
    if fits { Ok(()) } else { Err(Refusal::TooLarge) }
}
