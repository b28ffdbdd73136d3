//! A Shardy mesh, and the shards of a tensor on it.

use hlo_ir::ops::{Concatenate, Slice, TensorSharding};
use hlo_ir::{Literal, Module, OpKind};

use crate::error::{EvalError, Result};
use crate::tensor::evaluate_op;

/// Each device keeps all its values in this one process.
const MAX_DEVICES: usize = 4096;

/// A device is known by its place in the mesh, in row-major order.
pub(crate) struct Mesh<'a> {
    axes: Vec<(&'a str, usize)>,
    /// The partition id of each place.
    pub ids: Vec<usize>,
}

impl<'a> Mesh<'a> {
    /// `name` starts with its `@`.
    pub fn named(module: &'a Module, name: &str) -> Result<Self> {
        let globals = &module.globals;
        let found = globals.ops(globals.body()).find_map(|op| match globals.kind(op) {
            OpKind::Mesh(it) if name.strip_prefix('@').is_some_and(|name| name.trim_matches('"') == it.sym_name) => {
                Some(&it.mesh)
            }
            _ => None,
        });
        let (mesh, axes) = found
            .and_then(|it| Some((it, it.axes()?)))
            .ok_or_else(|| EvalError::new(format!("names `{name}`, which is no mesh")))?;
        let count = axes.iter().try_fold(1usize, |count, (_, size)| count.checked_mul(*size));
        let count = count.filter(|count| (1..=MAX_DEVICES).contains(count));
        let count = count
            .ok_or_else(|| EvalError::new(format!("needs a mesh of 1 to {MAX_DEVICES} devices to be interpreted")))?;
        let ids = mesh.device_ids().filter(|ids| ids.len() == count).unwrap_or_else(|| (0..count).collect());
        Ok(Self { axes, ids })
    }

    /// The places that differ from `place` only along `axes`, in the order of those axes, the slowest first.
    pub fn along(&self, place: usize, axes: &[&str]) -> Result<Vec<usize>> {
        let mut places = vec![place];
        for (count, name) in axes.iter().enumerate() {
            let at = self.axes.iter().position(|(known, _)| known == name).filter(|_| !axes[..count].contains(name));
            let at =
                at.ok_or_else(|| EvalError::new(format!("names the axis \"{name}\" twice, or its mesh lacks it")))?;
            let (size, stride) = (self.axes[at].1, self.axes[at + 1..].iter().map(|(_, size)| size).product::<usize>());
            let line = |place: &usize| {
                let first = place - place / stride % size * stride;
                (0..size).map(move |step| first + step * stride)
            };
            places = places.iter().flat_map(line).collect();
        }
        Ok(places)
    }

    /// What the device at `place` holds of `whole`.
    pub fn shard(&self, whole: &Literal, sharding: &TensorSharding, manual: &[&str], place: usize) -> Result<Literal> {
        (0..whole.ty().rank()).try_fold(whole.clone(), |part, axis| {
            let line = self.along(place, &manual_axes(sharding, axis, manual)?)?;
            piece(&part, axis, line.iter().position(|other| *other == place).unwrap_or(0), line.len())
        })
    }

    /// The whole tensor, as the device at `place` sees it. Along a manual axis that splits nothing, the first copy counts.
    pub fn assemble(
        &self,
        shard_at: &dyn Fn(usize) -> Result<Literal>,
        sharding: &TensorSharding,
        manual: &[&str],
        place: usize,
    ) -> Result<Literal> {
        self.assemble_from(0, shard_at, sharding, manual, self.along(place, manual)?[0])
    }

    fn assemble_from(
        &self,
        axis: usize,
        shard_at: &dyn Fn(usize) -> Result<Literal>,
        sharding: &TensorSharding,
        manual: &[&str],
        place: usize,
    ) -> Result<Literal> {
        if axis == sharding.dimensions.len() {
            return shard_at(place);
        }
        let line = self.along(place, &manual_axes(sharding, axis, manual)?)?;
        let pieces = line.into_iter().map(|place| self.assemble_from(axis + 1, shard_at, sharding, manual, place));
        join(&pieces.collect::<Result<Vec<_>>>()?, axis)
    }
}

/// The other axes are the partitioner's business, so here each device keeps all that lies along them.
fn manual_axes<'a>(sharding: &TensorSharding<'a>, axis: usize, manual: &[&str]) -> Result<Vec<&'a str>> {
    let axes = sharding
        .mesh_axes(axis)
        .ok_or_else(|| EvalError::new(format!("has a sharding that the interpreter cannot follow in axis {axis}")))?;
    Ok(axes.into_iter().filter(|name| manual.contains(name)).collect())
}

/// Piece number `index` of `count` equal ones along `axis`.
pub(super) fn piece(whole: &Literal, axis: usize, index: usize, count: usize) -> Result<Literal> {
    let (ty, count) = (whole.ty(), count as i64);
    if axis >= ty.rank() || ty.dim(axis) % count != 0 {
        return Err(EvalError::new(format!("cannot split axis {axis} of {ty} among {count} devices")));
    }
    let (mut shape, mut start_indices) = (ty.shape().to_vec(), vec![0; ty.rank()]);
    shape[axis] /= count;
    start_indices[axis] = index as i64 * shape[axis];
    let limit_indices = start_indices.iter().zip(&shape).map(|(start, size)| start + size).collect();
    let slice = Slice { start_indices, limit_indices, strides: vec![1; ty.rank()] };
    evaluate_op(&slice.into(), std::slice::from_ref(whole), &ty.with_shape(shape))
}

pub(super) fn join(pieces: &[Literal], dimension: usize) -> Result<Literal> {
    let mut shape = pieces[0].ty().shape().to_vec();
    *shape
        .get_mut(dimension)
        .ok_or_else(|| EvalError::new(format!("cannot join axis {dimension} of {}", pieces[0].ty())))? *=
        pieces.len() as i64;
    evaluate_op(&Concatenate { dimension }.into(), pieces, &pieces[0].ty().with_shape(shape))
}
