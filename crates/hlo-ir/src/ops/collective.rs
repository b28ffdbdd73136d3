//! Ops that involve other devices. None is pure: every device must take part, whether it uses the result or not.

use super::define::{MANY, op};
use super::process_groups::{Groups, check_global_ids, check_groups, check_pairs};
use super::reduction::promotes;
use super::site::{check_axes, one};
use super::{ChannelHandle, Inferred, Site, Syntax, TypeError, ensure};
use crate::tensor_type::sizes_agree;
use crate::{Attribute, DYNAMIC, ElementType, Flag, Literal, TensorType, Type};

op! {
    ReplicaId "stablehlo.replica_id" {
        operands: 0..=0,
        traits: [],
        syntax: Syntax::Special,
        infer: |_, _| one(TensorType::scalar(ElementType::U32)),
    }
}

op! {
    PartitionId "stablehlo.partition_id" {
        operands: 0..=0,
        traits: [],
        syntax: Syntax::Special,
        infer: |_, _| one(TensorType::scalar(ElementType::U32)),
    }
}

op! {
    AllGather "stablehlo.all_gather" {
        operands: 1..=MANY,
        attributes: {
            all_gather_dim: usize,
            replica_groups: Attribute,
            channel_handle: Option<ChannelHandle>,
            use_global_device_ids: Flag,
        },
        traits: [],
        syntax: Syntax::Generic,
        infer: gathered_types,
    }
}

fn gathered_types(op: &AllGather, site: &Site) -> Inferred {
    check_groups(&op.replica_groups, Groups::Equal, op.use_global_device_ids)?;
    check_global_ids(op.use_global_device_ids, op.channel_handle, 0)?;
    let gathered = |(index, operand): (usize, &TensorType)| {
        let result = site.results.get(index).and_then(Type::as_tensor).unwrap_or(operand);
        check_split(result, operand, op.all_gather_dim)?;
        Ok(result.with_element(operand.element()).into())
    };
    site.operands_from(0)?.into_iter().enumerate().map(gathered).collect()
}

/// Checks that some number of `part`s, joined along `axis`, make `whole`.
fn check_split(whole: &TensorType, part: &TensorType, axis: usize) -> Result<(), TypeError> {
    check_axes("its axis", &[axis], whole.rank())?;
    let others_agree = |other| other == axis || sizes_agree(whole.dim(other), part.dim(other));
    ensure!(
        whole.rank() == part.rank() && (0..whole.rank()).all(others_agree),
        "expects {whole} and {part} to differ only in axis {axis}"
    );
    let (total, size) = (whole.dim(axis), part.dim(axis));
    ensure!(
        total != 0 && size != 0 && (total == DYNAMIC || size == DYNAMIC || total % size == 0),
        "expects axis {axis} of {whole} to be a positive multiple of that of {part}"
    );
    Ok(())
}

op! {
    AllReduce "stablehlo.all_reduce" {
        operands: 1..=MANY,
        regions: 1..=1,
        attributes: { replica_groups: Attribute, channel_handle: Option<ChannelHandle>, use_global_device_ids: Flag },
        traits: [],
        syntax: Syntax::Generic,
        infer: |op, site| {
            check_groups(&op.replica_groups, Groups::Padded, op.use_global_device_ids)?;
            check_global_ids(op.use_global_device_ids, op.channel_handle, 1)?;
            site.operands_from(0)?.iter().map(|operand| accumulated(operand, site).map(Type::from)).collect()
        },
    }
}

/// `operand` with the element type of the region that combines it.
fn accumulated(operand: &TensorType, site: &Site) -> Result<TensorType, TypeError> {
    let body = &site.regions[0];
    match (&body.inputs[..], &body.results[..]) {
        ([a, b], [result @ Type::Tensor(accumulator)]) if a == result && b == result => {
            let widens = accumulator.rank() == 0 && promotes(operand.element(), accumulator.element());
            ensure!(widens, "cannot accumulate {operand} in {accumulator}");
            Ok(operand.with_element(accumulator.element()))
        }
        (inputs, results) => {
            let (inputs, results) = (Type::display_list(inputs), Type::display_list(results));
            Err(format!("expects a body that makes one tensor from two of its type, found {inputs} -> {results}")
                .into())
        }
    }
}

op! {
    ReduceScatter "stablehlo.reduce_scatter" {
        operands: 1..=1,
        regions: 1..=1,
        attributes: {
            scatter_dimension: usize,
            replica_groups: Attribute,
            channel_handle: Option<ChannelHandle>,
            use_global_device_ids: Flag,
        },
        traits: [],
        syntax: Syntax::Generic,
        infer: |op, site| {
            check_groups(&op.replica_groups, Groups::Equal, op.use_global_device_ids)?;
            check_global_ids(op.use_global_device_ids, op.channel_handle, 1)?;
            let (whole, part) = (accumulated(site.operand(0)?, site)?, site.written_result()?);
            check_split(&whole, part, op.scatter_dimension)?;
            one(part.with_element(whole.element()))
        },
    }
}

op! {
    /// Like `all_reduce`, but only the root of each group gets the result.
    CollectiveReduce "stablehlo.collective_reduce" {
        operands: 1..=MANY,
        regions: 1..=1,
        attributes: {
            replica_groups: Attribute,
            channel_handle: Option<ChannelHandle>,
            use_global_device_ids: Flag,
            has_dynamic_root: Flag,
        },
        traits: [],
        syntax: Syntax::Generic,
        infer: |op, site| {
            check_groups(&op.replica_groups, Groups::Padded, op.use_global_device_ids)?;
            check_global_ids(op.use_global_device_ids, op.channel_handle, 1)?;
            let data = without_roots(site, op.has_dynamic_root)?;
            data.iter().map(|operand| accumulated(operand, site).map(Type::from)).collect()
        },
    }
}

op! {
    CollectiveBroadcast "stablehlo.collective_broadcast" {
        operands: 1..=MANY,
        attributes: { replica_groups: Attribute, channel_handle: Option<ChannelHandle>, has_dynamic_root: Flag },
        traits: [],
        syntax: Syntax::Generic,
        infer: |op, site| {
            check_groups(&op.replica_groups, Groups::Partial, Flag(false))?;
            Ok(without_roots(site, op.has_dynamic_root)?.into_iter().cloned().map(Type::from).collect())
        },
    }
}

/// With a dynamic root, the last operand names a root for each of the others.
fn without_roots(site: &Site, Flag(has_dynamic_root): Flag) -> Result<Vec<&TensorType>, TypeError> {
    let mut data = site.operands_from(0)?.into_vec();
    if let Some(roots) = data.pop_if(|_| has_dynamic_root) {
        ensure!(!data.is_empty(), "expects data before the operand that names the roots");
        let expected = TensorType::new([data.len() as i64], ElementType::I32);
        let fits = roots.element() == expected.element() && roots.has_compatible_shape(&expected);
        ensure!(fits, "expects its last operand, the roots, to be a {expected}, found {roots}");
    }
    Ok(data)
}

op! {
    AllToAll "stablehlo.all_to_all" {
        operands: 1..=MANY,
        attributes: {
            split_dimension: usize,
            concat_dimension: usize,
            split_count: i64,
            replica_groups: Attribute,
            channel_handle: Option<ChannelHandle>,
        },
        traits: [],
        syntax: Syntax::Generic,
        infer: |op, site| {
            ensure!(op.split_count > 0, "expects a positive `split_count`, found {}", op.split_count);
            check_groups(&op.replica_groups, Groups::OfSize(op.split_count), Flag(false))?;
            site.operands_from(0)?.iter().map(|operand| exchanged_type(op, operand)).collect()
        },
    }
}

fn exchanged_type(op: &AllToAll, operand: &TensorType) -> Result<Type, TypeError> {
    let (split, joined, count) = (op.split_dimension, op.concat_dimension, op.split_count);
    check_axes("`split_dimension`", &[split], operand.rank())?;
    check_axes("`concat_dimension`", &[joined], operand.rank())?;
    let mut shape = operand.shape().to_vec();
    if shape[split] != DYNAMIC {
        ensure!(shape[split] % count == 0, "cannot split axis {split} of {operand} into {count} equal parts");
        shape[split] /= count;
    }
    if shape[joined] != DYNAMIC {
        shape[joined] = shape[joined].checked_mul(count).ok_or("gives an axis too long to count")?;
    }
    Ok(operand.with_shape(shape).into())
}

op! {
    CollectivePermute "stablehlo.collective_permute" {
        operands: 1..=1,
        attributes: { source_target_pairs: Literal, channel_handle: Option<ChannelHandle> },
        traits: [],
        syntax: Syntax::Generic,
        infer: |op, site| check_pairs(&op.source_target_pairs).and_then(|()| one(site.operand(0)?.clone())),
    }
}

op! {
    /// An older `all_reduce` that adds.
    CrossReplicaSum "stablehlo.cross-replica-sum" {
        operands: 1..=1,
        attributes: { replica_groups: Attribute },
        traits: [],
        syntax: Syntax::Generic,
        infer: |_, site| one(site.operand(0)?.clone()),
    }
}
