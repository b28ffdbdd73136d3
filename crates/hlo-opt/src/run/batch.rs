//! `--batch`: many runs in one process, because starting a GPU's driver takes longer than most programs do.

use crate::note;
use clap::parser::ValueSource;
use clap::{Command, CommandFactory, FromArgMatches};
use hlo::{Device, Tensor};
use miette::{Result, WrapErr, bail, miette};

use super::Args;

/// The flags that hold for the whole process. Any other belongs on a line.
const OF_THE_PROCESS: [&str; 3] = ["batch", "threads", "trace"];
/// A line writes no file, so none can replace another's.
const WRITE_FILES: [&str; 5] = ["outputs", "dump_dir", "cache_reset", "cache_stats", "generate"];

/// The definition of the arguments, in which `--batch` excludes those of a single run.
pub fn command() -> Command {
    let command = Args::command();
    let ids = command.get_arguments().filter(|it| !it.is_positional()).map(|it| it.get_id().clone());
    let of_a_run = Vec::from_iter(ids.filter(|id| !OF_THE_PROCESS.contains(&id.as_str())));
    command.mut_arg("batch", |batch| batch.conflicts_with_all(of_a_run))
}

/// Stops at the first failure, after which a GPU's context may be unusable.
pub fn run(args: &Args) -> Result<()> {
    let (name, text) = args.common.read_input()?;
    let text = String::from_utf8(text).map_err(|_| miette!("{name} is not UTF-8 text"))?;
    let mut runs = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let run = parse(line).wrap_err_with(|| format!("line {number} of {name} cannot be run"))?;
        runs.extend(run.map(|run| (number, line, run)));
    }
    if runs.is_empty() {
        bail!("{name} lists no runs");
    }
    // A tensor on the GPU keeps its context open between runs. A run reports its own failure to open one.
    let uses_gpu = |run: &Args| matches!(run.device, Device::Cuda | Device::Auto) || run.compare == Some(Device::Cuda);
    let _context = runs.iter().any(|(.., run)| uses_gpu(run)).then(|| Tensor::scalar(0i32).to_device(Device::Cuda));
    for (number, line, run) in &runs {
        note(format_args!("line {number}: {line}"));
        super::run(run, &run.common.options())?;
    }
    Ok(())
}

/// Gives `None` for a blank line or a comment.
fn parse(line: &str) -> Result<Option<Args>> {
    let words = shlex::split(line).ok_or_else(|| miette!("it has an unclosed quotation"))?;
    if words.is_empty() {
        return Ok(None);
    }
    let usage = |error: clap::Error| {
        let message = error.to_string();
        miette!("{}", message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: "))
    };
    let mut command = Args::command().no_binary_name(true).disable_help_flag(true).disable_version_flag(true);
    let matches = command.try_get_matches_from_mut(words).map_err(usage)?;
    let is_refused = |id: &str| OF_THE_PROCESS.contains(&id) || WRITE_FILES.contains(&id);
    let is_given = |id: &str| matches.value_source(id) == Some(ValueSource::CommandLine);
    if let Some(flag) =
        command.get_arguments().find(|it| is_refused(it.get_id().as_str()) && is_given(it.get_id().as_str()))
    {
        bail!("a line of a batch cannot have {flag}");
    }
    let args = Args::from_arg_matches(&matches).map_err(usage)?;
    if !args.common.names_input() {
        bail!("it names no module");
    }
    Ok(Some(args))
}
