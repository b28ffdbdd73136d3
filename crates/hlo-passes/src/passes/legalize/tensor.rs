//! `tensor`. An index out of bounds, which it leaves undefined, is clamped.

use hlo_ir::Elementwise::{Add, Maximum, Multiply, Select, Subtract};
use hlo_ir::ops::{
    BroadcastInDim, Concatenate, Core, CoreOp, DynamicBroadcastInDim, DynamicSlice, DynamicUpdateSlice, Pad,
    RealDynamicSlice,
};
use hlo_ir::{Attribute, AttributeValue, DYNAMIC, Literal, Scalar, Value};

use super::{Replacement, Result};

pub(super) fn lower(writer: &mut Replacement, core: &Core) -> Result<Value> {
    let (operands, result) = (writer.operands(), writer.result_type()?);
    match core.op {
        CoreOp::Dim => writer.sizes_of(operands[0]).and_then(|sizes| pick(writer, &sizes, operands[1])),
        CoreOp::Rank => writer.size(writer.ty(operands[0])?.rank() as i64),
        CoreOp::FromElements if operands.is_empty() => {
            writer.constant(Literal::splat(result.shape(), Scalar::zero(result.element())).ok_or("has no shape")?)
        }
        CoreOp::FromElements => writer.vector(&operands).and_then(|vector| writer.reshape(vector, result.shape())),
        CoreOp::Extract => writer.element_at(operands[0], &operands[1..]),
        CoreOp::Insert => {
            let update = writer.reshape(operands[0], &vec![1; result.rank()])?;
            writer.write(DynamicUpdateSlice {}, &[&[operands[1], update], &operands[2..]].concat(), None)
        }
        CoreOp::Splat => fill(writer, operands[0], &operands[1..]),
        CoreOp::Empty => writer.constant(Scalar::zero(result.element())).and_then(|zero| fill(writer, zero, &operands)),
        CoreOp::Reshape => writer.extents(operands[1]).and_then(|sizes| writer.reshape_to(operands[0], &sizes, result)),
        CoreOp::CollapseShape => collapse(writer, core, operands[0]),
        CoreOp::ExpandShape => {
            let list: Vec<i64> = core.property("static_output_shape")?;
            let sizes = mixed(writer, &list, &mut operands[1..].iter())?;
            writer.reshape_to(operands[0], &sizes, result)
        }
        CoreOp::ExtractSlice => extract_slice(writer, core, &operands),
        CoreOp::InsertSlice => insert_slice(writer, core, &operands),
        _ => writer.write(Concatenate { dimension: core.property("dim")? }, &operands, Some(result)),
    }
}

/// The one of `sizes` at `index`.
pub(super) fn pick(writer: &mut Replacement, sizes: &[Value], index: Value) -> Result<Value> {
    let Some(axis) = writer.known(index) else {
        return writer.vector(sizes).and_then(|sizes| writer.element_at(sizes, &[index]));
    };
    let size = usize::try_from(axis).ok().and_then(|axis| sizes.get(axis));
    size.copied().ok_or_else(|| format!("asks for axis {axis} of {}", sizes.len()).into())
}

/// Each entry of `list`, or the next of `operands` where it is dynamic.
fn mixed(writer: &mut Replacement, list: &[i64], operands: &mut std::slice::Iter<Value>) -> Result<Vec<Value>> {
    let entry = |&entry: &i64| match entry {
        DYNAMIC => operands.next().copied().ok_or_else(|| "has too few sizes".into()),
        _ => writer.size(entry),
    };
    list.iter().map(entry).collect()
}

fn fill(writer: &mut Replacement, element: Value, dynamic_sizes: &[Value]) -> Result<Value> {
    let (result, broadcast_dimensions) = (writer.result_type()?, Vec::new());
    if result.is_static() {
        return writer.write(BroadcastInDim { broadcast_dimensions }, &[element], Some(result));
    }
    let shape = mixed(writer, result.shape(), &mut dynamic_sizes.iter()).and_then(|sizes| writer.vector(&sizes))?;
    let (known_expanding_dimensions, known_nonexpanding_dimensions) = (None, None);
    let op = DynamicBroadcastInDim { broadcast_dimensions, known_expanding_dimensions, known_nonexpanding_dimensions };
    writer.write(op, &[element, shape], Some(result))
}

fn collapse(writer: &mut Replacement, core: &Core, operand: Value) -> Result<Value> {
    let sizes = writer.sizes_of(operand)?;
    let merged = |group: Attribute| {
        let axes = Vec::<Attribute>::from_attribute(group).into_iter().flatten().map(usize::from_attribute);
        let factors: Option<Vec<Value>> = axes.map(|axis| sizes.get(axis?).copied()).collect();
        writer.fold(Multiply, &factors.ok_or("groups axes that its operand does not have")?, 1)
    };
    let sizes =
        core.property::<Vec<Attribute>>("reassociation")?.into_iter().map(merged).collect::<Result<Vec<_>>>()?;
    writer.reshape_to(operand, &sizes, writer.result_type()?)
}

/// The offsets, sizes and strides of a slice.
struct Window {
    offsets: Vec<Value>,
    sizes: Vec<Value>,
    strides: Vec<Value>,
    shape: Vec<i64>,
    is_contiguous: bool,
}

impl Window {
    fn of(writer: &mut Replacement, core: &Core, operands: &[Value]) -> Result<Self> {
        let (shape, operands) = (core.property::<Vec<i64>>("static_sizes")?, &mut operands.iter());
        let offsets = mixed(writer, &core.property::<Vec<i64>>("static_offsets")?, operands)?;
        let sizes = mixed(writer, &shape, operands)?;
        let strides = mixed(writer, &core.property::<Vec<i64>>("static_strides")?, operands)?;
        let is_contiguous = strides.iter().all(|stride| writer.known(*stride) == Some(1));
        Ok(Self { offsets, sizes, strides, shape, is_contiguous })
    }
}

fn extract_slice(writer: &mut Replacement, core: &Core, operands: &[Value]) -> Result<Value> {
    let (Window { offsets, sizes, strides, shape, is_contiguous }, result) =
        (Window::of(writer, core, &operands[1..])?, writer.result_type()?);
    let slice = if is_contiguous && !shape.contains(&DYNAMIC) {
        writer.write(DynamicSlice { slice_sizes: shape.clone() }, &[&operands[..1], &offsets].concat(), None)?
    } else {
        let (start, count, step) = (writer.vector(&offsets)?, writer.vector(&sizes)?, writer.vector(&strides)?);
        // The slice ends just after its last element.
        let (zero, one) = (writer.like(count, 0)?, writer.like(count, 1)?);
        let steps = writer.apply(Subtract, &[count, one])?;
        let span = writer.apply(Multiply, &[steps, step]).and_then(|last| writer.apply(Add, &[last, one]))?;
        let limit = writer.apply(Maximum, &[span, zero]).and_then(|span| writer.apply(Add, &[start, span]))?;
        writer.write(RealDynamicSlice {}, &[operands[0], start, limit, step], None)?
    };
    // The result may leave out axes of size 1.
    let mut wanted = result.shape().iter().peekable();
    let kept = sizes.into_iter().zip(shape).filter(|(_, size)| wanted.next_if(|it| *it == size).is_some());
    writer.reshape_to(slice, &Vec::from_iter(kept.map(|(size, _)| size)), result.clone())
}

fn insert_slice(writer: &mut Replacement, core: &Core, operands: &[Value]) -> Result<Value> {
    let window = Window::of(writer, core, &operands[2..])?;
    let ty = writer.result_type()?.with_shape(window.shape.iter().copied());
    let mut update = writer.reshape_to(operands[0], &window.sizes, ty)?;
    if !window.is_contiguous {
        update = interleaved(writer, update, operands[1], &window)?;
    }
    writer.write(DynamicUpdateSlice {}, &[&[operands[1], update], &window.offsets[..]].concat(), None)
}

/// `update` at the strides of `window`, with what `whole` holds in the gaps.
fn interleaved(writer: &mut Replacement, update: Value, whole: Value, window: &Window) -> Result<Value> {
    let gaps = window.strides.iter().map(|stride| writer.known(*stride)?.checked_sub(1)).collect::<Option<Vec<_>>>();
    let gaps = gaps.filter(|_| !window.shape.contains(&DYNAMIC)).ok_or("has strides, and a dynamic size or stride")?;
    let edges = vec![0; gaps.len()];
    let pad = Pad { edge_padding_low: edges.clone(), edge_padding_high: edges, interior_padding: gaps };
    let spread = |writer: &mut Replacement, value: Value| {
        let zero = writer.builder.constant(Scalar::zero(writer.ty(value)?.element()))?;
        writer.write(pad.clone(), &[value, zero], None)
    };
    let everywhere = writer.constant(Literal::splat(&window.shape, true.into()).ok_or("has a negative size")?)?;
    let (is_updated, new) = (spread(writer, everywhere)?, spread(writer, update)?);
    let slice = DynamicSlice { slice_sizes: writer.ty(new)?.shape().to_vec() };
    let old = writer.write(slice, &[&[whole], &window.offsets[..]].concat(), None)?;
    writer.apply(Select, &[is_updated, new, old])
}
