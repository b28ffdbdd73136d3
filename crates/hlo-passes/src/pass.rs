//! What a pass is, and how it describes itself.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use hlo_ir::{FpMode, Function, Location, Module};
use rayon::prelude::*;

use crate::FoldLimits;
use crate::{Journal, Rule};

/// What applies to every pass of a run.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub fp: FpMode,
    /// Verify the module after each pass. Debug builds always do.
    pub verify_each: bool,
    /// The names of the rules that may not fire.
    pub disabled_rules: BTreeSet<&'static str>,
    /// Those that `simplify` applies before its own.
    pub users_rules: Arc<[Rule]>,
    /// No rule fires after so many have.
    pub max_rewrites: Option<usize>,
    /// The rule whose near misses go into the journal.
    pub why_not: Option<&'static str>,
    pub fold_limits: FoldLimits,
    /// Where a pass leaves its remarks. The manager gives each run its own.
    pub journal: Arc<Journal>,
}

pub trait Pass: Send + Sync {
    /// Runs before the first pass of the pipeline, to mark what the passes ahead of this one must keep.
    fn prepare(&self, _: &mut Module) -> Result<(), PassError> {
        Ok(())
    }

    /// Whether it relies on what bodies return, and so must leave a module with a [`Module::unknown_terminator`] alone.
    fn reads_returns(&self) -> bool {
        true
    }

    /// Whether it works by named rewrites, which a mode, an attribute or a cost may hold back.
    fn takes_rewrites(&self) -> bool {
        false
    }

    fn run(&self, module: &mut Module, options: &Options) -> Result<(), PassError>;
}

impl<P: Pass> Pass for &P {
    fn prepare(&self, module: &mut Module) -> Result<(), PassError> {
        P::prepare(self, module)
    }

    fn reads_returns(&self) -> bool {
        P::reads_returns(self)
    }

    fn takes_rewrites(&self) -> bool {
        P::takes_rewrites(self)
    }

    fn run(&self, module: &mut Module, options: &Options) -> Result<(), PassError> {
        P::run(self, module, options)
    }
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct PassError {
    pub location: Location,
    pub message: String,
    /// Whether a pass is to blame, and not the module.
    pub is_internal: bool,
    /// Other places that share the blame.
    pub others: Vec<(Location, String)>,
}

impl PassError {
    pub fn new(location: &Location, message: impl Into<String>) -> Self {
        Self { location: location.clone(), message: message.into(), is_internal: false, others: Vec::new() }
    }

    pub fn internal(location: &Location, message: impl Into<String>) -> Self {
        Self { is_internal: true, ..Self::new(location, message) }
    }
}

/// Rewrites all functions in parallel. Of several errors, it gives the first in the module.
pub fn for_each_function(
    module: &mut Module,
    rewrite: impl Fn(&mut Function) -> Result<(), PassError> + Send + Sync,
) -> Result<(), PassError> {
    module.par_functions_mut().map(rewrite).collect::<Vec<_>>().into_iter().collect()
}

/// Like [`for_each_function`], but in order where `journal` counts steps, which must then be the same on each run.
///
/// It skips fused chains. Several may compute the same scores, and must keep doing so in the same way.
pub(crate) fn for_each_function_in_steps(
    module: &mut Module,
    journal: &Journal,
    rewrite: impl Fn(&mut Function) -> Result<(), PassError> + Send + Sync,
) -> Result<(), PassError> {
    let rewrite = |function: &mut Function| if function.is_chain() { Ok(()) } else { rewrite(function) };
    if journal.counts_steps() {
        module.functions_mut().try_for_each(rewrite)
    } else {
        for_each_function(module, rewrite)
    }
}

/// For a pass whose input says too little for the verifier to have refused all that is wrong with it.
pub(crate) fn replace_if_valid(module: &mut Module, rewritten: Module) -> Result<(), PassError> {
    hlo_ir::verify(&rewritten)
        .map_err(|errors| PassError::new(&errors[0].location, format!("as StableHLO, {}", errors[0])))?;
    *module = rewritten;
    Ok(())
}

type Build = dyn Fn(&Settings) -> Box<dyn Pass> + Send + Sync;

/// A pass as a pipeline names it.
#[derive(Clone)]
pub struct PassInfo {
    pub name: &'static str,
    pub description: &'static str,
    pub options: &'static [OptionInfo],
    pub build: Arc<Build>,
}

impl PassInfo {
    pub fn new<P: Pass + 'static>(
        name: &'static str,
        description: &'static str,
        options: &'static [OptionInfo],
        build: impl Fn(&Settings) -> P + Send + Sync + 'static,
    ) -> Self {
        Self { name, description, options, build: Arc::new(move |settings| Box::new(build(settings))) }
    }
}

/// One `key=value` that a pass accepts. The default also fixes its type.
#[derive(Clone, Debug)]
pub struct OptionInfo {
    pub name: &'static str,
    pub description: &'static str,
    pub default: OptionValue,
}

impl OptionInfo {
    /// One that tunes upstream's way of doing the same job.
    pub const fn without_effect(name: &'static str, default: OptionValue) -> Self {
        Self { name, description: "Has no effect", default }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OptionValue {
    Flag(bool),
    Count(usize),
    Text(Cow<'static, str>),
}

impl OptionValue {
    pub const fn text(text: &'static str) -> Self {
        Self::Text(Cow::Borrowed(text))
    }
}

impl fmt::Display for OptionValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Count(count) => count.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// The options that a pipeline gave one pass.
#[derive(Debug, Default)]
pub struct Settings(pub(crate) Vec<(&'static str, OptionValue)>);

impl Settings {
    pub fn flag(&self, option: &OptionInfo) -> bool {
        *self.value(option) == OptionValue::Flag(true)
    }

    pub fn count(&self, option: &OptionInfo) -> usize {
        if let OptionValue::Count(count) = self.value(option) { *count } else { 0 }
    }

    pub fn text(&self, option: &OptionInfo) -> String {
        self.value(option).to_string()
    }

    /// The items between the commas of a text.
    pub fn list(&self, option: &OptionInfo) -> Vec<String> {
        self.text(option).split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }

    pub(crate) fn value<'a>(&'a self, option: &'a OptionInfo) -> &'a OptionValue {
        self.0.iter().rfind(|(name, _)| *name == option.name).map_or(&option.default, |(_, value)| value)
    }
}
