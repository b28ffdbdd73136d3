//! Turning ops into composites, and composites into calls.

use hlo_ir::ops::{Call, Composite};
use hlo_ir::{Dictionary, Module, NewOp, OpKind, Position, Trait};

use crate::pass::replace_if_valid;
use crate::{OptionInfo, OptionValue, Options, Pass, PassError, PassInfo, for_each_function};

const EXCEPT: OptionInfo =
    OptionInfo { name: "except", description: "The names of the composites that stay", default: OptionValue::text("") };
const OP_NAMES: OptionInfo = OptionInfo {
    name: "op-names",
    description: "The ops to wrap, as in stablehlo.add",
    default: OptionValue::text(""),
};
const VERSION: OptionInfo =
    OptionInfo { name: "version", description: "That of each new composite", default: OptionValue::Count(0) };

pub fn passes() -> [PassInfo; 2] {
    [
        PassInfo::new(
            "stablehlo-legalize-composite-to-call",
            "Call the decomposition of each composite",
            const { &[EXCEPT] },
            |it| ToCalls { except: it.list(&EXCEPT) },
        ),
        PassInfo::new(
            "stablehlo-wrap-in-composite",
            "Put ops into composites of their names",
            const { &[OP_NAMES, VERSION] },
            |it| Wrap { names: it.list(&OP_NAMES), version: it.count(&VERSION) },
        ),
    ]
}

struct ToCalls {
    except: Vec<String>,
}

impl Pass for ToCalls {
    fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
        for_each_function(module, |function| {
            for op in Vec::from_iter(function.walk(function.body())) {
                if let OpKind::Composite(composite) = function.kind(op)
                    && !self.except.contains(&composite.name)
                    && function.regions(op).is_empty()
                {
                    function.set_kind(op, Call { callee: composite.decomposition.clone() });
                }
            }
            Ok(())
        })
    }
}

struct Wrap {
    names: Vec<String>,
    version: usize,
}

impl Pass for Wrap {
    fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
        let version =
            i32::try_from(self.version).map_err(|_| PassError::new(&module.location, "this `version` is too large"))?;
        let (mut wrapped, mut next_number) = (module.clone(), 0);
        for mut function in module.functions().cloned() {
            // Inner ops come first, so that a wrapped op holds their composites.
            for op in Vec::from_iter(function.walk(function.body())).into_iter().rev() {
                let (kind, results) = (function.kind(op), Vec::from_iter(function.results(op)));
                if kind.has(Trait::Terminator) || !self.names.iter().any(|name| name == kind.name()) {
                    continue;
                }
                let stem = format!("{}.impl", kind.name());
                let decomposition = if wrapped.function(&stem).is_none() {
                    stem.into()
                } else {
                    wrapped.fresh_name(&stem, &mut next_number)
                };
                let operands = function.operands(op);
                let captured = function.free_values(&[op]).into_iter().filter(|value| !operands.contains(value));
                let inputs = Vec::from_iter(operands.iter().copied().chain(captured));
                let mut body = function.outline(decomposition.clone(), &inputs, &[op], &results);
                // An operand that is given twice has an argument for each time.
                if let Some(copy) = body.first_op(body.body()) {
                    let arguments = body.arguments(body.body())[..operands.len()].to_vec();
                    (0..).zip(arguments).for_each(|(index, it)| body.set_operand(hlo_ir::Use { op: copy, index }, it));
                }
                wrapped.insert(body);

                let attributes: Dictionary =
                    kind.properties().into_iter().chain(function.op_attributes(op).clone()).collect();
                let composite = Composite {
                    name: kind.name().to_owned(),
                    composite_attributes: Some(attributes).filter(|it| !it.is_empty()),
                    decomposition,
                    version: Some(version).filter(|it| *it != 0),
                };
                let new = NewOp::new(composite, &inputs, function.types(&results)).at(function.op_location(op));
                let new = function.insert(Position::Before(op), new);
                function.replace_op(op, function.results(new));
            }
            wrapped.insert(function);
        }
        replace_if_valid(module, wrapped)
    }
}
