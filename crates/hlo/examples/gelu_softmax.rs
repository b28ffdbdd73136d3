//! Runs a fused bias-GELU and a softmax on each device that is named, and checks them against the interpreter.
//!
//! `cargo run --example gelu_softmax -- cpu cuda`

use std::error::Error;
use std::f64::consts::FRAC_1_SQRT_2;

use hlo::{DataType, Device, DeviceTensor, FusionDefinition, Options, Tensor, Verdict};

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

/// Runs `fd` and leaves its result on the device. Fails if rounding does not explain a difference from the interpreter.
fn run_checked(fd: &FusionDefinition, device: Device, inputs: &[DeviceTensor]) -> Result<DeviceTensor, Box<dyn Error>> {
    let options = Options::default();
    let result = fd.compile(device, &options)?.run_on_device(inputs)?.remove(0);

    let inputs = inputs.iter().map(DeviceTensor::to_host).collect::<hlo::Result<Vec<_>>>()?;
    let expected = fd.execute(Device::Interp, &inputs)?;
    match fd.to_module()?.compare("main", &inputs, &[result.to_host()?], &expected, &options)?.remove(0) {
        Verdict::Agrees => Ok(result),
        verdict => Err(format!("on {device}: {verdict:?}").into()),
    }
}

/// The activations go to the softmax without leaving the device.
fn check(device: Device) -> Result<(), Box<dyn Error>> {
    let wave = |length: usize| Vec::from_iter((0..length).map(|index| 3.0 * (index as f32).sin()));
    for (rows, temperature) in [(5, 1f32), (5, 0.25), (33, 2.0)] {
        let x = Tensor::from_slice(&[rows, WIDTH], &wave(rows * WIDTH))?.to_device(device)?;
        let bias = Tensor::from_slice(&[WIDTH], &wave(WIDTH))?.to_device(device)?;
        let activations = run_checked(&bias_gelu(), device, &[x, bias])?;
        run_checked(&softmax(), device, &[activations, Tensor::scalar(temperature).to_device(device)?])?;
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
