//! What ops that involve other devices do outside a manual computation, where there is only one.

use hlo_ir::ops::Site;
use hlo_ir::{Attribute, ElementType, Literal, Module, OpKind, Scalar, Type};

use crate::error::{EvalError, Result};
use crate::tensor::{convert, splat};

/// Fails unless the module is written for one device.
pub(crate) fn check_alone(module: &Module) -> Result<()> {
    check_one(module, "mhlo.num_partitions").and(check_one_replica(module))
}

pub(crate) fn check_one_replica(module: &Module) -> Result<()> {
    check_one(module, "mhlo.num_replicas")
}

fn check_one(module: &Module, name: &str) -> Result<()> {
    match module.attributes.get(name) {
        Some(Attribute::Scalar(count)) if count.to_int() > 1 => {
            Err(needs_devices(&format!("`{name}` is {}", count.to_int())))
        }
        _ => Ok(()),
    }
}

fn needs_devices(why: &str) -> EvalError {
    EvalError::new(format!(
        "needs several devices, as {why}, and the interpreter has several only in an `sdy.manual_computation`"
    ))
}

/// Runs a collective whose only group is this device.
pub(crate) fn collective(module: &Module, kind: &OpKind, operands: &[Literal], site: &Site) -> Result<Vec<Literal>> {
    check_alone(module)?;
    let properties = kind.properties();
    let is_idle = match properties.get("replica_groups").or(properties.get("source_target_pairs")) {
        None => return Ok(vec![Scalar::zero(ElementType::U32).into()]),
        Some(Attribute::Dense(ids)) if ids.is_empty() => matches!(kind, OpKind::CollectivePermute(_)),
        Some(Attribute::Dense(ids)) if ids.as_splat().is_some_and(|id| id.to_int() == 0) => false,
        Some(_) => return Err(needs_devices("its groups name others")),
    };
    let result = |(operand, ty): (&Literal, &Type)| {
        let element = ty.as_tensor().map_or(operand.ty().element(), |tensor| tensor.element());
        if is_idle { splat(operand.ty(), Scalar::zero(element)) } else { convert(operand, element) }
    };
    operands.iter().zip(&site.results).map(result).collect()
}
