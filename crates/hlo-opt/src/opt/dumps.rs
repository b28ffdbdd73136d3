//! `--mlir-print-ir-before`, `--mlir-print-ir-after` and their kin.

use crate::note;
use hlo::{Module, Moment, Pipeline, PrintOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Printing the module on standard error, as in mlir-opt")]
pub struct DumpArgs {
    /// Before these passes
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = pass_name)]
    mlir_print_ir_before: Vec<String>,

    /// After these passes
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = pass_name)]
    mlir_print_ir_after: Vec<String>,

    /// Before each pass
    #[arg(long)]
    mlir_print_ir_before_all: bool,

    /// After each pass
    #[arg(long)]
    mlir_print_ir_after_all: bool,

    /// After a pass only if it changed the module
    #[arg(long)]
    mlir_print_ir_after_change: bool,

    /// After a pass only if it failed
    #[arg(long)]
    mlir_print_ir_after_failure: bool,
}

fn is_alias(name: &str) -> bool {
    Pipeline::aliases().any(|(alias, _)| alias == name)
}

fn pass_name(name: &str) -> hlo::Result<String> {
    Pipeline::parse(name).map(|_| name.to_owned())
}

impl DumpArgs {
    /// What [`Pipeline::run_watched`] is to call, if any flag is given.
    pub fn watcher(&self, printing: PrintOptions) -> Option<impl FnMut(Moment, &str, &dyn Fn() -> Module)> {
        let has_condition = self.mlir_print_ir_after_change || self.mlir_print_ir_after_failure;
        let after_all = self.mlir_print_ir_after_all || has_condition && self.mlir_print_ir_after.is_empty();
        let is_wanted = after_all || self.mlir_print_ir_before_all;
        let is_wanted = is_wanted || !self.mlir_print_ir_before.is_empty() || !self.mlir_print_ir_after.is_empty();
        // The text before each pass that has not yet ended.
        let mut earlier = Vec::new();
        is_wanted.then_some(move |moment: Moment, pass: &str, module: &dyn Fn() -> Module| {
            // An alias runs passes of ours, which are among "all" in its place.
            let is_among = |list: &[String], all: bool| list.iter().any(|it| it == pass) || all && !is_alias(pass);
            let text = || module().print(&printing);
            let show =
                |title: String, text: String| note(format_args!("// -----// IR Dump {title} //----- //\n{text}"));
            let is_shown_after = is_among(&self.mlir_print_ir_after, after_all);
            match moment {
                Moment::Before => {
                    if is_among(&self.mlir_print_ir_before, self.mlir_print_ir_before_all) {
                        show(format!("Before {pass}"), text());
                    }
                    earlier.extend((is_shown_after && self.mlir_print_ir_after_change).then(text));
                }
                Moment::After if is_shown_after && !self.mlir_print_ir_after_failure => {
                    let (before, after) = (earlier.pop(), text());
                    if before.as_ref() != Some(&after) {
                        show(format!("After {pass}"), after);
                    }
                }
                Moment::Failed if is_shown_after => show(format!("After {pass} Failed"), text()),
                _ => {}
            }
        })
    }
}
