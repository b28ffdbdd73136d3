//! The time to record a definition of 20 ops and find its executable, beside the time to build its StableHLO.

use std::hint::black_box;
use std::time::{Duration, Instant};

use hlo::{DataType, Device, FusionDefinition, Options};

/// A layer norm and a GELU. Its 20 ops have 3 inputs and 4 constants besides.
fn definition(epsilon: f64) -> FusionDefinition {
    let fd = FusionDefinition::new();
    let x = fd.tensor(DataType::BF16, [None, Some(768)]).cast(DataType::F32);
    let (weight, bias) = (fd.tensor(DataType::F32, [768]), fd.tensor(DataType::F32, [768]));
    let centred = x - x.mean(&[-1]).expand_dims(&[-1]);
    let variance = (centred * centred).mean(&[-1]).expand_dims(&[-1]);
    let y = centred * (variance + epsilon).rsqrt() * weight + bias;
    let gelu = 0.5 * y * (1.0 + (y * std::f64::consts::FRAC_1_SQRT_2).erf());
    fd.output((gelu + x).cast(DataType::BF16));
    fd
}

/// The median, over batches of calls, of the time of one.
fn time<T>(calls: u32, work: impl Fn() -> hlo::Result<T>) -> hlo::Result<Duration> {
    let batch = |_| {
        let start = Instant::now();
        (0..calls).try_for_each(|_| black_box(work()).map(drop)).map(|()| start.elapsed() / calls)
    };
    let mut times = (0..1001).map(batch).collect::<hlo::Result<Vec<_>>>()?;
    times.sort();
    Ok(times[times.len() / 2])
}

fn main() -> hlo::Result<()> {
    let options = Options::default();
    let find = |epsilon| definition(black_box(epsilon)).compile(Device::Cpu, &options);
    // It is found among others that differ from it in one constant.
    (1..=500).try_for_each(|step| find(1e-5 * f64::from(step)).map(drop))?;
    println!("A definition of 20 ops, among 500:");
    println!("  recorded and found  {:9.2?}", time(100, || find(1e-5))?);
    println!("  built as StableHLO  {:9.2?}", time(1, || definition(1e-5).to_module())?);
    Ok(())
}
