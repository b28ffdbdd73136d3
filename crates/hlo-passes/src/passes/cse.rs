//! Merging pure ops, and collectives, that compute the same value.

use std::hash::{Hash, Hasher};

use hlo_analysis::Effects;
use hlo_ir::ops::ChannelHandle;
use hlo_ir::{Fingerprint, Function, Module, Op, OpKind, Region, Trait, Value};
use indexmap::IndexMap;
use indexmap::map::raw_entry_v1::{RawEntryApiV1, RawEntryMut};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};
use smallvec::SmallVec;

use crate::{Options, Pass, PassError, for_each_function};

pub struct Cse;

impl Pass for Cse {
    fn reads_returns(&self) -> bool {
        false
    }

    fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
        let effects = Effects::of(module);
        for_each_function(module, |function| {
            merge_in(function, function.body(), &effects, &mut Available::default());
            Ok(())
        })
    }
}

/// The ops whose results are in scope, oldest first, each under [`hash_of`] it.
type Available = IndexMap<Op, (), FxBuildHasher>;

fn merge_in(function: &mut Function, region: Region, effects: &Effects, available: &mut Available) {
    let outer_count = available.len();
    let (mut next, mut collectives) = (function.first_op(region), FxHashMap::<_, Vec<Op>>::default());
    while let Some(op) = next {
        next = function.next_op(op);
        for inner in function.regions(op).to_vec() {
            // XLA lets only branches and loops use values from outside, and an unknown op may forbid it too.
            if matches!(function.kind(op), OpKind::While(_) | OpKind::If(_) | OpKind::Case(_)) {
                merge_in(function, inner, effects, available);
            } else {
                merge_in(function, inner, effects, &mut Available::default());
            }
        }
        // Barriers are there to keep equal computations apart.
        if effects.is_pure(function, op) && !matches!(function.kind(op), OpKind::OptimizationBarrier(_)) {
            let hash = hash_of(function, op);
            match available.raw_entry_mut_v1().from_hash(hash, |earlier| compute_the_same(function, *earlier, op)) {
                RawEntryMut::Occupied(earlier) => function.replace_op(op, function.results(*earlier.key())),
                RawEntryMut::Vacant(slot) => _ = slot.insert_hashed_nocheck(hash, op, ()),
            }
        } else if let Some(exchange) = exchange(function, op) {
            // Only within a region: a device in another branch may be waiting for this op's counterpart.
            let alike = collectives.entry(exchange).or_default();
            match alike.iter().find(|earlier| have_same_bodies(function, **earlier, op)) {
                Some(earlier) => function.replace_op(op, function.results(*earlier)),
                None => alike.push(op),
            }
        }
    }
    available.truncate(outer_count);
}

/// What a collective sends and receives. Every device runs the same program, so all drop the same repeat of one.
fn exchange(function: &Function, op: Op) -> Option<impl Hash + Eq + use<>> {
    use OpKind::*;
    let kind = function.kind(op);
    let is_collective =
        matches!(kind, AllGather(_) | AllReduce(_) | ReduceScatter(_) | AllToAll(_) | CollectivePermute(_));
    (is_collective || matches!(kind, CollectiveBroadcast(_) | ReplicaId(_) | PartitionId(_))).then_some(())?;
    // A channel's number only tells ops apart. Whether there is one changes what the groups mean.
    let mut properties = kind.properties();
    let has_channel = properties.take::<Option<ChannelHandle>>("channel_handle").ok()?.is_some_and(|it| it.handle > 0);
    let types = Vec::from_iter(function.results(op).map(|result| function.ty(result).clone()));
    Some((
        kind.spec()?.name,
        properties,
        has_channel,
        function.operands(op).to_vec(),
        types,
        function.op_attributes(op).clone(),
    ))
}

fn have_same_bodies(function: &Function, a: Op, b: Op) -> bool {
    let combiner = |op: Op| function.regions(op).first().map(|body| function.combiner(*body));
    combiner(a) == combiner(b) && combiner(a) != Some(None)
}

/// Constants compare by their bits.
fn compute_the_same(function: &Function, a: Op, b: Op) -> bool {
    let result_types = |op| function.results(op).map(|result| function.ty(result));
    function.kind(a) == function.kind(b)
        && ordered_operands(function, a) == ordered_operands(function, b)
        && function.op_attributes(a) == function.op_attributes(b)
        && result_types(a).eq(result_types(b))
        && (function.regions(a).is_empty() && function.regions(b).is_empty()
            || contents(function, a) == contents(function, b))
}

fn hash_of(function: &Function, op: Op) -> u64 {
    let mut hasher = FxHasher::default();
    (function.kind(op), ordered_operands(function, op), function.op_attributes(op)).hash(&mut hasher);
    function.results(op).for_each(|result| function.ty(result).hash(&mut hasher));
    match function.regions(op) {
        [] => {}
        [region] if let Some(combiner) = function.combiner(*region) => combiner.hash(&mut hasher),
        _ => contents(function, op).hash(&mut hasher),
    }
    hasher.finish()
}

fn ordered_operands(function: &Function, op: Op) -> SmallVec<[Value; 4]> {
    let mut operands = SmallVec::from_slice(function.operands(op));
    if function.kind(op).has(Trait::Commutative) {
        operands.sort_unstable();
    }
    operands
}

/// For an op with regions: the values that it takes from outside, and what it does with them.
fn contents(function: &Function, op: Op) -> (Vec<Value>, Fingerprint) {
    let free = function.free_values(&[op]);
    let fingerprint = function.outline(function.name().clone(), &free, &[op], &[]).fingerprint();
    (free, fingerprint)
}
