//! Attention of many masks, lengths, head sizes, layouts and types, against the same program in `f64`.

use hlo::{Cache, CpuFeatures, Device, Executable, Form, Module, Options, Pipeline, Target, Tensor};
use rayon::prelude::*;

/// When a key is seen. `%ahead` is its position less that of the query, and `%length` differs by batch.
const MASKS: [&[(&str, &str, &str)]; 7] = [
    &[],
    &[("LE", "%ahead", "%zero")],
    &[("LE", "%ahead", "%zero"), ("GT", "%ahead", "%minus_window")],
    // The first rows see nothing.
    &[("LE", "%ahead", "%minus_window")],
    &[("LT", "%column", "%length")],
    &[("GE", "%ahead", "%zero"), ("LT", "%column", "%length")],
    &[("NE", "%ahead", "%zero")],
];

#[derive(Clone, Copy, Debug)]
struct Attention {
    /// Batches, heads that share their keys, queries, keys, and the sizes of a key and of a value.
    sizes: [usize; 6],
    element: &'static str,
    mask: usize,
    /// The score of a masked key.
    fill: f64,
    has_bias: bool,
    has_cap: bool,
    /// Of the keys and of the values.
    is_transposed: [bool; 2],
    /// Whether the result is divided by the sum, and not each weight.
    divides_last: bool,
}

impl Attention {
    fn drawn(seed: u64, elements: &[&'static str]) -> Self {
        let mut state = seed;
        let mut below = |count: usize| {
            state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x1405_7b7e_f767_814f);
            (state >> 33) as usize % count
        };
        let mask = seed as usize % MASKS.len();
        let heads = [8, 13, 16, 24, 40, 64, 72, 128, 256];
        let (queries, keys) = match below(4) {
            // So few queries would see nothing at all.
            0 if mask != 3 => (1 + below(4), 500 + below(900)),
            1 => (64 * (2 + below(3)), 64 * (2 + below(3))),
            _ => (70 + below(200), 90 + below(250)),
        };
        Self {
            sizes: [1 + below(2), 1 + below(3), queries, keys, heads[below(9)], heads[below(9)]],
            element: elements[below(elements.len())],
            mask,
            fill: [f64::NEG_INFINITY, -1e30, -1e4][below(3)],
            has_bias: below(3) == 0,
            has_cap: below(3) == 0,
            is_transposed: [below(3) == 0, below(3) == 0],
            divides_last: below(3) == 0,
        }
    }

    fn module(&self) -> Module {
        self.module_in(self.element)
    }

    /// Its result is in `f64`.
    fn module_in(&self, narrow: &str) -> Module {
        let [batches, heads, queries, keys, depth, width] = self.sizes;
        let wide = if narrow == "f64" { "f64" } else { "f32" };
        let matrix = |side: usize, size: usize| match self.is_transposed[side] {
            true => format!("{batches}x{size}x{keys}"),
            false => format!("{batches}x{keys}x{size}"),
        };
        let (rows, k, v) = (format!("{batches}x{heads}x{queries}"), matrix(0, depth), matrix(1, width));
        let (q, all, out) = (format!("{rows}x{depth}"), format!("{rows}x{keys}"), format!("{rows}x{width}"));
        let [scores, row, places, flags] = [(&all, wide), (&rows, wide), (&all, "i32"), (&all, "i1")]
            .map(|(shape, ty)| format!("tensor<{shape}x{ty}>"));
        let literal = |value: f64| {
            if wide == "f64" {
                format!("0x{:016X}", value.to_bits())
            } else {
                format!("0x{:08X}", (value as f32).to_bits())
            }
        };
        let [scale, fill, lowest] = [0.5, (self.fill as f32).into(), f64::NEG_INFINITY].map(literal);
        let [summed_k, summed_v] = [2 - usize::from(self.is_transposed[0]), 1 + usize::from(self.is_transposed[1])];
        let seen = MASKS[self.mask].iter().enumerate().map(|(number, (direction, a, b))| {
            format!(
                "%holds{number} = stablehlo.compare {direction}, {a}, {b} : ({places}, {places}) -> {flags}
                 %seen{} = stablehlo.and %seen{number}, %holds{number} : {flags}\n",
                number + 1
            )
        });
        let (seen, last, given) = (String::from_iter(seen), MASKS[self.mask].len(), self.element);
        let capped = if self.has_cap { "%tanh" } else { "%scaled" };
        let biased = if self.has_bias { "%biased" } else { capped };
        let (weights, result) = if self.divides_last { ("%exp", "%divided") } else { ("%softmax", "%sums") };
        let text = format!(
            "func.func @main(%a: tensor<{q}x{given}>, %b: tensor<{k}x{given}>, %c: tensor<{v}x{given}>,
                             %d: tensor<{queries}x{keys}x{given}>, %e: tensor<{batches}xi32> {{hlo.range = [0, {keys}]}}) -> tensor<{out}xf64> {{
               %q = stablehlo.convert %a : (tensor<{q}x{given}>) -> tensor<{q}x{narrow}>
               %k = stablehlo.convert %b : (tensor<{k}x{given}>) -> tensor<{k}x{narrow}>
               %v = stablehlo.convert %c : (tensor<{v}x{given}>) -> tensor<{v}x{narrow}>
               %wide_bias = stablehlo.convert %d : (tensor<{queries}x{keys}x{given}>) -> tensor<{queries}x{keys}x{wide}>
               %bias = stablehlo.broadcast_in_dim %wide_bias, dims = [2, 3] : (tensor<{queries}x{keys}x{wide}>) -> {scores}
               %length = stablehlo.broadcast_in_dim %e, dims = [0] : (tensor<{batches}xi32>) -> {places}
               %row = stablehlo.iota dim = 2 : {places}
               %column = stablehlo.iota dim = 3 : {places}
               %ahead = stablehlo.subtract %column, %row : {places}
               %zero = stablehlo.constant dense<0> : {places}
               %minus_window = stablehlo.constant dense<-37> : {places}
               %seen0 = stablehlo.constant dense<true> : {flags}
               {seen}
               %scale = stablehlo.constant dense<{scale}> : {scores}
               %fill = stablehlo.constant dense<{fill}> : {scores}
               %lowest = stablehlo.constant dense<{lowest}> : tensor<{wide}>
               %nothing = stablehlo.constant dense<0.0> : tensor<{wide}>
               %scores = stablehlo.dot_general %q, %k, batching_dims = [0] x [0], contracting_dims = [3] x [{summed_k}]
                 : (tensor<{q}x{narrow}>, tensor<{k}x{narrow}>) -> {scores}
               %scaled = stablehlo.multiply %scores, %scale : {scores}
               %tanh = stablehlo.tanh %scaled : {scores}
               %biased = stablehlo.add {capped}, %bias : {scores}
               %masked = stablehlo.select %seen{last}, {biased}, %fill : {flags}, {scores}
               %max = stablehlo.reduce(%masked init: %lowest) applies stablehlo.maximum across dimensions = [3] : ({scores}, tensor<{wide}>) -> {row}
               %maxima = stablehlo.broadcast_in_dim %max, dims = [0, 1, 2] : ({row}) -> {scores}
               %shifted = stablehlo.subtract %masked, %maxima : {scores}
               %exp = stablehlo.exponential %shifted : {scores}
               %total = stablehlo.reduce(%exp init: %nothing) applies stablehlo.add across dimensions = [3] : ({scores}, tensor<{wide}>) -> {row}
               %totals = stablehlo.broadcast_in_dim %total, dims = [0, 1, 2] : ({row}) -> {scores}
               %softmax = stablehlo.divide %exp, %totals : {scores}
               %weights = stablehlo.convert {weights} : ({scores}) -> tensor<{all}x{narrow}>
               %sums = stablehlo.dot_general %weights, %v, batching_dims = [0] x [0], contracting_dims = [3] x [{summed_v}]
                 : (tensor<{all}x{narrow}>, tensor<{v}x{narrow}>) -> tensor<{out}x{wide}>
               %divisors = stablehlo.broadcast_in_dim %total, dims = [0, 1, 2] : ({row}) -> tensor<{out}x{wide}>
               %divided = stablehlo.divide %sums, %divisors : tensor<{out}x{wide}>
               %result = stablehlo.convert {result} : (tensor<{out}x{wide}>) -> tensor<{out}xf64>
               return %result : tensor<{out}xf64> }}"
        );
        Module::parse("attention.mlir", text).unwrap()
    }

    /// Gives its error, as a share of that of the program as written.
    fn check(&self, device: Device, options: &Options) -> f64 {
        let (module, exact) = (self.module(), self.module_in("f64"));
        let fused = recomputing(module.clone(), options);
        assert!(fused.emit(Form::Tile, options).unwrap().contains("online softmax"), "{self:?}");
        let runs = [(&fused, device), (&module, Device::Interp), (&exact, Device::Interp)];
        let runs = runs.map(|(module, device)| Executable::compile(module, "main", device, options).unwrap());
        let mut inputs = runs[0].random_inputs(self.sizes[3] as u64).unwrap();
        // Then with a NaN in the last value, which most rows mask, and then in the first key too.
        [None, Some((2, true)), Some((1, false))].map(|spoilt| {
            spoilt.into_iter().for_each(|(input, at_end)| inputs[input] = with_nan(&inputs[input], at_end));
            let [found, written, exact] =
                runs.each_ref().map(|it| it.run(&inputs).unwrap()[0].to_vec::<f64>().unwrap());
            assert!(found.iter().zip(&written).all(|(a, b)| a.is_nan() == b.is_nan()), "{self:?} with {spoilt:?}");
            let norm = |of: &dyn Fn(usize) -> f64| {
                (0..exact.len()).map(of).filter(|it| !it.is_nan()).map(|it| it * it).sum::<f64>().sqrt()
            };
            let [error, as_written] = [&found, &written].map(|result| norm(&|at| result[at] - exact[at]));
            // The interpreter sums in `f64`, which no kernel does for narrower types.
            let summing =
                16.0 * norm(&|at| exact[at]) * if self.element == "f64" { f64::EPSILON } else { f32::EPSILON.into() };
            assert!(error <= 1.25 * as_written + summing, "{self:?} errs by {error}, and as written by {as_written}");
            error / (as_written + summing)
        })[0]
    }
}

/// All ones are a NaN in every float type.
fn with_nan(tensor: &Tensor, at_end: bool) -> Tensor {
    let mut bytes = tensor.to_bytes().unwrap().to_vec();
    let start = if at_end { bytes.len() - 8 } else { 0 };
    bytes[start..][..8].fill(0xff);
    Tensor::from_bytes(&tensor.ty(), bytes).unwrap()
}

/// At the sizes of a test, it would often be faster to store the scores.
fn recomputing(mut module: Module, options: &Options) -> Module {
    let pipeline = Pipeline::standard().then(Pipeline::parse("fuse{recompute=true}").unwrap());
    pipeline.run(&mut module, options).unwrap();
    module
}

fn options(target: Target) -> Options {
    let mut options = Options::default();
    (options.cache, options.target, options.fallback) = (Cache::disabled(), target, false);
    options
}

fn check_drawn(seeds: std::ops::Range<u64>, elements: &[&'static str], device: Device, target: Target) {
    let shares = seeds.into_par_iter().map(|seed| {
        let mut options = options(target);
        options.cpu_features = CpuFeatures::ALL[seed as usize % CpuFeatures::ALL.len()];
        Attention::drawn(seed, elements).check(device, &options).ln()
    });
    // Each case rounds other values than the program does, and so is better or worse by chance.
    let shares: Vec<f64> = shares.filter(|share| share.is_finite()).collect();
    assert!(shares.iter().sum::<f64>() <= 0.0, "{shares:?}");
    check_that_a_mean_does_not_overflow(device, &options(target));
}

fn check_that_a_mean_does_not_overflow(device: Device, options: &Options) {
    let attention = Attention { sizes: [1, 1, 40, 300, 16, 16], divides_last: false, ..Attention::drawn(0, &["bf16"]) };
    let executable = Executable::compile(&recomputing(attention.module(), options), "main", device, options).unwrap();
    let mut inputs = executable.random_inputs(0).unwrap();
    let (value, bits) = (2f64.powi(126), [0x80, 0x7e]);
    inputs[2] = Tensor::from_bytes(&inputs[2].ty(), bits.repeat(300 * 16)).unwrap();
    let means = executable.run(&inputs).unwrap()[0].to_vec::<f64>().unwrap();
    assert!(means.iter().all(|mean| (mean / value - 1.0).abs() < 0.01), "{means:?}");
}

#[test]
fn drawn_attention_on_the_cpu() {
    check_drawn(0..42, &["f32", "f32", "bf16", "f16", "f64"], Device::Cpu, Target::Cpu);
}

#[test]
fn drawn_attention_on_a_simulated_t4() {
    ptx_sim::with_driver("sm_75", || {
        let attention = Attention { sizes: [2, 1, 70, 130, 40, 24], ..Attention::drawn(1, &["f16"]) };
        attention.check(Device::Cuda, &options(Target::Sm75));
    });
}

#[test]
fn drawn_attention_on_a_simulated_a100() {
    on_simulator("sm_80", "1", || check_drawn(100..114, &["bf16", "f16", "f32"], Device::Cuda, Target::Sm80));
}

#[test]
fn drawn_attention_on_a_simulated_h100() {
    on_simulator("sm_90", "2", || check_drawn(200..214, &["bf16", "f16", "f32"], Device::Cuda, Target::Sm90));
}

/// At the sizes of a test the cost model seldom takes `wgmma`, so these run each tiling that is worth timing.
fn check_all_tilings(seeds: std::ops::Range<u64>) {
    seeds.into_par_iter().for_each(|seed| {
        let (mut attention, mut options) = (Attention::drawn(seed, &["bf16", "f16"]), options(Target::Sm90));
        // TMA needs rows of whole 16-byte chunks.
        attention.sizes[3..].iter_mut().for_each(|size| *size = size.next_multiple_of(8));
        attention.sizes[..2].copy_from_slice(&[1 + seed as usize % 2, 2 - seed as usize % 2]);
        attention.sizes[2] = attention.sizes[2].min(140);
        options.autotune = true;
        let module = recomputing(attention.module(), &options);
        let executable = Executable::compile(&module, "main", Device::Cuda, &options).unwrap();
        let trials = Vec::from_iter(executable.tunings().iter().flat_map(|tuning| &tuning.trials));
        assert!(trials.iter().all(|trial| trial.time.is_some()), "{attention:?}: {trials:#?}");
        assert!(trials.iter().any(|trial| trial.schedule.contains("specialised")), "{attention:?}: {trials:#?}");
    });
}

#[test]
fn all_tilings_agree_on_a_simulated_h100() {
    on_simulator("sm_90", "3", || check_all_tilings(300..307));
}

#[test]
fn wgmma_keeps_nans_and_masked_rows_on_a_simulated_h100() {
    on_simulator("sm_90", "4", || {
        (0..MASKS.len()).into_par_iter().for_each(|mask| {
            let attention =
                Attention { sizes: [2, 17, 250, 264, 64, 72], mask, ..Attention::drawn(mask as u64, &["bf16", "f16"]) };
            let options = options(Target::Sm90);
            assert!(
                recomputing(attention.module(), &options).emit(Form::Tile, &options).unwrap().contains("specialised")
            );
            attention.check(Device::Cuda, &options);
        });
    });
}

/// `seed` picks an interleaving of the warps.
fn on_simulator(arch: &str, seed: &str, test: impl FnOnce()) {
    ptx_sim::stderr_with_driver(&[("PTX_SIM_ARCH", arch), ("PTX_SIM_SEED", seed)], test);
}
