//! Doing all the rounds of a counted loop at once, apart from the work on its carried state.

mod after;
mod analysis;
mod before;
mod stack;

use hlo_ir::{FpMode, Function, OpKind, Value};

use self::analysis::{Analysis, Output};
use super::{BATCH_ROUNDS, CountedLoop, is_kernel};
use crate::costed::{Draft, Judge};

/// The new tensors may take this many times the bytes that the loop reads and carries, or [`FREE_BYTES`] if that is more.
/// People write a loop, such as `lax.map`, to bound memory.
const MAX_GROWTH: f64 = 2.0;
const FREE_BYTES: f64 = (16 << 20) as f64;

pub fn rewrite(function: &mut Function, counted: &CountedLoop, judge: &Judge) -> bool {
    if !judge.allows(&BATCH_ROUNDS, FpMode::Strict) {
        return false;
    }
    let (analysis, outputs) = Analysis::of(function, counted, judge);
    let (early, late) = outputs.into_iter().partition::<Vec<_>, _>(|it| analysis.varies(function, it.term()).is_some());
    let mut attempt = |outputs: &[Output], draft: Drafter| {
        let exact = Vec::from_iter(outputs.iter().filter(|output| !output.regroups(function)));
        let all = (exact.len() < outputs.len() && judge.allows(&BATCH_ROUNDS, FpMode::Fast))
            .then(|| (outputs.iter().collect(), FpMode::Fast));
        all.into_iter().chain([(exact, FpMode::Strict)]).any(|(outputs, needs): (Vec<_>, _)| {
            draft(&analysis, function, &outputs, judge).is_some_and(|draft| judge.settle(draft, &BATCH_ROUNDS, needs))
        })
    };
    attempt(&early, before::draft) || attempt(&late, after::draft)
}

type Drafter = for<'f> fn(&Analysis, &'f mut Function, &[&Output], &Judge) -> Option<Draft<'f>>;

/// `draft`, if the tensors that it adds fit the limit. `stored` are among them, even if fused.
fn within_memory<'f>(
    mut draft: Draft<'f>,
    counted: &CountedLoop,
    stored: &[Value],
    judge: &Judge,
) -> Option<Draft<'f>> {
    let (new, function) = (draft.new_ops(&judge.effects), draft.function());
    let bytes =
        |value: Value| function.ty(value).as_tensor().and_then(|ty| ty.byte_size()).map_or(0.0, |bytes| bytes as f64);
    let allowed =
        (MAX_GROWTH * function.free_values(&[counted.op]).into_iter().map(bytes).sum::<f64>()).max(FREE_BYTES);
    let new = new.into_iter().filter(|op| function.parent(*op) == function.parent(counted.op));
    let results = new.filter(|op| !matches!(function.kind(*op), OpKind::While(_))).flat_map(|op| function.results(op));
    let made = results.filter(|it| is_kernel(function, *it) && !stored.contains(it));
    let growth: f64 = made.chain(stored.iter().copied()).map(bytes).sum();
    if growth > allowed {
        let [growth, allowed] = [growth, allowed].map(|bytes| (bytes / f64::from(1 << 20)).ceil());
        let reason = format!("would take {growth} MiB, and the limit for this loop is {allowed} MiB");
        judge.refuse(&BATCH_ROUNDS, draft.origin(), reason);
        return None;
    }
    Some(draft)
}
