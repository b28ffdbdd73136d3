//! `shape` and `cf.assert`. A shape is a vector of known length, and a constraint is a `@shape_assertion`.

use hlo_ir::Elementwise::{Add, And, Divide, Multiply, Or, Select};
use hlo_ir::ops::{Core, CoreOp, CustomCall, Direction};
use hlo_ir::{Attribute, ElementType, NewOp, Scalar, Value};

use super::tensor::pick;
use super::types::lowered_literal;
use super::{Replacement, Result};

pub(super) fn lower(writer: &mut Replacement, core: &Core) -> Result<()> {
    let operands = writer.operands();
    let value = match core.op {
        CoreOp::Assuming => {
            writer.builder.function.replace_with_region(writer.op, writer.builder.function.regions(writer.op)[0]);
            return Ok(());
        }
        CoreOp::SplitAt => return split(writer, operands[0], operands[1]),
        CoreOp::ConstShape => writer.constant(lowered_literal(&core.property("shape")?))?,
        CoreOp::ConstSize => writer.constant(core.property::<Scalar>("value")?.convert(ElementType::I64))?,
        CoreOp::ConstWitness => {
            let passes = writer.constant(Scalar::from(core.property::<bool>("passing")?))?;
            if core.property("passing")? { passes } else { assert(writer, passes, "a constraint fails")? }
        }
        CoreOp::ShapeOf => writer.sizes_of(operands[0]).and_then(|sizes| writer.vector(&sizes))?,
        CoreOp::ShapeDim => writer.sizes_of(operands[0]).and_then(|sizes| pick(writer, &sizes, operands[1]))?,
        CoreOp::FromExtents => writer.vector(&operands)?,
        CoreOp::AnyShape
        | CoreOp::FromExtentTensor
        | CoreOp::ToExtentTensor
        | CoreOp::IndexToSize
        | CoreOp::SizeToIndex => operands[0],
        CoreOp::AddSizes => writer.apply(Add, &operands)?,
        CoreOp::MulSizes => writer.apply(Multiply, &operands)?,
        CoreOp::DivSizes => writer.apply(Divide, &operands)?,
        CoreOp::AssumingAll => writer.fold(And, &operands, true)?,
        CoreOp::Assert | CoreOp::CstrRequire => assert(writer, operands[0], &core.property::<String>("msg")?)?,
        CoreOp::GetExtent => writer.extents(operands[0]).and_then(|sizes| pick(writer, &sizes, operands[1]))?,
        _ => {
            let shapes = operands.iter().map(|shape| writer.extents(*shape)).collect::<Result<Vec<_>>>()?;
            of_shapes(writer, core.op, &shapes)?
        }
    };
    // A vector of sizes may be asked for in a narrower type.
    let element = writer.function.results(writer.op).next().map(|result| writer.ty(result)).transpose()?;
    let value = element.map_or(Ok(value), |ty| writer.convert(value, ty.element()))?;
    writer.replace(&[value])
}

/// The ops whose operands are all shapes.
fn of_shapes(writer: &mut Replacement, op: CoreOp, shapes: &[Vec<Value>]) -> Result<Value> {
    match op {
        CoreOp::ShapeRank => writer.size(shapes[0].len() as i64),
        CoreOp::NumElements => writer.fold(Multiply, &shapes[0], 1),
        CoreOp::ConcatShapes => writer.vector(&shapes.concat()),
        CoreOp::BroadcastShapes => broadcast(writer, shapes).and_then(|sizes| writer.vector(&sizes)),
        CoreOp::ShapeEq => are_equal(writer, shapes),
        CoreOp::IsBroadcastable => are_broadcastable(writer, shapes),
        CoreOp::CstrEq => are_equal(writer, shapes).and_then(|holds| assert(writer, holds, "the shapes differ")),
        _ => are_broadcastable(writer, shapes).and_then(|holds| assert(writer, holds, "the shapes do not broadcast")),
    }
}

/// Gives back `condition`.
fn assert(writer: &mut Replacement, condition: Value, message: &str) -> Result<Value> {
    let call = CustomCall {
        call_target_name: CustomCall::SHAPE_ASSERTION.to_owned(),
        has_side_effect: Some(true),
        backend_config: None,
        api_version: Some(2),
        called_computations: None,
        operand_layouts: None,
        result_layouts: None,
        output_operand_aliases: None,
    };
    let attributes = [("error_message", Attribute::string(message))].into_iter().collect();
    writer.insert(NewOp { attributes, ..NewOp::new(call, &[condition], []) }).map(|_| condition)
}

/// Shapes are aligned at their last axes, and a size of 1 gives way to any other.
fn broadcast(writer: &mut Replacement, shapes: &[Vec<Value>]) -> Result<Vec<Value>> {
    let mut sizes = vec![writer.size(1)?; shapes.iter().map(Vec::len).max().unwrap_or(0)];
    for shape in shapes {
        for (so_far, &size) in sizes.iter_mut().rev().zip(shape.iter().rev()) {
            let gives_way = writer.compare_with(Direction::Eq, size, 1)?;
            *so_far = writer.apply(Select, &[gives_way, *so_far, size])?;
        }
    }
    Ok(sizes)
}

fn are_broadcastable(writer: &mut Replacement, shapes: &[Vec<Value>]) -> Result<Value> {
    let (common, mut fits) = (broadcast(writer, shapes)?, Vec::new());
    for (&size, &common) in shapes.iter().flat_map(|shape| shape.iter().rev().zip(common.iter().rev())) {
        let ways = [writer.compare_with(Direction::Eq, size, 1)?, writer.compare(Direction::Eq, size, common)?];
        fits.push(writer.apply(Or, &ways)?);
    }
    writer.fold(And, &fits, true)
}

fn are_equal(writer: &mut Replacement, shapes: &[Vec<Value>]) -> Result<Value> {
    if shapes.iter().any(|shape| shape.len() != shapes[0].len()) {
        return writer.constant(Scalar::from(false));
    }
    let pairs = shapes[1..].iter().flat_map(|shape| shape.iter().zip(&shapes[0]));
    let equal = pairs.map(|(size, first)| writer.compare(Direction::Eq, *size, *first)).collect::<Result<Vec<_>>>()?;
    writer.fold(And, &equal, true)
}

/// A negative place counts from the end.
fn split(writer: &mut Replacement, shape: Value, place: Value) -> Result<()> {
    let (sizes, place) = (writer.extents(shape)?, writer.known(place).ok_or("splits at a place that is not known")?);
    let from_start = usize::try_from(if place < 0 { place + sizes.len() as i64 } else { place }).ok();
    let (head, tail) = from_start.and_then(|place| sizes.split_at_checked(place)).ok_or("splits outside the shape")?;
    let parts = [writer.vector(head)?, writer.vector(tail)?];
    writer.replace(&parts)
}
