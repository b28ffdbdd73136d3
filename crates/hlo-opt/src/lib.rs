//! The programs `hlo-opt` and `hlo-run`, which the wheel holds too. It is no API: programs use the `hlo` crate.
//!
//! # Invariants
//!
//! - Results go to standard output, and everything else to standard error.
//! - The exit status is 0 for success, 1 for bad input or a failed check, and 2 for bad usage, which `clap` reports.
//! - An internal error leaves a reproducer, and its status is none of those.
//! - A closed pipe ends a program quietly.
//! - A failed run leaves an existing output file as it was, and an interrupted one leaves no part of a file.
//! - No output takes the place of another file of the run, except that a module may be rewritten.

#![doc(hidden)]

mod destination;
mod file_uses;
mod files;
mod generate;
pub mod opt;
mod reproducer;
pub mod run;
mod signals;
mod trace;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::Write;
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::process;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgMatches, Parser};
use hlo::{Cache, CpuFeatures, Dump, ErrorKind, FpMode, Module, Options};
use miette::{IntoDiagnostic, MietteHandlerOpts, Report, Result, WrapErr};

pub use self::file_uses::FileUses;
pub use self::files::{read_file, write_output};
use self::generate::Generated;
use self::trace::Trace;

/// Room to recurse through the deepest nesting that the parser accepts. Pages that are never touched cost nothing.
const STACK_BYTES: usize = 64 << 20;

/// The status of any Rust program that panics.
const INTERNAL_ERROR: u8 = 101;

/// The arguments that both programs take.
#[derive(clap::Args)]
pub struct CommonArgs {
    /// StableHLO as text or bytecode, or `-` for standard input [default: -]
    #[arg(value_name = "FILE")]
    file: Option<PathBuf>,

    /// How far results may stray from IEEE arithmetic
    #[arg(long, value_name = "MODE", default_value_t, value_parser = one_of(FpMode::ALL, FpMode::name))]
    fp: FpMode,

    /// Multiply matrices with mma.sync on sm_90 too
    #[arg(long)]
    no_wgmma: bool,

    /// Feed matrix products with cp.async on sm_90 too
    #[arg(long)]
    no_tma: bool,

    /// The instructions that kernels for the CPU may use
    #[arg(long, value_name = "SET", env = "HLO_CPU_FEATURES", default_value_t, value_parser = one_of(CpuFeatures::ALL, CpuFeatures::name))]
    cpu_features: CpuFeatures,

    /// Threads to use [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// Write a trace of the run, for Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    /// Save the input, the module after each pass, and each kernel's IR and PTX
    #[arg(long, value_name = "DIR")]
    dump_dir: Option<PathBuf>,

    /// Print the man page, or completions
    #[arg(long, value_name = "KIND")]
    generate: Option<Generated>,

    /// Keep compiled kernels in DIR [default: $HLO_CACHE_DIR or ~/.cache/hlo]
    #[arg(long, value_name = "DIR", help_heading = "The kernel cache")]
    cache_dir: Option<PathBuf>,

    /// Compile every kernel, and keep none
    #[arg(long, help_heading = "The kernel cache")]
    no_cache: bool,
}

/// The arguments in `matches`, which a reproducer will repeat. Like `--help`, `--generate` ends the program here.
pub fn take_arguments<Args: Parser>(program: Option<OsString>, matches: ArgMatches) -> Args {
    if let Some(kind) = matches.get_one::<Generated>("generate") {
        let outcome = write_output(None, &kind.text(Args::command())).inspect_err(note_error);
        process::exit(outcome.is_err().into());
    }
    let args = Args::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    reproducer::arm(program, Args::command, matches);
    args
}

impl CommonArgs {
    /// Checks the files, runs `program` with the threads and the options that were asked for, and reports its error.
    pub fn run(
        &self,
        files: impl FnOnce() -> Result<FileUses>,
        program: impl FnOnce(&Options) -> Result<()> + Send,
    ) -> u8 {
        // Unwrapped, a message stays whole for `grep`. Only a second hook is refused, and this is the first.
        let _ = miette::set_hook(Box::new(|_| Box::new(MietteHandlerOpts::new().wrap_lines(false).build())));
        let succeeded = self.run_traced(files, program).inspect_err(note_error).unwrap_or(false);
        if reproducer::was_needed() { INTERNAL_ERROR } else { u8::from(!succeeded) }
    }

    /// Tells whether `program` succeeded. An error is one of the threads, the files or the trace.
    fn run_traced(
        &self,
        files: impl FnOnce() -> Result<FileUses>,
        program: impl FnOnce(&Options) -> Result<()> + Send,
    ) -> Result<bool> {
        self.start_threads()?;
        files()?.check(self.input_path(), self.trace.as_deref(), self.dump_dir.as_deref())?;
        let (trace, options) = (self.trace.as_deref().map(Trace::start).transpose()?, self.options());
        // A panic has been reported by the time it is caught.
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| rayon::scope(|_| program(&options))));
        options.cache.warning().iter().for_each(|warning| note(format_args!("warning: {warning}")));
        let succeeded = outcome.is_ok_and(|result| result.inspect_err(note_error).is_ok());
        trace.map_or(Ok(()), Trace::save).map(|()| succeeded)
    }

    pub fn names_input(&self) -> bool {
        self.file.is_some()
    }

    pub fn read_module(&self) -> Result<Module> {
        let (name, text) = self.read_input()?;
        Ok(Module::parse(&name, text).inspect(note_warnings)?)
    }

    /// The name of the input, and its bytes.
    pub fn read_input(&self) -> Result<(String, Vec<u8>)> {
        let path = self.input_path();
        files::read_input(path).inspect(|(_, bytes)| reproducer::keep_input(path, bytes))
    }

    /// Whether `output` is the module's own file, under any name.
    pub fn is_input(&self, output: &Path) -> bool {
        file_uses::is_module(output, self.input_path())
    }

    fn input_path(&self) -> &Path {
        self.file.as_deref().unwrap_or(Path::new("-"))
    }

    pub fn options(&self) -> Options {
        let mut options = Options::default();
        (options.fp, options.wgmma, options.cpu_features) = (self.fp, !self.no_wgmma, self.cpu_features);
        options.tma = !self.no_tma;
        options.dump = self.dump_dir.as_ref().map(Dump::in_folder);
        if self.no_cache {
            options.cache = Cache::disabled();
        } else if let Some(folder) = &self.cache_dir {
            options.cache = Cache::in_folder(folder);
        }
        options
    }

    fn start_threads(&self) -> Result<()> {
        signals::defer_during_writes().into_diagnostic().wrap_err("cannot start threads")?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, NonZeroUsize::get));
        pool.stack_size(STACK_BYTES).build_global().into_diagnostic().wrap_err("cannot start threads")
    }
}

/// Reads one of `choices` by its name, and lists them in `--help`.
pub fn one_of<T>(choices: &[T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: Copy + FromStr<Err = hlo::Error> + Send + Sync + 'static,
{
    PossibleValuesParser::new(choices.iter().copied().map(name)).try_map(|text| text.parse())
}

pub fn note_error(report: &Report) {
    note(format!("Error: {report:?}").trim_end());
    if let Some(error) = report.downcast_ref::<hlo::Error>().filter(|error| error.kind() == ErrorKind::Internal) {
        reproducer::leave(error);
    }
}

pub fn note_warnings(module: &Module) {
    module.warnings().iter().for_each(|warning| note(format_args!("warning: {warning}")));
}

/// Writes a line to standard error, in one piece. Unlike `eprintln!`, it does not panic when nobody is reading.
pub fn note(line: impl Display) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}
