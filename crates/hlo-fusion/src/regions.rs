//! Which parts of a module are fused.

use hlo_ir::{Function, Module, Op, OpKind, Region, Type};

/// Arithmetic on sizes must stay in sight of whoever refines the shapes, which XLA does not do through a composite.
pub(crate) fn with_open_shapes(module: &Module) -> Option<&Function> {
    module.functions().filter(|function| function.is_public()).find(|function| {
        function.signature().inputs.iter().filter_map(Type::as_tensor).any(|tensor| !tensor.is_static())
    })
}

/// The body, and the regions of its loops and branches. Other regions work on single elements.
pub(crate) fn control_regions(function: &Function) -> Vec<Region> {
    let (mut regions, mut visited) = (vec![function.body()], 0);
    while let Some(&region) = regions.get(visited) {
        let is_control = |op: &Op| {
            matches!(
                function.kind(*op),
                OpKind::While(_) | OpKind::If(_) | OpKind::Case(_) | OpKind::NamedComputation(_)
            )
        };
        regions.extend(function.ops(region).filter(is_control).flat_map(|op| function.regions(op)));
        visited += 1;
    }
    regions
}
