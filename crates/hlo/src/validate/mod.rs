//! Checking in the interpreter that a pipeline kept what a module computes.

mod inputs;
#[cfg(test)]
mod tests;

use hlo_analysis::{Ranges, for_each_root};
use hlo_ir::{FpMode, Function, Literal, OpKind, Scalar, Symbol};
use hlo_passes::{PassManager, Step};

use self::inputs::Draw;
use crate::{Error, ErrorKind, Module, Result, Tensor};

/// Fails if `after`, which `manager` made of `before`, gives other results, and says which rewrite is to blame.
pub(crate) fn validate(
    manager: &PassManager,
    options: &hlo_passes::Options,
    before: &Module,
    after: &hlo_ir::Module,
) -> Result<()> {
    before.check_terminators()?;
    let ranges = Ranges::of(&before.ir, options.fp);
    let mut entries = indexmap::IndexMap::new();
    for_each_root(&before.ir, &mut |root| _ = entries.insert(root.name(), root));
    before.check_calls(entries.keys().map(|name| &***name))?;
    for (name, entry) in entries.into_iter().filter(|(_, entry)| !entry.is_declaration()) {
        // A pass may have made the sizes static.
        let types = after.function(name).unwrap_or(entry).signature().inputs;
        let facts = Vec::from_iter(entry.arguments(entry.body()).iter().map(|it| ranges[name].get(entry, *it)));
        let trials = Draw::all_for(&before.ir)
            .map(|draw| Trial::new(&before.ir, entry, draw, draw.inputs(&types, &facts)?, options.fp));
        let mut outcome = Ok(());
        for (number, trial) in trials.enumerate() {
            match trial {
                Ok(trial) => match trial.difference(after) {
                    Some(_) => return Err(trial.blame(manager, options, before, after)),
                    None => outcome = Ok(()),
                },
                Err(problem) if number == 0 => outcome = Err(problem),
                Err(_) => {}
            }
        }
        let cannot = |problem| format!("cannot validate `@{name}`: {problem}");
        outcome.map_err(|problem| before.error_at(ErrorKind::Run, &entry.location, cannot(problem)))?;
    }
    Ok(())
}

/// One run of a function of the original module.
struct Trial {
    entry: Symbol,
    inputs: Vec<Literal>,
    expected: Vec<Literal>,
    loop_rounds: u64,
    /// Whether the specification leaves no rounding open, and the mode allows none.
    is_exact: bool,
}

impl Trial {
    fn new(
        module: &hlo_ir::Module,
        entry: &Function,
        draw: Draw,
        inputs: Vec<Literal>,
        fp: FpMode,
    ) -> Result<Self, String> {
        let loop_rounds = draw.loop_rounds();
        let expected = hlo_eval::evaluate_within(module, entry, &inputs, loop_rounds).map_err(|error| error.message)?;
        let is_finite = |element: Scalar| element.to_f64().is_finite() && element.parts().1.to_f64().is_finite();
        if fp == FpMode::Fast && !expected.iter().all(|result| result.elements().all(is_finite)) {
            return Err("its results are not finite, and `fast` assumes that they are".to_owned());
        }
        let mut kinds = module.functions().flat_map(|it| it.walk(it.body()).map(|op| it.kind(op)));
        let is_exact = fp == FpMode::Strict && !kinds.any(sums_in_any_order);
        Ok(Self { entry: entry.name().clone(), inputs, expected, loop_rounds, is_exact })
    }

    fn difference(&self, module: &hlo_ir::Module) -> Option<String> {
        let Some(entry) = module.function(&self.entry) else { return Some("the function is gone".to_owned()) };
        let found = match hlo_eval::evaluate_within(module, entry, &self.inputs, self.loop_rounds) {
            Ok(found) if found.len() == self.expected.len() => found,
            Ok(_) => return Some("the number of results differs".to_owned()),
            Err(error) => return Some(error.message),
        };
        found.into_iter().zip(&self.expected).enumerate().find_map(|(place, (found, expected))| {
            let (found, expected) = (Tensor(found), Tensor(expected.clone()));
            let difference =
                if self.is_exact { found.exact_difference(&expected) } else { found.gross_difference(&expected) };
            Some(format!("in result {place}, {}", difference?))
        })
    }

    fn blame(
        &self,
        manager: &PassManager,
        options: &hlo_passes::Options,
        before: &Module,
        after: &hlo_ir::Module,
    ) -> Error {
        let mut difference = self.difference(after).unwrap_or_default();
        let is_wrong = |module: &hlo_ir::Module| self.difference(module).map(|found| difference = found).is_some();
        let Step { pass, rule, location } = match manager.bisect(&before.ir, options, is_wrong) {
            Ok(step) => step,
            Err(error) => return before.error_at(ErrorKind::Compile, &error.location, error.message),
        };
        let culprit = rule.map_or(format!("the pass `{pass}`"), |rule| format!("the rule `{rule}` of `{pass}`"));
        let message = format!("{culprit} changes what `@{}` computes: {difference}", self.entry);
        let inputs = self.inputs.iter().enumerate().map(|(place, it)| format!("input {place}: {}", Tensor(it.clone())));
        let remedy = rule.map(|rule| format!("`--disable-rules={rule}` turns it off"));
        before
            .error_at(ErrorKind::Compile, &location, message)
            .with_help(Vec::from_iter(inputs.chain(remedy)).join("\n"))
    }
}

fn sums_in_any_order(kind: &OpKind) -> bool {
    use OpKind::*;
    matches!(kind, Reduce(_) | ReduceWindow(_) | DotGeneral(_) | Dot(_) | Einsum(_) | Convolution(_) | Scatter(_))
}
