//! Tells each kernel what is known of the integers that it is given, so that it can leave out clamps.

use hlo_analysis::{Fact, Ranges};
use hlo_ir::{Attribute, Elementwise, Function, Module, OpKind, Scalar, Symbol, Value, names};
use rustc_hash::FxHashSet;

/// A kernel that trusts a range reads outside its buffers if the range is wrong. So these are proved from the program
/// alone, and replace whatever the decompositions claimed.
pub fn state_bounds(module: &mut Module, kernels: &FxHashSet<Symbol>) {
    let is_interested = |function: &Function| kernels.contains(function.name()) && gains_from_bounds(function);
    let proved = module.functions().any(is_interested).then(|| Ranges::proved(module));
    for function in module.functions_mut().filter(|function| kernels.contains(function.name())) {
        let ranges = proved.as_ref().filter(|_| gains_from_bounds(function)).map(|all| &all[function.name()]);
        let arguments = function.arguments(function.body());
        let stated: Vec<_> = arguments.iter().map(|value| bounds(function, *value, ranges?)).collect();
        function.argument_attributes.resize(stated.len(), Default::default());
        for (attributes, bounds) in function.argument_attributes.iter_mut().zip(stated) {
            attributes.remove(names::RANGE);
            attributes.put(names::RANGE, &bounds);
        }
    }
}

fn gains_from_bounds(function: &Function) -> bool {
    function.ops(function.body()).any(|op| match function.kind(op) {
        OpKind::Elementwise(Elementwise::Divide | Elementwise::Remainder) => {
            function.tensor_type(function.result(op)).element().is_integer()
        }
        kind => matches!(
            kind,
            OpKind::DynamicSlice(_) | OpKind::DynamicUpdateSlice(_) | OpKind::Gather(_) | OpKind::Scatter(_)
        ),
    })
}

fn bounds(function: &Function, argument: Value, ranges: &Ranges) -> Option<Attribute> {
    let range = ranges.get(function, argument).as_int().filter(|range| range.element.is_integer())?;
    let any = Fact::any(range.element).as_int()?;
    let bound = |value| Attribute::Scalar(Scalar::from_int(range.element, value));
    ((range.min, range.max) != (any.min, any.max)).then(|| Attribute::List(vec![bound(range.min), bound(range.max)]))
}
