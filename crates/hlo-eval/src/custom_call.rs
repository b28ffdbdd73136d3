//! The custom calls that JAX adds to the programs that it exports.

use hlo_ir::ops::CustomCall;
use hlo_ir::{Dictionary, ElementType, Elementwise, Function, Literal, Op, Scalar};

use crate::datum::{Datum, exactly, from_tensors, into_tensors};
use crate::error::{EvalError, Result};
use crate::tensor::{evaluate_op, lapack, sparse, tabulate};

const LOWER_FOR_CPU: &str =
    "; if it is for a GPU or a TPU, lower for the CPU: `f.trace(*args).lower(lowering_platforms=(\"cpu\",))`";

pub(crate) fn run(function: &Function, op: Op, call: &CustomCall, mut operands: Vec<Datum>) -> Result<Vec<Datum>> {
    if let Some(first) = CustomCall::first_shape_operand(function.op_attributes(op), operands.len()) {
        operands.truncate(first);
    }
    if let Some(results) = lapack::run(function, op, call, &operands) {
        return results;
    }
    let (results, written) = (run_target(call, function.op_attributes(op), operands)?, function.results(op).len());
    if results.len() != written {
        return Err(EvalError::new(format!("has {written} results, and its target gives {}", results.len())));
    }
    Ok(results)
}

fn run_target(call: &CustomCall, attributes: &Dictionary, operands: Vec<Datum>) -> Result<Vec<Datum>> {
    let target = call.call_target_name.as_str();
    if let Some(op) = call.maths_function() {
        let [x] = exactly(into_tensors(operands)?)?;
        return Ok(from_tensors([maths_function(op, &x)?]));
    }
    let advice = match target {
        _ if call.is_identity() => return Ok(operands),
        _ if call.is_shape_assertion() => return assert_shape(attributes, operands),
        sparse::CSR_PRODUCT => return Ok(from_tensors([sparse::csr_product(into_tensors(operands)?)?])),
        _ if call.is_for_cpu() => "",
        _ => LOWER_FOR_CPU,
    };
    Err(EvalError::new(format!("calls `@{target}`, which the interpreter cannot run{advice}")))
}

/// Whether the interpreter knows the target of `call`.
pub fn can_run(call: &CustomCall) -> bool {
    call.maths_function().is_some()
        || call.size_operands().is_some()
        || call.is_identity()
        || call.call_target_name == sparse::CSR_PRODUCT
        || call.is_shape_assertion()
        || lapack::is_routine(&call.call_target_name)
}

/// JAX's digamma is `-1 / x` at either zero, where `chlo.digamma` is NaN.
fn maths_function(op: Elementwise, x: &Literal) -> Result<Literal> {
    let result = evaluate_op(&op.into(), std::slice::from_ref(x), x.ty())?;
    if op != Elementwise::Digamma {
        return Ok(result);
    }
    tabulate(x.ty(), |at| match x.get(at).to_f64() {
        zero @ 0.0 => Scalar::from_f64(x.ty().element(), -1.0 / zero),
        _ => result.get(at),
    })
}

/// The first operand must be true. The others fill `{0}`, `{1}` and so on in the message.
fn assert_shape(attributes: &Dictionary, operands: Vec<Datum>) -> Result<Vec<Datum>> {
    let scalars = into_tensors(operands)?.iter().map(|operand| operand.as_splat()).collect::<Option<Vec<_>>>();
    let scalars = scalars.filter(|scalars| scalars.first().is_some_and(|first| first.ty() == ElementType::Bool));
    let scalars = scalars.ok_or_else(|| EvalError::new("expects a boolean and then sizes for `@shape_assertion`"))?;
    if scalars[0].to_int() != 0 {
        return Ok(Vec::new());
    }
    let mut message = attributes.get("error_message").and_then(|text| text.as_str()).unwrap_or_default().to_owned();
    for (index, size) in scalars[1..].iter().enumerate() {
        message = message.replace(&format!("{{{index}}}"), &size.to_int().to_string());
    }
    Err(EvalError::new(format!("finds shapes that the program does not allow: {message}")))
}
