//! Every tiling of a product on a GPU, most of which only a problem too large to simulate would choose.

use hlo_fusion::{GpuTiling, Matmul, Product, Schedule, Section, Side, Surroundings, Tiling};
use hlo_generate::difference;
use hlo_ir::{FpMode, Function, Literal, Module, Op, Scalar};
use hlo_target::{GpuArch, Target};
use ptx_sim::{Arch, Counters, Launch, TensorMap};
use rayon::prelude::*;

/// The types of the left argument, the right one, which is converted to that of the left, and the result.
type Types = [&'static str; 3];

#[derive(Clone, Copy, Debug)]
struct Case {
    arch: GpuArch,
    fp: FpMode,
    types: Types,
    /// For each factor, the axis that is contracted.
    contracted: [usize; 2],
    /// Whether a second product, with the same left factor, is subtracted.
    has_twin: bool,
}

#[test]
fn wgmma() {
    check(GpuArch::Sm90a, FpMode::Safe, &[["bf16", "bf16", "bf16"], ["f16", "i8", "f32"]]);
}

#[test]
fn wgmma_of_bytes() {
    let types = [["i8", "i8", "i32"], ["f8E4M3FN", "f8E4M3FN", "f32"], ["f8E5M2", "f8E5M2", "bf16"]];
    check_layouts(GpuArch::Sm90a, FpMode::Fast, &types, &[[1, 1]], Products::One);
}

#[test]
fn mma_sync() {
    check(GpuArch::Sm80, FpMode::Fast, &[["bf16", "bf16", "f32"], ["i8", "i8", "i32"], ["f32", "f32", "f32"]]);
}

#[test]
fn mma_sync_in_less_shared_memory() {
    check(GpuArch::Sm86, FpMode::Safe, &[["f16", "i8", "f16"]]);
}

#[test]
fn two_products() {
    let layouts = &[[1, 0], [1, 1]];
    check_layouts(
        GpuArch::Sm90a,
        FpMode::Safe,
        &[["bf16", "bf16", "bf16"], ["i8", "i8", "i32"]],
        layouts,
        Products::Twin,
    );
    check_layouts(
        GpuArch::Sm80,
        FpMode::Safe,
        &[["f16"; 3], ["f16", "i8", "f32"], ["f32"; 3]],
        layouts,
        Products::Twin,
    );
}

#[test]
fn registers() {
    check(GpuArch::Sm80, FpMode::Safe, &[["f32", "f32", "f32"], ["f64", "f64", "f64"]]);
}

fn check(arch: GpuArch, fp: FpMode, all_types: &[Types]) {
    check_layouts(arch, fp, all_types, &[[1, 0], [0, 1]], Products::One);
}

#[derive(Clone, Copy, PartialEq)]
enum Products {
    One,
    /// Two that share a factor.
    Twin,
}

/// A whole tile must meet no bank conflict and waste no sector. Ragged ones, split in two, must only be right.
fn check_layouts(arch: GpuArch, fp: FpMode, all_types: &[Types], layouts: &[[usize; 2]], products: Products) {
    let has_twin = products == Products::Twin;
    let cases = all_types
        .iter()
        .flat_map(|&types| layouts.iter().map(move |&contracted| Case { arch, fp, types, contracted, has_twin }));
    let tiled: Vec<_> = cases.flat_map(|case| case.tilings().into_iter().map(move |tiling| (case, tiling))).collect();
    assert!(tiled.len() >= 8);
    assert_eq!(tiled.iter().any(|(_, tiling)| tiling.is_persistent), arch.has_tma());
    tiled.into_par_iter().enumerate().for_each(|(number, (case, tiling))| {
        let ([rows, columns], depth) = (Side::BOTH.map(|side| tiling.lines(side)), (tiling.stages + 1) * tiling.depth);
        let rows = rows * tiling.cluster;
        let counters = case.run(tiling, [rows, columns, depth], 0);
        assert_eq!((counters.bank_conflicts, counters.wasted_sectors), (0, 0), "{case:?} {tiling:?}");
        if tiling.is_persistent {
            // TMA needs aligned rows. Each block gets several tiles, and its ring wraps inside one.
            let parts = if has_twin || tiling.turns > 1 { 1 } else { 1 + number as i64 % 2 };
            let size = [2 * rows - 48, columns + 8, 2 * tiling.depth + 16];
            case.run(GpuTiling { parts, ..tiling }, size, 1 + number as u64);
        } else if number % 3 == 0 {
            case.run(
                GpuTiling { parts: 2 / tiling.products, ..tiling },
                [rows + 1, columns - 8, 2 * tiling.depth + 3],
                0,
            );
        }
    });
}

impl Case {
    fn tilings(self) -> Vec<GpuTiling> {
        let tiling = |matmul: Matmul| match matmul.tiling {
            Tiling::Gpu(tiling) => tiling,
            Tiling::Host(_) => panic!("{self:?} is on a GPU"),
        };
        let module = self.module([1 << 14; 3]);
        let (around, dots) = self.dots(module.function("main").unwrap());
        let candidates = match dots[..] {
            [first, twin] => Matmul::twin_candidates(around, [first, twin]),
            _ => Matmul::gpu_candidates(around, dots[0]),
        };
        candidates.into_iter().map(tiling).collect()
    }

    fn dots(self, function: &Function) -> (Surroundings<'_>, Vec<Op>) {
        let epilogue_bytes = function.tensor_type(function.returned(function.body())[0]).element().bytes() as i64;
        let around =
            Surroundings { function, is_fused: &|_| true, epilogue_bytes, target: Target::Gpu(self.arch), fp: self.fp };
        (around, function.ops(function.body()).filter(|op| Product::of(function, *op).is_some()).collect())
    }

    fn module(self, [rows, columns, depth]: [i64; 3]) -> Module {
        let ([left, right, result], [i, j]) = (self.types, self.contracted);
        let ty = |lines: i64, contracted: usize, element: &str| match contracted {
            0 => format!("tensor<{depth}x{lines}x{element}>"),
            _ => format!("tensor<{lines}x{depth}x{element}>"),
        };
        let (a, b, wide) = (ty(rows, i, left), ty(columns, j, right), ty(columns, j, left));
        let c = format!("tensor<{rows}x{columns}x{result}>");
        let dot = |name: &str| {
            let (prologue, factor) = match left == right {
                true => (String::new(), format!("%{name}")),
                false => {
                    (format!("%wide_{name} = stablehlo.convert %{name} : ({b}) -> {wide}"), format!("%wide_{name}"))
                }
            };
            let dims = format!("contracting_dims = [{i}] x [{j}]");
            format!("{prologue}\n%dot_{name} = stablehlo.dot_general %a, {factor}, {dims} : ({a}, {wide}) -> {c}")
        };
        let (argument, ending) = match self.has_twin {
            true => {
                (format!(", %d: {b}"), format!("{}\n%2 = stablehlo.subtract %1, %dot_d : {c}\nreturn %2", dot("d")))
            }
            false => (String::new(), "return %1".to_owned()),
        };
        let text = format!(
            "func.func @main(%a: {a}, %b: {b}, %c: {c}{argument}) -> {c} {{
                {}
                %1 = stablehlo.maximum %dot_b, %c : {c}
                {ending} : {c}
            }}",
            dot("b")
        );
        hlo_syntax::parse(&text).unwrap()
    }

    /// Compares with the interpreter, and gives the counters of the first launch.
    fn run(self, tiling: GpuTiling, size: [i64; 3], seed: u64) -> Counters {
        let (module, case) = (self.module(size), format!("{self:?} {tiling:?} on {size:?}"));
        let function = module.function("main").unwrap();
        let inputs = inputs(function);
        let expected = hlo_eval::evaluate(&module, function, &inputs).unwrap().remove(0);
        let (around, dots) = self.dots(function);
        let (matmul, twin) =
            (Matmul::choose(around, dots[0]).unwrap(), dots.get(1).and_then(|op| Product::of(function, *op)));
        let matmul = Matmul { tiling: Tiling::Gpu(tiling), join: tiling.join(matmul.product.size), twin, ..matmul };
        let section = Section { results: vec![0], schedule: Schedule::Matmul(Box::new(matmul)) };
        let tiles = hlo_tile::build(function, &[section], &[], Target::Gpu(self.arch), self.fp);
        let kernels = hlo_kernel::lower(&tiles, &self.arch.machine());

        let mut device = ptx_sim::Device::new(Arch::named(self.arch.portable().name()).unwrap());
        device.seed = seed;
        assert_eq!(
            kernels[0].tensor_maps.len(),
            (1 + tiling.products as usize) * usize::from(tiling.is_persistent),
            "{case}"
        );
        let mut found = vec![0; expected.to_bytes().len()];
        let sizes =
            inputs.iter().map(|input| input.to_bytes().len()).chain([found.len(), 4 * tiles.scratch_words as usize]);
        let buffers: Vec<u64> =
            sizes.filter(|size| *size > 0).map(|size| device.allocate(size as u64).unwrap()).collect();
        inputs.iter().zip(&buffers).for_each(|(input, buffer)| device.write(*buffer, &input.to_bytes()).unwrap());
        let addresses: Vec<_> = buffers.iter().map(|buffer| buffer.to_le_bytes()).collect();
        let launch = |kernel: &hlo_kernel::ir::Kernel| {
            let code = device.load(&hlo_llvm::ptx(&[("hlo_main", kernel)], self.arch).unwrap()).expect(&case);
            let maps = Vec::from_iter(kernel.tensor_maps.iter().map(|map| encode(map, &buffers)));
            let parameters = Vec::from_iter(addresses.iter().map(|it| &it[..]).chain(maps.iter().map(|it| &it[..])));
            let blocks =
                if maps.is_empty() { kernel.blocks } else { (kernel.blocks / tiling.cluster + 3) / 4 * tiling.cluster };
            let mut shape = Launch::new([blocks as u32, 1, 1], [kernel.threads, 1, 1]);
            shape.dynamic_shared_bytes = kernel.arena_bytes() as u64;
            shape.dynamic_shared_limit = Some(self.arch.shared_bytes(1) as u64);
            device.launch_counting(code.kernel("hlo_main").unwrap(), shape, &parameters).expect(&case)
        };
        let counters: Vec<Counters> = kernels.iter().map(launch).collect();
        device.read(buffers[inputs.len()], &mut found).expect(&case);
        assert_eq!(difference(&Literal::from_bytes(expected.ty().clone(), found).unwrap(), &expected), None, "{case}");
        counters[0]
    }
}

fn encode(map: &hlo_kernel::ir::TensorMap, buffers: &[u64]) -> [u8; 128] {
    let map = TensorMap {
        data_type: map.stride_bytes[0].ilog2(),
        address: buffers[map.buffer.0 as usize] + map.start_bytes as u64,
        sizes: map.sizes.iter().map(|size| *size as u64).collect(),
        strides: map.stride_bytes[1..].iter().map(|stride| *stride as u64).collect(),
        box_sizes: map.box_sizes.iter().map(|size| *size as u32).collect(),
        swizzle: 3,
        fills_with_nan: false,
    };
    map.encode().unwrap()
}

/// Small whole numbers, whose sums are exact. The last float is infinite, and is what a read past the edge would find.
fn inputs(function: &Function) -> Vec<Literal> {
    let input = |(argument, seed): (&hlo_ir::Value, u64)| {
        let ty = function.tensor_type(*argument);
        let count = ty.shape().iter().product::<i64>() as u64;
        let element = |at: u64| match ty.element().is_float() && at == count - 1 {
            true => f64::INFINITY,
            false => (((at + seed) * (at + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 61) as f64 - 4.0,
        };
        Literal::from_elements(ty.clone(), (0..count).map(|at| Scalar::from_f64(ty.element(), element(at)))).unwrap()
    };
    function.arguments(function.body()).iter().zip(1..).map(input).collect()
}
