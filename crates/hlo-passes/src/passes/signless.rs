//! Giving unsigned integers the types of signed ones. An op that minds the sign keeps its types, behind bitcasts.

use hlo_ir::ops::{BitcastConvert, Compare, Constant, Direction};
use hlo_ir::{
    ElementClass, ElementType, Elementwise, Function, Literal, Module, NewOp, Op, OpKind, Position, Trait, Type, Use,
    Value, names,
};

use crate::pass::replace_if_valid;
use crate::{Options, Pass, PassError, for_each_function};

pub struct Signless;

impl Pass for Signless {
    fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
        let mut converted = module.clone();
        for_each_function(&mut converted, convert)?;
        replace_if_valid(module, converted)
    }
}

fn signless(ty: &Type) -> Type {
    match ty {
        Type::Tensor(tensor) if tensor.element().class() == ElementClass::Unsigned => tensor
            .with_element(ElementType::from_name(&tensor.element().name()[1..]).expect("each has a signed twin"))
            .into(),
        Type::Tuple(members) => Type::Tuple(members.iter().map(signless).collect()),
        _ => ty.clone(),
    }
}

/// Whether `op` gives the same bits for signed operands, once its regions have been converted.
fn ignores_sign(function: &Function, op: Op) -> bool {
    use Elementwise::*;
    let element = |value: Value| function.ty(value).as_tensor().map(|ty| ty.element());
    match function.kind(op) {
        OpKind::Elementwise(op) => matches!(
            op,
            Add | Subtract
                | Multiply
                | Negate
                | And
                | Or
                | Xor
                | Not
                | ShiftLeft
                | ShiftRightLogical
                | Popcnt
                | CountLeadingZeros
                | Select
        ),
        OpKind::Compare(compare) => matches!(compare.comparison_direction, Direction::Eq | Direction::Ne),
        OpKind::Reduce(_) | OpKind::ReduceWindow(_) | OpKind::Sort(_) => function
            .operands(op)
            .iter()
            .zip(function.results(op))
            .all(|(operand, result)| element(*operand) == element(result)),
        kind if kind.has(Trait::Terminator) => function
            .parent(op)
            .and_then(|region| function.owner(region))
            .is_none_or(|owner| ignores_sign(function, owner)),
        kind => {
            use OpKind::*;
            matches!(kind, Constant(_) | BitcastConvert(_) | BroadcastInDim(_) | Reshape(_) | Transpose(_) | Reverse(_))
                || matches!(
                    kind,
                    Slice(_) | Concatenate(_) | Pad(_) | GetDimensionSize(_) | Tuple(_) | GetTupleElement(_)
                )
                || matches!(kind, Call(_) | Composite(_) | While(_) | If(_) | Case(_) | OptimizationBarrier(_))
        }
    }
}

fn convert(function: &mut Function) -> Result<(), PassError> {
    // A copy has the same ids, and goes on saying what each type was.
    let original = function.clone();
    let is_changed = |value: Value| signless(original.ty(value)) != *original.ty(value);
    let retype = |function: &mut Function, value| function.set_type(value, signless(original.ty(value)));
    function.result_types = original.result_types.iter().map(signless).collect();
    for (place, argument) in original.arguments(original.body()).iter().enumerate().filter(|(_, it)| is_changed(**it)) {
        retype(function, *argument);
        function.argument_attributes.get_mut(place).map(|attributes| attributes.remove(names::RANGE));
    }
    for op in original.walk(original.body()) {
        let arguments = original
            .regions(op)
            .iter()
            .flat_map(|region| original.arguments(*region).iter().map(|it| (*it, original.first_op(*region))));
        let defined = original
            .results(op)
            .map(|result| (result, original.next_op(op)))
            .chain(arguments)
            .filter(|(it, _)| is_changed(*it));
        if ignores_sign(&original, op) {
            defined.for_each(|(value, _)| retype(function, value));
            retype_attributes(function, &original, op);
            continue;
        }
        for (index, operand) in (0..).zip(original.operands(op)).filter(|(_, it)| is_changed(**it)) {
            let unsigned = bitcast(function, function.operands(op)[index as usize], original.ty(*operand).clone(), op)?;
            function.set_operand(Use { op, index }, unsigned);
        }
        for (value, next) in defined {
            let users = function.uses(value).to_vec();
            let Some(next) = next.filter(|_| !users.is_empty()) else { continue };
            let signed = bitcast(function, value, signless(original.ty(value)), next)?;
            users.into_iter().for_each(|by| function.set_operand(by, signed));
        }
    }
    for op in Vec::from_iter(function.walk(function.body())) {
        if matches!(function.kind(op), OpKind::BitcastConvert(_)) && function.uses(function.result(op)).is_empty() {
            function.erase(op);
        }
    }
    Ok(())
}

fn retype_attributes(function: &mut Function, original: &Function, op: Op) {
    match original.kind(op) {
        OpKind::Constant(constant)
            if let Type::Tensor(ty) = function.ty(function.result(op))
                && ty != constant.value.ty() =>
        {
            let value =
                Literal::from_bytes(ty.clone(), constant.value.stored_bytes().to_vec()).expect("the width is the same");
            function.set_kind(op, Constant { value });
        }
        OpKind::Compare(compare) if function.ty(function.operands(op)[0]) != original.ty(original.operands(op)[0]) => {
            function.set_kind(op, Compare { compare_type: None, ..Compare::clone(compare) });
        }
        _ => {}
    }
}

fn bitcast(function: &mut Function, value: Value, ty: Type, before: Op) -> Result<Value, PassError> {
    let cast = function.defining_op(value).filter(|op| matches!(function.kind(*op), OpKind::BitcastConvert(_)));
    if let Some(source) = cast.map(|op| function.operands(op)[0]).filter(|source| *function.ty(*source) == ty) {
        return Ok(source);
    }
    let location = function.op_location(before);
    if ty.as_tensor().is_none() {
        return Err(PassError::new(location, format!("an op here may depend on the signs in a {ty}, which must go")));
    }
    let new = NewOp::new(BitcastConvert {}, &[value], [ty]).at(location);
    Ok(function.insert_value(Position::Before(before), new))
}
