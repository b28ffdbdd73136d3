//! Collectives among the partitions of one replica.

use hlo_ir::ops::ChannelHandle;
use hlo_ir::{Attribute, Literal, Module, OpKind, Scalar};

use super::mesh::{Mesh, join, piece};
use crate::error::{EvalError, Result};
use crate::tensor::splat;

/// The partition ids of each group that `kind` names. For a permutation, each source and its target.
pub(crate) fn groups(module: &Module, mesh: &Mesh, kind: &OpKind) -> Result<Vec<Vec<usize>>> {
    let mut properties = kind.properties();
    let channel = properties.take::<Option<ChannelHandle>>("channel_handle").ok().flatten();
    let has_global_ids = properties.get("use_global_device_ids").is_some();
    let names_replicas =
        matches!(kind, OpKind::AllGather(_) | OpKind::AllReduce(_) | OpKind::ReduceScatter(_)) && !has_global_ids;
    let is_permutation = matches!(kind, OpKind::CollectivePermute(_));
    match properties.get("replica_groups").or(properties.get("source_target_pairs")) {
        Some(Attribute::Dense(ids)) if ids.is_empty() && is_permutation => Ok(Vec::new()),
        // With no channel the ids are those of replicas, and each partition has only itself to talk to.
        _ if channel.is_none_or(|channel| channel.handle <= 0) => {
            Ok(mesh.ids.iter().map(|id| vec![*id; 1 + usize::from(is_permutation)]).collect())
        }
        Some(Attribute::Dense(ids)) if ids.is_empty() || names_replicas => Ok(vec![(0..mesh.ids.len()).collect()]),
        Some(Attribute::Dense(ids)) => {
            let (width, ids) = (ids.ty().dim(1) as usize, Vec::from_iter(ids.elements()));
            Ok(ids
                .chunks(width)
                .map(|row| row.iter().filter_map(|id| usize::try_from(id.to_int()).ok()).collect())
                .collect())
        }
        Some(groups) if let Some(listed) = groups_along_axes(module, groups) => listed,
        _ => Err(EvalError::new("names its groups in a way that the interpreter cannot follow")),
    }
}

/// The partition ids of each group, if `groups` names whole axes of one of the module's meshes.
pub fn groups_along_axes(module: &Module, groups: &Attribute) -> Option<Result<Vec<Vec<usize>>>> {
    let (name, axes) = mesh_axes(groups)?;
    Some(Mesh::named(module, &format!("@{name}")).and_then(|mesh| {
        let lines: Vec<Vec<usize>> =
            (0..mesh.ids.len()).map(|place| mesh.along(place, &axes)).collect::<Result<_>>()?;
        let distinct = lines.into_iter().enumerate().filter(|(place, line)| line[0] == *place);
        Ok(distinct.map(|(_, line)| line.into_iter().map(|place| mesh.ids[place]).collect()).collect())
    }))
}

/// The name of the mesh, and the axes of it that `groups` lie along, unless one is only a part of an axis.
fn mesh_axes(groups: &Attribute) -> Option<(&str, Vec<&str>)> {
    let Attribute::Record { fields, .. } = groups else { return None };
    let [(_, Attribute::Symbol(mesh)), (_, Attribute::List(axes))] = &fields[..] else { return None };
    let names = axes.iter().map(|axis| match axis {
        Attribute::Record { fields, .. } if fields.len() == 1 => fields[0].1.as_str(),
        _ => None,
    });
    Some((mesh, names.collect::<Option<_>>()?))
}

/// What each member of a group receives, given what each `sent`. For a reduction, that is `total`'s share.
pub(crate) fn exchange(
    kind: &OpKind,
    sent: &[Literal],
    total: impl FnOnce() -> Result<Literal>,
) -> Result<Vec<Literal>> {
    let (count, members) = (sent.len(), 0..sent.len());
    match kind {
        OpKind::AllGather(gather) => Ok(vec![join(sent, gather.all_gather_dim)?; count]),
        OpKind::AllReduce(_) => Ok(vec![total()?; count]),
        OpKind::ReduceScatter(scatter) => {
            let total = total()?;
            members.map(|member| piece(&total, scatter.scatter_dimension, member, count)).collect()
        }
        OpKind::AllToAll(it) => {
            let pieces = |member| {
                sent.iter().map(|whole| piece(whole, it.split_dimension, member, count)).collect::<Result<Vec<_>>>()
            };
            members.map(|member| join(&pieces(member)?, it.concat_dimension)).collect()
        }
        OpKind::CollectiveBroadcast(it) if !it.has_dynamic_root.0 => Ok(vec![sent[0].clone(); count]),
        OpKind::CollectivePermute(_) => {
            Ok(vec![splat(sent[0].ty(), Scalar::zero(sent[0].ty().element()))?, sent[0].clone()])
        }
        _ => Err(EvalError::new("cannot be interpreted on a mesh")),
    }
}
