//! What lowers the peak of memory, at sizes just past the L2 of a small GPU.

use hlo::{Cache, CpuFeatures, Device, Executable, Form, Module, Options, Pipeline, Target, Verdict};

fn options(target: Target) -> Options {
    let mut options = Options::default();
    (options.cache, options.target, options.fallback) = (Cache::disabled(), target, false);
    options
}

fn parse(text: &str, types: &[(&str, &str)]) -> Module {
    let text = types.iter().fold(text.to_owned(), |text, (name, ty)| text.replace(name, &format!("tensor<{ty}>")));
    Module::parse("memory.mlir", text).unwrap()
}

fn plan(module: &Module, options: &Options) -> serde_json::Value {
    let mut module = module.clone();
    Pipeline::standard().run(&mut module, options).unwrap();
    serde_json::from_str(&module.emit(Form::Plan, options).unwrap()).unwrap()
}

fn check(module: &Module, device: Device, options: &Options) {
    let runs = [device, Device::Interp].map(|on| Executable::compile(module, "main", on, options).unwrap());
    let inputs = runs[0].random_inputs(1).unwrap();
    let [found, expected] = runs.map(|it| it.run(&inputs).unwrap());
    let verdicts = module.compare("main", &inputs, &found, &expected, options).unwrap();
    assert!(verdicts.iter().all(|verdict| *verdict == Verdict::Agrees), "{verdicts:?}: {module}");
}

/// Each result reads both arguments, and the barrier keeps the two steps in two kernels.
const TWO_STEPS: &str = "
    func.func @main(%x: $T) -> ($T, $T) {
      %0 = stablehlo.add %x, %x : $T
      %1 = stablehlo.multiply %x, %x : $T
      %a, %b = stablehlo.optimization_barrier %0, %1 : $T, $T
      %other = $READ
      %2 = stablehlo.subtract %a, %other : $T
      %3 = stablehlo.multiply %b, %other : $T
      %4 = stablehlo.multiply %3, %a : $T
      return %2, %4 : $T, $T
    }";

fn check_two_steps(len: usize, device: Device, options: &Options) {
    let reads = [("stablehlo.negate %b : $T", 0), ("stablehlo.reverse %b, dims = [0] : $T", 1)];
    for (read, temporaries) in reads {
        let module = parse(&TWO_STEPS.replace("$READ", read), &[("$T", &format!("{len}xi64"))]);
        let bytes = plan(&module, options)["temp_bytes"].as_u64().unwrap() as usize;
        assert!(bytes / (8 * len) <= temporaries, "{read}: {bytes} bytes");
        check(&module, device, options);
    }
}

#[test]
fn a_loop_overwrites_what_it_reads_in_place_on_a_simulated_t4() {
    ptx_sim::with_driver("sm_75", || check_two_steps(270_001, Device::Cuda, &options(Target::Sm75)));
}

#[test]
fn a_loop_overwrites_what_it_reads_in_place_on_the_cpu() {
    let cache = hlo_target::Target::Cpu(hlo_target::Cpu::host()).reference_machine().caches[2].bytes as usize;
    let mut options = options(Target::Cpu);
    options.cpu_features = CpuFeatures::Avx2;
    check_two_steps(cache / 8 + 13, Device::Cpu, &options);
}

const GATE: &str = "
    func.func @main(%x: $X, %w: $W, %y: $X) -> ($S, $T) {
      %0 = stablehlo.dot %x, %w : ($X, $W) -> $T
      %1 = stablehlo.logistic %0 : $T
      %2 = stablehlo.multiply %0, %1 : $T
      %3 = stablehlo.dot_general %2, %w, contracting_dims = [1] x [1] : ($T, $W) -> $S
      %4 = stablehlo.add %3, %y : $X
      %5 = stablehlo.dot %4, %w : ($X, $W) -> $T
      %6 = stablehlo.multiply %5, %1 : $T
      %7 = stablehlo.multiply %5, %0 : $T
      %8 = stablehlo.add %6, %7 : $T
      %9 = stablehlo.dot_general %8, %w, contracting_dims = [1] x [1] : ($T, $W) -> $S
      return %9, %8 : $S, $T
    }";

fn gate(rows: usize, depth: usize, columns: usize) -> Module {
    let [x, w, t] = [[rows, depth], [depth, columns], [rows, columns]].map(|[a, b]| format!("{a}x{b}xf32"));
    parse(GATE, &[("$X", &x), ("$S", &x), ("$W", &w), ("$T", &t)])
}

#[test]
fn an_activation_is_computed_again_and_its_gradient_takes_its_buffer() {
    let plan = plan(&gate(8192, 1024, 8192), &options(Target::Sm90));
    assert!(plan["temp_bytes"].as_u64().unwrap() < 2 * 4 * 8192 * 8192, "{plan}");
    assert!(plan["kernels"].to_string().contains("$_over"), "{plan}");
}

#[test]
fn an_epilogue_overwrites_what_it_reads_on_a_simulated_t4() {
    ptx_sim::with_driver("sm_75", || {
        let (module, options) = (gate(1030, 8, 520), options(Target::Sm75));
        assert!(plan(&module, &options)["kernels"].to_string().contains("$_over"));
        check(&module, Device::Cuda, &options);
    });
}

#[test]
fn a_large_value_is_read_before_the_next_is_made() {
    let made = (0..4).map(|it| format!("%big{it} = stablehlo.dot %x{it}, %w : ($X, $W) -> $T\n"));
    let read = (0..4).map(|it| format!("%small{it} = stablehlo.dot %big{it}, %x{it} : ($T, $X) -> $X\n"));
    let text = format!(
        "func.func @main(%x0: $X, %x1: $X, %x2: $X, %x3: $X, %w: $W) -> ($X, $X, $X, $X) {{
           {} return %small0, %small1, %small2, %small3 : $X, $X, $X, $X }}",
        String::from_iter(made.chain(read))
    );
    let module = parse(&text, &[("$X", "8192x512xf32"), ("$W", "512x8192xf32"), ("$T", "8192x8192xf32")]);
    assert!(plan(&module, &options(Target::Sm90))["temp_bytes"].as_u64().unwrap() < 2 * 4 * 8192 * 8192);
}
