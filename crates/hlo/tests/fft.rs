//! Fourier transforms on the CPU and the simulator, against the interpreter's in `f64`.

use hlo::{Device, Executable, Module, Options, Tensor};
use rayon::prelude::*;

/// Lengths of every kind of plan, rows that do not pair up, and more than one task, band and tile.
const SIGNALS: [&[usize]; 14] = [
    &[1],
    &[2],
    &[7],
    &[64],
    &[249],
    &[10007],
    &[1, 6],
    &[6, 1],
    &[2, 2],
    &[5, 9],
    &[57, 62],
    &[601, 130],
    &[3, 4, 5],
    &[4, 3, 38],
];

fn transform(kind: &str, float: &str, batch: usize, lengths: &[usize]) -> Module {
    let (last, leading) = lengths.split_last().unwrap();
    let ty = |last: usize, element: &str| {
        format!("tensor<{batch}x{}{last}x{element}>", String::from_iter(leading.iter().map(|it| format!("{it}x"))))
    };
    let complex = format!("complex<{float}>");
    let (from, to) = match kind {
        "RFFT" => (ty(*last, float), ty(last / 2 + 1, &complex)),
        "IRFFT" => (ty(last / 2 + 1, &complex), ty(*last, float)),
        _ => (ty(*last, &complex), ty(*last, &complex)),
    };
    let text = format!(
        "func.func @main(%x: {from}) -> {to} {{
           %0 = stablehlo.fft %x, type = {kind}, length = {lengths:?} : ({from}) -> {to}
           return %0 : {to} }}"
    );
    Module::parse("fft", text).unwrap()
}

fn compile(module: &Module, device: Device) -> Executable {
    let mut options = Options::default();
    options.fallback = false;
    Executable::compile(module, "main", device, &options).unwrap()
}

/// The real and the imaginary parts.
fn parts(tensor: &Tensor, float: &str) -> Vec<f64> {
    let bytes = tensor.to_bytes().unwrap();
    match float {
        "f32" => bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it).into()).collect(),
        _ => bytes.as_chunks().0.iter().map(|it| f64::from_le_bytes(*it)).collect(),
    }
}

fn check_every_kind(device: Device, float: &str, batch: usize, lengths: &[usize]) {
    let epsilon = if float == "f32" { f32::EPSILON.into() } else { f64::EPSILON };
    for kind in ["FFT", "IFFT", "RFFT", "IRFFT"] {
        let module = transform(kind, float, batch, lengths);
        let [compiled, reference] = [device, Device::Interp].map(|device| compile(&module, device));
        let inputs = reference.random_inputs(1).unwrap();
        let [found, expected] = [compiled, reference].map(|it| parts(&it.run(&inputs).unwrap()[0], float));
        let largest = expected.iter().fold(0.0, |largest, it| it.abs().max(largest));
        let agrees = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= 16.0 * epsilon * largest);
        assert!(agrees && found.len() == expected.len(), "{kind} of {batch} x {lengths:?} in {float}");
    }
}

#[test]
fn every_kind_and_length_agrees_with_the_interpreter() {
    for (float, lengths) in ["f32", "f64"].into_iter().flat_map(|float| SIGNALS.map(|it| (float, it))) {
        [0, 1, 3].into_iter().for_each(|batch| check_every_kind(Device::Cpu, float, batch, lengths));
    }
}

/// One pass and several, packed real signals, twiddles from two tables, Bluestein's algorithm, and several axes.
#[test]
fn every_kind_and_length_agrees_on_the_simulator() {
    let cases: [(&str, usize, &[usize]); 12] = [
        ("f32", 0, &[6]),
        ("f32", 2, &[0, 4]),
        ("f32", 3, &[1]),
        ("f64", 3, &[2]),
        ("f32", 3, &[61]),
        ("f64", 2, &[105]),
        ("f32", 2, &[128]),
        ("f32", 1, &[8192]),
        ("f32", 2, &[134]),
        ("f64", 1, &[67, 3]),
        ("f32", 2, &[70, 1]),
        ("f64", 2, &[4, 3, 38]),
    ];
    let check = |(float, batch, lengths)| check_every_kind(Device::Cuda, float, batch, lengths);
    ptx_sim::with_driver("sm_90", || cases.into_par_iter().for_each(check));
}

fn check_that_a_nan_stays(device: Device) {
    for lengths in [&[12][..], &[3, 4], &[67], &[128]] {
        let (fft, size) = (compile(&transform("RFFT", "f32", 3, lengths), device), lengths.iter().product::<usize>());
        let mut values = vec![1f32; 3 * size];
        values[size] = f32::NAN;
        let found =
            parts(&fft.run(&[Tensor::from_slice(&[&[3], lengths].concat(), &values).unwrap()]).unwrap()[0], "f32");
        let spoilt = found.chunks(found.len() / 3).map(|signal| signal.iter().any(|it| it.is_nan()));
        assert_eq!(Vec::from_iter(spoilt), [false, true, false]);
    }
}

#[test]
fn a_nan_stays_in_its_own_signal() {
    check_that_a_nan_stays(Device::Cpu);
}

#[test]
fn a_nan_stays_in_its_own_signal_on_the_simulator() {
    ptx_sim::with_driver("sm_80", || check_that_a_nan_stays(Device::Cuda));
}
