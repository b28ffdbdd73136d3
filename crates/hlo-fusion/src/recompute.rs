//! Whether an op is better computed again wherever it is read, or once and stored.

use hlo_ir::{Function, Op, Value};
use hlo_target::Machine;

use crate::instructions::instructions;
use crate::reads::element_count;
use crate::{Role, role};

/// How many values back the sources of an op are sought.
const MAX_STEPS: usize = 32;
/// The share of its arithmetic that a loop does not hide behind memory. A product hides none.
const UNHIDDEN: f64 = 0.5;

/// What one fusion wants of an op.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    /// How many elements, with repeats.
    pub count: f64,
    /// Whether it is for a factor of a tiled product.
    pub is_factor: bool,
}

pub(crate) fn is_cheaper_to_recompute(function: &Function, op: Op, demands: &[Demand], machine: &Machine) -> bool {
    let (result, chain) = (function.result(op), Chain::of(function, op, machine));
    let (elements, bytes) =
        (element_count(function, result) as f64, function.tensor_type(result).element().bytes() as f64);
    // A quantized weight was made narrow to save memory, so it is never stored wide.
    if chain.source_bytes < 0.75 * bytes && demands.iter().all(|demand| demand.is_factor) && chain.followed_bytes == 0.0
    {
        return true;
    }
    let memory = machine.bandwidth(elements * (bytes + chain.source_bytes));
    let lanes = (machine.simd_bytes as f64 / bytes.max(4.0)).max(1.0);
    let compute = chain.instructions / (lanes * machine.issue_rate * machine.hertz * machine.cores as f64);
    // Each element comes from memory once, and from a cache when it is wanted again.
    let reading = |demand: &Demand, bytes: f64| {
        let again = (demand.count - elements).max(0.0) / machine.caches[usize::from(demand.is_factor)].bytes_per_second;
        bytes * (demand.count.min(elements) / memory + again)
    };
    let computing = |demand: &Demand| demand.count * compute * if demand.is_factor { 1.0 } else { UNHIDDEN };
    let recomputed: f64 = demands.iter().map(|demand| reading(demand, chain.source_bytes) + computing(demand)).sum();
    // As the epilogue of a kernel that runs anyway, it takes the place of that kernel's result.
    let launch = if chain.followed_bytes > 0.0 { 0.0 } else { machine.parallel_launch_seconds() };
    let making = launch + elements * (chain.source_bytes + bytes - 2.0 * chain.followed_bytes) / memory;
    recomputed
        < making + elements * compute * UNHIDDEN + demands.iter().map(|demand| reading(demand, bytes)).sum::<f64>()
}

/// An op, with those before it that nothing else needs. Figures are for each element of its result.
struct Chain {
    source_bytes: f64,
    instructions: f64,
    /// Of the widest whole source that another kernel makes.
    followed_bytes: f64,
}

impl Chain {
    fn of(function: &Function, op: Op, machine: &Machine) -> Self {
        let elements = element_count(function, function.result(op)).max(1);
        let share = |value: Value| element_count(function, value).min(elements) as f64 / elements as f64;
        let (mut pending, mut seen) = (function.operands(op).to_vec(), Vec::new());
        let mut chain =
            Self { source_bytes: 0.0, instructions: instructions(function, op, machine), followed_bytes: 0.0 };
        while let Some(value) = pending.pop() {
            if seen.contains(&value) {
                continue;
            }
            seen.push(value);
            let maker = function.defining_op(value).and_then(|maker| Some((maker, role(function, maker).ok()?)));
            let is_private = || function.uses(value).iter().all(|it| it.op == function.uses(value)[0].op);
            let joins = |(_, role): &(Op, Role)| *role == Role::View || !role.is_root() && is_private();
            match maker.filter(|maker| seen.len() < MAX_STEPS && joins(maker)) {
                Some((maker, _)) => {
                    chain.instructions += share(value) * instructions(function, maker, machine);
                    pending.extend(function.operands(maker));
                }
                None => {
                    let bytes = function.tensor_type(value).element().bytes() as f64;
                    chain.source_bytes += share(value) * bytes;
                    if maker.is_some() && element_count(function, value) == elements {
                        chain.followed_bytes = chain.followed_bytes.max(bytes);
                    }
                }
            }
        }
        chain
    }
}
