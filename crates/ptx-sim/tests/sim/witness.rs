//! Other compilers' PTX gives the results that its source promises.

use bytemuck::{Pod, bytes_of};
use ptx_sim::{Arch, Device, Fault, Launch, Result};

use crate::harness::{bf16, download, product, small_integers, upload};

pub const VECTOR_ADD: &str = include_str!("../../../../testdata/ptx-witness/triton_vector_add.ptx");
const ROW_SOFTMAX: &str = include_str!("../../../../testdata/ptx-witness/triton_row_softmax.ptx");
const HISTOGRAM: &str = include_str!("../../../../testdata/ptx-witness/nvcc_histogram.ptx");
const TRANSPOSE: &str = include_str!("../../../../testdata/ptx-witness/nvcc_transpose.ptx");
const MATMUL_BF16_SM80: &str = include_str!("../../../../testdata/ptx-witness/triton_matmul_bf16_sm80.ptx");
const MATMUL_TF32_SM80: &str = include_str!("../../../../testdata/ptx-witness/triton_matmul_tf32_sm80.ptx");
const MATMUL_F32_SM80: &str = include_str!("../../../../testdata/ptx-witness/triton_matmul_f32_sm80.ptx");
const MATMUL_BF16_SM90: &str = include_str!("../../../../testdata/ptx-witness/triton_matmul_bf16_sm90.ptx");
const NULL: &[u8] = &[0; 8];

fn launch(device: &mut Device, ptx: &str, entry: &str, shape: Launch, args: &[&[u8]]) {
    let module = device.load(ptx).unwrap();
    device.launch(module.kernel(entry).unwrap(), shape, args).unwrap();
}

fn samples(count: u32) -> Vec<f32> {
    (0..count).map(|i| (i as f32).sin() * 5.0).collect()
}

#[test]
fn vector_add() {
    for n in [1u32, 512, 1301] {
        let device = &mut Device::new(Arch::SM_80);
        let (xs, ys) = (samples(n), (0..n).map(|i| i as f32).collect::<Vec<_>>());
        let (x, y, out) = (upload(device, &xs), upload(device, &ys), device.allocate(4 * u64::from(n)).unwrap());
        let args = [bytes_of(&x), bytes_of(&y), bytes_of(&out), bytes_of(&n), NULL, NULL];
        launch(device, VECTOR_ADD, "vector_add", Launch::new([n.div_ceil(512), 1, 1], [128, 1, 1]), &args);
        let sums: Vec<_> = xs.iter().zip(ys).map(|(x, y)| x + y).collect();
        assert_eq!(download::<f32>(device, out, n as usize), sums);
    }
}

#[test]
fn row_softmax() {
    for cols in [1u32, 77, 512] {
        let device = &mut Device::new(Arch::SM_90);
        let xs = samples(5 * cols);
        let (x, out) = (upload(device, &xs), device.allocate(4 * xs.len() as u64).unwrap());
        let shape = Launch { dynamic_shared_bytes: 16, ..Launch::new([5, 1, 1], [128, 1, 1]) };
        launch(device, ROW_SOFTMAX, "row_softmax", shape, &[bytes_of(&x), bytes_of(&out), bytes_of(&cols), NULL, NULL]);
        let results = download::<f32>(device, out, xs.len());
        for (row, results) in xs.chunks(cols as usize).zip(results.chunks(cols as usize)) {
            let sum: f64 = row.iter().map(|&x| f64::from(x).exp()).sum();
            for (&x, &result) in row.iter().zip(results) {
                assert!((f64::from(result) * sum / f64::from(x).exp() - 1.0).abs() < 1e-5, "{x} gave {result}");
            }
        }
    }
}

#[test]
fn histogram() {
    for (blocks, threads) in [(4, 128), (37, 45)] {
        let device = &mut Device::new(Arch::SM_90);
        let n = 10_001u32;
        let values: Vec<_> = (0..n).map(|i| (i * i / 7) as u8).collect();
        let mut expected = [3u32; 256];
        let (input, bins) = (upload(device, &values), upload(device, &expected));
        let shape = Launch::new([blocks, 1, 1], [threads, 1, 1]);
        launch(device, HISTOGRAM, "histogram", shape, &[bytes_of(&input), bytes_of(&bins), bytes_of(&n)]);
        values.iter().for_each(|&value| expected[usize::from(value)] += 1);
        assert_eq!(download::<u32>(device, bins, 256), expected);
    }
}

#[test]
fn transpose() {
    for (rows, cols) in [(1u32, 1u32), (64, 32), (45, 71)] {
        let device = &mut Device::new(Arch::SM_90);
        let xs = samples(rows * cols);
        let (x, out) = (upload(device, &xs), device.allocate(4 * xs.len() as u64).unwrap());
        let shape = Launch::new([cols.div_ceil(32), rows.div_ceil(32), 1], [32, 8, 1]);
        launch(
            device,
            TRANSPOSE,
            "transpose",
            shape,
            &[bytes_of(&x), bytes_of(&out), bytes_of(&rows), bytes_of(&cols)],
        );
        let expected: Vec<_> = (0..rows * cols).map(|i| xs[(i % rows * cols + i / rows) as usize]).collect();
        assert_eq!(download::<f32>(device, out, xs.len()), expected);
    }
}

/// Checks a matmul with square tiles, on sizes that wrap its pipeline of three stages.
fn matmul<T: Pod>(ptx: &str, arch: Arch, tile: u32, shared_bytes: u64, encode: fn(f32) -> T) -> Result<()> {
    let (m, n, k) = (128u32, 192u32, 256u32);
    let device = &mut Device::new(arch);
    let (lhs, rhs) = (small_integers(1, (m * k) as usize), small_integers(2, (k * n) as usize));
    let [a, b] = [&lhs, &rhs].map(|values| upload(device, &values.iter().map(|&x| encode(x)).collect::<Vec<_>>()));
    let (c, module) = (device.allocate(u64::from(4 * m * n))?, device.load(ptx)?);
    let shape = Launch { dynamic_shared_bytes: shared_bytes, ..Launch::new([m / tile, n / tile, 1], [128, 1, 1]) };
    let args = [bytes_of(&a), bytes_of(&b), bytes_of(&c), bytes_of(&n), bytes_of(&k), NULL, NULL];
    device.launch(module.kernel("matmul")?, shape, &args)?;
    assert!(download::<f32>(device, c, (m * n) as usize) == product(&lhs, &rhs, k as usize));
    Ok(())
}

#[test]
fn matmul_bf16_with_mma() -> Result<()> {
    matmul(MATMUL_BF16_SM80, Arch::SM_80, 64, 16384, bf16)
}

#[test]
fn matmul_tf32_ignores_the_low_bits() -> Result<()> {
    matmul(MATMUL_TF32_SM80, Arch::SM_80, 32, 16384, |x| x.to_bits() | 0x1fff)
}

#[test]
fn matmul_f32() -> Result<()> {
    matmul(MATMUL_F32_SM80, Arch::SM_86, 32, 8192, |x| x)
}

#[test]
fn matmul_bf16_with_wgmma() -> Result<()> {
    matmul(MATMUL_BF16_SM90, Arch::SM_90, 64, 49152, bf16)
}

#[test]
fn a_pipeline_needs_each_of_its_waits_and_fences() {
    for (right, wrong, fault) in [
        ("cp.async.wait_group \t2;", "cp.async.wait_group 3;", Fault::InFlight),
        ("2;\n\tbar.sync \t0;", "2;", Fault::Race),
        ("fence.proxy.async.shared::cta;", "", Fault::MissingFence),
        ("wgmma.fence.sync.aligned;", "", Fault::MissingFence),
        ("wgmma.commit_group.sync.aligned;", "", Fault::InFlight),
        ("wait_group.sync.aligned 1;", "wait_group.sync.aligned 2;", Fault::InFlight),
        ("wgmma.wait_group.sync.aligned 0;", "", Fault::InFlight),
        ("%r94;\n\tbar.sync \t0;", "%r94;", Fault::InFlight),
    ] {
        let outcome = matmul(&MATMUL_BF16_SM90.replace(right, wrong), Arch::SM_90, 64, 49152, bf16);
        assert_eq!(outcome.map_err(|error| error.fault), Err(fault), "{right}");
    }
}
