//! Finds the chains of a region that are faster than storing their scores, and makes each a composite.

use hlo_analysis::Observers;
use hlo_ir::ops::Composite;
use hlo_ir::{Attribute, FpMode, Function, NewOp, Op, Position, Region, Value, names};
use hlo_target::{Launch, Target};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scores::{Scores, Sink, is_inner, is_pointwise};
use super::softmax::Softmax;
use super::tiling::ChainTiling;
use super::view::Chain;
use crate::instructions::instructions;
use crate::reads::element_count;
use crate::{Matmul, Role, Surroundings, check_kernel, role};

/// The sinks of one chain are at most this many ops apart.
const MAX_SPAN: usize = 512;
const MAX_OPS: usize = 160;
/// A chain takes no prologue and no epilogue, which the estimates leave out, so it has to win by this much.
const MARGIN: f64 = 1.15;
/// A lone softmax wins a near tie, since it may turn out to skip masked tiles.
const SOFTMAX_MARGIN: f64 = 0.9;

/// Where scores are computed by each chain that needs them, and not stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recompute {
    ByCost,
    Always,
}

/// Each composite comes with its decomposition, and is yet to be named. `last_bits` is `None` in `strict`.
pub(crate) fn outline_chains(
    function: &mut Function,
    region: Region,
    last_bits: Option<&Observers>,
    (target, fp): (Target, FpMode),
    recompute: Recompute,
) -> Vec<(Op, Function)> {
    // A matmul rounds scores otherwise than a chain does, so either all the chains over them are outlined or none is.
    let mut stored = FxHashSet::default();
    loop {
        let (ops, mut outlined, mut seen) = (Vec::from_iter(function.ops(region)), Vec::new(), FxHashSet::default());
        let (places, mut original, stored_before) =
            (FxHashMap::from_iter(ops.iter().copied().zip(0usize..)), None, stored.len());
        for first in ops {
            let is_new = !function.is_erased(first) && !seen.contains(&first) && is_inner(function, first);
            let Some(mut scores) = is_new.then(|| Scores::of(function, first)).flatten() else { continue };
            seen.extend(scores.inner.iter().copied());
            scores.sinks.sort_by_key(|sink| places[&sink.op]);
            if stored.contains(&first) {
                continue;
            }
            let planner = Planner { function, scores: &scores, target, fp };
            let is_wanted = |chains: &Vec<Chain>| recompute == Recompute::Always || planner.pays(chains);
            let Some(chains) = planner.chains(last_bits).filter(is_wanted) else { continue };
            original.get_or_insert_with(|| function.clone());
            match chains.iter().map(|chain| outline(function, chain, fp)).collect::<Option<Vec<_>>>() {
                Some(all) => outlined.extend(all),
                None => _ = stored.insert(first),
            }
        }
        match original.filter(|_| stored.len() > stored_before) {
            Some(original) => *function = original,
            None => return outlined,
        }
    }
}

#[derive(Clone, Copy)]
struct Planner<'a> {
    function: &'a Function,
    scores: &'a Scores,
    target: Target,
    fp: FpMode,
}

impl Planner<'_> {
    /// As few as will take all the sinks.
    fn chains(&self, last_bits: Option<&Observers>) -> Option<Vec<Chain>> {
        let (function, mut chains) = (self.function, Vec::new());
        let is_free =
            |sink: &Sink| self.fp == FpMode::Fast || last_bits.is_some_and(|it| !it.is_seen(function.result(sink.op)));
        for (softmax, sinks) in Softmax::all(function, self.scores, self.fp) {
            // Without its products, it still saves a pass.
            let whole = Some((softmax, sinks.clone()))
                .into_iter()
                .chain([(Softmax { is_normalised: Vec::new() }, sinks[..2].to_vec())]);
            let mut allowed = whole.filter(|(_, sinks)| sinks[1..].iter().all(is_free));
            chains.extend(allowed.find_map(|(softmax, sinks)| self.chain(sinks, Some(softmax))));
        }
        for sink in &self.scores.sinks {
            if chains.iter().any(|chain| chain.sinks.contains(sink)) {
                continue;
            }
            let open = chains.iter_mut().rfind(|chain| chain.softmax.is_none() && chain.sinks[0].along == sink.along);
            match open.and_then(|open| Some((self.chain([&open.sinks[..], &[*sink]].concat(), None)?, open))) {
                Some((longer, open)) => *open = longer,
                None => chains.push(self.chain(vec![*sink], None)?),
            }
        }
        Some(chains)
    }

    fn chain(&self, sinks: Vec<Sink>, softmax: Option<Softmax>) -> Option<Chain> {
        let chain = Chain::new(self.function, self.scores, sinks, softmax)?;
        ChainTiling::choose(self.function, &chain, self.target)?;
        Extent::of(self.function, &chain).map(|_| chain)
    }

    fn pays(&self, chains: &[Chain]) -> bool {
        let (Self { function, target, fp, .. }, machine) = (*self, self.target.machine());
        let seconds =
            |chain: &Chain| Some(ChainTiling::choose(function, chain, target)?.seconds(function, chain, None, target));
        let fused: f64 = chains.iter().filter_map(seconds).sum();

        let is_fused = |op| role(function, op).is_ok_and(|role| role == Role::View);
        let around = Surroundings { function, is_fused: &is_fused, epilogue_bytes: 4, target, fp };
        let products = self.scores.inner.iter().copied().chain(self.scores.sinks.iter().map(|sink| sink.op));
        let products: f64 = products.filter_map(|op| Matmul::choose(around, op)).map(|it| it.seconds(&machine)).sum();
        let ty = function.tensor_type(function.result(self.scores.inner[0]));
        let (size, lanes) = (ty.byte_size().unwrap_or(usize::MAX), (machine.simd_bytes / 4) as f64);
        let makers = self.scores.indices.keys().filter_map(|value| function.defining_op(*value));
        let each: f64 = makers.map(|op| instructions(function, op, &machine)).sum();
        let elementwise = Launch {
            instructions: each * ty.element_count().unwrap_or(0) as f64 / lanes,
            ..Launch::copy(size, &machine)
        };
        // The reductions of a row share a pass. Without any, the elementwise work is an epilogue.
        let passes = self.scores.sinks.iter().filter(|sink| sink.combiner(function).is_some()).count().div_ceil(2);
        let copy = Launch::copy(size, &machine).seconds(&machine);
        let memory = machine.memory_price(size as f64) * chains.len() as f64;
        let margin = if matches!(chains, [only] if only.softmax.is_some()) { SOFTMAX_MARGIN } else { MARGIN };
        margin * fused < products + elementwise.seconds(&machine) + (passes as f64 - 1.0) * copy + memory
    }
}

/// The ops of a chain, and those that must move behind it.
struct Extent {
    /// Each after its operands.
    ops: IndexSet<Op>,
    last: Op,
    delayed: Vec<Op>,
}

impl Extent {
    /// `None` if the chain would need one of its own results.
    fn of(function: &Function, chain: &Chain) -> Option<Self> {
        let ends = Vec::from_iter(chain.sinks.iter().map(|sink| sink.epilogue(function).last().unwrap_or(sink.op)));
        let (mut ops, scores) = (IndexSet::new(), chain.values(function));
        let own = FxHashSet::from_iter(chain.sinks.iter().flat_map(|sink| sink.epilogue(function).chain([sink.op])));
        let cone = Cone { function, chain, scores: &scores, own: &own };
        ends.iter().try_for_each(|end| cone.add(*end, Use::Once, &mut ops))?;

        let (mut late, mut delayed, mut left) = (FxHashSet::<Value>::default(), Vec::new(), own.len());
        for op in std::iter::successors(Some(chain.sinks[0].op), |op| function.next_op(*op)).take(MAX_SPAN) {
            let is_late = function.free_values(&[op]).iter().any(|value| late.contains(value));
            if own.contains(&op) {
                left -= 1;
            } else if is_late {
                role(function, op).ok()?;
                delayed.push(op);
            }
            late.extend(function.results(op).filter(|_| is_late || own.contains(&op)));
            if left == 0 {
                // Only a softmax reads its own results, and its products' other factors do not.
                let reads_late = |op: &Op| function.operands(*op).iter().any(|it| late.contains(it));
                let factors = chain.sinks.iter().filter_map(|sink| function.operands(sink.op).get(1 - sink.operand));
                let needs_itself = match chain.softmax {
                    Some(_) => function
                        .free_values(&Vec::from_iter(ops.iter().copied()))
                        .iter()
                        .chain(factors)
                        .any(|it| late.contains(it)),
                    None => chain.sinks.iter().any(|sink| reads_late(&sink.op)),
                };
                return (!needs_itself).then_some(Self { ops, last: op, delayed });
            }
        }
        None
    }
}

struct Cone<'a> {
    function: &'a Function,
    chain: &'a Chain,
    scores: &'a IndexSet<Value>,
    /// The sinks and their epilogues.
    own: &'a FxHashSet<Op>,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Once,
    /// A factor is read many times, so it takes only views with it.
    InFactor,
}

impl Cone<'_> {
    /// Adds `op` after what it takes with it: views, and whatever else would be as large as the scores of one batch.
    fn add(&self, op: Op, how: Use, ops: &mut IndexSet<Op>) -> Option<()> {
        let (function, [_, rows, columns]) = (self.function, self.chain.size);
        for operand in function.operands(op) {
            let is_scored = self.scores.contains(operand);
            let how = if !is_scored && crate::Product::of(function, op).is_some() { Use::InFactor } else { how };
            let is_taken = |maker: &Op| {
                let is_large = how == Use::Once
                    && is_pointwise(function, *maker)
                    && element_count(function, *operand) >= rows * columns;
                is_scored
                    || self.own.contains(maker)
                    || is_large
                    || role(function, *maker).is_ok_and(|it| it == Role::View)
            };
            let maker = function.defining_op(*operand).filter(|maker| function.parent(*maker) == function.parent(op));
            if let Some(maker) = maker.filter(|maker| !ops.contains(maker) && is_taken(maker)) {
                stacker::maybe_grow(64 << 10, 1 << 20, || self.add(maker, how, ops))?;
            }
        }
        ops.insert(op);
        (ops.len() <= MAX_OPS).then_some(())
    }
}

/// Gives `None`, and changes nothing, if an earlier chain has come in its way.
fn outline(function: &mut Function, chain: &Chain, fp: FpMode) -> Option<(Op, Function)> {
    let Extent { ops, last, delayed } = Extent::of(function, chain)?;
    let ops = Vec::from_iter(ops);
    let (inputs, stored) = (function.free_values(&ops), chain.sinks.iter().map(|sink| sink.stored(function)));
    let results = Vec::from_iter(stored.filter(|value| is_needed(function, *value, &ops, &mut (0..MAX_SPAN))));
    let mut body = function.outline("".into(), &inputs, &ops, &results);
    body.attributes.insert(names::CHAIN, Attribute::Unit);
    check_kernel(&body).ok().and(Chain::of(&body, fp))?;

    let composite = Composite {
        name: names::FUSION.to_owned(),
        composite_attributes: None,
        decomposition: "".into(),
        version: None,
    };
    let new = NewOp::new(composite, &inputs, function.types(&results)).at(function.op_location(last));
    let next = function.next_op(last).expect("a terminator follows");
    let composite = function.insert(Position::Before(next), new);
    delayed.into_iter().for_each(|op| function.move_op(op, Position::Before(next)));
    results.into_iter().zip(function.results(composite)).for_each(|(old, new)| function.replace_all_uses(old, new));
    for op in ops.into_iter().rev() {
        if function.uses(function.result(op)).is_empty() {
            function.erase(op);
        }
    }
    Some((composite, body))
}

/// Whether anything outside `ops` reads `value`, or what they compute from it on the way to another sink.
fn is_needed(function: &Function, value: Value, ops: &[Op], steps: &mut std::ops::Range<usize>) -> bool {
    function.uses(value).iter().any(|reader| {
        !ops.contains(&reader.op)
            || steps.next().is_none()
            || crate::Contraction::of(function, reader.op).is_none()
                && is_needed(function, function.result(reader.op), ops, steps)
    })
}
