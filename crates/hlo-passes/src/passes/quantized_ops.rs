//! Between ops on quantized tensors, and ops on floats with a `uniform_dequantize` before and a `uniform_quantize` after.

use hlo_eval::WorkingTypes;
use hlo_ir::ops::{Site, UniformDequantize, UniformQuantize};
use hlo_ir::{Function, Module, NewOp, Op, OpKind, Position, Type, Value};

use crate::{Options, Pass, PassError, PassInfo, for_each_function};

pub fn passes() -> [PassInfo; 2] {
    [
        PassInfo::new(
            "stablehlo-legalize-quantized-op-to-qdq",
            "Compute in floats between dequantize and quantize",
            &[],
            |_| EachOp(split),
        ),
        PassInfo::new(
            "stablehlo-legalize-qdq-to-quantized-op",
            "Join dequantize, an op and quantize into one op",
            &[],
            |_| EachOp(join),
        ),
    ]
}

struct EachOp(fn(&mut Function, Op) -> Option<()>);

impl Pass for EachOp {
    fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
        for_each_function(module, |function| {
            for op in Vec::from_iter(function.walk(function.body())) {
                (!function.is_erased(op)).then(|| self.0(function, op));
            }
            Ok(())
        })
    }
}

/// For an op that computes on the numbers that its quantized tensors stand for: the types of those numbers.
fn float_types(function: &Function, op: Op) -> Option<WorkingTypes> {
    let is_conversion = matches!(function.kind(op).plain(), OpKind::UniformQuantize(_) | OpKind::UniformDequantize(_));
    let is_candidate =
        matches!(function.kind(op), OpKind::Annotated(_)) && function.regions(op).is_empty() && !is_conversion;
    let (working, site) = (WorkingTypes::of(function, op).ok().filter(|_| is_candidate)?, Site::of(function, op));
    let (written, own) = (site.operands.iter().chain(&site.results), working.operands.iter().chain(&working.results));
    let is_quantized = written.clone().any(|ty| ty.quantization().is_some());
    (is_quantized && written.map(Type::expressed).eq(own.cloned())).then_some(working)
}

fn insert_like(function: &mut Function, op: Op, operands: &[Value], results: Vec<Type>) -> Op {
    let new = NewOp::new(function.kind(op).plain().clone(), operands, results).at(function.op_location(op));
    function.insert(Position::Before(op), NewOp { attributes: function.op_attributes(op).clone(), ..new })
}

fn split(function: &mut Function, op: Op) -> Option<()> {
    let (working, written) = (float_types(function, op)?, Site::of(function, op));
    let convert = |function: &mut Function, kind: OpKind, value: Value, ty: &Type| {
        let new = NewOp::new(kind, &[value], [ty.clone()]).at(function.op_location(op));
        if function.ty(value).quantization() == ty.quantization() {
            value
        } else {
            function.insert_value(Position::Before(op), new)
        }
    };
    let operands = function.operands(op).to_vec().into_iter().zip(&working.operands);
    let operands =
        Vec::from_iter(operands.map(|(value, ty)| convert(function, UniformDequantize {}.into(), value, ty)));
    let plain = insert_like(function, op, &operands, working.results.to_vec());
    let results = function.results(plain).zip(&written.results);
    let results = Vec::from_iter(results.map(|(value, ty)| convert(function, UniformQuantize {}.into(), value, ty)));
    function.replace_op(op, results);
    Some(())
}

fn join(function: &mut Function, quantize: Op) -> Option<()> {
    matches!(function.kind(quantize).plain(), OpKind::UniformQuantize(_)).then_some(())?;
    let numbers = function.operands(quantize)[0];
    let op = function
        .defining_op(numbers)
        .filter(|op| function.results(*op).len() == 1 && function.uses(numbers).len() == 1)?;
    let dequantize = |value: &Value| {
        function.defining_op(*value).filter(|op| matches!(function.kind(*op).plain(), OpKind::UniformDequantize(_)))
    };
    let sources: Vec<Op> = function.operands(op).iter().map(dequantize).collect::<Option<_>>()?;
    if sources.is_empty() || !function.regions(op).is_empty() || function.ty(numbers).quantization().is_some() {
        return None;
    }
    let operands = Vec::from_iter(sources.iter().map(|source| function.operands(*source)[0]));
    let joined = insert_like(function, op, &operands, vec![function.ty(function.result(quantize)).clone()]);
    if function.kind(joined).infer(&Site::of(function, joined)).is_err() || float_types(function, joined).is_none() {
        function.erase(joined);
        return None;
    }
    function.replace_op(quantize, function.results(joined));
    for old in [op].into_iter().chain(sources) {
        if !function.is_erased(old) && function.uses(function.result(old)).is_empty() {
            function.erase(old);
        }
    }
    Some(())
}
