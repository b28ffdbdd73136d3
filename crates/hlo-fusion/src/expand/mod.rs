//! Ops that are written out in simpler ones before fusion, which then finds their schedule.

mod array;
mod batch_norm;
mod convolution;
mod fft;
mod linear_algebra;
mod one_hot;
mod phases;
mod wider;

use hlo_ir::ops::TypeError;
use hlo_ir::{Builder, FpMode, Function, LinearAlgebra, Op, OpKind};
use hlo_target::Target;

use crate::legality::is_compiled_type;

type Result<T = ()> = std::result::Result<T, TypeError>;

/// Replaces `op` if it has an expansion, which may hold loops.
pub(crate) fn expand(function: &mut Function, op: Op, target: Target, fp: FpMode) {
    if !function.operands(op).iter().all(|operand| is_compiled_type(function.ty(*operand))) {
        return;
    }
    if let Some(element) = wider::element(function, op) {
        let wide = wider::replace(&mut Builder::before(function, op), op, element);
        debug_assert!(wide.is_ok(), "{wide:?}");
        return wide.into_iter().for_each(|wide| expand(function, wide, target, fp));
    }
    if let Some(problem) = LinearAlgebra::of(function, op) {
        return linear_algebra::expand(function, op, &problem, target, fp);
    }
    let expansion = match function.kind(op) {
        OpKind::BatchNormInference(_) | OpKind::BatchNormTraining(_) | OpKind::BatchNormGrad(_) => batch_norm::expand,
        OpKind::Convolution(_) => convolution::expand,
        OpKind::Fft(fft) if matches!(target, Target::Gpu(_)) => {
            return fft::expand(function, op, &fft.clone(), &target.machine(), fp);
        }
        OpKind::Scatter(_) => return one_hot::expand(function, op, fp),
        _ => return,
    };
    // An expansion replaces its op last, so after an error the function still computes the same.
    let outcome = expansion(&mut Builder::before(function, op), op);
    debug_assert!(outcome.is_ok(), "{outcome:?}");
}
