//! Ops that an older StableHLO lacks, and those that a newer one will, as ops that both have.

use hlo_ir::ops::{
    AfterAll, AllReduce, Concatenate, DynamicGather, Einsum, Gather, GatherDimensions, Return, Scatter,
    ScatterDimensions,
};
use hlo_ir::{
    Attribute, ElementType, Elementwise, Flag, Literal, Module, NewOp, OpKind, Scalar, TensorType, Value, Version,
};

use super::{Replacement, Result, formulas};
use crate::rules::general_kind;

const BATCHING_AXES: Version = Version::new(1, 1);
const MESH_AXES: Version = Version::new(1, 16);

/// Replaces the op if `target` lacks it and can say it in another way.
pub(super) fn expand_for(module: &Module, writer: &mut Replacement, kind: &OpKind, target: Version) -> Result<()> {
    let mut operands = writer.function.operands(writer.op).to_vec();
    let kind: OpKind = match kind {
        OpKind::Elementwise(op) if hlo_vhlo::first_with_op(kind.name()).is_some_and(|first| first > target) => {
            return formulas::expand(writer, *op, &operands)?.map_or(Ok(()), |value| writer.replace(&[value]));
        }
        _ if target < MESH_AXES
            && let Some(listed) = with_listed_groups(module, kind) =>
        {
            listed
        }
        _ if target >= BATCHING_AXES => return Ok(()),
        OpKind::Gather(op) if !op.dimension_numbers.operand_batching_dims.is_empty() => {
            let dimension_numbers = unbatched(writer, &op.dimension_numbers, &mut operands[1])?;
            Gather { dimension_numbers, slice_sizes: op.slice_sizes.clone(), indices_are_sorted: None }.into()
        }
        OpKind::DynamicGather(op) if !op.dimension_numbers.operand_batching_dims.is_empty() => DynamicGather {
            dimension_numbers: unbatched(writer, &op.dimension_numbers, &mut operands[1])?,
            indices_are_sorted: None,
        }
        .into(),
        OpKind::Scatter(op) if !op.scatter_dimension_numbers.input_batching_dims.is_empty() => {
            let (own, place) = (op.scatter_dimension_numbers.clone(), operands.len() / 2);
            let as_gather = GatherDimensions {
                offset_dims: own.update_window_dims,
                collapsed_slice_dims: own.inserted_window_dims,
                operand_batching_dims: own.input_batching_dims,
                start_indices_batching_dims: own.scatter_indices_batching_dims,
                start_index_map: own.scatter_dims_to_operand_dims,
                index_vector_dim: own.index_vector_dim,
            };
            let plain = unbatched(writer, &as_gather, &mut operands[place])?;
            let scatter_dimension_numbers = ScatterDimensions {
                update_window_dims: plain.offset_dims,
                inserted_window_dims: plain.collapsed_slice_dims,
                scatter_dims_to_operand_dims: plain.start_index_map,
                index_vector_dim: plain.index_vector_dim,
                ..ScatterDimensions::default()
            };
            Scatter { scatter_dimension_numbers, indices_are_sorted: None, unique_indices: op.unique_indices }.into()
        }
        _ => return Ok(()),
    };
    writer.become_op(kind, &operands)
}

/// The same collective with the ids of its groups, if it names them by the axes of a mesh.
fn with_listed_groups(module: &Module, kind: &OpKind) -> Option<OpKind> {
    let mut properties = kind.properties();
    let groups = hlo_eval::groups_along_axes(module, properties.get("replica_groups")?)?.ok()?;
    let ty = TensorType::new([groups.len() as i64, groups.first()?.len() as i64], ElementType::I64);
    let ids = groups.iter().flatten().map(|id| Scalar::from_bits(ElementType::I64, *id as u128));
    properties.insert("replica_groups", Attribute::Dense(Literal::from_elements(ty, ids)?));
    kind.spec()?.read(&mut properties).ok()
}

/// Puts the position along each batching axis in front of each of the `indices`.
fn unbatched(writer: &mut Replacement, axes: &GatherDimensions, indices: &mut Value) -> Result<GatherDimensions> {
    let (ty, vector_axis) = (writer.ty(*indices)?, axes.index_vector_dim);
    let counts_batch = |axis: &usize| {
        ty.element().integer_bounds().is_some_and(|(_, most)| (0..=most).contains(&ty.dim(*axis).into()))
    };
    let element =
        if axes.start_indices_batching_dims.iter().all(counts_batch) { ty.element() } else { ElementType::I64 };
    let (mut sizes, mut shape) = (writer.sizes_of(*indices)?, ty.shape().to_vec());
    let (mut own, one) = (writer.convert(*indices, element)?, writer.size(1)?);
    if vector_axis == ty.rank() {
        (sizes, shape) = ([sizes, vec![one]].concat(), [shape, vec![1]].concat());
        own = writer.reshape_to(own, &sizes, ty.with_shape(shape.iter().copied()).with_element(element))?;
    }
    (sizes[vector_axis], shape[vector_axis]) = (one, 1);
    let column = ty.with_shape(shape).with_element(element);
    let positions = axes.start_indices_batching_dims.iter().map(|axis| writer.iota(*axis, &sizes, column.clone()));
    let pieces = [positions.collect::<Result<Vec<_>>>()?, vec![own]].concat();
    *indices = writer.write(Concatenate { dimension: vector_axis }, &pieces, None)?;
    let mut collapsed_slice_dims = [&axes.operand_batching_dims[..], &axes.collapsed_slice_dims].concat();
    collapsed_slice_dims.sort_unstable();
    Ok(GatherDimensions {
        offset_dims: axes.offset_dims.clone(),
        collapsed_slice_dims,
        start_index_map: [&axes.operand_batching_dims[..], &axes.start_index_map].concat(),
        index_vector_dim: vector_axis,
        ..GatherDimensions::default()
    })
}

/// The deprecated ops, other than `einsum`. Each keeps its attributes.
pub(super) fn lower_deprecated(writer: &mut Replacement, kind: &OpKind) -> Result<()> {
    let operands = writer.function.operands(writer.op).to_vec();
    let tensors = Option::<Vec<_>>::from_iter(operands.iter().map(|it| writer.function.ty(*it).as_tensor()));
    if let Some(general) = tensors.and_then(|tensors| general_kind(kind, &tensors)) {
        return writer.become_op(general, &operands);
    }
    match kind {
        OpKind::CreateToken(_) => writer.become_op(AfterAll {}.into(), &[]),
        OpKind::UnaryEinsum(op) => {
            let one = Scalar::from_f64(ElementType::F64, 1.0).convert(writer.ty(operands[0])?.element());
            let one = writer.constant(one)?;
            writer.become_op(Einsum { einsum_config: format!(",{}", op.einsum_config) }.into(), &[one, operands[0]])
        }
        OpKind::CrossReplicaSum(op) => {
            let (scalar, body) = (writer.ty(operands[0])?.with_shape([]), writer.function.new_region());
            let terms = [(); 2].map(|()| writer.function.add_argument(body, scalar.clone().into()));
            let sum = writer.inside(body).apply(Elementwise::Add, &terms)?;
            writer.inside(body).insert(NewOp::new(Return {}, &[sum], []))?;
            let reduce = AllReduce {
                replica_groups: op.replica_groups.clone(),
                channel_handle: None,
                use_global_device_ids: Flag(false),
            };
            writer
                .insert(NewOp { regions: vec![body], ..NewOp::new(reduce, &operands, []) })
                .and_then(|sums| writer.replace(&sums))
        }
        _ => Ok(()),
    }
}
