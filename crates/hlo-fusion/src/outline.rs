//! Turns the fusions of a module into composites.

use hlo_analysis::{Detail, Observers, kernel_names};
use hlo_ir::ops::{Composite, Concatenate};
use hlo_ir::{Attribute, FpMode, Function, Module, NewOp, Op, OpKind, Position, Region, Symbol, Value, names};
use hlo_target::Target;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::anchor::borders_anchor;
use crate::bounds::state_bounds;
use crate::chain::{Chain, ChainTiling, Recompute, outline_chains};
use crate::expand::expand;
use crate::fma::contract;
use crate::in_place::{InPlace, narrow_updates};
use crate::merge::{Prices, Step, merge};
use crate::partition::partition;
use crate::regions::{control_regions, with_open_shapes};
use crate::sink::sink_views;
use crate::{Remark, role};

/// A longer concatenation is done in stages, so that each fits in a kernel with room for its producers.
const MAX_PIECES: usize = 64;

/// Replaces every op that has a compiled form with `hlo.fusion` composites. Equal fusions share a decomposition.
pub fn fuse(module: &mut Module, target: Target, fp: FpMode, recompute: Recompute) -> Vec<Remark> {
    let mut kernels = kernel_names(module);
    let remarks = match with_open_shapes(module) {
        Some(function) => {
            let message = format!("nothing is fused until the shapes of `@{}` are known", function.name());
            vec![Remark { location: function.location.clone(), message }]
        }
        None => outline_module(module, &mut kernels, target, fp, recompute),
    };
    state_bounds(module, &kernels);
    remarks
}

/// Makes all stored chains provisional, if one has no kernel for this target and mode. Gives whether it did.
///
/// As a loop nest, that one would compute a row's reductions again for each of its terms. The others may share its
/// scores, which a matmul rounds differently.
pub fn release_chains(module: &mut Module, target: Target, fp: FpMode) -> bool {
    let has_kernel =
        |it: &Function| Chain::of(it, fp).and_then(|chain| ChainTiling::choose(it, &chain, target)).is_some();
    if module.functions().filter(|it| it.is_chain()).all(has_kernel) {
        return false;
    }
    let mut released = FxHashSet::default();
    for function in module.functions_mut().filter(|it| it.is_chain()) {
        function.attributes.remove(names::KERNEL);
        released.insert(function.name().clone());
    }
    for function in module.functions_mut() {
        for op in Vec::from_iter(function.walk(function.body())) {
            if let OpKind::Composite(it) = function.kind(op)
                && released.contains(&it.decomposition)
            {
                let provisional = provisional_fusion(it.decomposition.clone());
                function.set_kind(op, provisional);
            }
        }
    }
    true
}

/// Adds the decompositions that it makes to `kernels`.
fn outline_module(
    module: &mut Module,
    kernels: &mut FxHashSet<Symbol>,
    target: Target,
    fp: FpMode,
    recompute: Recompute,
) -> Vec<Remark> {
    let last_bits = (fp != FpMode::Strict).then(|| Observers::of(module, Detail::LastBit, fp));
    last_bits.iter().for_each(|last_bits| contract(module, kernels, last_bits, fp));
    let outlined: Vec<(Symbol, Vec<Outlined>)> = (module.par_functions_mut())
        .filter(|function| !kernels.contains(function.name()))
        .map(|function| {
            let last_bits = last_bits.as_ref().map(|all| &all[function.name()]);
            (function.name().clone(), outline_all(function, last_bits, &Prices::new(target, fp), recompute))
        })
        .collect();

    let (mut known, mut next_number, mut remarks) = (FxHashMap::default(), 0, Vec::new());
    for (parent, mut regions) in outlined {
        let borders_anchor = module.function(&parent).is_some_and(borders_anchor);
        let mut composite_of = |body: Function| {
            // Whether a chain pays depends on the target, so that is decided again for a run.
            let is_chain = body.is_chain();
            let name = known.entry((body.fingerprint(), is_chain)).or_insert_with(|| {
                let name = module.fresh_name("fusion", &mut next_number);
                module.insert(body.renamed(name.clone()));
                name
            });
            let is_provisional = borders_anchor || is_chain && recompute == Recompute::ByCost;
            if is_provisional { provisional_fusion(name.clone()) } else { fusion(name.clone()) }
        };
        let chains = regions.iter_mut().flat_map(|it| it.chains.drain(..));
        let chains = Vec::from_iter(chains.map(|(op, body)| (op, composite_of(body))));
        let composites = Vec::from_iter(regions.iter_mut().flat_map(|it| it.kernels.drain(..)).map(composite_of));
        for (op, composite) in chains {
            module.function_mut(&parent).expect("it has been outlined").set_kind(op, composite);
        }
        if let Some(function) = module.function_mut(&parent).filter(|_| !composites.is_empty()) {
            replace_with_composites(function, &regions, &mut composites.into_iter());
        }
        remarks.extend(regions.into_iter().flat_map(|region| region.remarks));
    }
    kernels.extend(known.into_values());
    remarks
}

fn provisional_fusion(decomposition: Symbol) -> Composite {
    let attributes = [(names::PROVISIONAL, Attribute::Scalar(true.into()))].into_iter().collect();
    Composite { composite_attributes: Some(attributes), ..fusion(decomposition) }
}

fn fusion(decomposition: Symbol) -> Composite {
    Composite { name: names::FUSION.to_owned(), composite_attributes: None, decomposition, version: None }
}

/// One region, as the steps that it will hold.
struct Outlined {
    region: Region,
    steps: Vec<Step>,
    /// One for each step that is a fusion.
    kernels: Vec<Function>,
    /// These are composites already, but have no names.
    chains: Vec<(Op, Function)>,
    remarks: Vec<Remark>,
}

fn outline_all(
    function: &mut Function,
    last_bits: Option<&Observers>,
    prices: &Prices,
    recompute: Recompute,
) -> Vec<Outlined> {
    let ops = Vec::from_iter(control_regions(function).into_iter().flat_map(|region| function.ops(region)));
    ops.into_iter().for_each(|op| expand(function, op, prices.target, prices.fp));
    narrow_updates(function, &prices.target.machine());
    let regions = control_regions(function);
    sink_views(function, &regions);
    let outline = |region: Region| {
        Vec::from_iter(function.ops(region)).into_iter().for_each(|op| stage_concatenation(function, op));
        let chains = outline_chains(function, region, last_bits, (prices.target, prices.fp), recompute);
        let in_place = InPlace::arrange(function, region);
        let parts = partition(function, region, &in_place, prices.target, prices.fp);
        let (steps, remarks) = merge(function, region, parts, &in_place, prices);
        let kernels = steps.iter().filter_map(|step| {
            let Step::Fusion { ops, inputs, results, .. } = step else { return None };
            Some(function.outline("".into(), inputs, ops, results))
        });
        Outlined { region, kernels: kernels.collect(), chains, steps, remarks }
    };
    regions.into_iter().map(outline).collect()
}

fn stage_concatenation(function: &mut Function, op: Op) {
    let OpKind::Concatenate(concatenate) = function.kind(op) else { return };
    let (axis, mut pieces) = (concatenate.dimension, function.operands(op).to_vec());
    if pieces.len() <= MAX_PIECES || role(function, op).is_err() {
        return;
    }
    while pieces.len() > 1 {
        let join = |pieces: &[Value]| {
            let first = function.tensor_type(pieces[0]);
            let mut shape = first.shape().to_vec();
            shape[axis] = pieces.iter().map(|piece| function.tensor_type(*piece).dim(axis)).sum();
            let stage = NewOp::new(Concatenate { dimension: axis }, pieces, [first.with_shape(shape).into()]);
            function.insert_value(Position::Before(op), stage.at(function.op_location(op)))
        };
        pieces = pieces.chunks(MAX_PIECES).map(join).collect();
    }
    function.replace_op(op, pieces);
}

fn replace_with_composites(
    function: &mut Function,
    outlined: &[Outlined],
    kinds: &mut impl Iterator<Item = Composite>,
) {
    let (mut fused, mut replacements) = (FxHashSet::<Op>::default(), Vec::new());
    for Outlined { region, steps, .. } in outlined {
        for step in steps {
            match step {
                Step::Other(op) => function.move_op(*op, Position::EndOf(*region)),
                Step::Fusion { ops, inputs, results } => {
                    let kind = kinds.next().expect("each fusion has been named");
                    let new =
                        NewOp::new(kind, inputs, function.types(results)).at(function.op_location(ops[ops.len() - 1]));
                    let composite = function.insert(Position::EndOf(*region), new);
                    replacements.extend(results.iter().copied().zip(function.results(composite)));
                    fused.extend(ops);
                }
            }
        }
    }
    // All the composites come first, so that replacing a value also reaches those that read it.
    replacements.into_iter().for_each(|(old, new)| function.replace_all_uses(old, new));
    let kept: FxHashSet<Op> = outlined.iter().flat_map(|it| &it.steps).filter_map(Step::as_other).collect();
    let leftovers: Vec<Op> =
        function.walk(function.body()).filter(|op| fused.contains(op) && !kept.contains(op)).collect();
    leftovers.into_iter().rev().for_each(|op| function.erase(op));
}
