//! `hlo-opt`: reads a module, runs passes over it, and prints it or its kernels.

mod chunks;
mod cost;
mod dumps;
mod emit;
mod expectations;
mod inspect;
mod mlir_flags;
mod reduce;
mod timing;

use std::ffi::OsString;
use std::path::PathBuf;

use crate::{CommonArgs, FileUses, note, note_error, note_warnings, one_of, write_output};
use clap::{ArgAction, Parser};
use hlo::{ErrorKind, JaxArtifact, LocationStyle, Module, Options, Pipeline, PrintOptions, Target, Version};
use miette::{Result, bail};

pub use self::cost::table as cost_table;
use self::dumps::DumpArgs;
use self::emit::Emit;
use self::inspect::InspectArgs;
use self::mlir_flags::MlirArgs;
use self::timing::Timing;

const EXAMPLES: &str = "Examples:
  hlo-opt -O model.mlir -o optimized.mlir
  python export.py | hlo-opt --passes=sign-simplify,bmm-alpha,dce";

/// Optimize a StableHLO program, or compile it to kernels
#[derive(Parser)]
#[command(name = "hlo-opt", version, after_help = EXAMPLES, args_override_self = true, disable_help_flag = true)]
struct Args {
    /// Run the standard pipeline, before any --passes
    #[arg(short = 'O')]
    optimize: bool,

    /// Passes to run in order, as in `a,b{key=value},c`; each is also a flag, as in --cse
    #[arg(long, alias = "pass-pipeline", value_name = "LIST", value_parser = Pipeline::parse)]
    passes: Vec<Pipeline>,

    /// Describe every pass and its options
    #[arg(long)]
    list_passes: bool,

    /// What to print [default: mlir]
    #[arg(long, value_name = "FORM", value_enum)]
    emit: Option<Emit>,

    /// The oldest StableHLO that is to read a portable artifact [default: current]
    #[arg(long, value_name = "VERSION")]
    portable_version: Option<Version>,

    /// The machine to make kernels for
    #[arg(long, default_value_t, value_parser = one_of(Target::ALL, Target::name))]
    target: Target,

    /// Write to FILE instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Report the time of each pass on standard error
    #[arg(long, alias = "mlir-timing")]
    timing: bool,

    #[command(flatten)]
    common: CommonArgs,

    /// Print help
    #[arg(short, long, action = ArgAction::HelpShort)]
    help: (),

    #[command(flatten)]
    inspect: InspectArgs,

    #[command(flatten)]
    mlir: MlirArgs,

    #[command(flatten)]
    dumps: DumpArgs,
}

impl Args {
    fn files(&self) -> FileUses {
        let is_module = self.emit.is_none_or(|emit| emit == Emit::Mlir || emit.is_binary());
        let is_module = is_module && !self.list_passes && !self.inspect.list_rules;
        let PrintOptions { most_elements, longest_resource, .. } = self.mlir.printing();
        let is_whole = self.mlir.verify_diagnostics.is_none() && most_elements.or(longest_resource).is_none();
        let outputs = vec![self.output.clone().unwrap_or("-".into())];
        let inputs = self.inspect.rules.iter().chain(&self.inspect.equivalent_to).cloned().collect();
        FileUses { inputs, outputs, may_rewrite_module: is_module && is_whole && self.inspect.reduce.is_none() }
    }

    fn is_rewrite(&self) -> bool {
        self.output.as_ref().is_some_and(|output| self.common.is_input(output))
    }

    /// The form of the output for this input. A file that is rewritten keeps its form, and an artifact of JAX stays one
    /// in any file that is not named as text.
    fn form(&self, name: &str, input: &[u8]) -> Result<Emit> {
        let is_artifact = JaxArtifact::is_one(input);
        let is_file =
            |path: &PathBuf| path != "-" && !path.starts_with("/dev") && path.extension().is_none_or(|it| it != "mlir");
        let stays_artifact = is_artifact && (self.is_rewrite() || self.output.as_ref().is_some_and(is_file));
        let emit = match self.emit {
            Some(emit) => emit,
            None if stays_artifact => Emit::Exported,
            None if self.is_rewrite() && Version::of_artifact(input).is_some() => Emit::Portable,
            None if self.is_rewrite() && Module::is_bytecode(input) => Emit::Bytecode,
            None => Emit::Mlir,
        };
        match emit {
            Emit::Exported if !is_artifact => {
                bail!("--emit=exported needs an artifact of jax.export, and {name} is none")
            }
            Emit::Exported if self.inspect.reduce.is_some() => bail!("--reduce cannot write an artifact of jax.export"),
            _ if emit != Emit::Exported && is_artifact && self.is_rewrite() => {
                bail!("{name} has more than a module, which this output would replace")
            }
            _ if self.portable_version.is_some() && !matches!(emit, Emit::Portable | Emit::Exported) => {
                bail!("--portable-version needs --emit=portable")
            }
            _ if emit.is_binary() && emit::is_terminal(self.output.as_deref()) => {
                bail!(help = "name a file with -o, or use a pipe", "bytecode is not written to a terminal")
            }
            _ => Ok(emit),
        }
    }

    /// A module that takes the place of its own file keeps its locations, since they would be gone for good.
    fn printing(&self, module: &Module) -> PrintOptions {
        let mut options = self.mlir.printing();
        if options.locations == LocationStyle::Omitted && self.is_rewrite() && module.has_locations() {
            options.locations = LocationStyle::Aliased;
        }
        options
    }
}

/// Takes the words of the command line, and gives the exit status.
pub fn main(words: Vec<OsString>) -> u8 {
    let args: Args = mlir_flags::parse(words);
    let files = || Ok(args.files());
    args.common.run(files, |options| {
        if args.list_passes {
            return write_output(args.output.as_deref(), pass_list().as_bytes());
        }
        let first = if args.optimize { Pipeline::standard() } else { Pipeline::default() };
        let pipeline = args.inspect.adjust(args.passes.iter().cloned().fold(first, Pipeline::then), options.fp)?;
        if args.inspect.list_rules {
            return write_output(args.output.as_deref(), inspect::rule_list(&pipeline).as_bytes());
        }
        let (other, (name, bytes)) = (args.inspect.other_module()?, args.common.read_input()?);
        let job = &Job { args: &args, options, pipeline, other, emit: args.form(&name, &bytes)? };
        match &args.mlir.split_input_file {
            Some(marker) if job.emit != Emit::Exported => compile_chunks(job, &name, &chunks::split(bytes, marker)),
            _ => write_output(args.output.as_deref(), &process(job, &name, bytes)?),
        }
    })
}

/// What is the same for each module of the input.
struct Job<'a> {
    args: &'a Args,
    options: &'a Options,
    pipeline: Pipeline,
    /// That of `--equivalent-to`.
    other: Option<Module>,
    emit: Emit,
}

/// A chunk that fails does not stop the others, which are printed unless that would replace a file.
fn compile_chunks(job: &Job, name: &str, chunks: &[chunks::Chunk]) -> Result<()> {
    let args = job.args;
    if job.emit.is_binary() && chunks.len() > 1 {
        bail!("a file of bytecode holds one module, and {name} has {} chunks", chunks.len());
    }
    let results = chunks.iter().map(|chunk| process(job, name, chunk.in_place()).inspect_err(note_error).ok());
    let results: Vec<Option<Vec<u8>>> = results.collect();
    let failures = results.iter().filter(|result| result.is_none()).count();
    if failures == 0 || args.output.as_ref().is_none_or(|path| path == "-") {
        let texts: Vec<Vec<u8>> = results.into_iter().map(Option::unwrap_or_default).collect();
        write_output(args.output.as_deref(), &texts.join(chunks::OUTPUT_SEPARATOR.as_bytes()))?;
    }
    if failures > 0 {
        bail!("{failures} of the {} chunks of {name} failed", chunks.len());
    }
    Ok(())
}

/// The output for one module.
fn process(job: &Job, name: &str, bytes: Vec<u8>) -> Result<Vec<u8>> {
    let Some(strictness) = job.args.mlir.verify_diagnostics else {
        return compile(job, name, bytes, note_warnings);
    };
    let mut warnings = Vec::new();
    let result = match compile(job, name, &bytes, |module| warnings = module.warnings()) {
        Ok(text) => Ok(text),
        Err(error) => match error.downcast::<hlo::Error>()? {
            error if error.kind() == ErrorKind::Internal => return Err(error.into()),
            error => Err(error),
        },
    };
    expectations::check(name, &chunks::decode(&bytes), result.as_ref().err(), &warnings, strictness)?;
    Ok(result.unwrap_or_default())
}

fn compile(job: &Job, name: &str, bytes: impl AsRef<[u8]>, on_read: impl FnOnce(&Module)) -> Result<Vec<u8>> {
    let (Job { args, other, emit, .. }, mut options) = (job, job.options.clone());
    (options.target, options.verify_each) = (args.target, args.mlir.verify_each);
    let mut timing = Timing::default();
    let output = if *emit == Emit::Exported {
        let mut artifact = timing.measure("parse", || JaxArtifact::parse(name, bytes.as_ref()))?;
        on_read(&artifact.modules()[0]);
        artifact.modules_mut().iter_mut().try_for_each(|module| run_passes(job, module, &options, &mut timing))?;
        other.iter().try_for_each(|other| artifact.modules()[0].check_equivalent(other, options.fp))?;
        timing.measure("emit", || artifact.to_bytes(args.portable_version))?
    } else {
        let replaced_version = Version::of_artifact(bytes.as_ref()).filter(|_| args.is_rewrite());
        let mut module = timing.measure("parse", || Module::parse(name, bytes))?;
        on_read(&module);
        let has_passes = args.optimize || !args.passes.is_empty() || !args.inspect.rules.is_empty();
        let cost_before = (*emit == Emit::Cost && has_passes).then(|| module.cost());
        run_passes(job, &mut module, &options, &mut timing)?;
        other
            .iter()
            .try_for_each(|other| timing.measure("equivalence", || module.check_equivalent(other, options.fp)))?;
        if let Some(command) = &args.inspect.reduce {
            module = timing.measure("reduce", || reduce::run(&module, command, &args.mlir.printing()))?;
        }
        let (printing, version, cost_before) = (args.printing(&module), args.portable_version, cost_before.as_deref());
        let context = emit::Context { printing, version, replaced_version, cost_before, options: &options };
        let output = timing.measure("emit", || emit.module(&module, &context))?;
        // Freeing a large module takes a while, and the program may end without it.
        rayon::spawn(|| drop(module));
        output
    };
    if args.timing {
        note(timing);
    }
    Ok(output)
}

/// Only these are the user's to check, and not the passes that emitting runs on its own copy.
fn run_passes(
    Job { args, pipeline, .. }: &Job,
    module: &mut Module,
    options: &Options,
    timing: &mut Timing,
) -> Result<()> {
    let mut options = options.clone();
    (options.validate, options.remarks) = (args.inspect.validate, args.inspect.remarks);
    let ops_before = args.inspect.count_ops(module);
    let report = match args.dumps.watcher(args.mlir.printing()) {
        Some(watch) => pipeline.run_watched(module, &options, watch),
        None => pipeline.run(module, &options),
    }?;
    timing.add_passes(&report);
    args.inspect.show(&report, ops_before, module);
    Ok(())
}

fn pass_list() -> String {
    let mut rows = Vec::new();
    for pass in Pipeline::passes() {
        rows.push((pass.name.to_owned(), pass.summary));
        let options = pass.options.iter();
        rows.extend(options.map(|option| (format!("  {{{}={}}}", option.name, option.default), option.summary)));
    }
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
    let passes = rows.iter().map(|(name, summary)| format!("{name:width$}  {summary}\n"));
    let aliases = Pipeline::aliases().map(|(name, meaning)| format!("  {name} = {meaning}\n"));
    passes.chain(["\nUpstream's names:\n".to_owned()]).chain(aliases).collect()
}
