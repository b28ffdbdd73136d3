//! The flags that show and check what the passes do.

use std::cmp::Reverse;

use hlo::{Module, Pipeline, Report};
use hlo_cli::note;

#[derive(clap::Args)]
#[command(next_help_heading = "Looking into rewrites")]
pub struct InspectArgs {
    /// Interpret the module before and after, and name a rewrite that changes a result
    #[arg(long)]
    pub validate: bool,

    /// Report the rules that fired and the ops that are left
    #[arg(long)]
    stats: bool,

    /// Report what passes refused to do, and why
    #[arg(long)]
    pub remarks: bool,

    /// Describe every rule
    #[arg(long)]
    pub list_rules: bool,

    /// Apply all rules but these
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = rule_name)]
    disable_rules: Vec<String>,

    /// Apply no rules but these
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = rule_name)]
    only_rules: Vec<String>,
}

fn rule_name(name: &str) -> hlo::Result<String> {
    Pipeline::default().without_rules([name]).map(|_| name.to_owned())
}

impl InspectArgs {
    pub fn restrict(&self, pipeline: Pipeline) -> hlo::Result<Pipeline> {
        let all = if self.only_rules.is_empty() { Vec::new() } else { Pipeline::rules() };
        let others = all.iter().map(|rule| rule.name).filter(|name| !self.only_rules.iter().any(|only| only == name));
        pipeline.without_rules(others.chain(self.disable_rules.iter().map(String::as_str)))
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

pub fn rule_list() -> String {
    let rules = Pipeline::rules();
    let width = rules.iter().map(|rule| rule.name.len()).max().unwrap_or_default();
    rules.iter().map(|rule| format!("{:width$}  {}\n", rule.name, rule.summary)).collect()
}
