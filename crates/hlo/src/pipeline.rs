//! Choosing passes, and running them.

use std::collections::BTreeSet;

use hlo_passes::{ALIASES, Outcome, PassError, PassInfo, PassManager, Remark, STANDARD_PIPELINE};

use crate::codegen::Codegen;
use crate::fuse::{self, Fuse};
use crate::validate::validate;
use crate::{Error, ErrorKind, Module, Options, Report, Result, RuleDescription, Rules};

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
    users_rules: Vec<Rules>,
    max_rewrites: Option<usize>,
    why_not: Option<&'static str>,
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
            users_rules: [self.users_rules, next.users_rules].concat(),
            max_rewrites: next.max_rewrites.or(self.max_rewrites),
            why_not: next.why_not.or(self.why_not),
        }
    }

    /// The same passes, where `simplify` tries `rules` before its own. With no `simplify`, the pass `apply-rules` comes last.
    #[must_use]
    pub fn with_rules(mut self, rules: Rules) -> Self {
        self.users_rules.push(rules);
        self
    }

    /// The same passes, in which no rule fires after `count` have. A [note](Report::notes) names the last.
    #[must_use]
    pub fn with_max_rewrites(self, count: usize) -> Self {
        Self { max_rewrites: Some(count), ..self }
    }

    /// The same passes, whose [notes](Report::notes) say where the rule `name` nearly fires, and what stops it.
    pub fn asking_why_not(self, name: &str) -> Result<Self> {
        Ok(Self { why_not: Some(Self::find_rule(&self.own_rules(), name)?), ..self })
    }

    /// Those of [`Pipeline::with_rules`], and then [`Pipeline::rules`].
    pub fn own_rules(&self) -> Vec<RuleDescription> {
        let users = self.users_rules.iter().flat_map(|rules| rules.rules.iter());
        users.map(|rule| RuleDescription::new(rule.name(), &rule.doc())).chain(Self::rules()).collect()
    }

    fn find_rule(rules: &[RuleDescription], name: &str) -> Result<&'static str> {
        rules.iter().map(|rule| rule.name).find(|known| *known == name).ok_or_else(|| {
            let hint = hlo_passes::closest(name, rules.iter().map(|rule| rule.name));
            let hint = hint.map(|closest| format!("; did you mean `{closest}`?")).unwrap_or_default();
            Error::new(ErrorKind::Usage, format!("there is no rule `{name}`{hint}"))
        })
    }

    /// The same passes, in which these of [`Pipeline::own_rules`] never fire.
    pub fn without_rules<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let rules = std::cell::LazyCell::new(|| self.own_rules());
        let found = Vec::from_iter(names.into_iter().map(|name| Self::find_rule(&rules, name)));
        drop(rules);
        self.disabled_rules.extend(found.into_iter().collect::<Result<Vec<_>>>()?);
        Ok(self)
    }

    /// Every rule that a pass may apply. Rules come and go between versions.
    pub fn rules() -> Vec<RuleDescription> {
        RuleDescription::built_in()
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
        ALIASES.iter().map(|alias| (alias.name, alias.meaning))
    }

    /// Rewrites `module`. After an error it holds the work of the passes so far.
    pub fn run(&self, module: &mut Module, options: &Options) -> Result<Report> {
        options.dump_input(&module.ir)?;
        self.run_as_stage(module, options)
    }

    /// Like [`Pipeline::run`], in a compilation whose input has been dumped.
    pub(crate) fn run_as_stage(&self, module: &mut Module, options: &Options) -> Result<Report> {
        self.run_with(module, options, &mut |_, _, _| {})
    }

    /// Like [`Pipeline::run`], and gives `observe` the name of each pass and a copy of the module that it left.
    pub fn run_observed(
        &self,
        module: &mut Module,
        options: &Options,
        mut observe: impl FnMut(&str, Module),
    ) -> Result<Report> {
        self.run_watched(module, options, |moment, pass, module| {
            if moment == Moment::After && !is_alias(pass) {
                observe(pass, module());
            }
        })
    }

    /// Like [`Pipeline::run`], and calls `watch` around each pass and each of [`Pipeline::aliases`], with its name and a
    /// way to copy the module.
    pub fn run_watched(
        &self,
        module: &mut Module,
        options: &Options,
        mut watch: impl FnMut(Moment, &str, &dyn Fn() -> Module),
    ) -> Result<Report> {
        options.dump_input(&module.ir)?;
        let source = module.source.clone();
        self.run_with(module, options, &mut |moment, pass, ir| {
            watch(moment, pass, &|| Module { ir: ir.clone(), source: source.clone() })
        })
    }

    /// Each module of a file has its own symbols, so the passes run on each alone.
    fn run_with(
        &self,
        module: &mut Module,
        options: &Options,
        observe: &mut dyn FnMut(Moment, &str, &hlo_ir::Module),
    ) -> Result<Report> {
        let mut report = Report { outcome: Default::default(), source: module.source.clone() };
        for ir in &mut module.ir.nested {
            let mut inner = Module { ir: std::mem::take(ir), source: module.source.clone() };
            let inner_report = self.run_with(&mut inner, options, observe);
            *ir = inner.ir;
            report.outcome.absorb(inner_report?.outcome);
        }
        module.ir.vhlo = module.ir.nested.first().map_or(module.ir.vhlo, |inner| inner.vhlo);
        if module.ir.nested.is_empty() || module.ir.functions().len() > 0 {
            report.outcome.absorb(self.run_on_functions(module, options, observe)?.outcome);
        }
        Ok(report)
    }

    fn run_on_functions(
        &self,
        module: &mut Module,
        options: &Options,
        observe: &mut dyn FnMut(Moment, &str, &hlo_ir::Module),
    ) -> Result<Report> {
        let pass_options = hlo_passes::Options {
            fp: options.fp.internal(),
            verify_each: options.verify_each,
            disabled_rules: self.disabled_rules.clone(),
            users_rules: self
                .users_rules
                .iter()
                .map(|rules| rules.admit(options.fp))
                .collect::<Result<Vec<_>>>()?
                .concat()
                .into(),
            max_rewrites: self.max_rewrites,
            ..Default::default()
        };
        let (manager, original) = (self.manager(options)?, options.validate.then(|| module.clone()));
        let mut dumped = Ok(());
        let outcome = manager.run_observed(&mut module.ir, &pass_options, &mut |moment, pass, ir| {
            let moment = match moment {
                hlo_passes::Moment::Before => Moment::Before,
                hlo_passes::Moment::After => Moment::After,
                hlo_passes::Moment::Failed => Moment::Failed,
            };
            if let (Some(dump), Ok(()), Moment::After, false) = (&options.dump, &dumped, moment, is_alias(pass)) {
                dumped = dump.module(pass, ir);
            }
            observe(moment, pass, ir);
        });
        let mut outcome = outcome.map_err(|error| placed(module, error))?;
        let explain = |why_not| {
            let options = hlo_passes::Options { why_not, ..pass_options.clone() };
            manager.explain(&module.ir, &options).map_err(|error| placed(module, error))
        };
        if options.remarks {
            outcome.remarks.extend(explain(None)?);
        }
        if let Some(rule) = self.why_not {
            let reasons = explain(Some(rule))?;
            outcome
                .notes
                .extend(reasons.is_empty().then(|| self.no_near_miss(rule, &outcome)).into_iter().chain(reasons));
        }
        dumped?;
        original.map_or(Ok(()), |original| validate(&manager, &pass_options, &original, &module.ir))?;
        Ok(Report { outcome, source: module.source.clone() })
    }

    fn manager(&self, options: &Options) -> Result<PassManager> {
        let parse = |text: &str| {
            PassManager::parse(text, &registry(options)).map_err(|error| Error::new(ErrorKind::Usage, error.message))
        };
        let manager = parse(&self.text)?;
        let applies_rules =
            self.users_rules.is_empty() || manager.has_pass("simplify") || manager.has_pass("apply-rules");
        if applies_rules { Ok(manager) } else { parse(&format!("{},apply-rules", self.text)) }
    }

    fn no_near_miss(&self, rule: &str, outcome: &Outcome) -> Remark {
        let message = match outcome.rule_counts.get(rule) {
            _ if self.disabled_rules.contains(rule) => format!("`{rule}` is disabled"),
            Some(count) => format!("`{rule}` fired {count} times, and no ops of its form are left"),
            None => {
                let summary =
                    self.own_rules().into_iter().find(|it| it.name == rule).map(|it| it.summary).unwrap_or_default();
                format!("`{rule}` never fired: no pass of this pipeline met ops that fit it\n  {summary}")
            }
        };
        Remark { pass: "pipeline", location: Default::default(), message }
    }
}

/// When [`Pipeline::run_watched`] calls back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Moment {
    /// The pass is about to run.
    Before,
    /// It has succeeded.
    After,
    /// It has failed, and may have left a module that is fit only to print.
    Failed,
}

fn is_alias(name: &str) -> bool {
    ALIASES.iter().any(|alias| alias.name == name)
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
    let target = options.machine();
    passes.push(PassInfo::new("fuse", summary, fuse::OPTIONS, move |settings| Fuse::new(settings, target)));
    let options = options.clone();
    passes.push(PassInfo::new("codegen", "Compile each fusion, and attach it as hlo.kernel", &[], move |_| {
        Codegen(options.clone())
    }));
    passes
}
