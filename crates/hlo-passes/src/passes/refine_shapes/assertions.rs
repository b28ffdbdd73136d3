//! Checking the assertions that JAX makes about symbolic sizes.

use hlo_ir::{Function, Literal, Module, Op, OpKind};

use crate::{OptionInfo, OptionValue, Options, Pass, PassError, Settings};

const ENABLE: OptionInfo = OptionInfo {
    name: "enable-shape-assertions",
    description: "Check each before it is erased",
    default: OptionValue::Flag(true),
};

pub struct CheckAssertions {
    is_enabled: bool,
}

impl CheckAssertions {
    pub const OPTIONS: &[OptionInfo] = &[ENABLE];

    pub fn new(settings: &Settings) -> Self {
        Self { is_enabled: settings.flag(&ENABLE) }
    }
}

impl Pass for CheckAssertions {
    fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
        let assertions = |function: &Function| {
            Vec::from_iter(function.walk(function.body()).filter(|op| is_assertion(function, *op)))
        };
        for function in module.functions().filter(|_| self.is_enabled) {
            for op in assertions(function) {
                let constant = |operand: &_| match function.kind(function.defining_op(*operand)?) {
                    OpKind::Constant(constant) => Some(constant.value.clone()),
                    _ => None,
                };
                let inputs: Option<Vec<_>> = function.operands(op).iter().map(constant).collect();
                let unknown = || {
                    PassError::new(
                        function.op_location(op),
                        "this assertion is not of constants; refine the shapes first",
                    )
                };
                check(module, function, op, &inputs.ok_or_else(unknown)?)?;
            }
        }
        module.functions_mut().for_each(|function| assertions(function).into_iter().for_each(|op| function.erase(op)));
        Ok(())
    }
}

pub(super) fn is_assertion(function: &Function, op: Op) -> bool {
    matches!(function.kind(op), OpKind::CustomCall(call) if call.is_shape_assertion())
        && function.results(op).len() == 0
}

pub(super) fn check(module: &Module, function: &Function, op: Op, inputs: &[Literal]) -> Result<(), PassError> {
    let mut alone = function.outline(function.name().clone(), function.operands(op), &[op], &[]);
    alone.location = function.op_location(op).clone();
    hlo_eval::evaluate(module, &alone, inputs).map(drop).map_err(|error| PassError::new(&error.location, error.message))
}
