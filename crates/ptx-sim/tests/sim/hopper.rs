//! Triton's kernels with TMA, warp specialisation and clusters give exact results, and a fault planted in one is caught.

use bytemuck::{Pod, bytes_of};
use ptx_sim::{Arch, Device, Fault, Launch, Result, TensorMap};

use crate::harness::{bf16, download, product, small_integers, upload};

const BF16: &str = include_str!("../../../../testdata/ptx-witness/triton_matmul_tma_bf16.ptx");
const FP8: &str = include_str!("../../../../testdata/ptx-witness/triton_matmul_tma_fp8.ptx");
const INT8: &str = include_str!("../../../../testdata/ptx-witness/triton_matmul_tma_int8.ptx");
const SPECIALISED: &str = include_str!("../../../../testdata/ptx-witness/triton_matmul_tma_specialised.ptx");
const MULTICAST: &str = include_str!("../../../../testdata/ptx-witness/triton_copy_tma_multicast.ptx");
const SEEDS: std::ops::Range<u64> = 0..4;
/// Every edge is ragged, and each pipeline wraps.
const ROWS: usize = 70;
const COLUMNS: usize = 72;
const DEPTH: usize = 304;

/// Triton's five parameters for a row-major matrix. It swizzles by the width of the box.
fn descriptor<T>(address: u64, [rows, columns]: [usize; 2], [height, width]: [u32; 2]) -> Vec<Vec<u8>> {
    let map = TensorMap {
        data_type: size_of::<T>().ilog2(),
        address,
        sizes: vec![columns as u64, rows as u64],
        strides: vec![(columns * size_of::<T>()) as u64],
        box_sizes: vec![width, height],
        swizzle: (width * size_of::<T>() as u32 / 16).ilog2(),
        fills_with_nan: false,
    };
    let [sizes, strides] = [[rows, columns], [columns, 1]];
    let words = sizes.map(|it| (it as u32).to_le_bytes().to_vec()).into_iter();
    [map.encode().unwrap().to_vec()]
        .into_iter()
        .chain(words)
        .chain(strides.map(|it| it.to_le_bytes().to_vec()))
        .collect()
}

fn launch(device: &mut Device, ptx: &str, entry: &str, shape: Launch, args: &[Vec<u8>]) -> Result<()> {
    let args = Vec::from_iter(args.iter().map(Vec::as_slice).chain([&[0; 8][..]; 2]));
    let module = device.load(ptx)?;
    device.launch(module.kernel(entry)?, Launch { dynamic_shared_bytes: 41008, ..shape }, &args)
}

/// `depth` is that of a K block.
fn matmul<T: Pod, R: Pod + PartialEq>(
    ptx: &str,
    seed: u64,
    depth: u32,
    encode: [fn(f32) -> T; 2],
    result: fn(f32) -> R,
) -> Result<()> {
    let (device, is_specialised) = (&mut Device::new(Arch::SM_90), ptx.contains(".entry specialised"));
    device.seed = seed;
    let (lhs, rhs) = (small_integers(1, ROWS * DEPTH), small_integers(2, DEPTH * COLUMNS));
    let transposed = Vec::from_iter((0..rhs.len()).map(|at| rhs[at % DEPTH * COLUMNS + at / DEPTH]));
    let (right, size) = if is_specialised { (&rhs, [DEPTH, COLUMNS]) } else { (&transposed, [COLUMNS, DEPTH]) };
    let a = upload(device, &Vec::from_iter(lhs.iter().copied().map(encode[0])));
    let b = upload(device, &Vec::from_iter(right.iter().copied().map(encode[1])));
    let c = device.allocate((ROWS * COLUMNS * size_of::<R>()) as u64)?;
    let args = [
        descriptor::<T>(a, [ROWS, DEPTH], [64, depth]),
        descriptor::<T>(b, size, [64, depth]),
        descriptor::<R>(c, [ROWS, COLUMNS], [64, 128 / size_of::<R>() as u32]),
        vec![bytes_of(&(DEPTH as u32)).to_vec()],
    ];
    let (entry, threads) = if is_specialised { ("specialised", 256) } else { ("matmul", 128) };
    launch(device, ptx, entry, Launch::new([2, 2, 1], [threads, 1, 1]), &args.concat())?;
    assert!(
        download::<R>(device, c, ROWS * COLUMNS) == Vec::from_iter(product(&lhs, &rhs, DEPTH).into_iter().map(result))
    );
    Ok(())
}

fn negated(ptx: &str, seed: u64) -> Result<()> {
    matmul(ptx, seed, 64, [bf16; 2], |sum| bf16(0.0 - sum))
}

fn specialised(ptx: &str, seed: u64) -> Result<()> {
    matmul(ptx, seed, 64, [bf16; 2], bf16)
}

fn multicast(ptx: &str, seed: u64) -> Result<()> {
    let device = &mut Device::new(Arch::SM_90);
    device.seed = seed;
    let mut values = Vec::from_iter(1..=50 * 32u32);
    let (source, out) = (upload(device, &values), device.allocate(4 * 64 * 32)?);
    let args = [descriptor::<u32>(source, [50, 32], [32, 32]), vec![bytes_of(&out).to_vec()]].concat();
    launch(device, ptx, "multicast", Launch::new([4, 1, 1], [128, 1, 1]), &args)?;
    values.resize(64 * 32, 0);
    assert_eq!(download::<u32>(device, out, values.len()), values);
    Ok(())
}

#[test]
fn bf16_with_a_in_registers() -> Result<()> {
    SEEDS.clone().try_for_each(|seed| negated(BF16, seed))
}

#[test]
fn fp8_in_a_swizzle_of_64_bytes() -> Result<()> {
    let e4m3 = |x: f32| [0, 0x38, 0x40, 0x44, 0x48][x.abs() as usize] | u8::from(x < 0.0) << 7;
    let e5m2 = |x: f32| (half::f16::from_f32(x).to_bits() >> 8) as u8;
    SEEDS.clone().try_for_each(|seed| matmul(FP8, seed, 64, [e4m3, e5m2], |sum| sum))
}

#[test]
fn int8_in_a_swizzle_of_32_bytes() -> Result<()> {
    SEEDS.clone().try_for_each(|seed| matmul(INT8, seed, 32, [|x| x as i8; 2], |sum| sum as i32))
}

#[test]
fn a_producer_warp_and_a_consumer_warpgroup() -> Result<()> {
    SEEDS.clone().try_for_each(|seed| specialised(SPECIALISED, seed))
}

#[test]
fn multicast_in_a_cluster() -> Result<()> {
    SEEDS.clone().try_for_each(|seed| multicast(MULTICAST, seed))
}

/// Under every seed, each change must give one of its faults.
fn plant(run: fn(&str, u64) -> Result<()>, ptx: &str, changes: &[(&str, &str, &[Fault])]) {
    for ((right, wrong, faults), seed) in changes.iter().flat_map(|change| SEEDS.map(move |seed| (change, seed))) {
        assert!(ptx.contains(right), "{right}");
        let error = run(&ptx.replace(right, wrong), seed).expect_err(right);
        assert!(faults.contains(&error.fault), "{right} with seed {seed}: {error}");
    }
}

#[test]
fn faults_between_a_producer_and_a_consumer() {
    use Fault::{Deadlock, InFlight, MissingFence, Phase, Race, Unwritten};
    let changes: &[(_, _, &[_])] = &[
        // The producer starts on the wrong parity, and then the consumer does.
        ("not.b32 \t%r30, %r89;", "mov.b32 %r30, %r89;", &[Deadlock]),
        ("bfe.u32 \t%r48, %r122, 1, 1;", "mov.b32 %r48, 1;", &[Unwritten, InFlight, Race]),
        ("bfe.u32 \t%r21, %r30, 1, 1;", "mov.b32 %r21, 1;", &[Phase, InFlight, Race, Deadlock]),
        ("[%r22], 16384;", "[%r22], 16400;", &[Deadlock]),
        ("[%r22], 16384;", "[%r22], 8192;", &[InFlight, Race, Unwritten, Deadlock]),
        ("@%p21 mbarrier.arrive", "mbarrier.arrive", &[Phase]),
        ("%r52, 40976;\n\tbar.sync \t0, 128;", "%r52, 40976;", &[InFlight, Race, Phase, Deadlock]),
        ("fence.proxy.async.shared::cta;", "", &[MissingFence]),
        ("cp.async.bulk.wait_group.read \t0;", "", &[InFlight]),
        ("setmaxnreg.inc.sync.aligned.u32 \t232;", "setmaxnreg.inc.sync.aligned.u32 240;", &[Fault::DivergentBarrier]),
    ];
    plant(specialised, SPECIALISED, changes);
}

#[test]
fn faults_in_a_cluster() {
    use Fault::{Deadlock, OutOfBounds, Race, Unwritten};
    let changes: &[(_, _, &[_])] = &[
        ("@%p2 fence.mbarrier_init.release.cluster ;", "", &[Race]),
        ("barrier.cluster.arrive.relaxed.aligned;\n\tbarrier.cluster.wait.aligned;", "", &[Race, Unwritten]),
        ("%rs1, 3;", "%rs1, 1;", &[Deadlock]),
        ("%rs1, 3;", "%rs1, 7;", &[OutOfBounds]),
        ("@!complete bra.uni waitLoop;", "", &[Race, Fault::InFlight]),
    ];
    plant(multicast, MULTICAST, changes);
}
