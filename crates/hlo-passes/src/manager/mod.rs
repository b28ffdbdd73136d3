//! Running passes in order.

mod aliases;
mod bisect;
mod explain;
mod grammar;
mod parse;
mod stale_kernels;

use std::sync::Arc;
use std::time::{Duration, Instant};

use hlo_ir::{Location, Module, Symbol};
use indexmap::IndexMap;

pub use self::aliases::{ALIASES, Alias};
pub use self::parse::PipelineError;
use self::stale_kernels::Compiled;
use crate::journal::{RuleCounts, add_counts};
use crate::{Journal, Options, Pass, PassError, PassInfo, Remark};

/// Passes that go on for this many rounds, and never make the module smaller than it has been, are undoing each other.
const MAX_FRUITLESS_ROUNDS: usize = 16;

/// What a run did.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The total time of each pass, in the order that they first ran.
    pub times: IndexMap<&'static str, Duration>,
    pub rule_counts: RuleCounts,
    /// For each pass of the pipeline, those of its last run, in the order of the text.
    pub remarks: Vec<Remark>,
    /// What the options of passes asked them to show, and why any pass was skipped or stopped.
    pub notes: Vec<Remark>,
}

impl Outcome {
    /// Adds what a run on another module did.
    pub fn absorb(&mut self, other: Self) {
        other.times.into_iter().for_each(|(name, time)| *self.times.entry(name).or_default() += time);
        add_counts(&mut self.rule_counts, &other.rule_counts);
        self.remarks.extend(other.remarks);
        self.notes.extend(other.notes);
    }
}

/// A pipeline, ready to run.
pub struct PassManager {
    stages: Vec<Stage>,
}

enum Stage {
    Once(NamedPass),
    /// Runs its passes round and round until none changes anything.
    Repeat(Vec<NamedPass>),
    /// One of upstream's names, and what it stands for.
    Alias(&'static str, Vec<Stage>),
}

impl Stage {
    fn passes(&self) -> Vec<&NamedPass> {
        match self {
            Self::Once(pass) => vec![pass],
            Self::Repeat(passes) => passes.iter().collect(),
            Self::Alias(_, stages) => stages.iter().flat_map(Self::passes).collect(),
        }
    }

    fn into_passes(self) -> Vec<NamedPass> {
        match self {
            Self::Once(pass) => vec![pass],
            Self::Repeat(passes) => passes,
            Self::Alias(_, stages) => stages.into_iter().flat_map(Self::into_passes).collect(),
        }
    }
}

/// When an observer sees the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Before,
    After,
    Failed,
}

struct NamedPass {
    name: &'static str,
    pass: Box<dyn Pass>,
}

type Observer<'a> = &'a mut dyn FnMut(Moment, &str, &Module);

impl PassManager {
    /// Reads `a,b{key=value},repeat(c,d)`, where the names are those of `registry`.
    pub fn parse(pipeline: &str, registry: &[PassInfo]) -> Result<Self, PipelineError> {
        Ok(Self { stages: parse::stages(pipeline, registry)? })
    }

    pub fn run(&self, module: &mut Module, options: &Options) -> Result<Outcome, PassError> {
        self.run_observed(module, options, &mut |_, _, _| {})
    }

    /// Calls `observe` before and after each pass and each alias, with its name.
    pub fn run_observed(
        &self,
        module: &mut Module,
        options: &Options,
        observe: Observer,
    ) -> Result<Outcome, PassError> {
        let journal = Arc::new(Journal::with_limits(None, options.max_rewrites));
        let mut outcome = self.run_with(module, &Options { journal: journal.clone(), ..options.clone() }, observe)?;
        if let Some(limit) = options.max_rewrites {
            let entries = journal.entries();
            let (message, location) = match entries.last_rewrite.rule {
                Some(rule) if entries.rewrites == limit => {
                    (format!("rewrite {limit}, the last, was `{rule}`"), entries.last_rewrite.location.clone())
                }
                _ => (format!("{} rewrites were made, of at most {limit}", entries.rewrites), Location::default()),
            };
            outcome.notes.push(Remark { location, message, pass: "pipeline" });
        }
        Ok(outcome)
    }

    /// Whether one of its passes has the name `name`.
    pub fn has_pass(&self, name: &str) -> bool {
        self.passes().any(|pass| pass.name == name)
    }

    fn passes(&self) -> impl Iterator<Item = &NamedPass> + Clone {
        self.stages.iter().flat_map(Stage::passes)
    }

    fn run_with(&self, module: &mut Module, options: &Options, observe: Observer) -> Result<Outcome, PassError> {
        let passes = self.passes();
        let skipping = passes.clone().any(|named| named.pass.reads_returns()).then(|| why_returns_are_unknown(module));
        let outcome = Outcome { notes: Vec::from_iter(skipping.flatten()), ..Outcome::default() };
        let mut run = Run { module, options, observe, knows_returns: outcome.notes.is_empty(), outcome };
        passes.clone().try_for_each(|named| named.pass.prepare(run.module))?;
        self.stages.iter().try_for_each(|stage| run.stage(stage))?;
        if let Some(version) = run.module.vhlo {
            hlo_vhlo::lower(run.module, version).map_err(|error| PassError::new(&error.location, error.message))?;
        }
        Ok(run.outcome)
    }
}

struct Run<'a, 'o> {
    module: &'a mut Module,
    options: &'a Options,
    observe: Observer<'o>,
    knows_returns: bool,
    outcome: Outcome,
}

impl Run<'_, '_> {
    fn stage(&mut self, stage: &Stage) -> Result<(), PassError> {
        let remarks = match stage {
            Stage::Once(pass) => self.pass(pass)?.1,
            Stage::Repeat(passes) if passes.is_empty() => return Ok(()),
            Stage::Repeat(passes) => self.repeat(passes)?,
            Stage::Alias(name, stages) => {
                return self.observed(name, |run| stages.iter().try_for_each(|stage| run.stage(stage)));
            }
        };
        self.outcome.remarks.extend(remarks);
        Ok(())
    }

    fn observed(&mut self, name: &str, run: impl FnOnce(&mut Self) -> Result<(), PassError>) -> Result<(), PassError> {
        (self.observe)(Moment::Before, name, self.module);
        let result = run(self);
        (self.observe)(if result.is_ok() { Moment::After } else { Moment::Failed }, name, self.module);
        result
    }

    fn repeat(&mut self, passes: &[NamedPass]) -> Result<Vec<Remark>, PassError> {
        let mut remarks = vec![Vec::new(); passes.len()];
        let (mut idle_passes, mut fewest_ops, mut fruitless_rounds) = (0, usize::MAX, 0);
        // The passes and rules that have changed the module in the later half of the fruitless rounds.
        let mut busy = Vec::new();
        while fruitless_rounds < MAX_FRUITLESS_ROUNDS {
            for (place, pass) in passes.iter().enumerate() {
                let before = revisions(self.module);
                let (fired, latest) = self.pass(pass)?;
                remarks[place] = latest;
                idle_passes = if revisions(self.module) == before { idle_passes + 1 } else { 0 };
                if idle_passes == passes.len() {
                    return Ok(remarks.concat());
                } else if idle_passes == 0 && fruitless_rounds > MAX_FRUITLESS_ROUNDS / 2 {
                    busy.extend(fired.keys().copied().chain(fired.is_empty().then_some(pass.name)));
                }
            }
            let ops = self.module.functions().map(|function| function.walk(function.body()).count()).sum();
            fruitless_rounds += 1;
            if ops < fewest_ops {
                (fewest_ops, fruitless_rounds, busy) = (ops, 0, Vec::new());
            }
        }
        busy.sort_unstable();
        busy.dedup();
        let message = format!("`repeat` was stopped, since these rules and passes keep firing: {}", busy.join(", "));
        self.outcome.notes.push(Remark { location: Location::default(), message, pass: "pipeline" });
        Ok(remarks.concat())
    }

    fn checked(&mut self, named: &NamedPass) -> Result<(), PassError> {
        let compiled = Compiled::all_in(self.module);
        let start = Instant::now();
        tracing::info_span!("pass", name = %named.name).in_scope(|| named.pass.run(self.module, self.options))?;
        *self.outcome.times.entry(named.name).or_default() += start.elapsed();
        compiled.iter().for_each(|compiled| compiled.drop_if_stale(self.module));
        self.options.journal.record_step(None, &Location::default());
        if (self.options.verify_each || cfg!(debug_assertions))
            && let Err(errors) = hlo_ir::verify(self.module)
        {
            let message = format!("the pass `{}` left an invalid module: {}", named.name, errors[0]);
            return Err(PassError::internal(&errors[0].location, message));
        }
        Ok(())
    }

    fn pass(&mut self, named: &NamedPass) -> Result<(RuleCounts, Vec<Remark>), PassError> {
        let journal: &Journal = &self.options.journal;
        if named.pass.reads_returns() && !self.knows_returns || !journal.may_step() {
            return Ok(Default::default());
        }
        journal.entries().pass = named.name;
        self.observed(named.name, |run| run.checked(named))?;

        let mut entries = journal.entries();
        let (fired, mut remarks) = (std::mem::take(&mut entries.rule_counts), std::mem::take(&mut entries.remarks));
        // A pass that is repeated says the same again.
        let is_said =
            |note: &Remark, said: &Remark| said.message == note.message && said.location.span == note.location.span;
        entries.notes.retain(|note| !self.outcome.notes.iter().any(|said| is_said(note, said)));
        self.outcome.notes.append(&mut entries.notes);
        add_counts(&mut self.outcome.rule_counts, &fired);
        remarks.sort_by(|a, b| (a.location.span.start, &a.message).cmp(&(b.location.span.start, &b.message)));
        remarks.dedup_by(|a, b| a.location.span == b.location.span && a.message == b.message);
        Ok((fired, remarks))
    }
}

fn why_returns_are_unknown(module: &Module) -> Option<Remark> {
    let (function, op) = module.unknown_terminator()?;
    let name = function.kind(op).name();
    let message = format!("the unknown op `{name}` ends this body, so passes that must know its results are skipped");
    Some(Remark { location: function.op_location(op).clone(), message, pass: "pipeline" })
}

fn revisions(module: &Module) -> Vec<(Symbol, u64)> {
    module.functions().map(|function| (function.name().clone(), function.revision())).collect()
}
