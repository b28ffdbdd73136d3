//! Runs a fused bias-GELU and a softmax on each device that is named, and checks them against the interpreter.
//!
//! `cargo run --example gelu_softmax -- cpu cuda`

use std::error::Error;
use std::f64::consts::FRAC_1_SQRT_2;

use hlo::{DataType, Device, FusionDefinition, Options, Tensor};

const WIDTH: usize = 96;

fn bias_gelu() -> FusionDefinition {
    let fd = FusionDefinition::new();
    let x = fd.tensor(DataType::F32, [None, Some(WIDTH)]) + fd.tensor(DataType::F32, [WIDTH]);
    fd.output(0.5 * x * (1.0 + (x * FRAC_1_SQRT_2).erf()));
    fd
}

fn softmax() -> FusionDefinition {
    let fd = FusionDefinition::new();
    let x = fd.tensor(DataType::F32, [None, None]) / fd.scalar(DataType::F32);
    let powers = (x - x.max(&[-1]).expand_dims(&[-1])).exp();
    fd.output(powers / powers.sum(&[-1]).expand_dims(&[-1]));
    fd
}

/// Gives the activations and their softmax. The first goes to the second without leaving the device.
fn run(device: Device, rows: usize, temperature: f32) -> hlo::Result<[Tensor; 2]> {
    let wave = |length: usize| Vec::from_iter((0..length).map(|index| 3.0 * (index as f32).sin()));
    let x = Tensor::from_slice(&[rows, WIDTH], &wave(rows * WIDTH))?.to_device(device)?;
    let bias = Tensor::from_slice(&[WIDTH], &wave(WIDTH))?.to_device(device)?;
    let temperature = Tensor::scalar(temperature).to_device(device)?;

    let options = Options::default();
    let activations = bias_gelu().compile(device, &options)?.run_on_device(&[x, bias])?.remove(0);
    let weights = softmax().compile(device, &options)?.run_on_device(&[activations.clone(), temperature])?.remove(0);
    Ok([activations.to_host()?, weights.to_host()?])
}

fn check(device: Device) -> Result<(), Box<dyn Error>> {
    for (rows, temperature) in [(5, 1.0), (5, 0.25), (33, 2.0)] {
        let (found, expected) = (run(device, rows, temperature)?, run(Device::Interp, rows, temperature)?);
        if let Some(difference) = found.iter().zip(&expected).find_map(|(found, expected)| found.difference(expected)) {
            return Err(format!("on {device}, {difference}").into());
        }
    }
    println!("{device}: bias-GELU and softmax match the interpreter");
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let devices: Vec<Device> = std::env::args().skip(1).map(|name| name.parse()).collect::<hlo::Result<_>>()?;
    if devices.is_empty() { check(Device::Auto) } else { devices.into_iter().try_for_each(check) }
}

#[test]
fn it_matches_the_interpreter_on_the_cpu_and_the_simulator() {
    ptx_sim::with_driver("sm_80", || [Device::Cpu, Device::Cuda].into_iter().for_each(|device| check(device).unwrap()));
}
