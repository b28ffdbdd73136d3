//! What one run of a plan comes to. Every total counts a step as often as [`Plan::runs`] does.

use hlo_exec::LibraryCall;
use hlo_ir::Module;
use hlo_plan::{Layout, Plan, Step, Task};
use serde_json::json;

use crate::codegen::{FusionUnit, Lowered, Unit};

#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    pub launches: u64,
    /// The whole sizes of the operands, the results and the scratch memory.
    pub bytes: u64,
}

impl Totals {
    /// Those of one run of a fusion.
    pub fn of(unit: &Unit, launches: usize, scratch_bytes: usize) -> Self {
        let launches = launches as u64;
        Self { launches, bytes: unit.bytes().saturating_add(launches.saturating_mul(scratch_bytes as u64)) }
    }

    /// `each` has an entry for each of the plan's kernels.
    pub fn over(plan: &Plan, each: &[Self]) -> Self {
        let runs = plan.kernel_runs();
        let total = |part: fn(&Self) -> u64| weighted(each.iter().map(part), &runs);
        Self { launches: total(|it| it.launches), bytes: total(|it| it.bytes) }
    }
}

/// `units` and `lowered` have an entry for each of the plan's kernels.
pub(super) fn json(plan: &Plan, units: &[Unit], lowered: &[Lowered], module: &Module) -> String {
    let (runs, mut kernels, mut total_seconds) = (plan.kernel_runs(), Vec::new(), 0.0);
    for ((unit, lowered), runs) in units.iter().zip(lowered).zip(&runs) {
        let inlined = if let Unit::Loop(_, fusions) = unit { &fusions[..] } else { &[] };
        for ((name, kernel), estimate) in Lowered::named([lowered]).into_iter().zip(&lowered.estimates) {
            total_seconds += estimate.seconds * *runs as f64;
            kernels.push(json!({
                "name": name,
                "launches": runs,
                "blocks": kernel.blocks,
                "threads": kernel.threads,
                "shared_bytes": kernel.arena_bytes(),
                "bytes": estimate.bytes as u64,
                "estimated_s": estimate.seconds,
                "inlined": Vec::from_iter(inlined.iter().map(|fusion| &**fusion.function.name())),
            }));
        }
    }
    let each = units.iter().zip(lowered).map(|(unit, it)| Totals::of(unit, it.symbols.len(), it.scratch_bytes));
    let totals = Totals::over(plan, &Vec::from_iter(each));
    let flops = plan.runs().into_iter().filter_map(|(step, times)| {
        let kernel = match step {
            Step::Run { task: Task::Kernel(kernel), .. } => &plan.kernels[*kernel],
            Step::Run { task: Task::Inlined(kernel), .. } => &plan.inlined[*kernel],
            _ => return None,
        };
        Some(sum(FusionUnit::of(module, kernel).products().map(|product| product.flops())).saturating_mul(times))
    });
    let calls = Vec::from_iter(LibraryCall::all_in(plan));
    let is_fft =
        |step: &Step| matches!(step, Step::Run { task: Task::Library(call), .. } if calls[*call].name == "fft");
    let scratch = lowered.iter().map(|it| it.scratch_bytes);
    let scratch = scratch.chain(calls.iter().map(|call| call.scratch_bytes)).max().map(|bytes| bytes as u64);
    let count =
        |is_counted: &dyn Fn(&Step) -> bool| sum(plan.runs().into_iter().filter(|it| is_counted(it.0)).map(|it| it.1));
    let interpreted = plan.steps().filter_map(|step| match step {
        Step::Run { task: Task::Interpret { refusal, .. }, .. } => refusal.as_ref(),
        _ => None,
    });
    let summary = json!({
        "launches": totals.launches,
        "bytes": totals.bytes,
        "estimated_s": total_seconds,
        "matmul_flops": sum(flops),
        "temp_bytes": sum(Layout::of(plan).iter().map(|layout| layout.temp_bytes).chain(scratch)),
        "kernels": kernels,
        "copies": count(&|step| matches!(step, Step::Copy { .. })),
        "fft_calls": count(&is_fft),
        "library_calls": count(&|step| matches!(step, Step::Run { task: Task::Library(_), .. })),
        "interpreted": Vec::from_iter(interpreted),
    });
    format!("{summary:#}\n")
}

fn weighted(each: impl Iterator<Item = u64>, runs: &[u64]) -> u64 {
    sum(each.zip(runs).map(|(amount, runs)| amount.saturating_mul(*runs)))
}

fn sum(amounts: impl Iterator<Item = u64>) -> u64 {
    amounts.fold(0, u64::saturating_add)
}
