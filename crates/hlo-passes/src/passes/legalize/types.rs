//! The tensors that stand for scalars, sizes, shapes and witnesses.

use hlo_ir::ops::Constant;
use hlo_ir::{DYNAMIC, ElementType, Function, Literal, OpKind, TensorType, Type, Value};

use crate::PassError;

pub(super) fn needs_lowering(function: &Function) -> bool {
    let is_scalar = |value: &Value| function.ty(*value).as_scalar().is_some();
    let needs = |op| match function.kind(op) {
        OpKind::ArithConstant(_) => is_scalar(&function.result(op)),
        kind => matches!(kind, OpKind::Core(_)),
    };
    function.arguments(function.body()).iter().any(is_scalar) || function.walk(function.body()).any(needs)
}

/// Changes the type of every value. The ops of the core dialects are then invalid, until they are replaced.
pub(super) fn lower(function: &mut Function) -> Result<(), PassError> {
    let ops = Vec::from_iter(function.walk(function.body()));
    let mut values = function.arguments(function.body()).to_vec();
    for &op in &ops {
        let first = values.len();
        values.extend(function.regions(op).iter().flat_map(|region| function.arguments(*region)));
        values.extend(function.results(op));
        let mut types = function.operands(op).iter().chain(&values[first..]).map(|value| function.ty(*value));
        match function.kind(op) {
            OpKind::Unknown(unknown) if let Some(ty) = types.find(|ty| lowered(ty) != **ty) => {
                let problem = format!("cannot rewrite `{}` as StableHLO: it is an unknown op on {ty}", unknown.name);
                return Err(PassError::new(function.op_location(op), problem));
            }
            OpKind::Constant(constant) if constant.value.ty().element() == ElementType::Index => {
                function.set_kind(op, Constant { value: lowered_literal(&constant.value) });
            }
            _ => {}
        }
    }
    values.into_iter().for_each(|value| function.set_type(value, lowered(function.ty(value))));
    function.result_types = function.result_types.iter().map(lowered).collect();
    Ok(())
}

fn lowered(ty: &Type) -> Type {
    match ty {
        _ if let Some(element) = ty.as_scalar() => TensorType::scalar(sized(element)).into(),
        Type::Tensor(tensor) => tensor.with_element(sized(tensor.element())).into(),
        Type::Tuple(members) => Type::Tuple(members.iter().map(lowered).collect()),
        Type::Opaque(name) => match &**name {
            "!shape.size" => TensorType::scalar(ElementType::I64).into(),
            "!shape.shape" => TensorType::new([DYNAMIC], ElementType::I64).into(),
            "!shape.witness" => TensorType::scalar(ElementType::Bool).into(),
            _ => ty.clone(),
        },
        _ => ty.clone(),
    }
}

pub(super) fn lowered_literal(literal: &Literal) -> Literal {
    let ty = literal.ty().with_element(sized(literal.ty().element()));
    if ty == *literal.ty() {
        return literal.clone();
    }
    Literal::from_bytes(ty, literal.stored_bytes().to_vec()).expect("`index` and `i64` are stored alike")
}

fn sized(element: ElementType) -> ElementType {
    if element == ElementType::Index { ElementType::I64 } else { element }
}
