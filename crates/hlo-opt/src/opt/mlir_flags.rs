//! The flags of `mlir-opt` and `stablehlo-opt`, and their way of spelling any flag.

use std::ffi::OsString;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, Command, Parser};
use hlo::{LocationStyle, Pipeline, PrintOptions};

use super::chunks::DEFAULT_MARKER;
use super::expectations::Strictness;

/// What these ask for always holds, or makes no difference to the output.
const WITHOUT_EFFECT: [&str; 6] = [
    "allow-unregistered-dialect",
    "mlir-disable-threading",
    "mlir-print-elementsattrs-with-hex-if-larger",
    "mlir-print-ir-module-scope",
    "mlir-print-op-on-diagnostic",
    "verify-roundtrip",
];

#[derive(clap::Args)]
#[command(next_help_heading = "As in mlir-opt, with one dash or two")]
pub struct MlirArgs {
    /// Take each piece between lines of `// -----` as a module
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = DEFAULT_MARKER)]
    pub split_input_file: Option<String>,

    /// Succeed when the errors are those that `expected-error` comments name
    #[arg(long, value_name = "HOW", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub verify_diagnostics: Option<Strictness>,

    /// Verify the module after each pass
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new(), default_value_t)]
    #[arg(hide_default_value = true, hide_possible_values = true)]
    pub verify_each: bool,

    /// Print every op in generic form
    #[arg(long)]
    mlir_print_op_generic: bool,

    /// Print locations
    #[arg(long)]
    mlir_print_debuginfo: bool,

    /// Print them in full, without aliases
    #[arg(long)]
    mlir_print_local_scope: bool,

    /// Leave out the data of literals with more than N elements
    #[arg(long, value_name = "N")]
    mlir_elide_elementsattrs_if_larger: Option<usize>,

    /// Leave out the resources that take more than N characters
    #[arg(long, value_name = "N")]
    mlir_elide_resource_strings_if_larger: Option<usize>,
}

impl MlirArgs {
    pub fn printing(&self) -> PrintOptions {
        let mut options = PrintOptions::default();
        options.generic = self.mlir_print_op_generic;
        options.most_elements = self.mlir_elide_elementsattrs_if_larger;
        options.longest_resource = self.mlir_elide_resource_strings_if_larger;
        options.locations = match (self.mlir_print_debuginfo, self.mlir_print_local_scope) {
            (false, _) => LocationStyle::Omitted,
            (true, false) => LocationStyle::Aliased,
            (true, true) => LocationStyle::Inline,
        };
        options
    }
}

/// Like [`Parser::parse`], where a long flag may have one dash, and a pass may be a flag.
pub fn parse<Args: Parser>(mut words: Vec<OsString>) -> Args {
    let ours = Pipeline::passes().into_iter().map(|pass| pass.name);
    let passes: Vec<&str> = ours.chain(Pipeline::aliases().map(|(name, _)| name)).collect();
    // No pass reaches `clap` as a flag. It has their names to suggest them.
    let hidden = |name: &&'static str| Arg::new(name).long(name).action(ArgAction::SetTrue).hide(true);
    let mut command = Args::command().args(passes.iter().chain(&WITHOUT_EFFECT).map(hidden));
    command.build();

    for word in words.iter_mut().skip(1).take_while(|word| *word != "--") {
        if let Some(usual) = word.to_str().and_then(|word| respelt(word, &passes, &command)) {
            *word = usual.into();
        }
    }
    crate::take_arguments(words.first().cloned(), command.get_matches_from(words))
}

/// The spelling that `clap` reads, if `word` is a long flag.
fn respelt(word: &str, passes: &[&str], command: &Command) -> Option<String> {
    let flag = word.strip_prefix("--").or(word.strip_prefix('-')).filter(|flag| flag.len() > 1)?;
    let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
    if passes.contains(&name) {
        return Some(format!("--passes={name}{{{value}}}"));
    }
    if flag == "emit-bytecode" {
        return Some("--emit=bytecode".to_owned());
    }
    let long = command.get_arguments().find(|arg| arg.get_long() == Some(name));
    // MLIR's switches take a value.
    if long.is_some_and(|arg| matches!(arg.get_action(), ArgAction::SetTrue)) {
        match value {
            "true" | "1" => return Some(format!("--{name}")),
            "false" | "0" => return Some(format!("--{}", WITHOUT_EFFECT[0])),
            _ if WITHOUT_EFFECT.contains(&name) => return Some(format!("--{name}")),
            _ => {}
        }
    }
    let starts_short = command.get_arguments().filter_map(Arg::get_short).any(|short| flag.starts_with(short));
    (long.is_some() || !starts_short).then(|| format!("--{flag}"))
}
