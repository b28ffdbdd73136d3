//! Ops that are written out in simpler ones before fusion, which then finds their schedule.

mod batch_norm;
mod convolution;
mod phases;
mod wider;

use hlo_ir::ops::{TypeError, asks_for_accuracy};
use hlo_ir::{Builder, Function, Op, OpKind};

use crate::legality::is_compiled_type;

type Result<T = ()> = std::result::Result<T, TypeError>;

/// Replaces `op` if it has an expansion.
pub(crate) fn expand(function: &mut Function, op: Op) {
    let expansion = match function.kind(op) {
        OpKind::BatchNormInference(_) | OpKind::BatchNormTraining(_) | OpKind::BatchNormGrad(_) => batch_norm::expand,
        OpKind::Elementwise(_) if asks_for_accuracy(function.op_attributes(op)) => wider::function,
        _ if function.wider_product_element(op).is_some() => wider::product,
        OpKind::Convolution(_) => convolution::expand,
        _ => return,
    };
    if function.operands(op).iter().all(|operand| is_compiled_type(function.ty(*operand))) {
        // An expansion replaces its op last, so after an error the function still computes the same.
        let outcome = expansion(&mut Builder::before(function, op), op);
        debug_assert!(outcome.is_ok(), "{outcome:?}");
    }
}
