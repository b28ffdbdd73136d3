//! `hlo-run`: compiles a module for a device and runs it.

mod batch;
mod bench;
mod cache;
mod checkpoint;
mod compare;
mod inputs;
mod outputs;
mod profile;
mod progress;
mod tolerance;
mod tuning;

use std::ffi::OsString;
use std::time::{Duration, Instant};

use crate::{CommonArgs, FileUses, note, one_of, take_arguments, write_output};
use clap::Parser;
use hlo::{Device, Executable, Module, Options, Tensor};
use miette::Result;

use self::cache::CacheArgs;
use self::inputs::InputArgs;
use self::outputs::OutputArgs;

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

    #[command(flatten)]
    outputs: OutputArgs,

    /// Also run on DEVICE, and fail on a difference that rounding does not explain
    #[arg(long, value_name = "DEVICE", value_parser = one_of(Device::ALL, Device::name))]
    compare: Option<Device>,

    /// Let --compare pass each element within SHARE of its size plus a typical one's
    #[arg(long, value_name = "SHARE", requires = "compare", value_parser = tolerance::parse)]
    tolerance: Option<f64>,

    /// Print the compile time and the median run time as one line of JSON
    #[arg(long)]
    bench: bool,

    /// Report the time, estimated time, bytes, bandwidth and source of each kernel
    #[arg(long, value_name = "FORM", num_args = 0..=1, require_equals = true, default_missing_value = "table")]
    profile: Option<profile::Form>,

    /// Time each kernel's best few schedules on the device, and cache the winner; --profile lists them
    #[arg(long)]
    autotune: bool,

    /// Fail, naming the kernel, when a wait for the GPU takes longer
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    kernel_timeout: Option<Duration>,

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

impl Args {
    fn files(&self) -> Result<FileUses> {
        let saved = self.outputs.outputs.clone();
        let printed = (self.bench || saved.is_none()).then(|| "-".into());
        Ok(FileUses {
            inputs: self.inputs.files()?,
            outputs: saved.into_iter().chain(printed).collect(),
            ..FileUses::default()
        })
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.parse().ok().filter(|number| *number > 0.0);
    number.and_then(|number| Duration::try_from_secs_f64(number).ok()).ok_or("expected a positive number")
}

/// Takes the words of the command line, and gives the exit status.
pub fn main(words: Vec<OsString>) -> u8 {
    let args: Args = take_arguments(words.first().cloned(), batch::command().get_matches_from(words));
    let files = || args.files();
    args.common.run(files, |options| {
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
    let names = args.outputs.prepare(&module, &args.entry)?;
    let start = Instant::now();
    let executable = compile(args, options, &module, args.device)?;
    let before_inputs = start.elapsed();
    // The module's constants and the inputs may be large, and the device has its own copies.
    let module = (args.compare.is_some() || executable.platform_index().is_some()).then_some(module);

    let options = &mut options.clone();
    let (executable, inputs) = read_inputs(args, options, module.as_ref(), executable)?;
    let start = Instant::now();
    let executable = specialize(&executable, &inputs)?;
    let compilation = bench::Compilation::new(before_inputs + start.elapsed(), &options.cache);
    if args.autotune {
        tuning::show(&executable, args.profile);
    }
    let mut bound = executable.bind(&inputs)?;
    let reference = args.compare.zip(module).map(move |(device, module)| (device, module, inputs));

    bound.run_observed(note)?;
    if let Some((device, module, inputs)) = reference {
        let other = specialize(&compile(args, options, &module, device)?, &inputs)?;
        compare::check_distinct(&executable, &other)?;
        let (results, expected) = (bound.outputs()?, other.run(&inputs)?);
        match args.tolerance {
            Some(share) => {
                tolerance::compare([executable.device_name(), other.device_name()], &results, &expected, share)
            }
            None => compare::report(
                &executable,
                &other,
                &module.compare(&args.entry, &inputs, &results, &expected, options)?,
            ),
        }?;
    }
    if let Some(form) = args.profile {
        profile::show(&executable, &mut bound, form)?;
    }
    let figures = args.bench.then(|| bench::measure(&executable, &mut bound, compilation)).transpose()?;
    if figures.is_none() || args.outputs.outputs.is_some() {
        args.outputs.write(&bound.into_outputs()?, names.as_deref())?;
    }
    figures.map_or(Ok(()), |line| write_output(None, line.as_bytes()))
}

/// With one input too many for a module that has a `_platform_index`, the first is that index, and `options` say so.
fn read_inputs(
    args: &Args,
    options: &mut Options,
    module: Option<&Module>,
    executable: Executable,
) -> Result<(Executable, Vec<Tensor>)> {
    let inputs = args.inputs.read(&executable);
    let fit = |inputs: &[Tensor], executable: &Executable| inputs.len() == executable.input_types().len();
    if let Some(module) = module.filter(|_| executable.platform_index().is_some())
        && !inputs.as_ref().is_ok_and(|inputs| fit(inputs, &executable))
    {
        options.supply_platform_index = false;
        if let Ok(general) = Executable::compile(module, &args.entry, Device::Interp, options)
            && let Some(inputs) = args.inputs.read(&general).ok().filter(|inputs| fit(inputs, &general))
        {
            return Ok((compile(args, options, module, args.device)?, inputs));
        }
    }
    Ok((executable, inputs?))
}

fn compile(args: &Args, options: &Options, module: &Module, device: Device) -> Result<Executable> {
    let mut options = options.clone();
    (options.fallback, options.kernel_timeout) = (!args.no_fallback, args.kernel_timeout);
    options.autotune = args.autotune && device == args.device;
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
