//! `hlo-run`: compiles a module for a device and runs it.

mod batch;
mod bench;
mod cache;
mod profile;
mod progress;
mod tensors;
mod tolerance;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use hlo::{Device, Executable, Module, Options, Tensor};
use hlo_cli::{CommonArgs, note, one_of, take_arguments, write_output};
use miette::{Result, bail};

use self::cache::CacheArgs;
use self::tensors::{InputArgs, print_results, save_results};

const EXAMPLES: &str = "Examples:
  hlo-run model.mlir --inputs=in.npz --outputs=out.npz
  hlo-run model.mlir --random-inputs --device=cpu --compare=interp
  hlo-run add.mlir --input=@x.npy --input='dense<[1.0, 2.0]> : tensor<2xf32>'";

/// Run a StableHLO program on a GPU, the CPU or the interpreter
#[derive(Parser)]
#[command(name = "hlo-run", version, after_help = EXAMPLES, args_override_self = true)]
struct Args {
    /// Where to run; `auto` takes a GPU if there is one, else the CPU
    #[arg(long, default_value_t, value_parser = one_of(Device::ALL, Device::name))]
    device: Device,

    /// The function to run
    #[arg(long, value_name = "NAME", default_value = "main")]
    entry: String,

    #[command(flatten)]
    inputs: InputArgs,

    /// Save the results to a .npz, .safetensors or .npy file instead of printing them
    #[arg(short, long, value_name = "FILE")]
    outputs: Option<PathBuf>,

    /// Also run on DEVICE, and fail on a difference
    #[arg(long, value_name = "DEVICE", value_parser = one_of(Device::ALL, Device::name))]
    compare: Option<Device>,

    /// Let --compare pass each element within SHARE of its size plus a typical one's
    #[arg(long, value_name = "SHARE", requires = "compare", value_parser = tolerance::parse)]
    tolerance: Option<f64>,

    /// Print the compile time and the median run time as one line of JSON
    #[arg(long)]
    bench: bool,

    /// Report the time, bytes, bandwidth and source of each kernel
    #[arg(long)]
    profile: bool,

    /// Fail rather than interpret an op that has no compiled form
    #[arg(long)]
    no_fallback: bool,

    /// FILE has the arguments of one run on each line; do them all in this process
    #[arg(long)]
    batch: bool,

    #[command(flatten)]
    common: CommonArgs,

    #[command(flatten)]
    cache: CacheArgs,
}

fn main() -> ExitCode {
    let args: Args = take_arguments(batch::command().get_matches());
    args.common.run(|options| {
        if args.batch {
            return batch::run(&args);
        }
        args.cache.reset(&options.cache)?;
        if args.cache.are_given() && !args.common.names_input() {
            let line = args.cache.statistics(&options.cache)?;
            return line.map_or(Ok(()), |line| write_output(None, (line + "\n").as_bytes()));
        }
        run(&args, options)?;
        args.cache.statistics(&options.cache).map(|line| line.into_iter().for_each(note))
    })
}

fn run(args: &Args, options: &Options) -> Result<()> {
    let module = args.common.read_module()?;
    let start = Instant::now();
    let executable = compile(args, options, &module, args.device)?;
    let before_inputs = start.elapsed();

    let inputs = args.inputs.read(&executable)?;
    let start = Instant::now();
    let executable = specialize(&executable, &inputs)?;
    let compilation = bench::Compilation::new(before_inputs + start.elapsed(), &options.cache);
    let mut bound = executable.bind(&inputs)?;
    bound.run()?;
    let results = bound.outputs()?;
    if let Some(device) = args.compare {
        let other = specialize(&compile(args, options, &module, device)?, &inputs)?;
        let expected = other.run(&inputs)?;
        match args.tolerance {
            Some(share) => {
                tolerance::compare([executable.device_name(), other.device_name()], &results, &expected, share)
            }
            None => compare(&executable, &results, &other, &expected),
        }?;
    }

    if args.profile {
        profile::show(&executable, &mut bound)?;
    }
    let figures = args.bench.then(|| bench::measure(&executable, &mut bound, compilation)).transpose()?;
    if let Some(path) = &args.outputs {
        save_results(path, &results)?;
    }
    match figures {
        Some(line) => write_output(None, line.as_bytes()),
        None if args.outputs.is_none() => print_results(&results),
        None => Ok(()),
    }
}

fn compile(args: &Args, options: &Options, module: &Module, device: Device) -> Result<Executable> {
    let mut options = options.clone();
    options.fallback = !args.no_fallback;
    let executable = Executable::compile_observed(module, &args.entry, device, &options, progress::bar())?;
    if device == Device::Auto {
        let reason = executable.why_not_gpu().map(|reason| format!(" ({reason})")).unwrap_or_default();
        note(format_args!("device: {}{reason}", executable.device_name()));
    }
    Ok(executable)
}

fn specialize(general: &Executable, inputs: &[Tensor]) -> Result<Executable> {
    let executable = general.specialize(inputs)?;
    executable.warnings().iter().for_each(|warning| note(format_args!("warning: {warning}")));
    Ok(executable)
}

fn compare(executable: &Executable, results: &[Tensor], other: &Executable, expected: &[Tensor]) -> Result<()> {
    let (name, other_name) = (executable.device_name(), other.device_name());
    let differences: Vec<String> = (results.iter().zip(expected).enumerate())
        .filter_map(|(index, (result, expected))| Some(format!("result {index}: {}", result.difference(expected)?)))
        .collect();
    if !differences.is_empty() {
        bail!("{name} differs from {other_name}\n{}", differences.join("\n"));
    }
    note(format_args!("{name} agrees with {other_name}"));
    Ok(())
}
