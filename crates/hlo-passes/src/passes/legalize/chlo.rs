//! CHLO as StableHLO.

use hlo_ir::ops::{
    Broadcasting, Direction, DotGeneral, DynamicSlice, DynamicUpdateSlice, Iota, Precision, RaggedDot, RaggedPart,
    Return, Scan, Slice, While,
};
use hlo_ir::{
    Attribute, DYNAMIC, ElementType, Elementwise, NewOp, OpKind, Position, Scalar, TensorType, Value, ValueMap,
};

use super::{Replacement, Result, custom_call, formulas};

/// Each takes a product of its own.
const MOST_GROUPS: i64 = 1 << 12;

pub(super) fn lower(writer: &mut Replacement, kind: &OpKind) -> Result<()> {
    if !kind.name().starts_with("chlo.") {
        return Ok(());
    }
    let operands = writer.function.operands(writer.op).to_vec();
    let results = match kind {
        OpKind::Elementwise(op) => vec![elementwise(writer, *op, &operands)?],
        OpKind::Broadcasting(op) => vec![broadcasting(writer, op, &operands)?],
        OpKind::ChloConstant(constant) => vec![writer.constant(constant.value.clone())?],
        OpKind::ConstantLike(constant) => {
            let number = constant
                .scalar()
                .or_else(|| complex_number(&constant.value))
                .ok_or("has a value that we cannot read")?;
            vec![writer.filled_like(operands[0], number)?]
        }
        OpKind::TopK(op) => custom_call::first_by(writer, Direction::Gt, operands[0], op.k)?,
        OpKind::RaggedDot(op) => vec![ragged_dot(writer, op, &operands)?],
        OpKind::Scan(scan) => as_loop(writer, scan, &operands)?,
        _ => return Err("is unknown, or has a quantized or bounded type".into()),
    };
    writer.replace(&results)
}

fn elementwise(writer: &mut Replacement, op: Elementwise, operands: &[Value]) -> Result<Value> {
    if !op.spec().name.starts_with("chlo.") {
        return writer.apply(op, operands);
    }
    formulas::expand(writer, op, operands)?.ok_or_else(|| "has no formula for this type".into())
}

/// `#complex.number<:f32 1.0, 2.0> : complex<f32>`
fn complex_number(value: &Attribute) -> Option<Scalar> {
    let Attribute::Opaque(text) = value else { return None };
    let (part, numbers) = text.strip_prefix("#complex.number<:")?.split_once('>')?.0.split_once(' ')?;
    hlo_syntax::parse_literal(&format!("dense<({numbers})> : tensor<complex<{part}>>")).ok()?.as_splat()
}

fn broadcasting(writer: &mut Replacement, op: &Broadcasting, operands: &[Value]) -> Result<Value> {
    let result = writer.result_type()?;
    let types = operands.iter().map(|operand| writer.ty(*operand)).collect::<Result<Vec<_>>>()?;
    let axes = Vec::from_iter(types.iter().map(|ty| op.axes(ty.rank(), result.rank())));
    let (mut known, mut wide) = (vec![1; result.rank()], Vec::new());
    for (size, axis) in types.iter().zip(&axes).flat_map(|(ty, axes)| ty.shape().iter().zip(axes)) {
        known[*axis] = if *size != 1 && matches!(known[*axis], 1 | DYNAMIC) { *size } else { known[*axis] };
    }
    let shape = if types.iter().all(TensorType::is_static) {
        None
    } else {
        Some(common_shape(writer, operands, &axes, known.len())?)
    };
    for ((&operand, ty), axes) in operands.iter().zip(&types).zip(&axes) {
        wide.push(match shape {
            Some(shape) => writer.broadcast_to(operand, axes, shape, &known)?,
            None if ty.shape() == known => operand,
            None => writer.broadcast(operand, axes, &known)?,
        });
    }
    match op.plain_kind() {
        OpKind::Elementwise(plain) => elementwise(writer, plain, &wide),
        plain => writer.write(plain, &wide, None),
    }
}

/// Along each axis, a size of 1 gives way to any other.
fn common_shape(writer: &mut Replacement, operands: &[Value], axes: &[Vec<usize>], rank: usize) -> Result<Value> {
    let mut sizes = vec![None; rank];
    for (operand, axes) in operands.iter().zip(axes) {
        for (size, axis) in writer.sizes_of(*operand)?.into_iter().zip(axes) {
            sizes[*axis] = Some(match sizes[*axis] {
                None => size,
                Some(earlier) => {
                    let is_one = writer.compare_with(Direction::Eq, size, 1)?;
                    writer.apply(Elementwise::Select, &[is_one, earlier, size])?
                }
            });
        }
    }
    writer.vector(&Vec::from_iter(sizes.into_iter().flatten()))
}

fn require_static(writer: &Replacement) -> Result<()> {
    let (function, op) = (&*writer.function, writer.op);
    let mut values = function.operands(op).iter().copied().chain(function.results(op));
    if values.all(|value| function.ty(value).as_static_tensor().is_some()) {
        Ok(())
    } else {
        Err("needs static shapes; refine them first".into())
    }
}

/// The elements at one position of `axis`, without that axis.
fn slice_at(writer: &mut Replacement, value: Value, axis: usize, position: i64) -> Result<Value> {
    let mut shape = writer.ty(value)?.shape().to_vec();
    let mut slice =
        Slice { start_indices: vec![0; shape.len()], limit_indices: shape.clone(), strides: vec![1; shape.len()] };
    (slice.start_indices[axis], slice.limit_indices[axis]) = (position, position + 1);
    shape.remove(axis);
    writer.write(slice, &[value], None).and_then(|slice| writer.reshape(slice, &shape))
}

/// One full product for each group, with all outside the group masked.
fn ragged_dot(writer: &mut Replacement, op: &RaggedDot, operands: &[Value]) -> Result<Value> {
    require_static(writer)?;
    let (dimensions, (lhs, rhs), ty) =
        (&op.ragged_dot_dimension_numbers, (operands[0], operands[1]), writer.result_type()?);
    let precision =
        |it: &Attribute| if let Attribute::Enum { case, .. } = it { Precision::from_name(case) } else { None };
    let precision_config = op.precision_config.as_ref().and_then(|all| all.iter().map(precision).collect());
    let dot = DotGeneral { dot_dimension_numbers: dimensions.of_one_group(), precision_config, algorithm: None };
    if dimensions.part() == RaggedPart::Batching {
        return writer.write(dot, &[lhs, rhs], Some(ty));
    }
    let (sizes, lhs_ty) = (writer.convert(operands[2], ElementType::I64)?, writer.ty(lhs)?);
    let (outer, mut leading) = (dimensions.outer_axes(lhs_ty.rank()), writer.ty(sizes)?.shape().to_vec());
    let groups = leading.pop().filter(|count| *count <= MOST_GROUPS).ok_or("has too many groups")?;
    // A result starts with the batching axes and then the free ones, which is the order of `outer`.
    let (masked, ragged, outer) = match dimensions.part() {
        RaggedPart::Free => (ty.clone(), outer.len(), Vec::from_iter(0..outer.len())),
        _ => (lhs_ty, dimensions.lhs_ragged_dimensions[0], outer),
    };
    let places = writer.write(Iota { iota_dimension: ragged }, &[], Some(masked.with_element(ElementType::I64)))?;
    let (mut start, mut result) =
        (writer.splat(&leading, 0i64.into())?, writer.splat(ty.shape(), Scalar::zero(ty.element()))?);
    for group in 0..groups {
        let end = slice_at(writer, sizes, leading.len(), group)
            .and_then(|size| writer.apply(Elementwise::Add, &[start, size]))?;
        let mut is_inside = Vec::new();
        for (direction, bound) in [(Direction::Ge, std::mem::replace(&mut start, end)), (Direction::Lt, end)] {
            let bound = writer.broadcast(bound, &outer[..leading.len()], masked.shape())?;
            is_inside.push(writer.compare(direction, places, bound)?);
        }
        let is_inside = writer.apply(Elementwise::And, &is_inside)?;
        result = if dimensions.part() == RaggedPart::Free {
            let matrix = slice_at(writer, rhs, dimensions.rhs_group_dimensions[0], group)?;
            let product = writer.write(dot.clone(), &[lhs, matrix], Some(ty.clone()))?;
            writer.apply(Elementwise::Select, &[is_inside, product, result])?
        } else {
            let zeros = writer.splat(masked.shape(), Scalar::zero(masked.element()))?;
            let terms = writer.apply(Elementwise::Select, &[is_inside, lhs, zeros])?;
            let product =
                writer.write(dot.clone(), &[terms, rhs], Some(ty.with_shape(ty.shape()[1..].iter().copied())))?;
            let position = writer.size(group)?;
            store_at(writer, result, product, 0, position)?
        };
    }
    Ok(result)
}

/// The shape of one position of `axis` in `whole`, and where it starts.
fn window(writer: &mut Replacement, whole: Value, axis: usize, position: Value) -> Result<(Vec<i64>, Vec<Value>)> {
    let mut shape = writer.ty(whole)?.shape().to_vec();
    let mut starts = vec![writer.size(0)?; shape.len()];
    (shape[axis], starts[axis]) = (1, position);
    Ok((shape, starts))
}

fn store_at(writer: &mut Replacement, whole: Value, slice: Value, axis: usize, position: Value) -> Result<Value> {
    let (shape, starts) = window(writer, whole, axis, position)?;
    let slice = writer.reshape(slice, &shape)?;
    writer.write(DynamicUpdateSlice {}, &[&[whole, slice], &starts[..]].concat(), None)
}

/// The state is the count of rounds, the outputs so far, and the carries.
fn as_loop(writer: &mut Replacement, scan: &Scan, operands: &[Value]) -> Result<Vec<Value>> {
    require_static(writer)?;
    let ((inputs, carries), axis, step) =
        (operands.split_at(scan.inputs), scan.dimension, writer.function.regions(writer.op)[0]);
    let steps = inputs.first().map(|input| writer.function.tensor_type(*input).dim(axis)).or(scan.scan_dim_size);
    let (steps, mut state) = (steps.ok_or("has neither an input nor a `scan_dim_size`")?, vec![writer.size(0)?]);
    for output in Vec::from_iter(writer.function.results(writer.op).take(scan.outputs)) {
        let ty = writer.ty(output)?;
        state.push(writer.splat(ty.shape(), Scalar::zero(ty.element()))?);
    }
    state.extend(carries);
    if steps == 0 {
        return Ok(state.split_off(1));
    }
    let types = writer.function.types(&state);
    let [(test, tested), (body, taken)] = [(); 2].map(|()| {
        let region = writer.function.new_region();
        (region, Vec::from_iter(types.iter().map(|ty| writer.function.add_argument(region, ty.clone()))))
    });
    let goes_on = writer.inside(test).compare_with(Direction::Lt, tested[0], steps.into())?;
    writer.inside(test).insert(NewOp::new(Return {}, &[goes_on], []))?;

    let inner = &mut writer.inside(body);
    let (one, last, (round, outputs)) = (inner.size(1)?, inner.size(steps - 1)?, (taken[0], &taken[1..=scan.outputs]));
    let position =
        if scan.is_reverse == Some(true) { inner.apply(Elementwise::Subtract, &[last, round])? } else { round };
    let mut arguments = Vec::new();
    for input in inputs {
        let (mut shape, starts) = window(inner, *input, axis, position)?;
        let slice =
            inner.write(DynamicSlice { slice_sizes: shape.clone() }, &[&[*input], &starts[..]].concat(), None)?;
        shape.remove(axis);
        arguments.push(inner.reshape(slice, &shape)?);
    }
    let mut values: ValueMap = inner
        .function
        .arguments(step)
        .iter()
        .copied()
        .zip(arguments.iter().chain(&taken[1 + scan.outputs..]).copied())
        .collect();
    let ops = Vec::from_iter(inner.function.ops(step));
    ops[..ops.len() - 1].iter().for_each(|op| _ = inner.function.duplicate_op(Position::EndOf(body), *op, &mut values));
    let mut next =
        Vec::from_iter(inner.function.returned(step).iter().map(|value| *values.get(value).unwrap_or(value)));
    for (slice, whole) in next.iter_mut().zip(outputs) {
        *slice = store_at(inner, *whole, *slice, axis, position)?;
    }
    next.insert(0, inner.apply(Elementwise::Add, &[round, one])?);
    inner.insert(NewOp::new(Return {}, &next, []))?;
    Ok(writer.insert(NewOp { regions: vec![test, body], ..NewOp::new(While {}, &state, types) })?.split_off(1))
}
