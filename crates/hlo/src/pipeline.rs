//! Choosing passes, and running them.

use std::collections::BTreeSet;

use hlo_passes::{ALIASES, PassError, PassInfo, PassManager, STANDARD_PIPELINE};

use crate::codegen::Codegen;
use crate::fuse::{self, Fuse};
use crate::validate::validate;
use crate::{Error, ErrorKind, Module, Options, Report, Result};

/// Passes in the order that they run. The default has none.
///
/// ```
/// use hlo::Pipeline;
///
/// let pipeline = Pipeline::standard().then(Pipeline::parse("bmm-alpha,dce")?);
/// assert!(Pipeline::parse("cze").unwrap_err().message().contains("did you mean `cse`?"));
/// # Ok::<(), hlo::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    /// A pass may depend on the options of a run, so each run builds its own from this.
    text: String,
    disabled_rules: BTreeSet<&'static str>,
}

impl Pipeline {
    /// Reads `a,b{key=value},repeat(c,d)`, where the names are those of [`Pipeline::passes`] and
    /// [`Pipeline::aliases`]. It also reads MLIR's `builtin.module(a,func.func(b))`.
    pub fn parse(text: &str) -> Result<Self> {
        let pipeline = Self { text: text.to_owned(), ..Self::default() };
        pipeline.manager(&Options::default())?;
        Ok(pipeline)
    }

    /// What `hlo-opt -O` runs. It adds no composite, keeps the module's own, and keeps public signatures.
    pub fn standard() -> Self {
        Self { text: STANDARD_PIPELINE.to_owned(), ..Self::default() }
    }

    /// These passes, and then those of `next`. A rule that either goes without is off for both.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        Self {
            text: format!("{},{}", self.text, next.text),
            disabled_rules: &self.disabled_rules | &next.disabled_rules,
        }
    }

    /// The same passes, in which these of [`Pipeline::rules`] never fire.
    pub fn without_rules<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let rules = std::cell::LazyCell::new(Self::rules);
        for name in names {
            let Some(rule) = rules.iter().find(|rule| rule.name == name) else {
                let hint = hlo_passes::closest(name, rules.iter().map(|rule| rule.name));
                let hint = hint.map(|closest| format!("; did you mean `{closest}`?")).unwrap_or_default();
                return Err(Error::new(ErrorKind::Usage, format!("there is no rule `{name}`{hint}")));
            };
            self.disabled_rules.insert(rule.name);
        }
        Ok(self)
    }

    /// Every rule that a pass may apply. Rules come and go between versions.
    pub fn rules() -> Vec<RuleDescription> {
        let functions = hlo_passes::all_shape_rules().into_iter().map(|rule| (rule.name, rule.doc));
        let identities = hlo_passes::all_rules().into_iter().map(|rule| (rule.name, rule.doc));
        let costed = hlo_passes::all_costed_rewrites().into_iter().map(|rule| (rule.name, rule.doc));
        let describe = |(name, doc): (_, &str)| {
            let first_paragraph = doc.lines().map(str::trim).take_while(|line| !line.is_empty());
            RuleDescription { name, summary: Vec::from_iter(first_paragraph).join(" ") }
        };
        identities.chain(functions).chain(costed).map(describe).collect()
    }

    /// Every pass that a pipeline can name.
    pub fn passes() -> Vec<PassDescription> {
        let describe = |pass: PassInfo| {
            let options = pass.options.iter().map(|option| PassOption {
                name: option.name,
                summary: option.description,
                default: option.default.to_string(),
            });
            PassDescription { name: pass.name, summary: pass.description, options: options.collect() }
        };
        registry(&Options::default()).into_iter().map(describe).collect()
    }

    /// The names of upstream's passes that a pipeline accepts, each with the pipeline that it stands for.
    pub fn aliases() -> impl Iterator<Item = (&'static str, &'static str)> {
        ALIASES.iter().copied()
    }

    /// Rewrites `module`. After an error it holds the work of the passes so far.
    pub fn run(&self, module: &mut Module, options: &Options) -> Result<Report> {
        options.dump_input(&module.ir)?;
        self.run_as_stage(module, options)
    }

    /// Like [`Pipeline::run`], in a compilation whose input has been dumped.
    pub(crate) fn run_as_stage(&self, module: &mut Module, options: &Options) -> Result<Report> {
        self.run_with(module, options, &mut |_, _| {})
    }

    /// Like [`Pipeline::run`], and gives `observe` the name of each pass and a copy of the module that it left.
    pub fn run_observed(
        &self,
        module: &mut Module,
        options: &Options,
        mut observe: impl FnMut(&str, Module),
    ) -> Result<Report> {
        options.dump_input(&module.ir)?;
        let source = module.source.clone();
        self.run_with(module, options, &mut |pass, ir| observe(pass, Module { ir: ir.clone(), source: source.clone() }))
    }

    /// Each module of a file has its own symbols, so the passes run on each alone.
    fn run_with(
        &self,
        module: &mut Module,
        options: &Options,
        observe: &mut dyn FnMut(&str, &hlo_ir::Module),
    ) -> Result<Report> {
        let mut report = Report { outcome: Default::default(), source: module.source.clone() };
        for ir in &mut module.ir.nested {
            let mut inner = Module { ir: std::mem::take(ir), source: module.source.clone() };
            let inner_report = self.run_with(&mut inner, options, observe);
            *ir = inner.ir;
            report.outcome.absorb(inner_report?.outcome);
        }
        if module.ir.nested.is_empty() || module.ir.functions().len() > 0 {
            report.outcome.absorb(self.run_on_functions(module, options, observe)?.outcome);
        }
        Ok(report)
    }

    fn run_on_functions(
        &self,
        module: &mut Module,
        options: &Options,
        observe: &mut dyn FnMut(&str, &hlo_ir::Module),
    ) -> Result<Report> {
        let pass_options = hlo_passes::Options {
            fp: options.fp.internal(),
            verify_each: options.verify_each,
            disabled_rules: self.disabled_rules.clone(),
            wants_remarks: options.remarks,
            ..Default::default()
        };
        let (manager, original) = (self.manager(options)?, options.validate.then(|| module.clone()));
        let mut dumped = Ok(());
        let outcome = manager.run_observed(&mut module.ir, &pass_options, &mut |pass, ir| {
            if let (Some(dump), Ok(())) = (&options.dump, &dumped) {
                dumped = dump.module(pass, ir);
            }
            observe(pass, ir);
        });
        let outcome = outcome.map_err(|error| placed(module, error))?;
        dumped?;
        original.map_or(Ok(()), |original| validate(&manager, &pass_options, &original, &module.ir))?;
        Ok(Report { outcome, source: module.source.clone() })
    }

    fn manager(&self, options: &Options) -> Result<PassManager> {
        PassManager::parse(&self.text, &registry(options)).map_err(|error| Error::new(ErrorKind::Usage, error.message))
    }
}

/// A rewrite that passes apply wherever it fits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuleDescription {
    /// Its spelling in [`Pipeline::without_rules`] and [`Report::rule_counts`].
    pub name: &'static str,
    /// What it does, in one line.
    pub summary: String,
}

/// A pass that a [`Pipeline`] can name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassDescription {
    /// Its spelling in a pipeline.
    pub name: &'static str,
    /// What it does, in one line.
    pub summary: &'static str,
    /// What it accepts between braces.
    pub options: Vec<PassOption>,
}

/// One `key=value` that a pass accepts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassOption {
    /// The key.
    pub name: &'static str,
    /// What it controls, in one line.
    pub summary: &'static str,
    /// The value that holds when a pipeline gives none.
    pub default: String,
}

fn placed(module: &Module, error: PassError) -> Error {
    let kind = if error.is_internal { ErrorKind::Internal } else { ErrorKind::Compile };
    let first = module.error_at(kind, &error.location, error.message);
    let others = error.others.iter().map(|(location, message)| module.error_at(kind, location, message));
    others.fold(first, Error::followed_by)
}

fn registry(options: &Options) -> Vec<PassInfo> {
    let mut passes = hlo_passes::passes();
    let summary = "Group ops into hlo.fusion composites, one for each kernel";
    passes.push(PassInfo::new("fuse", summary, fuse::OPTIONS, Fuse::new));
    let options = options.clone();
    passes.push(PassInfo::new("codegen", "Compile each fusion, and attach it as hlo.kernel", &[], move |_| {
        Codegen(options.clone())
    }));
    passes
}
