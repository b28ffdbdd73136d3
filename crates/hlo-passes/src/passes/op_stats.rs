//! Counting the ops of each name, in the layout that `mlir-opt` has.

use std::collections::BTreeMap;

use hlo_ir::{Location, Module};

use crate::{OptionInfo, OptionValue, Options, Pass, PassError, Settings};

const JSON: OptionInfo =
    OptionInfo { name: "json", description: "As a JSON object", default: OptionValue::Flag(false) };
pub const OPTIONS: &[OptionInfo] = &[JSON];

pub struct OpStats {
    is_json: bool,
}

impl OpStats {
    pub fn new(settings: &Settings) -> Self {
        Self { is_json: settings.flag(&JSON) }
    }
}

impl Pass for OpStats {
    fn reads_returns(&self) -> bool {
        false
    }

    fn run(&self, module: &mut Module, options: &Options) -> Result<(), PassError> {
        let ops =
            module.functions().chain([&module.globals]).flat_map(|it| it.walk(it.body()).map(|op| it.kind(op).name()));
        let mut counts = BTreeMap::from([("builtin.module", 1)]);
        ops.chain(module.functions().map(|_| "func.func")).for_each(|name| *counts.entry(name).or_default() += 1);
        let text = if self.is_json {
            format!(
                "{{\n{}\n}}",
                Vec::from_iter(counts.iter().map(|(name, count)| format!("  {name:?} : {count}"))).join(",\n")
            )
        } else {
            let rows =
                Vec::from_iter(counts.iter().map(|(name, count)| (name.split_once('.').unwrap_or(("", name)), count)));
            let (left, right) = rows
                .iter()
                .fold((0, 0), |(left, right), ((dialect, own), _)| (dialect.len().max(left), own.len().max(right)));
            let lines =
                rows.iter().map(|((dialect, own), count)| format!("\n  {dialect:>left$}.{own:right$} , {count}"));
            "Operations encountered:\n-----------------------".to_owned() + &String::from_iter(lines)
        };
        options.journal.note(&Location::default(), text);
        Ok(())
    }
}
