//! Follows reads through a set of ops, to learn how a kernel made of them would walk memory.

use hlo_index::Expr;
use hlo_ir::{Function, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Contraction;
use crate::reads::{MAX_INDEX_SIZE, MAX_WEIGHT, Read, Variables, add_read, element_count, operand_reads, weight};

/// A shorter run would leave most of a vector idle.
pub(crate) const MIN_RUN: i64 = 8;
/// With no more terms than this, a lane adds up its own as fast as memory delivers them.
const FEW_TERMS: i64 = 32;
/// Joining the lanes of a row costs about as much as this many strided reads.
const JOIN_COST: f64 = 4.0;

pub(crate) type Reads = FxHashMap<Value, Vec<Read>>;

/// Some ops of one region, in program order.
#[derive(Clone, Copy)]
pub(crate) struct Cone<'a> {
    pub function: &'a Function,
    pub ops: &'a [Op],
}

/// The best way to walk the terms of a contraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Walk {
    /// Each lane runs through all the terms of its own element.
    Serial,
    /// The terms of one element are neighbours in memory.
    Rows,
    /// The same term of neighbouring elements is, and there are enough terms to share out.
    Columns,
}

impl<'a> Cone<'a> {
    pub fn of(function: &'a Function, ops: &'a [Op]) -> Self {
        Self { function, ops }
    }

    /// Every read that `starts` lead to. `None` if that is more than a kernel may hold.
    pub fn trace(self, starts: impl IntoIterator<Item = (Value, Read)>, variables: &mut Variables) -> Option<Reads> {
        let (function, mut reads, mut total) = (self.function, Reads::default(), 0);
        starts.into_iter().for_each(|(value, read)| add_read(reads.entry(value).or_default(), read));
        for &op in self.ops.iter().rev() {
            let mut of_op = Vec::new();
            let of_results = function.results(op).filter_map(|result| reads.get(&result));
            of_results.flatten().for_each(|read| add_read(&mut of_op, read.clone()));
            for read in of_op {
                total += weight(function, op);
                // Fusion keeps well inside these bounds, so what it makes passes with any starting index.
                if total > 8 * MAX_WEIGHT || read.index_size() > 64 * MAX_INDEX_SIZE {
                    return None;
                }
                for (operand, read) in operand_reads(function, op, &read, variables) {
                    add_read(reads.entry(operand).or_default(), read);
                }
            }
        }
        Some(reads)
    }

    /// How many elements at the end of `results`, which have equally many, make the best run of lanes; and its cost.
    pub fn best_run(self, results: &[Value]) -> (i64, f64) {
        let (shape, elements) =
            (self.function.tensor_type(results[0]).shape(), element_count(self.function, results[0]));
        let cost = |run: i64| {
            let mut variables = Variables::default();
            let (row, lane) = (variables.below(elements / run.max(1)), variables.below(run));
            let position = row * run + lane.clone();
            let starts = results.iter().map(|result| Read::at(self.function, *result, &position));
            self.strided_reads(starts, &lane, &mut variables)
        };
        let mut runs: Vec<i64> = (0..=shape.len()).map(|outer| shape[outer..].iter().product()).collect();
        runs.retain(|run| *run >= MIN_RUN.min(elements));
        runs.dedup();
        runs.into_iter().map(|run| (run, cost(run))).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((elements, 0.0))
    }

    pub fn walk(self, contraction: &Contraction) -> Walk {
        let (result, terms) = (self.function.result(contraction.op()), contraction.term_count());
        if contraction.combiner().is_none() || terms < MIN_RUN {
            return Walk::Serial;
        }
        let mut variables = Variables::default();
        let element = Read::all(self.function.tensor_type(result).shape(), &mut variables);
        let term = Read::all(&contraction.shape, &mut variables);
        let lane = term.index.iter().rfind(|axis| axis.as_constant().is_none()).cloned().unwrap_or_default();
        let by_rows = self.strided_reads(contraction.reads(&element, &term, &mut variables), &lane, &mut variables);
        let (run, by_columns) = self.best_run(&[result]);
        if run < MIN_RUN || by_rows + JOIN_COST * element.count < by_columns {
            Walk::Rows
        } else if contraction.is_dot() || terms <= FEW_TERMS {
            Walk::Serial
        } else {
            Walk::Columns
        }
    }

    /// How many reads of memory are neither the same for all values of `lane` nor consecutive in it.
    pub fn strided_reads(
        self,
        starts: impl IntoIterator<Item = (Value, Read)>,
        lane: &Expr,
        variables: &mut Variables,
    ) -> f64 {
        let starts: Vec<_> = starts.into_iter().collect();
        let (outer_variables, elements) = (variables.0, starts.iter().map(|(_, read)| read.count).fold(0.0, f64::max));
        let Some(reads) = self.trace(starts, variables) else { return f64::INFINITY };
        let computed: FxHashSet<Value> = self.ops.iter().flat_map(|op| self.function.results(*op)).collect();
        let varies = |offset: &Expr| offset.mentions(&|var| Expr::from(var) == *lane);
        let mut total = 0.0;
        for (value, reads) in reads.iter().filter(|(value, _)| !computed.contains(value)) {
            for read in reads {
                let offset = read.position(self.function, *value);
                // A read that is the same for every term is made once, before their loop.
                let is_hoisted = !offset.mentions(&|var| var.id > outer_variables);
                if varies(&offset) && varies(&(offset - lane.clone())) {
                    total += if is_hoisted { read.count.min(elements) } else { read.count };
                }
            }
        }
        total
    }
}
