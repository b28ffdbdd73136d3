//! `--reduce`: shrinking a module while a command succeeds on it.

use std::fs;
use std::process::{Command, Output, Stdio};

use crate::note;
use hlo::{Module, PrintOptions};
use miette::{IntoDiagnostic, Result, WrapErr, bail};

pub fn run(module: &Module, command: &str, printing: &PrintOptions) -> Result<Module> {
    let folder = tempfile::tempdir().into_diagnostic().wrap_err("cannot make a folder for the candidates")?;
    let path = folder.path().join("candidate.mlir");
    let mut runs = 0;
    let mut test = |candidate: &Module| -> Result<Output> {
        runs += 1;
        fs::write(&path, candidate.print(printing)).into_diagnostic().wrap_err("cannot write a candidate")?;
        // The path is an argument of the shell, so that nothing in it is read as a command.
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("{} \"$1\"", command.trim_end())).arg("sh").arg(&path).stdin(Stdio::null());
        shell.output().into_diagnostic().wrap_err("cannot start `sh`")
    };
    let first = test(module)?;
    if !first.status.success() {
        let said = String::from_utf8_lossy(&first.stderr);
        bail!(
            help = "it must exit 0 on a module that shows the fault",
            "`{command}` fails on the module as it is ({})\n{}",
            first.status,
            said.trim_end()
        );
    }
    let smallest = module.reduce(|candidate| test(candidate).map(|output| output.status.success()))?;
    let [before, after] = [module, &smallest].map(|it| it.op_counts().values().sum::<usize>());
    note(format_args!("reduced {before} ops to {after}, in {runs} runs of the command"));
    Ok(smallest)
}
