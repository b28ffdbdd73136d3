//! Every kind of transform, on shapes that reach each method, beside `rustfft` in `f64`.

use hlo_fft::{Kind, Transform};
use num_complex::Complex64;
use rustfft::{FftDirection, FftPlanner};

const KINDS: [Kind; 4] = [Kind::Forward, Kind::Inverse, Kind::FromReal, Kind::ToReal];

/// The signals, and then the lengths.
const SHAPES: &[&[usize]] = &[
    &[1, 1],
    &[1, 2],
    &[3, 15],
    &[2, 100],
    &[9, 211],
    &[20, 422],
    &[17, 1024],
    &[8, 121 * 13],
    &[2, 2053],
    &[1, 4096],
    &[3, 6006],
    &[2, 17 * 211],
    &[1, 1 << 18],
    &[1, 131_070],
    &[40, 1, 1],
    &[1, 2, 2],
    &[5, 7, 9],
    &[3, 58, 33],
    &[9, 37, 64],
    &[2, 223, 35],
    &[1, 3, 3000],
    &[1, 8200, 3],
    &[2, 6, 1, 5, 20],
    &[1, 300, 512],
    &[133, 63, 70],
];

fn input(kind: Kind, shape: &[usize]) -> Vec<f64> {
    let (length, leading) = shape.split_last().unwrap();
    let floats = [2 * length, 2 * length, *length, 2 * (length / 2 + 1)][kind as usize];
    let mix = |x: u64| (x ^ x >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (0..floats * leading.iter().product::<usize>())
        .map(|it| (mix(mix(it as u64 + 1)) >> 48) as f64 / 32768.0 - 1.0)
        .collect()
}

fn run(kind: Kind, shape: &[usize], is_f64: bool, given: &[f64]) -> Vec<f64> {
    let transform = Transform::new(kind, shape[0], &shape[1..], is_f64);
    let len = input(KINDS[kind as usize ^ 1], shape).len();
    // All ones is a NaN, which shows if anything is read before it is written.
    let mut scratch = vec![!0u8; transform.scratch_bytes + 64];
    let start = scratch.as_ptr().align_offset(64);
    let scratch = &mut scratch[start..];
    if is_f64 {
        let mut output = vec![f64::NAN; len];
        transform.run(bytemuck::cast_slice(given), bytemuck::cast_slice_mut(&mut output), scratch);
        return output;
    }
    let (given, mut output) = (Vec::from_iter(given.iter().map(|it| *it as f32)), vec![f32::NAN; len]);
    transform.run(bytemuck::cast_slice(&given), bytemuck::cast_slice_mut(&mut output), scratch);
    output.into_iter().map(f64::from).collect()
}

fn along(data: &mut [Complex64], length: usize, stride: usize, direction: FftDirection) {
    let fft = FftPlanner::new().plan_fft(length, direction);
    for (matrix, column) in (0..data.len()).step_by(length * stride).flat_map(|it| (0..stride).map(move |at| (it, at)))
    {
        let mut line = Vec::from_iter((0..length).map(|row| data[matrix + row * stride + column]));
        fft.process(&mut line);
        let factor = if direction == FftDirection::Inverse { length as f64 } else { 1.0 };
        line.iter().enumerate().for_each(|(row, it)| data[matrix + row * stride + column] = it / factor);
    }
}

fn expected(kind: Kind, shape: &[usize], given: &[f64]) -> Vec<f64> {
    let direction =
        if matches!(kind, Kind::Forward | Kind::FromReal) { FftDirection::Forward } else { FftDirection::Inverse };
    let (&length, leading) = shape[1..].split_last().unwrap();
    let mut data: Vec<Complex64> = if kind == Kind::FromReal {
        given.iter().map(Complex64::from).collect()
    } else {
        bytemuck::cast_slice(given).to_vec()
    };
    let (kept, mut stride) = (length / 2 + 1, if kind == Kind::ToReal { length / 2 + 1 } else { length });
    for height in leading.iter().rev() {
        along(&mut data, *height, stride, direction);
        stride *= height;
    }
    if kind == Kind::ToReal {
        let entry = |row: &[Complex64], at: usize| if at < kept { row[at] } else { row[length - at].conj() };
        data = data.chunks(kept).flat_map(|row| (0..length).map(|at| entry(row, at))).collect();
    }
    along(&mut data, length, 1, direction);
    match kind {
        Kind::ToReal => data.iter().map(|it| it.re).collect(),
        Kind::FromReal => data.chunks(length).flat_map(|row| bytemuck::cast_slice(&row[..kept])).copied().collect(),
        _ => bytemuck::cast_slice(&data).to_vec(),
    }
}

fn check_values(shape: &[usize]) {
    for kind in KINDS {
        let given = input(kind, shape);
        let expected = expected(kind, shape, &given);
        let largest = expected.iter().fold(0.0, |largest, it| it.abs().max(largest));
        for (is_f64, epsilon) in [(false, f32::EPSILON.into()), (true, f64::EPSILON)] {
            for (place, (found, expected)) in run(kind, shape, is_f64, &given).iter().zip(&expected).enumerate() {
                let is_close = (found - expected).abs() <= 20.0 * epsilon * largest;
                assert!(is_close, "{kind:?} {shape:?} {is_f64}: {found} is not {expected} at {place}");
            }
        }
    }
}

fn check_independence(shape: &[usize]) {
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    for kind in KINDS {
        let mut given = input(kind, shape);
        let clean = on(1).install(|| run(kind, shape, false, &given));
        assert!(on(3).install(|| run(kind, shape, false, &given)) == clean, "{kind:?} {shape:?}");
        let (read, written) = (given.len() / shape[0], clean.len() / shape[0]);
        given[..read].fill(f64::NAN);
        assert!(run(kind, shape, false, &given)[written..] == clean[written..], "{kind:?} {shape:?}");
    }
}

/// One test, since the limit on vectors holds for the whole process.
#[test]
fn transforms_are_right_and_depend_on_neither_threads_nor_other_signals() {
    SHAPES.iter().for_each(|shape| check_independence(shape));
    for bytes in [64, 32, 16] {
        hlo_simd::limit_vector_bytes(bytes);
        (1..=66).for_each(|length| check_values(&[19, length]));
        SHAPES.iter().for_each(|shape| check_values(shape));
    }
}
