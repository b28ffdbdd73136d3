//! Giving a size another value wherever it stands.

use std::collections::BTreeSet;

use hlo_ir::ops::{Constant, DynamicSlice, Gather, Slice, TopK};
use hlo_ir::{Function, Literal, Module, Op, OpKind, TensorType, Value};

fn values(function: &Function) -> Vec<Value> {
    let regions = function.walk(function.body()).flat_map(|op| function.regions(op).iter().copied());
    let arguments = regions.chain([function.body()]).flat_map(|region| function.arguments(region).iter().copied());
    arguments.chain(function.walk(function.body()).flat_map(|op| function.results(op))).collect()
}

/// Those above 1, in order.
pub fn all_in(module: &Module) -> Vec<i64> {
    let shapes = module.functions().flat_map(|it| values(it).into_iter().filter_map(|value| it.ty(value).as_tensor()));
    Vec::from_iter(BTreeSet::from_iter(shapes.flat_map(|ty| ty.shape()).copied().filter(|size| *size > 1)))
}

/// The result may not verify.
pub fn resize(module: &mut Module, new_size: &dyn Fn(i64) -> i64) -> Option<()> {
    all_in(module).into_iter().find(|size| new_size(*size) != *size)?;
    let resized = |ty: &TensorType| ty.with_shape(ty.shape().iter().map(|size| new_size(*size)));
    for function in module.functions_mut().filter(|function| !function.is_declaration()) {
        for value in values(function) {
            if let Some(ty) = function.ty(value).as_tensor() {
                function.set_type(value, resized(ty).into());
            }
        }
        for op in Vec::from_iter(function.walk(function.body())) {
            fitted(function, op, new_size).into_iter().for_each(|kind| function.set_kind(op, kind));
        }
        function.result_types = function.types(function.returned(function.body()));
    }
    Some(())
}

/// The kind of `op` with the sizes that its types now have, if it names any.
fn fitted(function: &Function, op: Op, new_size: &dyn Fn(i64) -> i64) -> Option<OpKind> {
    let ty = function.ty(function.results(op).next()?).as_static_tensor()?;
    let leading = |strides: Vec<i64>, start_indices: Vec<i64>| {
        let limit = |axis: usize| start_indices[axis] + (ty.dim(axis) - 1) * strides[axis] + 1;
        Slice { limit_indices: (0..ty.rank()).map(limit).collect(), start_indices, strides }
    };
    Some(match function.kind(op) {
        OpKind::Constant(old) if old.value.ty() != ty => {
            let corner = || {
                hlo_eval::evaluate_op(
                    &leading(vec![1; ty.rank()], vec![0; ty.rank()]).into(),
                    std::slice::from_ref(&old.value),
                    ty,
                )
                .ok()
            };
            Constant { value: old.value.as_splat().map_or_else(corner, |element| Literal::splat(ty.shape(), element))? }
                .into()
        }
        OpKind::Slice(old) if !ty.shape().contains(&0) => {
            let room = Vec::from_iter(
                function
                    .tensor_type(function.operands(op)[0])
                    .shape()
                    .iter()
                    .zip(ty.shape())
                    .map(|(whole, part)| whole - part),
            );
            let fits =
                |axis: usize| old.start_indices[axis] + (ty.dim(axis) - 1) * (old.strides[axis] - 1) <= room[axis];
            let (strides, starts) = (0..ty.rank())
                .map(
                    |axis| {
                        if fits(axis) { (old.strides[axis], old.start_indices[axis]) } else { (1, room[axis].max(0)) }
                    },
                )
                .unzip();
            leading(strides, starts).into()
        }
        OpKind::DynamicSlice(_) => DynamicSlice { slice_sizes: ty.shape().to_vec() }.into(),
        OpKind::Gather(old) => {
            Gather { slice_sizes: old.slice_sizes.iter().map(|size| new_size(*size)).collect(), ..Gather::clone(old) }
                .into()
        }
        OpKind::TopK(old) => TopK { k: *ty.shape().last()? as usize, ..**old }.into(),
        _ => return None,
    })
}
