//! `hlo-opt`: reads a module, runs passes over it, and prints it or its kernels.

mod chunks;
mod cost;
mod expectations;
mod inspect;
mod mlir_flags;
mod reduce;
mod timing;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgAction, Parser, ValueEnum};
use hlo::{ErrorKind, Form, LineCost, LocationStyle, Module, Options, Pipeline, PrintOptions, Target};
use hlo_cli::{CommonArgs, FileUses, note, note_error, note_warnings, one_of, write_output};
use miette::{Result, bail};

use self::inspect::InspectArgs;
use self::mlir_flags::MlirArgs;
use self::timing::Timing;

const EXAMPLES: &str = "Examples:
  hlo-opt -O model.mlir -o optimized.mlir
  python export.py | hlo-opt --passes=sign-simplify,bmm-alpha,dce";

/// Optimize a StableHLO program, or compile it to kernels
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, args_override_self = true, disable_help_flag = true)]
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

    /// What to print
    #[arg(long, value_name = "FORM", value_enum, default_value_t = Emit::Mlir)]
    emit: Emit,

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
}

#[derive(Clone, Copy, ValueEnum)]
enum Emit {
    /// The module, as StableHLO text
    Mlir,
    /// FLOPs and bytes by source line, before and after the passes
    Cost,
    /// Its graph, for Graphviz
    Dot,
    /// The tile IR of each fusion
    Tile,
    /// Each kernel, in the kernel IR
    Kernel,
    /// Each kernel, as optimized LLVM IR
    Llvm,
    /// One PTX file with every kernel
    Ptx,
    /// The launches and their memory, as JSON
    Plan,
}

impl Args {
    fn files(&self) -> FileUses {
        let is_module = matches!(self.emit, Emit::Mlir) && !self.list_passes && !self.inspect.list_rules;
        let is_whole = self.mlir.verify_diagnostics.is_none() && self.mlir.printing().most_elements.is_none();
        let outputs = vec![self.output.clone().unwrap_or("-".into())];
        let inputs = self.inspect.rules.iter().chain(&self.inspect.equivalent_to).cloned().collect();
        FileUses { inputs, outputs, may_rewrite_module: is_module && is_whole && self.inspect.reduce.is_none() }
    }

    /// A module that takes the place of its own file keeps its locations, since they would be gone for good.
    fn printing(&self, module: &Module) -> PrintOptions {
        let mut options = self.mlir.printing();
        let is_rewrite = self.output.as_ref().is_some_and(|output| self.common.is_input(output));
        if options.locations == LocationStyle::Omitted && is_rewrite && module.has_locations() {
            options.locations = LocationStyle::Aliased;
        }
        options
    }
}

fn main() -> ExitCode {
    let args: Args = mlir_flags::parse();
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
        let job = &Job { args: &args, options, pipeline, other: args.inspect.other_module()? };
        let (name, bytes) = args.common.read_input()?;
        match &args.mlir.split_input_file {
            Some(marker) => compile_chunks(job, &name, &chunks::split(bytes, marker)),
            None => write_output(args.output.as_deref(), process(job, &name, bytes)?.as_bytes()),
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
}

/// A chunk that fails does not stop the others, which are printed unless that would replace a file.
fn compile_chunks(job: &Job, name: &str, chunks: &[chunks::Chunk]) -> Result<()> {
    let args = job.args;
    let results = chunks.iter().map(|chunk| process(job, name, chunk.in_place()).inspect_err(note_error).ok());
    let results: Vec<Option<String>> = results.collect();
    let failures = results.iter().filter(|result| result.is_none()).count();
    if failures == 0 || args.output.as_ref().is_none_or(|path| path == "-") {
        let texts: Vec<String> = results.into_iter().map(Option::unwrap_or_default).collect();
        write_output(args.output.as_deref(), texts.join(chunks::OUTPUT_SEPARATOR).as_bytes())?;
    }
    if failures > 0 {
        bail!("{failures} of the {} chunks of {name} failed", chunks.len());
    }
    Ok(())
}

/// The output for one module.
fn process(job: &Job, name: &str, bytes: Vec<u8>) -> Result<String> {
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

fn compile(job: &Job, name: &str, bytes: impl AsRef<[u8]>, on_read: impl FnOnce(&Module)) -> Result<String> {
    let (Job { args, pipeline, other, .. }, mut options) = (job, job.options.clone());
    (options.target, options.verify_each) = (args.target, args.mlir.verify_each);
    options.validate = args.inspect.validate;
    options.remarks = args.inspect.remarks;

    let mut timing = Timing::default();
    let mut module = timing.measure("parse", || Module::parse(name, bytes))?;
    on_read(&module);
    let ops_before = args.inspect.count_ops(&module);
    let has_passes = args.optimize || !args.passes.is_empty() || !args.inspect.rules.is_empty();
    let cost_before = (matches!(args.emit, Emit::Cost) && has_passes).then(|| module.cost());
    let report = if args.mlir.mlir_print_ir_after_all {
        pipeline.run_observed(&mut module, &options, |pass, module| {
            note(format_args!("// -----// IR Dump After {pass} //----- //\n{}", module.print(&args.mlir.printing())));
        })
    } else {
        pipeline.run(&mut module, &options)
    }?;
    timing.add_passes(&report);
    args.inspect.show(&report, ops_before, &module);
    other.iter().try_for_each(|other| timing.measure("equivalence", || module.check_equivalent(other, options.fp)))?;
    if let Some(command) = &args.inspect.reduce {
        module = timing.measure("reduce", || reduce::run(&module, command, &args.mlir.printing()))?;
    }
    // The passes that emitting runs on its own copy are not the user's to check.
    (options.validate, options.remarks) = (false, false);
    let text = timing.measure("emit", || emit(args, &module, cost_before.as_deref(), &options))?;
    if args.timing {
        note(timing);
    }
    // Freeing a large module takes a while, and the program may end without it.
    rayon::spawn(|| drop(module));
    Ok(text)
}

fn emit(args: &Args, module: &Module, cost_before: Option<&[LineCost]>, options: &Options) -> hlo::Result<String> {
    let form = match args.emit {
        Emit::Mlir => return Ok(module.print(&args.printing(module))),
        Emit::Cost => return Ok(cost::table(cost_before, &module.cost())),
        Emit::Dot => return Ok(module.to_dot()),
        Emit::Tile => Form::Tile,
        Emit::Kernel => Form::Kernel,
        Emit::Llvm => Form::Llvm,
        Emit::Ptx => Form::Ptx,
        Emit::Plan => Form::Plan,
    };
    module.emit(form, options)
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
