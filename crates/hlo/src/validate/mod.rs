//! Checking in the interpreter that a pipeline kept what a module computes.

mod inputs;
mod opaque;
#[cfg(test)]
mod tests;

use hlo_analysis::{Ranges, for_each_root};
use hlo_eval::{Leeway, PerturbedRuns};
use hlo_ir::{FpMode, Function, Literal, Scalar, Symbol, Type};
use hlo_passes::{PassManager, Step};

use self::inputs::{Draw, Draws};
use crate::differences::differences;
use crate::sizes::pick_types;
use crate::{Error, ErrorKind, Module, Result, Tensor};

/// Fails if `after`, which `manager` made of `before`, gives other results, and says which rewrite is to blame.
pub(crate) fn validate(
    manager: &PassManager,
    options: &hlo_passes::Options,
    before: &Module,
    after: &hlo_ir::Module,
) -> Result<()> {
    before.check_terminators()?;
    let (reference, after) = (Module { ir: runnable(&before.ir), source: before.source.clone() }, &runnable(after));
    match first_failure(&reference, after, options.fp)? {
        Some(trial) => Err(trial.blame(manager, options, before, after)),
        None => Ok(()),
    }
}

impl Module {
    /// Fails, with a counterexample, if a public function of `other` gives other results than this module's.
    ///
    /// Both are interpreted on random and special inputs, so a pass is strong evidence and no proof. They may differ as
    /// far as `fp` allows. A custom call that the interpreter cannot run counts as an unknown function of its operands.
    pub fn check_equivalent(&self, other: &Self, fp: crate::FpMode) -> Result<()> {
        [self, other].into_iter().try_for_each(Self::check_terminators)?;
        let (ours, mut theirs) =
            (Self { ir: runnable(self.principal()), source: self.source.clone() }, runnable(other.principal()));
        let ([own, others], names) = ([&ours.ir, &theirs].map(entry_names), [self.name(), other.name()]);
        if let ([own], [other]) = (&own[..], &others[..])
            && let (None, Some(entry)) = (theirs.function(own), theirs.function(other))
        {
            theirs.insert(entry.clone().renamed(own.clone()));
        } else if let Some(name) = others.iter().find(|name| !own.contains(name)) {
            return Err(Error::new(ErrorKind::Run, format!("{} has `@{name}`, and {} does not", names[1], names[0])));
        }
        let differ = |entry: &Function, how: String| {
            ours.error_at(
                ErrorKind::Run,
                &entry.location,
                format!("`@{}` differs in {}: {how}", entry.name(), names[1]),
            )
        };
        for entry in own.iter().filter_map(|name| ours.ir.function(name)) {
            match theirs.function(entry.name()).map(Function::signature) {
                None => return Err(differ(entry, "it is not there".to_owned())),
                Some(found) if found != entry.signature() => {
                    let [inputs, results] = [&found.inputs, &found.results].map(|types| Type::display_list(types));
                    return Err(differ(entry, format!("there it has the type {inputs} -> {results}")));
                }
                Some(_) => {}
            }
        }
        Self { ir: theirs.clone(), source: other.source.clone() }.check_calls(own.iter().map(|name| &**name))?;
        let Some(trial) = first_failure(&ours, &theirs, fp.internal())? else { return Ok(()) };
        Err(differ(trial.entry, trial.difference(&theirs).unwrap_or_default())
            .with_help(trial.shown_inputs().join("\n")))
    }
}

fn entry_names(module: &hlo_ir::Module) -> Vec<Symbol> {
    let mut names = indexmap::IndexSet::new();
    for_each_root(module, &mut |root| names.extend((!root.is_declaration()).then(|| root.name().clone())));
    names.into_iter().collect()
}

/// What cannot be legalized stays, and the interpreter refuses it if it is reached.
fn runnable(module: &hlo_ir::Module) -> hlo_ir::Module {
    let mut module = module.clone();
    _ = hlo_passes::legalize(&mut module);
    opaque::replace_unknown_calls(&mut module);
    module
}

/// A run of a public function of `before` whose results `after` does not give.
fn first_failure<'a>(before: &'a Module, after: &hlo_ir::Module, fp: FpMode) -> Result<Option<Trial<'a>>> {
    let (ranges, draws) = (Ranges::of(&before.ir, fp), Draws::of(&before.ir, fp));
    let mut entries = indexmap::IndexMap::new();
    for_each_root(&before.ir, &mut |root| _ = entries.insert(root.name(), root));
    before.check_calls(entries.keys().map(|name| &***name))?;
    for (name, entry) in entries.into_iter().filter(|(_, entry)| !entry.is_declaration()) {
        let cannot =
            |problem| before.error_at(ErrorKind::Run, &entry.location, format!("cannot validate `@{name}`: {problem}"));
        // A pass may have made the sizes static.
        let refined = Vec::from_iter(after.function(name).unwrap_or(entry).signature().inputs.iter().map(Type::stored));
        let is_static = refined.iter().all(|ty| ty.as_static_tensor().is_some());
        let types = if is_static { refined } else { pick_types(&before.ir, entry).map_err(cannot)? };
        let facts = Vec::from_iter(entry.arguments(entry.body()).iter().map(|it| ranges[name].get(entry, *it)));
        let trials =
            draws.all().map(|draw| Trial::new(&before.ir, entry, draw, draws.inputs(draw, &types, &facts)?, fp));
        let mut outcome = Ok(());
        for (number, trial) in trials.enumerate() {
            match trial {
                Ok(trial) if trial.difference(after).is_some() => return Ok(Some(trial)),
                Ok(_) => outcome = Ok(()),
                Err(problem) if number == 0 => outcome = Err(problem),
                Err(_) => {}
            }
        }
        outcome.map_err(cannot)?;
    }
    Ok(None)
}

/// One run of a function of the original module.
struct Trial<'a> {
    module: &'a hlo_ir::Module,
    entry: &'a Function,
    inputs: Vec<Literal>,
    expected: Vec<Literal>,
    loop_rounds: u64,
    leeway: Leeway,
}

impl<'a> Trial<'a> {
    fn new(
        module: &'a hlo_ir::Module,
        entry: &'a Function,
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
        // Both sides run in the interpreter, so only a rewrite can compute a function in another way.
        let leeway = Leeway { fp, other_functions: false, before_steps: fp == FpMode::Fast };
        Ok(Self { module, entry, inputs, expected, loop_rounds, leeway })
    }

    fn difference(&self, module: &hlo_ir::Module) -> Option<String> {
        let Some(entry) = module.function(self.entry.name()) else { return Some("the function is gone".to_owned()) };
        let found = match hlo_eval::evaluate_within(module, entry, &self.inputs, self.loop_rounds) {
            Ok(found) if found.len() == self.expected.len() => found,
            Ok(_) => return Some("the number of results differs".to_owned()),
            Err(error) => return Some(error.message),
        };
        let runs = || PerturbedRuns::new(self.module, self.entry, &self.inputs, self.leeway, &|_, _, _| None);
        let differences = match differences(&found, &self.expected, self.leeway.fp, runs) {
            Ok(differences) => differences,
            Err(error) => return Some(error.message),
        };
        differences.into_iter().enumerate().find_map(|(place, it)| Some(format!("in result {place}, {}", it?)))
    }

    fn shown_inputs(&self) -> Vec<String> {
        self.inputs.iter().enumerate().map(|(place, it)| format!("input {place}: {}", Tensor(it.clone()))).collect()
    }

    fn blame(
        &self,
        manager: &PassManager,
        options: &hlo_passes::Options,
        before: &Module,
        after: &hlo_ir::Module,
    ) -> Error {
        let mut difference = self.difference(after).unwrap_or_default();
        let is_wrong =
            |module: &hlo_ir::Module| self.difference(&runnable(module)).map(|found| difference = found).is_some();
        let Step { pass, rule, location } = match manager.bisect(&before.ir, options, is_wrong) {
            Ok(step) => step,
            Err(error) => return before.error_at(ErrorKind::Compile, &error.location, error.message),
        };
        let culprit = rule.map_or(format!("the pass `{pass}`"), |rule| format!("the rule `{rule}` of `{pass}`"));
        let message = format!("{culprit} changes what `@{}` computes: {difference}", self.entry.name());
        let inputs = self.shown_inputs().into_iter();
        let remedy = rule.map(|rule| format!("`--disable-rules={rule}` turns it off"));
        before
            .error_at(ErrorKind::Compile, &location, message)
            .with_help(Vec::from_iter(inputs.chain(remedy)).join("\n"))
    }
}
