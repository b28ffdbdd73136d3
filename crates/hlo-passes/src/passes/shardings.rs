//! Dropping the shardings that say nothing new, so that rules can see through them.
//!
//! JAX's explicit mode states the sharding of every result. Most follow from the operands, and the partitioner infers
//! those again. What is left marks where data moves between devices, and no rule looks past it.

use std::sync::Arc;

use hlo_analysis::uniform_constant;
use hlo_ir::ops::{self, TensorSharding};
use hlo_ir::{AttributeValue, Dictionary, Function, Module, Op, OpKind, Trait, Value};
use rustc_hash::FxHashMap;

use crate::rewrite::erase_if_dead;
use crate::rules::{Movement, shape_of};
use crate::{Options, Pass, PassError, for_each_function};

const SHARDY: &str = "sdy.sharding";
const GSPMD: &str = "mhlo.sharding";

pub struct Shardings;

#[derive(Clone, PartialEq)]
enum Layout {
    /// The mesh, and how each axis is split.
    Axes(Arc<str>, Vec<Arc<str>>),
    /// GSPMD's text, which we only compare.
    Whole(Arc<str>),
}

impl Pass for Shardings {
    fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
        let is_sharded = |function: &Function| function.walk(function.body()).any(|op| is_annotation(function, op));
        if !module.functions().any(is_sharded) {
            return Ok(());
        }
        let effects = hlo_analysis::Effects::of(module);
        for_each_function(module, |function| {
            for op in drop_implied(function) {
                erase_if_dead(function, op, &effects);
            }
            Ok(())
        })
    }
}

fn is_constraint(kind: &OpKind) -> bool {
    matches!(kind, OpKind::ShardingConstraint(_))
        || matches!(kind, OpKind::CustomCall(call) if call.call_target_name == "Sharding")
}

fn is_annotation(function: &Function, op: Op) -> bool {
    is_constraint(function.kind(op))
        || [SHARDY, GSPMD].iter().any(|name| function.op_attributes(op).get(name).is_some())
}

/// Gives the ops that may have lost their last use.
fn drop_implied(function: &mut Function) -> Vec<Op> {
    let arguments = function.arguments(function.body()).iter().zip(&function.argument_attributes);
    let mut known =
        FxHashMap::from_iter(arguments.filter_map(|(value, attributes)| Some((*value, stated(attributes)?))));
    let (mut on_constants, mut freed) = (Vec::new(), Vec::new());
    for op in Vec::from_iter(function.walk(function.body()).filter(|op| function.results(*op).len() == 1)) {
        let result = function.result(op);
        if function.ty(result).as_static_tensor().is_none() {
            continue;
        }
        let (kind, attributes) = (function.kind(op), function.op_attributes(op));
        let written =
            if let OpKind::ShardingConstraint(it) = kind { parse(it.sharding.parse()) } else { stated(attributes) };
        let (true, &[operand]) = (is_constraint(kind), function.operands(op)) else {
            let implied = implied(function, op, &known);
            if written.is_some() && written == implied {
                [SHARDY, GSPMD].iter().for_each(|name| _ = function.op_attributes_mut(op).remove(name));
            }
            known.extend(written.or(implied.filter(|_| !is_annotation(function, op))).map(|layout| (result, layout)));
            continue;
        };
        let is_open = matches!(&written, Some(Layout::Axes(_, axes)) if axes.iter().all(|axis| &**axis == "{?}"));
        // With no use it still shards its operand, which matters unless that dies too.
        let is_dangling = function.uses(result).is_empty();
        let is_dead = is_dangling && function.uses(operand).len() == 1 && function.defining_op(operand).is_some();
        let has_only_sharding =
            attributes.iter().all(|(name, _)| name == GSPMD) && function.ty(operand) == function.ty(result);
        let is_implied = is_open || written.is_some() && known.get(&operand) == written.as_ref();
        if has_only_sharding && (is_dead || is_implied && !is_dangling) {
            freed.extend(function.defining_op(operand));
            function.replace_op(op, [operand]);
        } else if let Some(layout) = written {
            known.insert(result, layout);
            on_constants.extend((has_only_sharding && uniform_constant(function, operand).is_some()).then_some(op));
        }
    }
    // A constant is made wherever the other operands of an elementwise op lie.
    for op in on_constants {
        let (constant, layout) = (function.result(op), known.get(&function.result(op)));
        let is_placed = |other: &Value| {
            known.get(other) == layout && uniform_constant(function, *other).is_none() && *other != constant
        };
        let follows_others =
            |user: Op| function.kind(user).has(Trait::Elementwise) && function.operands(user).iter().any(is_placed);
        if function.uses(constant).iter().all(|by| follows_others(by.op)) {
            function.replace_op(op, function.operands(op).to_vec());
        }
    }
    freed
}

fn stated(attributes: &Dictionary) -> Option<Layout> {
    if let Some(text) = attributes.get(GSPMD) {
        return Some(Layout::Whole(text.as_str()?.into()));
    }
    let attribute = attributes.get(SHARDY)?;
    match ops::Shardings::from_attribute(attribute.clone()) {
        Some(each) => parse(each.parse()?.into_iter().next()),
        None => parse(ops::Sharding::from_attribute(attribute.clone())?.parse()),
    }
}

/// `None` for one that says more than how its axes are split, such as that it is unreduced.
fn parse(sharding: Option<TensorSharding>) -> Option<Layout> {
    let TensorSharding { mesh, dimensions, rest } = sharding?;
    rest.is_empty().then(|| Layout::Axes(mesh.into(), dimensions.into_iter().map(Arc::from).collect()))
}

/// The layout that `op` gives with no communication.
fn implied(function: &Function, op: Op, known: &FxHashMap<Value, Layout>) -> Option<Layout> {
    let (operands, rank) = (function.operands(op), shape_of(function, function.result(op)).len());
    if function.kind(op).has(Trait::Elementwise) {
        let is_placed =
            |it: &&Value| uniform_constant(function, **it).is_none() && !shape_of(function, **it).is_empty();
        let mut layouts = operands.iter().filter(is_placed).map(|operand| known.get(operand));
        let first = layouts.next()??;
        return layouts.all(|other| other == Some(first)).then(|| first.clone());
    }
    let Layout::Axes(mesh, axes) = known.get(operands.first()?)? else { return None };
    (axes.len() == function.ty(operands[0]).as_static_tensor()?.rank()).then_some(())?;
    let are_whole = |axes: &[Arc<str>], which: &[usize]| which.iter().all(|axis| &*axes[*axis] == "{}");
    let picked = |axes: &[Arc<str>], which: &[usize]| Vec::from_iter(which.iter().map(|axis| axes[*axis].clone()));
    let result = match function.kind(op) {
        OpKind::Reduce(reduce) if are_whole(axes, &reduce.dimensions) => picked(axes, &reduce.kept_axes(axes.len())),
        OpKind::Slice(_) => {
            let [from, to] = [operands[0], function.result(op)].map(|value| shape_of(function, value));
            are_whole(axes, &Vec::from_iter((0..rank).filter(|axis| from[*axis] != to[*axis]))).then(|| axes.clone())?
        }
        OpKind::DotGeneral(dot) => {
            let Layout::Axes(other_mesh, right) = known.get(&operands[1])? else { return None };
            (other_mesh == mesh && right.len() == function.tensor_type(operands[1]).rank()).then_some(())?;
            let [lhs, rhs] = dot.dot_dimension_numbers.axes([axes.len(), right.len()]);
            let batch = picked(axes, lhs.batching);
            (are_whole(axes, lhs.contracting)
                && are_whole(right, rhs.contracting)
                && batch == picked(right, rhs.batching))
            .then_some(())?;
            [batch, picked(axes, &lhs.free), picked(right, &rhs.free)].concat()
        }
        _ => {
            let movement = Movement::of(function, op)?.0;
            are_whole(axes, &Vec::from_iter((0..axes.len()).filter(|axis| movement.target(*axis).is_none())))
                .then_some(())?;
            (0..rank).map(|axis| movement.source(axis).map_or("{}".into(), |source| axes[source].clone())).collect()
        }
    };
    Some(Layout::Axes(mesh.clone(), result))
}
