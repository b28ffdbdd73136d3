//! The flags that show and check what the passes do.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use crate::{note, read_file};
use clap::error::ErrorKind;
use hlo::{FpMode, Module, Pipeline, Report, Rules};
use miette::Result;

#[derive(clap::Args)]
#[command(next_help_heading = "Looking into rewrites")]
pub struct InspectArgs {
    /// Interpret the module before and after, and name a rewrite that changes a result
    #[arg(long)]
    pub validate: bool,

    /// Fail, with a counterexample, if the module in FILE computes something else
    #[arg(long, value_name = "FILE")]
    pub equivalent_to: Option<PathBuf>,

    /// Print the smallest module found for which the shell command, given its path, exits 0
    #[arg(long, value_name = "COMMAND")]
    pub reduce: Option<String>,

    /// Report the rules that fired and the ops that are left
    #[arg(long)]
    stats: bool,

    /// Report what passes refused to do, why, and what it would save
    #[arg(long)]
    pub remarks: bool,

    /// Report where RULE nearly fires, and what stops it
    #[arg(long, value_name = "RULE")]
    why_not: Option<String>,

    /// Apply no rule after N rewrites, to find a wrong one by bisection
    #[arg(long, value_name = "N")]
    max_rewrites: Option<usize>,

    /// Test the rules in FILE against the interpreter, and apply them too
    #[arg(long, value_name = "FILE")]
    pub rules: Vec<PathBuf>,

    /// Describe every rule
    #[arg(long)]
    pub list_rules: bool,

    /// Apply all rules but these
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    disable_rules: Vec<String>,

    /// Apply no rules but these
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    only_rules: Vec<String>,
}

/// A file's name in messages, and its bytes.
fn read(path: &Path) -> Result<(String, Vec<u8>)> {
    Ok((path.display().to_string(), read_file(path)?))
}

impl InspectArgs {
    /// `pipeline`, with the rules that the flags add and take away. A rule that none has is a mistake of usage.
    pub fn adjust(&self, mut pipeline: Pipeline, fp: FpMode) -> Result<Pipeline> {
        for path in &self.rules {
            let (name, text) = read(path)?;
            let rules = Rules::parse(&name, text)?;
            rules.check(fp)?;
            pipeline = pipeline.with_rules(rules);
        }
        let pipeline = self.max_rewrites.into_iter().fold(pipeline, Pipeline::with_max_rewrites);
        Ok(self
            .restrict(pipeline)
            .unwrap_or_else(|error| clap::Error::raw(ErrorKind::InvalidValue, format!("{}\n", error.message())).exit()))
    }

    fn restrict(&self, pipeline: Pipeline) -> hlo::Result<Pipeline> {
        pipeline.clone().without_rules(self.only_rules.iter().map(String::as_str))?;
        let all = if self.only_rules.is_empty() { Vec::new() } else { pipeline.own_rules() };
        let others = all.iter().map(|rule| rule.name).filter(|name| !self.only_rules.iter().any(|only| only == name));
        let pipeline = pipeline.without_rules(others.chain(self.disable_rules.iter().map(String::as_str)))?;
        self.why_not.iter().try_fold(pipeline, |pipeline, rule| pipeline.asking_why_not(rule))
    }

    /// The module of `--equivalent-to`.
    pub fn other_module(&self) -> Result<Option<Module>> {
        let Some((name, text)) = self.equivalent_to.as_deref().map(read).transpose()? else { return Ok(None) };
        Ok(Some(Module::parse(&name, text)?))
    }

    /// Counts the ops before any pass, if they are to be reported.
    pub fn count_ops(&self, module: &Module) -> Option<usize> {
        self.stats.then(|| module.op_counts().values().sum())
    }

    pub fn show(&self, report: &Report, ops_before: Option<usize>, module: &Module) {
        report.notes().for_each(note);
        if self.remarks {
            report.remarks().for_each(|remark| note(format_args!("remark: {remark}")));
        }
        if let Some(before) = ops_before {
            let (rewrites, ops) = (report.rule_counts().map(|(_, count)| count).sum::<usize>(), module.op_counts());
            note_table(&format!("Rewrites: {rewrites}"), report.rule_counts().collect());
            note_table(&format!("Ops left: {} of {before}", ops.values().sum::<usize>()), ops.into_iter().collect());
        }
    }
}

fn note_table(title: &str, mut rows: Vec<(&str, usize)>) {
    rows.sort_by_key(|(_, count)| Reverse(*count));
    note(title);
    rows.iter().for_each(|(name, count)| note(format_args!("{count:8}  {name}")));
}

pub fn rule_list(pipeline: &Pipeline) -> String {
    let rules = pipeline.own_rules();
    let width = rules.iter().map(|rule| rule.name.len()).max().unwrap_or_default();
    rules.iter().map(|rule| format!("{:width$}  {}\n", rule.name, rule.summary)).collect()
}
