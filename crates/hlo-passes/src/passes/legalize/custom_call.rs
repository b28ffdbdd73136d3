//! The custom calls that are other spellings of ops that compile. Those whose attributes are operands wait for
//! `refine-shapes`.

use hlo_ir::ops::{Compare, CompareType, CustomCall, Direction, RealDynamicSlice, Return, Site, Slice, Sort, TopK};
use hlo_ir::{
    AttributeValue, DYNAMIC, Dictionary, ElementType, Elementwise, Function, Literal, Module, NewOp, Op, OpKind,
    Region, Scalar, Value,
};

use super::{Replacement, Result};

type Lowering = fn(&mut Replacement, &Module, &CustomCall, &[Value]) -> Result<Vec<Value>>;

fn lowering(call: &CustomCall) -> Option<Lowering> {
    Some(match call.call_target_name.as_str() {
        "mhlo.topk" => top_k,
        "ApproxTopK" | "stablehlo.dynamic_approx_top_k" => approximate_top_k,
        "AllocateBuffer" => empty,
        // It only keeps its operand from being erased.
        "dce_sink" => |_, _, _, _| Ok(Vec::new()),
        "stablehlo.shape_refinement_operand_wrapper" => {
            |_, _, _, operands| Ok(operands.iter().copied().take(1).collect())
        }
        _ if call.maths_function().is_some() => maths,
        _ => return None,
    })
}

pub(super) fn spells_op(function: &Function, op: Op) -> bool {
    matches!(function.kind(op), OpKind::CustomCall(call) if lowering(call).is_some())
}

pub(super) fn lower(writer: &mut Replacement, module: &Module, call: &CustomCall) -> Result<()> {
    let Some(lowering) = lowering(call) else { return Ok(()) };
    let (operands, written) = (writer.function.operands(writer.op).to_vec(), writer.function.results(writer.op).len());
    let results = lowering(writer, module, call, &operands)?;
    if results.len() != written {
        return Err(format!("has {written} results, and its target gives {}", results.len()).into());
    }
    writer.replace(&results)
}

/// The operands that give the shapes of the results, apart from the others.
fn split_shapes<'a>(writer: &Replacement, operands: &'a [Value]) -> (&'a [Value], &'a [Value]) {
    let first = CustomCall::first_shape_operand(writer.function.op_attributes(writer.op), operands.len());
    operands.split_at(first.unwrap_or(operands.len()))
}

/// An entry of the call's configuration, which is in one of three dictionaries.
fn setting<T: AttributeValue>(writer: &Replacement, call: &CustomCall, name: &'static str) -> Result<T> {
    let others = ["mhlo.backend_config", "mhlo.attributes"].map(|it| writer.function.op_attributes(writer.op).get(it));
    let mut dictionaries = others.into_iter().flatten().chain(&call.backend_config).cloned();
    let mut settings = dictionaries.find_map(<Dictionary as AttributeValue>::from_attribute).unwrap_or_default();
    settings.take(name).map_err(|error| error.to_string().into())
}

fn maths(writer: &mut Replacement, _: &Module, call: &CustomCall, operands: &[Value]) -> Result<Vec<Value>> {
    let operands = split_shapes(writer, operands).0;
    let op = call.maths_function().expect("`lowering` chose this for a maths function");
    let result = writer.apply(op, operands)?;
    if op != Elementwise::Digamma || call.call_target_name.starts_with("mhlo.") {
        return Ok(vec![result]);
    }
    // JAX's digamma is `-1 / x` at either zero, where `chlo.digamma` is NaN.
    let (is_zero, minus_one) = (writer.compare_with(Direction::Eq, operands[0], 0)?, writer.like(operands[0], -1)?);
    let pole = writer.apply(Elementwise::Divide, &[minus_one, operands[0]])?;
    Ok(vec![writer.apply(Elementwise::Select, &[is_zero, pole, result])?])
}

/// `lax.empty` for a GPU or a TPU. On a CPU it is zeros.
fn empty(writer: &mut Replacement, _: &Module, _: &CustomCall, _: &[Value]) -> Result<Vec<Value>> {
    let results = Vec::from_iter(writer.function.results(writer.op));
    let zeros = |result: Value| {
        let ty = writer.ty(result)?;
        writer.constant(Literal::splat(ty.shape(), Scalar::zero(ty.element())).ok_or("has no static shape")?)
    };
    results.into_iter().map(zeros).collect()
}

fn top_k(writer: &mut Replacement, _: &Module, call: &CustomCall, operands: &[Value]) -> Result<Vec<Value>> {
    let (operands, k) = (split_shapes(writer, operands).0, setting(writer, call, "k")?);
    let op = OpKind::from(TopK { k, is_stable: None });
    if setting::<Option<bool>>(writer, call, "largest")? != Some(false) {
        return writer.insert(NewOp::new(op, operands, []));
    }
    // The smallest have the same constraints.
    op.infer(&Site { operands: writer.function.types(operands).into(), ..Site::default() })?;
    first_by(writer, Direction::Lt, operands[0], k)
}

/// The first `k` elements along the last axis in this direction of total order, and their places.
pub(super) fn first_by(writer: &mut Replacement, direction: Direction, operand: Value, k: usize) -> Result<Vec<Value>> {
    let ty = writer.ty(operand)?;
    let (axis, sizes) = (ty.rank() - 1, if ty.is_static() { Vec::new() } else { writer.sizes_of(operand)? });
    let places = writer.iota(axis, &sizes, ty.with_element(ElementType::I32))?;
    let comparator = writer.function.new_region();
    let elements = [ty.element(), ty.element(), ElementType::I32, ElementType::I32];
    let pairs = elements.map(|it| writer.function.add_argument(comparator, ty.with_shape([]).with_element(it).into()));
    let compare_type = ty.element().is_float().then_some(CompareType::TotalOrder);
    let inner = &mut writer.inside(comparator);
    let is_first = inner.write(Compare { comparison_direction: direction, compare_type }, &pairs[..2], None)?;
    inner.insert(NewOp::new(Return {}, &[is_first], []))?;
    let count = writer.size(k as i64)?;
    first_in_order(writer, &[operand, places], comparator, axis, count)
}

/// Operands: the inputs, an initial value for each, and then `k` if it is dynamic. As in XLA on a CPU, it is exact.
fn approximate_top_k(
    writer: &mut Replacement,
    module: &Module,
    call: &CustomCall,
    operands: &[Value],
) -> Result<Vec<Value>> {
    let ((operands, shapes), axis) = (split_shapes(writer, operands), setting::<usize>(writer, call, "reduction_dim")?);
    let (inputs, is_dynamic) = (writer.function.results(writer.op).len(), call.call_target_name != "ApproxTopK");
    if inputs == 0 || operands.len() != 2 * inputs + usize::from(is_dynamic) {
        return Err("expects an input and an initial value for each result".into());
    }
    // Unless it aggregates, it gives more than `k` elements.
    let count = match (writer.result_type()?.shape().get(axis), shapes.first()) {
        (None, _) => return Err(format!("has no axis {axis} to reduce").into()),
        (Some(&DYNAMIC), Some(shape)) => *writer.extents(*shape)?.get(axis).ok_or("has too short a shape")?,
        (Some(&DYNAMIC), None) if is_dynamic => writer.convert(operands[2 * inputs], ElementType::I64)?,
        (Some(&DYNAMIC), None) => writer.size(setting(writer, call, "top_k")?)?,
        (Some(size), _) => writer.size(*size)?,
    };
    let comparator = writer.function.copy_as_region(call.computation(module)?);
    first_in_order(writer, &operands[..inputs], comparator, axis, count)
}

/// Sorts `inputs` together along `axis`, and keeps the first `count` of each.
fn first_in_order(
    writer: &mut Replacement,
    inputs: &[Value],
    comparator: Region,
    axis: usize,
    count: Value,
) -> Result<Vec<Value>> {
    let sort = Sort { dimension: Some(axis as i64), is_stable: Some(true) };
    let sorted = writer.insert(NewOp { regions: vec![comparator], ..NewOp::new(sort, inputs, []) })?;
    let ty = writer.ty(inputs[0])?;
    if let Some(count) = writer.known(count).filter(|_| ty.is_static()) {
        let (mut limit_indices, rank) = (ty.shape().to_vec(), ty.rank());
        limit_indices[axis] = count;
        let slice = Slice { start_indices: vec![0; rank], limit_indices, strides: vec![1; rank] };
        return sorted.into_iter().map(|value| writer.write(slice.clone(), &[value], None)).collect();
    }
    let mut sizes = writer.sizes_of(inputs[0])?;
    sizes[axis] = count;
    let limit = writer.vector(&sizes)?;
    let (start, step) = (writer.like(limit, 0)?, writer.like(limit, 1)?);
    sorted.into_iter().map(|value| writer.write(RealDynamicSlice {}, &[value, start, limit, step], None)).collect()
}
